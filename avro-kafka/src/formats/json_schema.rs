//! JSON with a JSON Schema. No `$ref` is ever fetched.

use std::sync::OnceLock;

use avro_contract::__private::SchemaFile;
use avro_registry::{Format, SubjectSchema};
use avro_wire::__private::JsonSchemaType;
use avro_wire::Limits;
use avro_wire::serde::Serialize;
use avro_wire::serde::de::DeserializeOwned;
use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::sealed::{Reading, Reads, Writes, Writing, Written, require_format};
use crate::error::Result;
use crate::plain_json::{bad_json, without_data};
use crate::writer::Writer;
use crate::{Deserializer, Error, ErrorKind};

/// The format of types with a JSON Schema, as in `Serializer<Order, JsonSchema>`.
#[derive(Clone, Copy, Debug)]
pub struct JsonSchema;

/// The type's own schema, which a serializer and a validating deserializer hold values to.
pub struct Own {
    schema: &'static str,
    validator: Validator,
}

impl Own {
    fn new(schema: &'static str) -> Result<Self> {
        let invalid = |cause| {
            Error::new(
                ErrorKind::Unregistered,
                format!("the type's JSON Schema is invalid: {cause}"),
            )
        };
        Ok(Self { schema, validator: validator(schema).map_err(invalid)? })
    }

    /// Why `json` is not valid. It names the keyword, because the library's messages quote data.
    fn objection(&self, json: &Value) -> Option<String> {
        let cause = self.validator.validate(json).err()?;
        let (mut path, mut value) = (String::from("#"), json);
        for part in cause.instance_path().as_str().split('/').skip(1) {
            let shown = if value.is_array() { part } else { key_unless_data(part, self.schema) };
            path.extend(["/", shown]);
            value = value.pointer(&format!("/{part}")).unwrap_or(&Value::Null);
        }
        Some(match cause.kind() {
            ValidationErrorKind::Required { property } => format!("{path}: {property} is missing"),
            kind => format!("{path}: the value breaks the schema's `{}`", kind.keyword()),
        })
    }
}

fn validator(schema: &str) -> Result<Validator, String> {
    let schema = serde_json::from_str(schema).map_err(|cause| cause.to_string())?;
    jsonschema::options().offline().build(&schema).map_err(|cause| cause.to_string())
}

/// A key that the schema does not name is a map's, and so is data.
fn key_unless_data<'k>(key: &'k str, schema: &str) -> &'k str {
    if schema.contains(&format!("\"{key}\"")) { key } else { ".." }
}

fn title(schema: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(schema).ok()?.get("title")?.as_str()?.to_owned())
}

/// Tools spell one class as `OrderLine` or as `Order Line`.
fn letters(title: &str) -> String {
    title.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<T: JsonSchemaType + Serialize> Writes<T> for JsonSchema {
    type State = Result<Own>;

    fn state(_: Writing) -> Result<Own> {
        Own::new(T::SCHEMA)
    }

    fn written(_: &Result<Own>, _: usize) -> Written {
        let file =
            SchemaFile { name: T::TITLE.into(), text: T::SCHEMA.into(), ..Default::default() };
        let schema = SubjectSchema::from_files(Format::Json, vec![file]);
        Written { name: Some(T::TITLE.into()), schema }
    }

    fn write(own: &Result<Own>, value: &T, out: &mut Vec<u8>, _: &Limits) -> Result<usize> {
        let json = serde_json::to_value(value).map_err(bad_json)?;
        match own.as_ref().map_err(Error::clone)?.objection(&json) {
            Some(objection) => Err(Error::new(ErrorKind::BadMessage, objection)),
            None => serde_json::to_writer(out, value).map(|()| 0).map_err(bad_json),
        }
    }
}

pub struct Reader {
    own: Option<Own>,
    /// The writer's schema, unless it is the type's, and its validator once a message has failed.
    writer: Option<(String, OnceLock<Option<Validator>>)>,
    has_other_title: bool,
}

impl Reader {
    /// Only a message that its writer's own schema refuses is at fault. A schema that cannot be
    /// compiled, as when it refers to another, shows no such thing.
    #[cold]
    fn blame(&self, message: String, datum: &[u8]) -> Error {
        let is_sound = |(schema, compiled): &(String, OnceLock<Option<Validator>>)| {
            let compiled = compiled.get_or_init(|| validator(schema).ok());
            serde_json::from_slice(datum)
                .is_ok_and(|json| compiled.as_ref().is_none_or(|writer| writer.is_valid(&json)))
        };
        let kind = match self.writer.as_ref().is_some_and(is_sound) {
            false => ErrorKind::BadMessage,
            true if self.has_other_title => ErrorKind::OtherEvent,
            true => ErrorKind::ReaderBehind,
        };
        Error::new(kind, message)
    }
}

impl<T: JsonSchemaType + DeserializeOwned> Reads<T> for JsonSchema {
    type Reader = Reader;

    fn plan(writer: &Writer, reading: &Reading) -> Result<Reader> {
        require_format(writer, Format::Json)?;
        let writer = writer.raw();
        let [theirs, ours] = [&writer.text, T::SCHEMA].map(serde_json::from_str::<Value>);
        Ok(Reader {
            own: reading.validates.then(|| Own::new(T::SCHEMA)).transpose()?,
            writer: (theirs.ok() != ours.ok()).then(|| (writer.text.clone(), OnceLock::new())),
            has_other_title: (title(&writer.text).zip(title(T::SCHEMA)))
                .is_some_and(|(theirs, ours)| letters(&theirs) != letters(&ours)),
        })
    }

    fn read(reader: &Reader, datum: &[u8]) -> Result<T> {
        if let Some(own) = &reader.own
            && let Some(objection) =
                own.objection(&serde_json::from_slice(datum).map_err(bad_json)?)
        {
            return Err(reader.blame(objection, datum));
        }
        serde_json::from_slice(datum).map_err(|cause| {
            reader.blame(path_of_mistake::<T>(datum) + &without_data(&cause), datum)
        })
    }

    fn name() -> Option<&'static str> {
        Some(T::TITLE)
    }

    fn is_for_type(reader: &Reader) -> bool {
        !reader.has_other_title
    }
}

/// Keeping the path costs time, so it is found by a second reading.
#[cold]
fn path_of_mistake<T: JsonSchemaType + DeserializeOwned>(datum: &[u8]) -> String {
    let mut json = serde_json::Deserializer::from_slice(datum);
    let Err(placed) = serde_path_to_error::deserialize::<_, T>(&mut json) else {
        return String::new();
    };
    let path = placed.path().iter().map(|segment| match segment {
        Segment::Seq { index } => format!("[{index}]"),
        Segment::Map { key } | Segment::Enum { variant: key } => {
            format!(".{}", key_unless_data(key, T::SCHEMA))
        }
        Segment::Unknown => String::new(),
    });
    let path = String::from_iter(path);
    if path.is_empty() { path } else { format!("{}: ", path.strip_prefix('.').unwrap_or(&path)) }
}

impl<T> Deserializer<T, JsonSchema>
where
    JsonSchema: Reads<T>,
{
    /// Also validates each payload against the type's schema, which can ask more than the type does.
    #[must_use]
    pub fn validating(mut self) -> Self {
        self.settings.reading.validates = true;
        Self::with(self.settings)
    }
}
