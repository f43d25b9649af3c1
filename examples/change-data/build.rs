//! `cargo avro add 'fleet.*-key' 'fleet.*-value'` saved the schemas.

fn main() -> Result<(), avro_codegen::Error> {
    avro_codegen::Config::new().module("fleet.public", "tables").compile(["schemas"])?;
    Ok(())
}
