//! Generates each version of the workloads' schemas, some wide types, and the caller's own.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for version in ["written", "evolved", "reordered"] {
        let mut config = avro_codegen::Config::new();
        config
            .views(true)
            .file_name(format!("{version}.rs"))
            .compile([format!("schemas/{version}")])?;
    }
    let tables = ["../examples/change-data/schemas", "../tests/generated/schemas/connect.avsc"];
    for (name, folder) in
        [("tables", &tables[..]), ("parcels", &["../tests/stack/debezium/fixtures/schemas"])]
    {
        avro_codegen::Config::new().file_name(format!("{name}.rs")).compile(folder)?;
        avro_codegen::Config::new().file_name(format!("raw_{name}.rs")).raw(".").compile(folder)?;
    }
    let out = std::env::var("OUT_DIR")?;
    std::fs::write(format!("{out}/wide.rs"), wide_types())?;
    Ok(std::fs::write(format!("{out}/random_races.rs"), random_races(&out)?)?)
}

/// A race for a record of 1,000 fields, and for some types of each folder that `BENCH_SCHEMAS` lists.
fn random_races(out: &str) -> Result<String, Box<dyn std::error::Error>> {
    const TYPES_PER_FOLDER: usize = 4;
    const TYPES: [&str; 4] = [r#""long""#, r#""string""#, r#""double""#, r#"["null","string"]"#];
    let field =
        |number: usize| format!(r#"{{"name":"field_{number}","type":{}}}"#, TYPES[number % 4]);
    let (fields, thousand) =
        (Vec::from_iter((0..1000).map(field)).join(","), format!("{out}/thousand.avsc"));
    std::fs::write(
        &thousand,
        format!(r#"{{"type":"record","name":"ThousandFields","fields":[{fields}]}}"#),
    )?;

    println!("cargo::rerun-if-env-changed=BENCH_SCHEMAS");
    let folders =
        Vec::from_iter(std::env::var_os("BENCH_SCHEMAS").iter().flat_map(std::env::split_paths));
    folders.iter().for_each(|folder| println!("cargo::rerun-if-changed={}", folder.display()));
    let mut code = String::new();
    for (number, path) in [thousand.into()].into_iter().chain(folders).enumerate() {
        let generated = avro_codegen::Config::new().generate([path])?;
        code += &format!("mod set_{number} {{ {} }}", generated.code());
        for each in
            generated.types().step_by(generated.types().len().div_ceil(TYPES_PER_FOLDER).max(1))
        {
            code += &format!(
                "race_random::<set_{number}::{}>({:?});",
                each.rust_path(),
                each.avro_name()
            );
        }
    }
    Ok(format!("{{ {code} }}"))
}

/// Types too wide to write out, and functions that make random values of them.
fn wide_types() -> String {
    const DERIVE: &str = "#[derive(AvroSchema, Clone, Serialize, Deserialize)]";
    const KINDS: [(&str, &str); 4] = [
        ("i64", "data::mixed_width"),
        ("String", "word"),
        ("f64", "Rng::f64"),
        ("Option<String>", "maybe_word"),
    ];
    let each = |count, text: &dyn Fn(usize) -> String| (0..count).map(text).collect::<String>();
    let fields = each(200, &|number| format!("field_{number}: {},", KINDS[number % 4].0));
    let values = each(200, &|number| format!("field_{number}: {}(rng),", KINDS[number % 4].1));
    let records =
        each(100, &|number| format!("{DERIVE} struct Event{number} {{ id: i64, note: String }}"));
    let branches = each(100, &|number| format!("Event{number}(Event{number}),"));
    let makers = each(100, &|number| {
        format!("|id, note| Event::Event{number}(Event{number} {{ id, note }}),")
    });
    format!(
        "{DERIVE} struct Wide {{ {fields} }}
        fn wide(rng: &mut Rng) -> Wide {{ Wide {{ {values} }} }}
        {records} {DERIVE} enum Event {{ {branches} }}
        const EVENT_MAKERS: [fn(i64, String) -> Event; 100] = [{makers}];"
    )
}
