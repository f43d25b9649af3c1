//! The expected values are those of the folder `sql`.

use std::process::Command;

use serde_json::{Value, json};

#[test]
fn the_recorded_messages_give_the_tables_as_the_sql_leaves_them() {
    let run = Command::new(env!("CARGO_BIN_EXE_change-data"))
        .env_remove("KAFKA_BROKERS")
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let copy: Value = serde_json::from_slice(&run.stdout).unwrap();
    assert_eq!(
        copy["trips"],
        json!([
            {"id": 2, "truck": 1, "started": "2026-12-01T06:15:00.250", "ended": "2026-12-01T15:45:30.123456", "rest": "00:45:00.500", "toll": "0.05"},
            {"id": 4, "truck": 2, "started": "2026-12-01T07:00:00", "ended": null, "rest": "00:15:00", "toll": "19.90"},
        ])
    );
    let column = |name: &str| {
        Value::from_iter(copy["trucks"].as_array().unwrap().iter().map(|row| row[name].clone()))
    };
    assert_eq!(column("price"), json!(["79900.50", null, "0.01"]));
    assert_eq!(column("kilometres"), json!(["120813.25", "0.125", "100000000000000000000"]));
    assert_eq!(column("tonnes"), json!(["7.500", "7.500", "40.000"]));
    assert_eq!(column("history"), json!(["serviced, ".repeat(300), null, "new"]));
}
