//! Generates each version of the workloads' schemas.

fn main() -> Result<(), avro_codegen::Error> {
    for version in ["written", "evolved", "reordered"] {
        let mut config = avro_codegen::Config::new();
        config
            .views(true)
            .file_name(format!("{version}.rs"))
            .compile([format!("schemas/{version}")])?;
    }
    Ok(())
}
