//! What Protobuf and JSON Schema types carry so that they can be registered. `avro-codegen`
//! implements these traits, and `avro-kafka` uses them.

/// The source of a `.proto` file.
#[derive(Debug)]
pub struct ProtoFile {
    /// Its path, as others import it.
    pub name: &'static str,
    /// Its text.
    pub text: &'static str,
    /// What it imports, other than Google's well-known types.
    pub imports: &'static [&'static str],
}

/// A message from a `.proto` file.
pub trait ProtobufMessage {
    /// Such as `com.example.Order.Line`.
    const FULL_NAME: &'static str;
    /// Its position in the file, and in each message around it.
    const INDEXES: &'static [usize];
    /// Its own file, after all that this imports.
    const FILES: &'static [&'static ProtoFile];
}

/// A type with a JSON Schema.
pub trait JsonSchemaType {
    /// The schema's title, which the record strategies use.
    const TITLE: &'static str;
    /// The schema.
    const SCHEMA: &'static str;
}
