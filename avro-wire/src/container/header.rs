//! What a file says before its first block.

use std::collections::BTreeMap;
use std::io::Read;

use super::Codec;
use super::input::Input;
use crate::error::{Error, ErrorKind, Result};
use crate::{Limits, Schema, ToAvro};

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
            schema: Schema::parse(&text(schema, "the schema")?)?,
            codec,
            metadata,
            sync: input.fixed()?,
        })
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut metadata = self.metadata.clone();
        metadata.extend([
            (SCHEMA_KEY.into(), self.schema.to_json().into_bytes()),
            (CODEC_KEY.into(), self.codec.name().into()),
        ]);
        Ok([&MAGIC[..], &metadata.to_avro()?, &self.sync].concat())
    }
}

fn text(bytes: Vec<u8>, what: &str) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| Error::malformed(format_args!("{what} is not UTF-8")))
}
