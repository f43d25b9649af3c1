//! Generates the test schemas with views, some random schemas, and for both a macro that lists the types.

#[path = "../conformance/src/bin/java-reader/pairs.rs"]
mod pairs;
#[path = "tests/behaviour/versions.rs"]
mod versions;

use std::{env, fs};

use avro_codegen::{Config, Generated};
use avro_model::Schema;

const RANDOM_SCHEMAS: usize = 40;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = env::var("OUT_DIR")?;
    let list = each_type(&Config::new().views(true).compile(["schemas"])?, "$crate");
    let doc = "/// An array of `$visit!(full_name, Type)`.";
    fs::write(format!("{out}/each_type.rs"), format!("{doc}\n#[macro_export]\n{list}"))?;

    // The first generator knows names and unions, and the second adds logical types.
    let random = (0..).filter_map(|seed| {
        let grown = Schema::parse(&pairs::reader_and_writer(seed)[1]).ok()?;
        versions::version(&grown, &mut fastrand::Rng::with_seed(seed))
    });
    let mut files = Vec::new();
    for (number, schema) in random.take(RANDOM_SCHEMAS).enumerate() {
        files.push(format!("{out}/{number}.avsc"));
        fs::write(&files[number], schema.to_json())?;
    }
    let made_up = Config::new().serde(false).generate(&files)?;
    fs::write(format!("{out}/made_up.rs"), made_up.code())?;
    let list = each_type(&made_up, "made_up") + " pub(crate) use each_type;";
    Ok(fs::write(format!("{out}/each_made_up_type.rs"), list)?)
}

fn each_type(generated: &Generated, module: &str) -> String {
    let types = generated.types();
    let visits = types
        .map(|each| format!("$visit!({:?}, {module}::{})", each.avro_name(), each.rust_path()));
    format!(
        "macro_rules! each_type {{ ($visit:ident) => {{ [{}] }} }}",
        Vec::from_iter(visits).join(",\n")
    )
}
