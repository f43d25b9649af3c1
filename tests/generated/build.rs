//! Generates the test schemas with views, and a macro that lists their types.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let generated = avro_codegen::Config::new().views(true).compile(["schemas"])?;
    let types = generated
        .types()
        .map(|each| format!("$visit!({:?}, $crate::{})", each.avro_name(), each.rust_path()));
    let list = format!("($visit:ident) => {{ [{}] }}", types.collect::<Vec<_>>().join(",\n"));
    let code = format!(
        "/// An array of `$visit!(full_name, Type)`.\n#[macro_export]\nmacro_rules! each_type {{ \
         {list} }}"
    );
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/each_type.rs", code)?)
}
