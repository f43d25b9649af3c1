//! Generates the schemas that we share with the peers. Versions share names, so each has a file.

fn main() -> Result<(), avro_codegen::Error> {
    avro_codegen::compile(["schemas", "formats", "java/schemas/shipment.avsc"])?;
    avro_codegen::Config::new().file_name("parcels.rs").compile(["debezium/fixtures/schemas"])?;
    let accounts = ["account_1", "account_2", "account_3"].map(|name| (name, "java/schemas"));
    let orders = ["v1", "v2_backward", "v2_forward", "v2_full"]
        .map(|name| (name, "../../examples/kafka-orders/schemas"));
    for (name, folder) in accounts.into_iter().chain(orders) {
        avro_codegen::Config::new()
            .file_name(format!("{name}.rs"))
            .compile([format!("{folder}/{name}.avsc")])?;
    }
    Ok(())
}
