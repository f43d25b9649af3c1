//! Generates the same schemas under each option.

use avro_codegen::{BytesType, Config, MapType, StringType, TimeLibrary};

fn main() -> Result<(), avro_codegen::Error> {
    Config::new().file_name("plain.rs").warnings_as_errors(true).compile(["schemas"])?;
    Config::new()
        .file_name("tuned.rs")
        .views(true)
        .builders("com.example")
        .strip_namespace("com.example")
        .extern_path("shop", "::generated::shop")
        .time_library(TimeLibrary::Jiff)
        .map_type(".", MapType::HashMap)
        .bytes_type(".", BytesType::Bytes)
        .string_type("com.example.bank", StringType::BoxStr)
        .string_type("com.example.bank.Account.name", StringType::ArcStr)
        .logical_type("iban", "crate::code_first::Iban")
        .field_type("com.example.bank.Account.email", "Option<crate::code_first::Email>")
        .field_type("com.example.bank.Account.host", "::std::net::IpAddr")
        .field_attribute(
            "com.example.bank.Account.host",
            "#[avro(with = crate::code_first::IpAsText)]",
        )
        .compile(["schemas"])?;
    Config::new()
        .file_name("with_chrono.rs")
        .time_library(TimeLibrary::Chrono)
        .serde(false)
        .derive("com.example.bank.Kind", "serde::Serialize")
        .derive("com.example.bank.Code", "Default")
        .derive(".", "Hash")
        .type_attribute("com.example.bank.Kind", r#"#[serde(rename_all = "lowercase")]"#)
        .field_attribute("com.example.bank.Kind.SAVINGS", r#"#[serde(rename = "piggy bank")]"#)
        .compile(["schemas"])?;
    Config::new()
        .file_name("everything.rs")
        .views(true)
        .builders("basic")
        .builders("logical")
        .builders("unions")
        .builders("shop")
        .time_library(TimeLibrary::Chrono)
        .map_type(".", MapType::HashMap)
        .bytes_type(".", BytesType::Bytes)
        .string_type(".", StringType::BoxStr)
        .json_schema(true)
        .compile(["../generated/schemas"])?;
    Config::new()
        .file_name("secrets.rs")
        .views(true)
        .json_schema(true)
        .redact("crm.Customer.password")
        .redact("crm.Key")
        .redact_property("confluent:tags", "PII")
        .redact_property("secret", "true")
        .field_type("crm.Customer.password", "crate::Password")
        .compile(["secrets"])?;
    Config::new().file_name("described.rs").json_schema(true).compile(["../generated/schemas"])?;
    Config::new()
        .file_name("raw.rs")
        .raw("connect.Columns.day")
        .raw("connect.Columns.small")
        .raw("connect.Columns.free")
        .raw("connect.Columns.either")
        .raw("connect.Columns.tracking")
        .module("connect", "kafka::connect")
        .compile(["../generated/schemas/connect.avsc"])?;
    Config::new().file_name("odd_names.rs").builders(".").compile(["odd-names"])?;
    Ok(())
}
