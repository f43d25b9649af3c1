//! JSON with a JSON Schema. No `$ref` is ever fetched.

use avro_registry::{ForeignFile, ForeignSchema, Format, RawSchema, Registry};
use avro_wire::Limits;
use avro_wire::foreign::JsonSchemaType;
use avro_wire::serde::Serialize;
use avro_wire::serde::de::DeserializeOwned;
use jsonschema::Validator;
use serde_json::Value;

use super::foreign::Foreign;
use super::require_format;
use super::sealed::{Dropped, Reading, Reads, Writes, Written};
use crate::error::Result;
use crate::plain_json::{bad_json, parse};
use crate::{Deserializer, Error, ErrorKind};

/// The format of types with a JSON Schema, as in `Serializer<Order, JsonSchema>`.
#[derive(Clone, Copy, Debug)]
pub struct JsonSchema;

fn validator(schema: &str) -> Result<Validator> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::Unregistered, format!("the type's JSON Schema is invalid: {cause}"))
    };
    jsonschema::options()
        .offline()
        .build(&serde_json::from_str(schema).map_err(|cause| invalid(&cause))?)
        .map_err(|cause| invalid(&cause))
}

fn title(schema: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(schema).ok()?.get("title")?.as_str()?.to_owned())
}

/// Tools spell one class as `OrderLine` or as `Order Line`.
fn letters(title: &str) -> String {
    title.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The error leaves out the value, which may be large or personal.
fn validate(validator: &Validator, json: &Value) -> Result<()> {
    validator.validate(json).map_err(|cause| {
        Error::new(ErrorKind::BadMessage, format!("#{}: {}", cause.instance_path(), cause.masked()))
    })
}

impl<T: JsonSchemaType + Serialize> Writes<T> for JsonSchema {
    type State = Result<Validator>;

    fn state() -> Result<Validator> {
        validator(T::SCHEMA)
    }

    fn schemas(_: bool) -> (Vec<Box<dyn Written>>, Dropped) {
        let file = ForeignFile {
            name: T::TITLE.into(),
            text: T::SCHEMA.into(),
            imports: Vec::new(),
            path: None,
        };
        (
            vec![Box::new(Foreign {
                name: T::TITLE,
                schema: ForeignSchema { format: Format::Json, files: vec![file] },
            })],
            Dropped::Nothing,
        )
    }

    fn write(
        validator: &Result<Validator>,
        value: &T,
        out: &mut Vec<u8>,
        _: &Limits,
    ) -> Result<()> {
        validate(
            validator.as_ref().map_err(Error::clone)?,
            &serde_json::to_value(value).map_err(bad_json)?,
        )?;
        serde_json::to_writer(out, value).map_err(bad_json)
    }
}

impl<T: JsonSchemaType + DeserializeOwned> Reads<T> for JsonSchema {
    type Reader = Option<Validator>;

    fn plan(writer: &RawSchema, _: &dyn Registry, reading: Reading) -> Result<Option<Validator>> {
        require_format(writer, Format::Json)?;
        if let (Some(theirs), Some(ours)) = (title(&writer.text), title(T::SCHEMA))
            && letters(&theirs) != letters(&ours)
        {
            return Err(Error::new(
                ErrorKind::BadMessage,
                format!("the message is a {theirs}, and this deserializer reads {ours}"),
            ));
        }
        reading.validates.then(|| validator(T::SCHEMA)).transpose()
    }

    fn read(validator: &Option<Validator>, datum: &[u8]) -> Result<T> {
        if let Some(validator) = validator {
            validate(validator, &parse(datum)?)?;
        }
        parse(datum)
    }
}

impl<T: JsonSchemaType + DeserializeOwned> Deserializer<T, JsonSchema> {
    /// Also validates each payload against the type's schema, which can ask more than the type does.
    #[must_use]
    pub fn validating(mut self) -> Self {
        self.reading.validates = true;
        self.with_empty_cache()
    }
}
