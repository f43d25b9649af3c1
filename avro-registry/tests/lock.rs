//! `avro.lock` on disk.

use std::env;
use std::process::Command;

use avro_model::Source;
use avro_registry::{Embedded, Format, Level, Lock, Origin, RawSchema, Registry};

/// Every later release must read this file as it is.
const FORMAT_1: &str = include_str!("format-1.lock");

fn parse(text: &str) -> Result<Lock, avro_registry::Error> {
    Lock::from_source(Source::new("avro.lock", text))
}

#[test]
fn format_1_opens_whole_and_is_written_back_as_format_2() {
    let lock = parse(FORMAT_1).unwrap();
    let orders = lock.history("orders-value").unwrap();
    assert_eq!(
        (orders.level, orders.origin, orders.versions.len()),
        (Some(Level::FullTransitive), Origin::Registry, 1)
    );
    assert!(
        lock.parse_version("orders-value", &orders.versions[0])
            .unwrap()
            .avro()
            .unwrap()
            .canonical_form()
            .contains("cents")
    );
    assert_eq!(lock.history("tips-value").unwrap().origin, Origin::Snapshot);
    assert_eq!(lock.to_string(), FORMAT_1.replace("lock-format = 1", "lock-format = 2"));
    assert_eq!(parse(&format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))).unwrap(), lock);
}

#[test]
fn a_lock_that_is_cut_edited_or_in_conflict_is_refused() {
    for (end, _) in FORMAT_1.trim_end().match_indices('\n') {
        assert!(parse(&FORMAT_1[..end]).is_err(), "{}", &FORMAT_1[..end]);
    }
    for (from, to, cause) in [
        ("cents", "euros", "has changed since it was recorded"),
        ("[end]", "<<<<<<< HEAD\n[end]", "not TOML"),
        ("lock-format = 1", "lock-format = 3", "upgrade"),
        ("level =", "levle =", "unknown key"),
    ] {
        assert!(
            parse(&FORMAT_1.replace(from, to)).unwrap_err().to_string().contains(cause),
            "{to}"
        );
    }
}

#[test]
fn any_name_and_any_text_survive_saving() {
    let (folder, mut lock) = (tempfile::tempdir().unwrap(), Lock::default());
    let odd = "'''\"\"\"\\\r\n\t\u{0}\u{feff} я\n";
    lock.append(odd, &RawSchema::new(Format::Protobuf, odd), Level::None);
    let path = folder.path().join("avro.lock");
    assert!(lock.save(&path).unwrap() && !lock.save(&path).unwrap());
    assert_eq!(Lock::load(&path).unwrap(), Some(lock));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_lock_serves_no_id_to_a_process_that_is_told_of_another_registry() {
    const NAME: &str = "a_lock_serves_no_id_to_a_process_that_is_told_of_another_registry";
    // The environment belongs to the whole process, so this test starts itself again with each URL.
    let Ok(expected) = env::var("EXPECTS_IDS") else {
        for (url, expected) in [
            ("", true),
            ("HTTPS://ann:secret@Staging.test:443/", true),
            ("https://production.test", false),
        ] {
            let mut again = Command::new(env::current_exe().unwrap());
            again
                .args(["--exact", NAME])
                .env("SCHEMA_REGISTRY_URL", url)
                .env_remove("SCHEMA_REGISTRY_CONTEXT");
            let output = again.env("EXPECTS_IDS", expected.to_string()).output().unwrap();
            assert!(
                String::from_utf8_lossy(&output.stdout).contains("1 passed"),
                "{url}: {output:?}"
            );
        }
        return;
    };
    let named =
        FORMAT_1.replace("lock-format = 1", "lock-format = 2\nregistry = 'https://staging.test'");
    let lock = parse(&named).unwrap();
    let version = lock.versions("orders-value")[0].clone();
    let embedded = Embedded::from(lock);
    assert_eq!(embedded.schema_by_id(version.id, None).is_ok().to_string(), expected);
    assert_eq!(embedded.look_up("orders-value", &version.schema).is_ok().to_string(), expected);
}
