//! The command line.

use std::path::PathBuf;

use avro_registry::{BlockingClient, ClientConfig, Level};
use avro_wire::TimestampMillis;
use avro_wire::container::Codec;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::failure::{Result, failure};
use crate::limits::{TextLimits, ValueLimits};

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
        #[command(flatten)]
        limits: TextLimits,
    },
    /// Fill avro.lock from the registry, and save subjects as .avsc files.
    Pull(Pull),
    /// Make this crate a consumer of subjects: save their schemas, list them in avro.toml, and fill avro.lock.
    Add(Add),
    /// List a registry's subjects, with their formats, versions and levels.
    Subjects {
        /// Names, in which `*` stands for any text and `?` for one character. By default, all.
        patterns: Vec<String>,
        #[command(flatten)]
        registry: RegistryChoice,
    },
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
        #[command(flatten)]
        limits: TextLimits,
    },
    /// Print the records of container files as lines of JSON.
    Cat(Cat),
    /// Turn JSON values into Avro data, on standard output.
    Encode(Encode),
    /// Turn Avro data into lines of JSON.
    Decode(Data),
    /// Print made-up values of a schema as lines of JSON, which `encode` takes.
    Sample(Sample),
    /// Write an avro.toml for this crate.
    Init {
        /// Schema files, and folders of them.
        #[arg(default_value = "schemas")]
        schemas: Vec<String>,
        #[command(flatten)]
        limits: TextLimits,
    },
}

/// Which crates a command covers.
#[derive(Args)]
pub struct Scope {
    /// What cargo has said, which takes a while.
    #[arg(skip)]
    pub folders: std::cell::OnceCell<Vec<PathBuf>>,
    /// Cover every member of the workspace, as is the default in its root.
    #[arg(long)]
    pub workspace: bool,
    /// Start from this Cargo.toml, and not from the current folder.
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    #[command(flatten)]
    pub limits: TextLimits,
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
    #[command(flatten)]
    pub registry: RegistryChoice,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args)]
#[command(mut_arg("workspace", |flag| flag.hide(true)))]
pub struct Add {
    /// Subjects' names, in which `*` stands for any text and `?` for one character.
    #[arg(required = true)]
    pub patterns: Vec<String>,
    /// Replace a file that is in the way of a subject's.
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub registry: RegistryChoice,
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
    #[command(flatten)]
    pub registry: RegistryChoice,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args)]
pub struct Cat {
    /// Container files; `-` is standard input.
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Print plain JSON, with ISO times and decimals as text, and not Avro's JSON encoding.
    #[arg(long)]
    pub plain: bool,
    /// Print the schema instead of the records.
    #[arg(long)]
    pub schema: bool,
    #[command(flatten)]
    pub limits: ValueLimits,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Framing {
    /// One datum after another.
    Bare,
    /// Each after a registry's id.
    Confluent,
    /// Each after its schema's fingerprint.
    SingleObject,
    /// A container file.
    Container,
}

/// Which schema a command works with.
#[derive(Args)]
pub struct SchemaChoice {
    /// A schema file or folder. It may be repeated.
    #[arg(long = "schema", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The type among those schemas, if there are several.
    #[arg(long, value_name = "FULL_NAME", requires = "paths")]
    pub r#type: Option<String>,
    /// Use the latest version of this subject.
    #[arg(long, conflicts_with_all = ["paths", "id"])]
    pub subject: Option<String>,
    /// The schema's id. Without `--schema`, the registry is asked for it.
    #[arg(long, value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    pub id: Option<u32>,
    #[command(flatten)]
    pub registry: RegistryChoice,
    #[command(flatten)]
    pub limits: TextLimits,
}

/// Where data comes from, and what it looks like.
#[derive(Args)]
pub struct Data {
    /// The file to read; `-` is standard input.
    #[arg(default_value = "-")]
    pub input: PathBuf,
    #[command(flatten)]
    pub schema: SchemaChoice,
    /// The default is `confluent` with an id or a subject, and `bare` with only a file.
    #[arg(long, value_enum)]
    pub framing: Option<Framing>,
    /// Use plain JSON, with ISO times and decimals as text, and not Avro's JSON encoding.
    #[arg(long)]
    pub plain: bool,
    /// Go on without this rule of the schema's data contract. It may be repeated.
    #[arg(long, value_name = "NAME")]
    pub ignore_rule: Vec<String>,
    #[command(flatten)]
    pub limits: ValueLimits,
}

#[derive(Args)]
pub struct Sample {
    #[command(flatten)]
    pub schema: SchemaChoice,
    /// How many values to print.
    #[arg(long, short = 'n', default_value_t = 10)]
    pub count: u64,
    /// The same seed gives the same values.
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Print the values at the edges of each type, and not plausible ones.
    #[arg(long)]
    pub edges: bool,
    /// The time that plausible times are shortly before, in place of the start of today.
    #[arg(long, value_name = "TIMESTAMP")]
    pub now: Option<TimestampMillis>,
    /// Print plain JSON, with ISO times and decimals as text, and not Avro's JSON encoding.
    #[arg(long)]
    pub plain: bool,
}

#[derive(Args)]
pub struct Encode {
    #[command(flatten)]
    pub data: Data,
    /// Write a container file with this codec: null, deflate, snappy, zstandard, bzip2 or xz.
    #[arg(long)]
    pub codec: Option<Codec>,
    /// Text to put after each message, for a producer to split at.
    #[arg(long, default_value = "", conflicts_with = "codec")]
    pub delimiter: String,
}

#[derive(Args)]
pub struct RegistryChoice {
    /// The registry, in place of SCHEMA_REGISTRY_URL.
    #[arg(id = "registry", long, value_name = "URL")]
    pub url: Option<Option<String>>,
}

impl RegistryChoice {
    pub fn connect(&self) -> Result<BlockingClient> {
        connect(self.url.as_ref().and_then(Option::as_deref))
    }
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
