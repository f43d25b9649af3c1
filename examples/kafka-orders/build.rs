//! In real life each version is in another service. The amount is no decimal, because rivven-schema
//! refuses a second version of any schema with a logical type.

fn main() -> Result<(), avro_codegen::Error> {
    for version in ["v1", "v2_backward", "v2_forward", "v2_full"] {
        avro_codegen::Config::new()
            .strip_namespace("com.example")
            .file_name(format!("{version}.rs"))
            .compile([format!("schemas/{version}.avsc")])?;
    }
    Ok(())
}
