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
        _ => payload.map(parse).transpose(),
    }
}

pub(crate) fn bad_json(cause: serde_json::Error) -> Error {
    Error::caused_by(ErrorKind::BadMessage, "", cause)
}

pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    // Keeping the path costs time, so it is found by a second reading.
    serde_json::from_slice(json).map_err(|cause| {
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(
            json,
        )) {
            Err(placed) => Error::caused_by(
                ErrorKind::BadMessage,
                format_args!("{}: ", avro_model::as_plain_text(&placed.path().to_string())),
                cause,
            ),
            Ok(_) => bad_json(cause),
        }
    })
}
