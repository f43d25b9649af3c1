//! Generates each version of the workloads' schemas, and some wide types.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for version in ["written", "evolved", "reordered"] {
        let mut config = avro_codegen::Config::new();
        config
            .views(true)
            .file_name(format!("{version}.rs"))
            .compile([format!("schemas/{version}")])?;
    }
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/wide.rs", wide_types())?)
}

/// Types too wide to write out, and functions that make random values of them.
fn wide_types() -> String {
    const DERIVE: &str = "#[derive(AvroSchema, Serialize, Deserialize)]";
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
