//! What a file says before its first block.

use std::collections::BTreeMap;
use std::io::Read;

use avro_model::{Schema, SchemaLimits};

use super::Codec;
use super::input::Input;
use crate::primitives::{Error, ErrorKind, Limits, Result};
use crate::typed::traits::ToAvro;

const MAGIC: [u8; 4] = *b"Obj\x01";
const SCHEMA_KEY: &str = "avro.schema";
const CODEC_KEY: &str = "avro.codec";

/// A file's schema, codec and metadata.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Header {
    /// The writer's schema.
    pub schema: Schema,
    /// How the blocks are compressed.
    pub codec: Codec,
    /// All other metadata.
    pub metadata: BTreeMap<String, Vec<u8>>,
    pub(super) sync: [u8; 16],
}

impl Header {
    pub(super) fn read(input: &mut Input<impl Read>, limits: &Limits) -> Result<Self> {
        match input.fixed() {
            Ok(MAGIC) => Self::read_rest(input, limits)
                .map_err(|error| error.at_offset(input.offset, "in the header")),
            Err(error) if error.kind() == ErrorKind::Io => Err(error),
            _ => Err(Error::new(
                ErrorKind::Unframed,
                format_args!(
                    "this is not an Avro container file: it does not start with \"Obj\" and 1"
                ),
            )
            .at_offset(0, "in the header")),
        }
    }

    fn read_rest(input: &mut Input<impl Read>, limits: &Limits) -> Result<Self> {
        /// What an entry costs besides its bytes.
        const ENTRY: usize = 96;
        let (mut metadata, mut size) = (BTreeMap::new(), 0_usize);
        while let Some(count) = Some(input.long()?).filter(|count| *count != 0) {
            if count < 0 {
                input.long()?;
            }
            for _ in 0..count.unsigned_abs() {
                let mut entry = [Vec::new(), Vec::new()];
                for part in &mut entry {
                    let length = input.length("an entry of the metadata", limits)?;
                    size = size.saturating_add(length).saturating_add(ENTRY);
                    if size > limits.max_memory {
                        return Err(Error::limit(
                            "the metadata takes too many bytes",
                            limits.max_memory,
                            "max_memory",
                        ));
                    }
                    input.read(length, part)?;
                }
                let [key, value] = entry;
                metadata.insert(text(key, "a key of the metadata")?, value);
            }
        }
        let schema = metadata
            .remove(SCHEMA_KEY)
            .ok_or_else(|| Error::malformed(format_args!("the file has no schema")))?;
        let codec = metadata
            .remove(CODEC_KEY)
            .map_or(Ok(Codec::Null), |name| text(name, "the codec")?.parse())?;
        Ok(Self {
            schema: parse(&text(schema, "the schema")?, limits)?,
            codec,
            metadata,
            sync: input.fixed()?,
        })
    }

    pub(super) fn to_bytes(&self, limits: &Limits) -> Result<Vec<u8>> {
        let (mut metadata, schema) = (self.metadata.clone(), self.schema.to_json());
        require_room(&schema, limits)?;
        metadata.extend([
            (SCHEMA_KEY.into(), schema.into_bytes()),
            (CODEC_KEY.into(), self.codec.name().into()),
        ]);
        Ok([&MAGIC[..], &metadata.to_avro()?, &self.sync].concat())
    }
}

fn text(bytes: Vec<u8>, what: &str) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| Error::malformed(format_args!("{what} is not UTF-8")))
}

/// A parsed schema takes many times the memory of its text.
fn require_room(schema: &str, limits: &Limits) -> Result<()> {
    const MEMORY_PER_BYTE: usize = 16;
    if schema.len() > SchemaLimits::default().max_bytes.max(limits.max_memory / MEMORY_PER_BYTE) {
        let excess = format!("the schema's {} bytes take too much memory to parse", schema.len());
        return Err(Error::limit(&excess, limits.max_memory, "max_memory"));
    }
    Ok(())
}

/// The error is one sentence, because an excerpt of a header's one long line shows nothing.
fn parse(schema: &str, limits: &Limits) -> Result<Schema> {
    require_room(schema, limits)?;
    Schema::parse_with(schema, &SchemaLimits::STORED).map_err(|error| {
        let first = &error.diagnostics()[0];
        let place = (first.location.as_ref())
            .map(|at| format!(" at its line {}, column {}", at.line(), at.column()));
        let cause = avro_model::__private::as_plain_text(&first.message);
        let place = place.unwrap_or_default();
        Error::new(ErrorKind::Schema, format_args!("the schema is invalid{place}: {cause}"))
    })
}
