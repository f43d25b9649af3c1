//! A user's crate in a scratch folder, and cargo to run on it.

mod live;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use live::{LiveRegistry, unique_name};

/// A crate that depends on this checkout.
pub struct Project {
    /// The folder of its `Cargo.toml`.
    pub root: PathBuf,
    target: PathBuf,
}

/// What a command did.
#[derive(Debug)]
pub struct Run {
    /// Its exit code.
    pub code: i32,
    /// Its standard output, and then its standard error.
    pub output: String,
}

/// The top folder of this checkout.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in tests/")
}

impl Project {
    /// An empty binary crate below `scratch`. All projects there share one target folder, so that
    /// dependencies are built once. `features` are those of `avro-codegen`.
    pub fn new(scratch: &str, name: &str, edition: &str, features: &[&str]) -> Self {
        let project =
            Self { root: Path::new(scratch).join(name), target: Path::new(scratch).join("target") };
        if project.root.exists() {
            fs::remove_dir_all(&project.root).expect("a removable folder");
        }
        let (wire, codegen) = (checkout().join("avro-wire"), checkout().join("avro-codegen"));
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = {edition:?}\n\n[dependencies]\navro-wire.path \
             = {wire:?}\n\n[build-dependencies]\navro-codegen = {{ path = {codegen:?}, features = \
             {features:?} }}\n\n[profile.dev]\ndebug = false\n\n[workspace]\n"
        );
        project.write("Cargo.toml", &manifest);
        fs::copy(checkout().join("Cargo.lock"), project.root.join("Cargo.lock"))
            .expect("the checkout's versions");
        project
    }

    /// Writes a file below the root.
    pub fn write(&self, file: &str, text: &str) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| fs::write(path, text))
            .expect("a writable file");
    }

    /// Runs cargo with these arguments and extra variables.
    pub fn cargo(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments)
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", &self.target)
            .env("CARGO_TERM_COLOR", "never");
        Run::of(&mut cargo, variables)
    }
}

impl Run {
    /// Runs a command that knows of no registry and no CI but through `variables`.
    pub fn of(command: &mut Command, variables: &[(&str, &str)]) -> Self {
        for (name, _) in std::env::vars_os()
            .filter(|(name, _)| name.to_string_lossy().starts_with("SCHEMA_REGISTRY_"))
        {
            command.env_remove(name);
        }
        let output =
            command.env_remove("CI").envs(variables.iter().copied()).output().expect("a program");
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Self { code: output.status.code().unwrap_or(-1), output: text }
    }

    /// Asserts that the output has none of `parts`.
    #[track_caller]
    pub fn lacks(&self, parts: &[&str]) {
        for part in parts {
            assert!(!self.output.contains(part), "{part:?} is in:\n{}", self.output);
        }
    }

    /// Asserts the exit code, and that the output has each of `parts`.
    #[track_caller]
    pub fn expect(&self, code: i32, parts: &[&str]) -> &Self {
        assert_eq!(self.code, code, "{}", self.output);
        for part in parts {
            assert!(self.output.contains(part), "{part:?} is not in:\n{}", self.output);
        }
        self
    }
}
