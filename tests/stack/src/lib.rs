//! What the tests need of the servers and the peers that `run` provides.

mod database;
pub mod orders;
mod server;
mod topic;

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use avro_kafka::registry::{BlockingClient, ClientConfig};
pub use database::{follow_database, psql};
use projects::{Run, checkout};
pub use server::{Process, free_port, serve, wait_until};
pub use topic::{Topic, broker, create_topic};

avro_wire::include_avro!();

/// A variable that `run` sets.
pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: use tests/stack/run"))
}

/// A file that `install` has made.
pub fn tool(path: &str) -> PathBuf {
    checkout().join("target/tools").join(path)
}

/// Runs a script of the folder `python`.
pub fn python(script: &str, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
    Run::of(
        Command::new(tool("python/bin/python")).arg(format!("python/{script}")).args(arguments),
        variables,
    )
}

/// A client of the registry at `url`.
pub fn client(url: &str) -> Arc<BlockingClient> {
    Arc::new(BlockingClient::new(ClientConfig::new(url).expect("a URL")).expect("a client"))
}
