//! One call covers all three formats.

fn main() -> Result<(), avro_codegen::Error> {
    avro_codegen::compile(["schemas"])?;
    Ok(())
}
