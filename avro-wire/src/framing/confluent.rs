//! Confluent's wire format, for an id that is already known. `avro-kafka` gets ids from a registry.
//!
//! ```
//! use avro_wire::confluent::{self, SchemaId};
//! use avro_wire::{Resolver, prelude::*};
//!
//! let mut payload = Vec::new();
//! confluent::encode(SchemaId::Id(7), &"hi", &mut payload)?;
//! assert_eq!(payload, b"\0\0\0\0\x07\x04hi");
//!
//! let (id, datum) = SchemaId::split(&payload)?;
//! assert_eq!((id, String::from_avro(datum)?), (SchemaId::Id(7), "hi".into()));
//! # Ok::<(), avro_wire::Error>(())
//! ```

use std::fmt;

use avro_model::{Kind, Schema};
use uuid::Uuid;

use super::hints::OTHER_FRAMINGS;
use crate::primitives::varint::remove_number;
use crate::primitives::{Error, ErrorKind};
use crate::typed::traits::{AvroSchema, ToAvro};

/// What a message carries in place of its writer's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SchemaId {
    /// The byte 0, and the id in four big-endian bytes.
    Id(u32),
    /// The byte 1, and the GUID's 16 bytes.
    Guid(Uuid),
}

impl SchemaId {
    /// Appends the prefix of a payload, which is also the value of a header.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Id(id) => {
                crate::primitives::raw::append_prefix(out, (u64::from(id) << 24).to_be_bytes(), 5)
            }
            Self::Guid(guid) => out.extend([1].iter().chain(guid.as_bytes())),
        }
    }

    /// The id at the start of a payload or a header, and what follows it.
    #[inline]
    pub fn split(bytes: &[u8]) -> Result<(Self, &[u8]), Error> {
        match bytes {
            [0, a, b, c, d, rest @ ..] => {
                Ok((Self::Id(u32::from_be_bytes([*a, *b, *c, *d])), rest))
            }
            _ => split_other(bytes),
        }
    }
}

#[inline(never)]
fn split_other(bytes: &[u8]) -> Result<(SchemaId, &[u8]), Error> {
    if let Some((guid, rest)) = bytes.strip_prefix(&[1]).and_then(<[u8]>::split_first_chunk) {
        return Ok((SchemaId::Guid(Uuid::from_bytes(*guid)), rest));
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let other = OTHER_FRAMINGS.iter().find(|(start, _)| bytes.starts_with(start));
    let guess = match (bytes, other, text) {
        ([], ..) => "it is empty".into(),
        ([0 | 1, ..], ..) => format!("it ends after {} bytes, inside the id", bytes.len()),
        (_, Some((_, framing)), _) => format!("it looks like {framing}"),
        (.., [b'{' | b'[' | b'"', ..]) => "it looks like plain JSON".into(),
        _ => "it starts with neither the byte 0 nor 1".into(),
    };
    Err(Error::new(
        ErrorKind::Unframed,
        format_args!("the payload has no Confluent framing: {guess}"),
    ))
}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "id {id}"),
            Self::Guid(guid) => write!(f, "GUID {guid}"),
        }
    }
}

/// Whether a datum of this schema goes without its length, as top-level bytes do in this format.
pub fn omits_length(schema: &Schema) -> bool {
    matches!(schema.graph()[schema.root()].kind, Kind::Bytes)
}

/// Appends a whole payload. `id` must be that of the value's own schema. After an error, `buffer` is
/// unchanged.
pub fn encode<T: AvroSchema + ToAvro>(
    id: SchemaId,
    value: &T,
    buffer: &mut Vec<u8>,
) -> Result<(), Error> {
    let start = buffer.len();
    id.write(buffer);
    let datum = buffer.len();
    value.encode(buffer).inspect_err(|_| buffer.truncate(start))?;
    if omits_length(T::schema()) { remove_number(buffer, datum).map(drop) } else { Ok(()) }
}
