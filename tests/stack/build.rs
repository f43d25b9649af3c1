//! Generates the schemas that both languages use.

fn main() -> Result<(), avro_codegen::Error> {
    avro_codegen::compile(["schemas", "formats"]).map(drop)
}
