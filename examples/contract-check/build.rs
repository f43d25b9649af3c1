//! Checks avro.toml against avro.lock, and against the registry if SCHEMA_REGISTRY_URL is set.

fn main() -> Result<(), avro_codegen::Error> {
    avro_codegen::Config::new().verify_with_registry().compile(["schemas"])?;
    Ok(())
}
