//! Generates one set twice, with the default options and with views, and lists its types.

use std::fmt::Write;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schemas = include_str!("schemas.path");
    // Java's random samples know nothing of `connect.name`.
    let generated = avro_codegen::Config::new().raw(".").compile([schemas])?;
    avro_codegen::Config::new().raw(".").views(true).file_name("views.rs").compile([schemas])?;

    let mut subjects = String::from("&[");
    for each in generated.types() {
        let (name, path) = (each.avro_name(), each.rust_path());
        writeln!(subjects, "({name:?}, conformance::subject::<plain::{path}, viewed::{path}>),")?;
    }
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/subjects.rs", subjects + "]")?)
}
