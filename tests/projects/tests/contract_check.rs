//! Real builds of `examples/contract-check`.

use std::fs;

use projects::{LiveRegistry, Project, checkout};
use registry_double::{Double, Product, Reply};

const BREAK: [&str; 3] =
    ["error[type-mismatch]: Order.amount", "--> schemas/order.avsc:7:14", "help: keep the type"];

fn example(file: &str) -> String {
    fs::read_to_string(checkout().join("examples/contract-check").join(file)).unwrap()
}

fn copy_of_example(name: &str, features: &[&str]) -> Project {
    let project = Project::new(env!("CARGO_TARGET_TMPDIR"), name, "2024", features);
    for file in ["avro.toml", "avro.lock", "build.rs", "schemas/order.avsc", "src/main.rs"] {
        project.write(file, &example(file));
    }
    project
}

fn edit(project: &Project, name: &str) {
    project.write("schemas/order.avsc", &example(&format!("edits/{name}.avsc")));
}

#[test]
fn the_lock_passes_a_compatible_edit_and_fails_a_breaking_one_without_http() {
    let project = copy_of_example("locked", &[]);
    project.cargo(&["build"], &[]).expect(101, &["needs the feature `registry`"]);
    project.write("build.rs", &example("build.rs").replace(".verify_with_registry()", ""));
    project.cargo(&["run"], &[]).expect(0, &["The build accepted"]).lacks(&["warning"]);
    project.cargo(&["build", "--verbose"], &[]).expect(0, &["Fresh locked"]).lacks(&[
        "avro-registry",
        "reqwest",
        "rustls",
        "tokio",
    ]);

    edit(&project, "compatible");
    project.cargo(&["run"], &[]).expect(0, &["currency", "warning[unrecorded-schema]"]);
    project.write("avro.lock", &example("avro.lock").replace("[end]", ""));
    project.cargo(&["build"], &[]).expect(101, &["damaged-lock"]);
    project.write("avro.lock", &example("avro.lock"));
    edit(&project, "breaking");
    project.cargo(&["build"], &[]).expect(101, &BREAK);

    project.write("old/order.avsc", &example("schemas/order.avsc"));
    project.write("avro.toml", &format!("schemas = ['old']\n{}", example("avro.toml")));
    project.cargo(&["build"], &[]).expect(101, &["schemas-differ"]);
}

#[cfg(unix)]
#[test]
fn a_build_notices_a_contract_or_a_lock_that_comes_back_and_rests_until_then() {
    let project = copy_of_example("returning", &[]);
    project.write("build.rs", &example("build.rs").replace(".verify_with_registry()", ""));
    edit(&project, "breaking");
    for file in ["avro.toml", "avro.lock"] {
        // A file that is renamed keeps its old time.
        let (path, aside) = (project.root.join(file), project.root.join("aside"));
        fs::rename(&path, &aside).unwrap();
        project.cargo(&["check"], &[]).expect(0, &["nothing was checked"]);
        project.cargo(&["check", "--verbose"], &[]).expect(0, &["Fresh returning"]);
        fs::rename(&aside, &path).unwrap();
        project.cargo(&["check"], &[]).expect(101, &BREAK);
    }
}

/// `url` has version 1 of the subject.
fn edits_are_checked_against(url: &str, subject: &str, name: &str) -> Project {
    let project = copy_of_example(name, &["registry"]);
    project.cargo(&["build"], &[]).expect(0, &["only avro.lock was checked"]);
    project.cargo(&["build"], &[("CI", "true")]).expect(0, &["only avro.lock was checked"]);
    fs::remove_file(project.root.join("avro.lock")).unwrap();
    project.write("avro.toml", &example("avro.toml").replace("orders-value", subject));
    edit(&project, "breaking");
    project.cargo(&["build"], &[]).expect(0, &["nothing was checked"]);
    project.cargo(&["build"], &[("CI", "true")]).expect(101, &["error[nothing-checked]"]);
    project.cargo(&["build"], &[("SCHEMA_REGISTRY_URL", url)]).expect(101, &BREAK);
    edit(&project, "compatible");
    project.cargo(&["build"], &[("SCHEMA_REGISTRY_URL", url)]).expect(0, &[]).lacks(&["warning"]);
    project
}

#[test]
fn a_live_registry_is_asked_in_every_build_but_never_in_someone_elses() {
    let double = Double::start(Product::Confluent);
    double.add("orders-value", &example("schemas/order.avsc"));
    let project = edits_are_checked_against(&double.url, "orders-value", "live");
    let online = ("SCHEMA_REGISTRY_URL", &*double.url);

    double.add("orders-value", &example("edits/breaking.avsc"));
    project.cargo(&["build"], &[online]).expect(101, &["version 2"]);
    double.intercept(|_| Some(Reply::error(401, "who are you?")));
    project.cargo(&["build"], &[online]).expect(101, &["401"]);

    double.take_requests();
    project.cargo(&["build"], &[online, ("DOCS_RS", "1")]).expect(0, &[]);
    project.write(".cargo-checksum.json", "{}");
    edit(&project, "compatible");
    project.cargo(&["build"], &[online]).expect(0, &["Compiling live"]);
    assert!(double.take_requests().is_empty());
}

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn a_real_registry_fails_the_build_on_a_breaking_edit() {
    use avro_registry::{BlockingClient, ClientConfig, RawSchema, Registry};

    let live = LiveRegistry::from_env();
    let registry = BlockingClient::new(ClientConfig::new(&live.url).unwrap()).unwrap();
    let subject = live.subject("orders");
    registry.register(&subject, &RawSchema::avro(example("schemas/order.avsc"))).unwrap();
    edits_are_checked_against(&live.url, &subject, "real");
}

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn a_real_registry_fails_the_build_on_a_breaking_edit_in_protobuf_or_json_schema() {
    use avro_registry::{BlockingClient, ClientConfig, Format, Level, RawSchema, Registry};

    let (live, project) = (
        LiveRegistry::from_env(),
        Project::new(
            env!("CARGO_TARGET_TMPDIR"),
            "formats",
            "2024",
            &["json-schema", "protobuf", "registry"],
        ),
    );
    let (registry, online) = (
        BlockingClient::new(ClientConfig::new(&live.url).unwrap()).unwrap(),
        [("SCHEMA_REGISTRY_URL", &*live.url)],
    );
    project.write("build.rs", &example("build.rs"));
    project.write("src/main.rs", "fn main() {}");
    for (format, file, number) in
        [(Format::Protobuf, "order.proto", "double"), (Format::Json, "order.schema.json", "number")]
    {
        let text =
            fs::read_to_string(checkout().join("examples/formats/schemas").join(file)).unwrap();
        let subject = live.subject("orders");
        registry.register(&subject, &RawSchema::new(format, text.clone())).unwrap();
        registry.set_level(&subject, Level::Backward).unwrap();
        registry.fetch(&[&subject]).unwrap().save(&project.root.join("avro.lock")).unwrap();
        project.write("avro.toml", &format!("subjects.{subject} = {file:?}"));
        project.write(&format!("schemas/{file}"), &text);
        project.cargo(&["build"], &online).expect(0, &[]).lacks(&["warning"]);
        project.write(&format!("schemas/{file}"), &text.replace(number, "string"));
        project.cargo(&["build"], &[]).expect(0, &["warning[unjudged-change]"]);
        project.cargo(&["build"], &online).expect(101, &["incompatible with version 1"]);
    }
}
