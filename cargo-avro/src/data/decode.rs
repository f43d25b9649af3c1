//! `decode`: Avro in any framing to lines of JSON.

use std::collections::HashMap;
use std::io::Write;

use avro_model::Schema;
use avro_registry::{BlockingClient, Registry};
use avro_wire::confluent::{self, SchemaId};
use avro_wire::json::Transcoder;
use avro_wire::{ErrorKind, ToAvro, single_object};

use super::stream::Stream;
use super::{Out, Result, Stop, bad_data, no_schema, open, print_container, to_stdout, transcoder};
use crate::arguments::{Data, Framing};
use crate::failure;

pub fn decode(data: &Data) -> crate::Result<()> {
    to_stdout(|out| {
        let named = data.schema()?;
        let mut input = Stream::new(open(&data.input)?);
        let framing = match data.framing {
            Some(framing) => framing,
            None => implied_framing(data, named.as_ref(), &mut input)?,
        };
        if framing == Framing::Container {
            if named.is_some() {
                return Err(failure(
                    "bad-framing",
                    "a container file has its own schema",
                    "name no other",
                )
                .into());
            }
            return print_container(input, "the input", data.plain, false, out);
        }
        if named.is_none() && framing != Framing::Confluent {
            return Err(no_schema().into());
        }
        let named = named.filter(|_| framing != Framing::Confluent || !data.schema.is_empty());
        Messages {
            data,
            framing,
            named: named.map(|(schema, id)| (transcoder(&schema, data.plain), schema, id)),
            registry: None,
            fetched: HashMap::new(),
        }
        .print(&mut input, out)
    })
}

/// Bare data can start with anything, and framed data read as bare would give invented records.
fn implied_framing(
    data: &Data,
    named: Option<&(Schema, Option<u32>)>,
    input: &mut Stream,
) -> Result<Framing> {
    Ok(match named {
        _ if input.starts_with(b"Obj\x01")? => Framing::Container,
        Some((schema, _)) if input.starts_with(&single_object::prefix(schema))? => {
            Framing::SingleObject
        }
        Some((_, None)) if data.registry.is_none() => {
            if input.starts_with(&[0, 0])? || input.starts_with(&[0xc3, 1])? {
                return Err(failure(
                    "bad-framing",
                    "the input starts as a framed message does",
                    "pass `--framing`, which may be `bare`",
                )
                .into());
            }
            Framing::Bare
        }
        _ => Framing::Confluent,
    })
}

/// Whether more input could cure `error`. A count that exceeds the input so far is a limit's error.
fn may_be_incomplete(message: &[u8], error: &avro_wire::Error) -> bool {
    /// A magic byte and a GUID.
    const LONGEST_PREFIX: usize = 17;
    /// No message within the limits is longer.
    const LONGEST: usize = 256 << 20;
    let wants_more = matches!(error.kind(), ErrorKind::Truncated | ErrorKind::Limit);
    message.len() < if wants_more { LONGEST } else { LONGEST_PREFIX }
}

struct Messages<'m> {
    data: &'m Data,
    framing: Framing,
    named: Option<(Transcoder, Schema, Option<u32>)>,
    registry: Option<BlockingClient>,
    fetched: HashMap<SchemaId, (Transcoder, Schema)>,
}

impl Messages<'_> {
    fn print(&mut self, input: &mut Stream, out: &mut Out) -> Result {
        let (mut line, mut has_ended) = (String::new(), false);
        loop {
            let rest = input.rest();
            // Console tools put a newline after each message, and no framing starts with one.
            let length = match rest {
                [] if has_ended => return Ok(()),
                [] => None,
                [b'\n', ..] if self.framing != Framing::Bare => Some(1),
                _ => match self.one(rest, has_ended, &mut line)? {
                    Ok(0) => {
                        return Err(failure(
                            "bad-data",
                            "there is input, but the schema's values take no bytes",
                            "check the schema",
                        )
                        .into());
                    }
                    Ok(length) => writeln!(out, "{line}").map(|()| Some(length))?,
                    Err(error) if !has_ended && may_be_incomplete(rest, &error) => None,
                    Err(error) => {
                        return Err(bad_data(
                            &format!("the message at byte {}", input.offset()),
                            &error,
                        ));
                    }
                },
            };
            match length {
                Some(length) => input.advance(length),
                None => {
                    out.flush()?;
                    has_ended = !input.fill()?;
                }
            }
        }
    }

    /// Puts the first message's JSON into `line`, and returns its length. The inner error is the data's.
    fn one(
        &mut self,
        bytes: &[u8],
        has_ended: bool,
        line: &mut String,
    ) -> Result<std::result::Result<usize, avro_wire::Error>> {
        let wrong_schema = |found: String| {
            Stop::from(failure(
                "bad-data",
                format!("a message has the schema with the {found}, and not the one that is named"),
                "name that schema",
            ))
        };
        let split = match self.framing {
            Framing::Confluent => SchemaId::split(bytes).map(|(id, datum)| (Some(id), None, datum)),
            Framing::SingleObject => single_object::split(bytes)
                .map(|(fingerprint, datum)| (None, Some(fingerprint), datum)),
            _ => Ok((None, None, bytes)),
        };
        let Ok((id, fingerprint, datum)) = split else { return Ok(split.map(|_| 0)) };
        let (transcoder, schema) = match (&self.named, id, fingerprint) {
            (Some((_, _, Some(named))), Some(id), _) if id != SchemaId::Id(*named) => {
                return Err(wrong_schema(id.to_string()));
            }
            (Some((_, schema, _)), _, Some(fingerprint)) if fingerprint != schema.fingerprint() => {
                return Err(wrong_schema(format!("fingerprint {fingerprint:016x}")));
            }
            (Some((transcoder, schema, _)), ..) => (transcoder, schema),
            (None, Some(id), _) => self.fetch(id)?,
            (None, None, _) => return Err(no_schema().into()),
        };
        line.clear();
        if id.is_some() && confluent::omits_length(schema) {
            // Nothing but the end of the input ends such a message.
            let whole = if has_ended { datum.to_avro() } else { Ok(Vec::new()) };
            return Ok(
                whole.and_then(|whole| transcoder.write_json(&whole, line).map(|_| bytes.len()))
            );
        }
        Ok(transcoder.write_json(datum, line).map(|rest| bytes.len() - rest.len()))
    }

    fn fetch(&mut self, id: SchemaId) -> crate::Result<(&Transcoder, &Schema)> {
        if !self.fetched.contains_key(&id) {
            let registry = match &mut self.registry {
                Some(registry) => registry,
                unset => unset.insert(self.data.connect()?),
            };
            let schema = registry.parse(&match id {
                SchemaId::Id(id) => registry.schema_by_id(id, None)?,
                SchemaId::Guid(guid) => registry.schema_by_guid(&guid.to_string())?,
            })?;
            self.fetched.insert(id, (transcoder(&schema, self.data.plain), schema));
        }
        let (transcoder, schema) = &self.fetched[&id];
        Ok((transcoder, schema))
    }
}
