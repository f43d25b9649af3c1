//! The PostgreSQL that `run` starts, and Debezium on it.

use std::fs;
use std::path::Path;
use std::process::Command;

use projects::Run;

use crate::{Process, free_port, serve, setting, tool, wait_until};

/// Runs psql on a database.
pub fn psql(database: &str, arguments: &[&str]) -> Run {
    let mut psql = Command::new(tool("postgres"));
    psql.args([
        "psql",
        "--no-psqlrc",
        "-At",
        "-v",
        "ON_ERROR_STOP=1",
        "-h",
        "127.0.0.1",
        "-U",
        "stack",
    ]);
    psql.args(["-p", &setting("STACK_POSTGRES_PORT"), "-d", database]);
    Run::of(psql.args(arguments), &[("PGCLIENTENCODING", "UTF8")])
}

/// Starts Kafka Connect in `folder` with a `connector`'s file, and returns once that has taken its snapshot.
pub fn follow_database(database: &str, connector: &str, folder: &Path) -> Process {
    let json = "converter=org.apache.kafka.connect.json.JsonConverter";
    let worker =
        format!("bootstrap.servers={}\nkey.{json}\nvalue.{json}\n", setting("STACK_BROKERS"));
    let url = format!(
        "converter.apicurio.registry.url={}",
        setting("STACK_APICURIO_2").replace("ccompat/v7", "registry/v2")
    );
    let connector = format!(
        "{}database.port={}\ndatabase.dbname={database}\nslot.name={database}\nkey.{url}\nvalue.{url}\n",
        fs::read_to_string(connector).expect("the connector's file"),
        setting("STACK_POSTGRES_PORT")
    );
    for (file, text) in [("worker.properties", worker), ("connector.properties", connector)] {
        fs::write(folder.join(file), text).expect("a writable folder");
    }
    let connect = serve("connect", folder, &[free_port()]);
    let state = "SELECT state FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid \
                 WHERE database = current_database()";
    wait_until("Debezium follows the log", || {
        psql(database, &["-c", state]).output.contains("streaming")
    });
    connect
}
