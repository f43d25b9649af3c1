//! The command line.

use std::path::PathBuf;

use avro_registry::{BlockingClient, ClientConfig, Level};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::{Result, failure};

/// Check, pull and register Apache Avro schemas.
#[derive(Parser)]
#[command(
    bin_name = "cargo avro",
    version,
    after_help = "Exit codes: 0 compatible, 1 incompatible, 2 could not check."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How to print findings.
    #[arg(long, global = true, value_enum, default_value = "human")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Like rustc's errors.
    Human,
    /// One JSON object on standard output.
    Json,
    /// Annotations for GitHub Actions.
    Github,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check the subjects of avro.toml against avro.lock, a registry or a commit.
    Check {
        /// Check against this registry, or the one that SCHEMA_REGISTRY_URL names.
        #[arg(long, value_name = "URL")]
        registry: Option<Option<String>>,
        /// Check against the schemas of this commit, branch or tag.
        #[arg(long, value_name = "GIT_REF", conflicts_with = "registry")]
        against: Option<String>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Compare two schema files or folders. It needs no configuration.
    Diff {
        /// The earlier schemas.
        old: PathBuf,
        /// The later schemas.
        new: PathBuf,
        /// NONE, BACKWARD, FORWARD or FULL.
        #[arg(long, default_value = "BACKWARD")]
        level: Level,
    },
    /// Fill avro.lock from the registry, and save subjects as .avsc files.
    Pull(Pull),
    /// Record the current schemas in avro.lock, for teams without a registry.
    Snapshot {
        #[command(flatten)]
        scope: Scope,
    },
    /// Check against the registry, and then register the schemas that the crate produces.
    Register(Register),
    /// Print the Rust for schema files and folders.
    Generate {
        /// Schema files, and folders of them.
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        /// Also generate borrowing views.
        #[arg(long)]
        views: bool,
    },
    /// Write an avro.toml for this crate.
    Init {
        /// Schema files, and folders of them.
        #[arg(default_value = "schemas")]
        schemas: Vec<String>,
    },
}

/// Which crates a command covers.
#[derive(Args)]
pub struct Scope {
    /// Cover every member of the workspace, as is the default in its root.
    #[arg(long)]
    pub workspace: bool,
    /// Start from this Cargo.toml, and not from the current folder.
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
}

#[derive(Args)]
pub struct Pull {
    /// Subjects whose latest version to save as a file. One whose type the schemas lack is saved anyway.
    pub subjects: Vec<String>,
    /// Save files here, and not in the first folder of avro.toml's schemas.
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// Replace files that hold another schema, and snapshots that the registry lacks.
    #[arg(long)]
    pub force: bool,
    /// The registry, in place of SCHEMA_REGISTRY_URL.
    #[arg(long, value_name = "URL")]
    pub registry: Option<Option<String>>,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args)]
pub struct Register {
    /// Say what would change, and change nothing.
    #[arg(long)]
    pub dry_run: bool,
    /// Also set each subject's level: to this one, or else to the one in avro.toml.
    #[arg(long, value_name = "LEVEL")]
    pub set_level: Option<Option<Level>>,
    /// The registry, in place of SCHEMA_REGISTRY_URL.
    #[arg(long, value_name = "URL")]
    pub registry: Option<Option<String>>,
    #[command(flatten)]
    pub scope: Scope,
}

/// A client for `url` or else the variable's, with the other settings from the variables.
pub fn connect(url: Option<&str>) -> Result<BlockingClient> {
    let unnamed = || {
        failure(
            "no-registry",
            "no registry is named",
            "set SCHEMA_REGISTRY_URL, or pass `--registry URL`",
        )
    };
    BlockingClient::new(match url {
        Some(url) => ClientConfig::new(url)?.with_env()?,
        None => ClientConfig::from_env()?.ok_or_else(unnamed)?,
    })
}
