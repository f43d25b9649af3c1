//! Plain JSON for any serde type, with no framing and no registry.

use avro_wire::serde::Serialize;
use avro_wire::serde::de::DeserializeOwned;

use crate::error::Result;
use crate::{Error, ErrorKind, Serialized};

/// A key or a value for `topic`. `None` is a tombstone.
pub fn serialize<T: Serialize>(topic: &str, value: Option<&T>) -> Result<Serialized> {
    Ok(Serialized {
        topic: topic.into(),
        payload: value.map(serde_json::to_vec).transpose().map_err(bad_json)?,
        header: None,
    })
}

/// Reads a key or a value; `None` for a tombstone.
pub fn deserialize<T: DeserializeOwned>(payload: Option<&[u8]>) -> Result<Option<T>> {
    match payload {
        Some([0 | 1, ..]) => Err(Error::new(
            ErrorKind::BadMessage,
            "the payload is not plain JSON: it starts like Confluent's framing",
        )),
        _ => payload.map(|json| serde_json::from_slice(json).map_err(bad_json)).transpose(),
    }
}

pub(crate) fn bad_json(cause: serde_json::Error) -> Error {
    Error::new(ErrorKind::BadMessage, without_data(&cause))
}

/// serde's messages quote the value at fault, and a type's own can hold anything.
pub(crate) fn without_data(cause: &serde_json::Error) -> String {
    const QUOTING: [&str; 5] =
        ["invalid type", "invalid value", "invalid length", "unknown variant", "unknown field"];
    let text = cause.to_string();
    if !cause.is_data() || text.starts_with("missing field") || text.starts_with("duplicate field")
    {
        return text;
    }
    let start = QUOTING.iter().find(|start| text.starts_with(**start));
    match start.zip(text.rsplit_once(", expected ")) {
        Some((start, (_, expected))) => format!("{start}, expected {expected}"),
        None => {
            format!("the type refuses the value at line {} column {}", cause.line(), cause.column())
        }
    }
}
