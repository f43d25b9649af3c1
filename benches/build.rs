//! Generates each version of the workloads' schemas, some wide types, and the caller's own.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for version in ["written", "evolved", "reordered"] {
        let mut config = avro_codegen::Config::new();
        config
            .views(true)
            .file_name(format!("{version}.rs"))
            .compile([format!("schemas/{version}")])?;
    }
    let out = std::env::var("OUT_DIR")?;
    std::fs::write(format!("{out}/wide.rs"), wide_types())?;
    Ok(std::fs::write(format!("{out}/own_races.rs"), own_races()?)?)
}

/// A race for some of the types in each folder that `BENCH_SCHEMAS` lists.
fn own_races() -> Result<String, avro_codegen::Error> {
    const TYPES_PER_FOLDER: usize = 4;
    println!("cargo::rerun-if-env-changed=BENCH_SCHEMAS");
    let (folders, mut code) = (std::env::var_os("BENCH_SCHEMAS"), String::new());
    for (number, folder) in folders.iter().flat_map(std::env::split_paths).enumerate() {
        let file = format!("own_{number}.rs");
        let generated = avro_codegen::Config::new().file_name(&file).compile([folder])?;
        code += &format!("mod own_{number} {{ avro_wire::include_avro!({file:?}); }}");
        for each in
            generated.types().step_by(generated.types().len().div_ceil(TYPES_PER_FOLDER).max(1))
        {
            code += &format!(
                "race_random::<own_{number}::{}>({:?});",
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
