//! `cargo avro`, run as a user runs it.

mod adding;
mod contracts;
mod data;
mod formats;
mod history;
mod printing;
mod real_registry;
mod registry;
mod registry_history;
mod subjects;
mod waivers;

use std::fs;
use std::process::Command;

use projects::Run;

const AMOUNT: &str = r#"{"name": "amount", "type": "int"}"#;
const AMOUNT_AS_TEXT: &str = r#"{"name": "amount", "type": "string"}"#;
const NOTE: &str = r#"{"name": "note", "type": "string", "default": ""}"#;
const REQUIRED_NOTE: &str = r#"{"name": "note", "type": "string"}"#;

/// Each field is on a line of its own, from line 2.
fn order(fields: &[&str]) -> String {
    format!(
        "{{\"type\": \"record\", \"name\": \"shop.Order\", \"fields\": [\n{}\n]}}",
        fields.join(",\n")
    )
}

/// A folder with an order's schema and a contract.
struct Shop(tempfile::TempDir);

impl Shop {
    /// `settings` follow the subject's type.
    fn new(settings: &str) -> Self {
        let shop = Self(tempfile::tempdir().unwrap());
        shop.contract(settings, "").order(&[AMOUNT]);
        shop
    }

    fn contract(&self, settings: &str, rest: &str) -> &Self {
        self.write(
            "avro.toml",
            &format!("[subjects]\norders-value = {{ type = \"shop.Order\"{settings} }}\n{rest}"),
        )
    }

    fn order(&self, fields: &[&str]) -> &Self {
        self.write("schemas/order.avsc", &order(fields))
    }

    fn write(&self, file: &str, text: &str) -> &Self {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn read(&self, file: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(file)).ok()
    }

    fn remove(&self, file: &str) -> &Self {
        fs::remove_file(self.0.path().join(file)).unwrap();
        self
    }

    fn run(&self, arguments: &str) -> Run {
        self.run_in("", arguments, &[])
    }

    fn online(&self, url: &str, arguments: &str) -> Run {
        self.run_in(
            "",
            arguments,
            &[("SCHEMA_REGISTRY_URL", url), ("SCHEMA_REGISTRY_RETRIES", "0")],
        )
    }

    fn run_in(&self, folder: &str, arguments: &str, variables: &[(&str, &str)]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-avro"));
        command.arg("avro").args(arguments.split(' ')).current_dir(self.0.path().join(folder));
        Run::of(command.env_remove("CLICOLOR_FORCE").env_remove("GITHUB_WORKSPACE"), variables)
    }
}
