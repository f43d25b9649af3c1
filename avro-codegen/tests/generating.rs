//! From files and folders to code. What the code then does is tested in `tests/generated`.

use std::fs;
use std::path::Path;

use avro_codegen::Config;
use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn record(name: &str, fields: &str) -> String {
    format!(r#"{{"type": "record", "name": "{name}", "fields": [{fields}]}}"#)
}

fn error_codes(paths: &[&Path]) -> Vec<&'static str> {
    Config::new()
        .generate(paths)
        .unwrap_err()
        .diagnostics()
        .iter()
        .map(|found| found.code)
        .collect()
}

#[test]
fn types_are_listed_with_paths_that_do_not_depend_on_file_order() {
    let names =
        ["com.Example.order_line", "com.example.OrderLine", "com.example.order_line", "no.as.self"];
    let schemas = names.map(|name| record(name, ""));
    let generate = |order: [usize; 4]| {
        let files: Vec<_> = ["a.avsc", "b.avsc", "c/d.avsc", "e.AVSC"]
            .into_iter()
            .zip(order.map(|at| &*schemas[at]))
            .collect();
        Config::new().generate([folder(&files).path()]).unwrap()
    };
    let generated = generate([0, 1, 2, 3]);
    let paths = [
        "com::example_2::OrderLine",
        "com::example::OrderLine",
        "com::example::OrderLine2",
        "no::r#as::Self_",
    ];
    let listed: Vec<_> =
        generated.types().map(|each| (each.avro_name(), each.rust_path())).collect();
    assert_eq!(listed, Vec::from_iter(names.into_iter().zip(paths)));
    assert_eq!(generated.code(), generate([3, 2, 0, 1]).code());
}

#[test]
fn paths_may_overlap_and_folders_may_hold_other_files() {
    let folder = folder(&[
        ("list.avsc", r#"{"type": "array", "items": "int"}"#),
        ("._list.avsc", "\0"),
        (".git/x.avsc", "{"),
        ("README.md", "#"),
    ]);
    let (root, file) = (folder.path(), folder.path().join("list.avsc"));
    #[cfg(unix)]
    for (link, target) in [(".#list.avsc", "nowhere"), ("up", ".")] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let code = |paths: &[&Path]| Config::new().generate(paths).unwrap().code().to_owned();
    assert_eq!(code(&[root, &file]), code(&[&file]));
}

#[test]
fn wrong_paths_are_errors() {
    let folder = folder(&[("schemas/notes.txt", "")]);
    let (root, latin1) = (folder.path(), folder.path().join("latin1.avsc"));
    fs::write(&latin1, b"\"caf\xe9\"").unwrap();
    assert_eq!(
        error_codes(&[&root.join("schemas"), &root.join("schemsa")]),
        ["no-schemas", "unreadable-path"]
    );
    assert_eq!(error_codes(&[&latin1]), ["unreadable-path"]);
    assert_eq!(error_codes(&[]), ["no-schemas"]);
    assert!(
        Config::new()
            .generate([root.join("schemsa")])
            .unwrap_err()
            .to_string()
            .contains("schemas`?")
    );
}

#[test]
fn the_output_is_rewritten_only_when_it_changes() {
    let folder = folder(&[("a.avsc", &record("A", ""))]);
    let output = folder.path().join("out/x.rs");
    let compile = || {
        Config::new()
            .out_dir(folder.path().join("out"))
            .file_name("x.rs")
            .compile([folder.path()])
            .unwrap();
        fs::metadata(&output).unwrap().modified().unwrap()
    };
    compile();
    fs::File::options()
        .write(true)
        .open(&output)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    assert_eq!(compile(), std::time::UNIX_EPOCH);
    fs::write(folder.path().join("b.avsc"), record("B", "")).unwrap();
    assert_ne!(compile(), std::time::UNIX_EPOCH);
}

#[test]
fn code_grows_linearly_with_a_chain_of_types() {
    let size = |types: usize| {
        let link = |n| {
            record(
                &format!("T{n:04}"),
                &format!(r#"{{"name": "f", "type": ["null", "T{:04}"]}}"#, (n + 1) % types),
            )
        };
        let folder = folder(&[(
            "chain.avsc",
            &format!("[{}]", Vec::from_iter((0..types).map(link)).join(",")),
        )]);
        Config::new().generate([folder.path()]).unwrap().code().len()
    };
    assert!(size(300) <= size(30) * 10);
}

#[test]
fn only_large_branches_are_boxed() {
    let strings = |count| {
        Vec::from_iter((0..count).map(|n| format!(r#"{{"name": "f{n}", "type": "string"}}"#)))
            .join(",")
    };
    let outer = record(
        "Outer",
        r#"{"name": "a", "type": ["null", "Small"]}, {"name": "b", "type": ["null", "Large"]}, {"name": "c", "type": "Large"}"#,
    );
    let folder = folder(&[
        ("o.avsc", &outer),
        ("s.avsc", &record("Small", &strings(100))),
        ("l.avsc", &record("Large", &strings(200))),
    ]);
    let generated = Config::new().generate([folder.path()]).unwrap();
    for field in [
        "a: ::std::option::Option<Small>",
        "b: ::std::option::Option<::std::boxed::Box<Large>>",
        "c: Large",
    ] {
        assert!(generated.code().contains(field), "{field}");
    }
}
