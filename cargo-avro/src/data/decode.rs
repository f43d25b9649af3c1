//! `decode`: Avro in any framing to lines of JSON.

use std::collections::HashMap;
use std::io::Write;

use avro_contract::__private::Access;
use avro_model::{Class, Diagnostic, Finding, Schema};
use avro_registry::BlockingClient;
use avro_wire::__private::Extent;
use avro_wire::__private::{OTHER_FRAMINGS, ZERO_ID_HINT};
use avro_wire::confluent::{self, SchemaId};
use avro_wire::json::Transcoder;
use avro_wire::{ErrorKind, ToAvro, single_object};

use super::padding::{self, Gap};
use super::schema::{Named, no_schema};
use super::stream::Stream;
use super::{
    Faults, Out, Result, Stop, bad_data, open, open_container, print_records, to_stdout, transcoder,
};
use crate::arguments::{Data, Framing};
use crate::failure::failure;

pub fn decode(data: &Data) -> crate::failure::Result<()> {
    to_stdout(|out, faults| {
        let named = data.schema.load()?;
        let mut input = Stream::new(open(&data.input)?);
        let framing = match data.framing {
            Some(framing) => framing,
            None => implied_framing(data, named.as_ref(), &mut input)?,
        };
        match (framing, &named) {
            (Framing::Container, None) => {
                let reader = open_container(input, "the input", data.limits)?;
                let transcoder = transcoder(&reader.header().schema, data.plain, data.limits);
                return print_records(reader, &transcoder, "the input", out, faults);
            }
            (Framing::Container, Some(_)) => {
                let error =
                    failure("bad-framing", "a container file has its own schema", "name no other");
                return Err(error.into());
            }
            (Framing::Confluent, _) | (_, Some(Named { registered: None, .. })) => {}
            (_, Some(Named { registered: Some(schema), .. })) => {
                data.require_no_rule(schema, Access::Read)?
            }
            (_, None) => return Err(no_schema().into()),
        }
        let named =
            named.filter(|named| framing != Framing::Confluent || named.registered.is_none());
        let own = named.map(|named| named.schema);
        Messages { data, framing, own, registry: None, writers: HashMap::new() }
            .print(&mut input, out, faults)
    })
}

/// Bare data can start with anything, and framed data read as bare would give invented records.
fn implied_framing(data: &Data, named: Option<&Named>, input: &mut Stream) -> Result<Framing> {
    Ok(match named {
        _ if input.starts_with(b"Obj\x01")? => Framing::Container,
        Some(named) if input.starts_with(&single_object::prefix(&named.schema))? => {
            Framing::SingleObject
        }
        Some(Named { id: None, .. }) if data.schema.registry.url.is_none() => {
            for (start, framing) in
                OTHER_FRAMINGS.into_iter().chain([(&[0, 0][..], "Confluent's framing")])
            {
                if input.starts_with(start)? {
                    let message = format!("the input starts as {framing} does");
                    let help = "pass `--framing`, which may be `bare`";
                    return Err(failure("bad-framing", message, help).into());
                }
            }
            Framing::Bare
        }
        _ => Framing::Confluent,
    })
}

/// What reads the messages of one id.
struct Writer {
    schema: Schema,
    transcoder: Transcoder,
    extent: Extent,
    takes_no_bytes: bool,
}

/// What came of the bytes at hand.
enum Outcome {
    /// A message of this length was printed.
    Printed(usize),
    /// The message has this length, and a wrong value in it.
    Wrong(usize, avro_wire::Error),
    Unreadable(avro_wire::Error),
    Incomplete,
}

struct Messages<'m> {
    data: &'m Data,
    framing: Framing,
    /// The schema that every message is printed in, unless each is printed in that of its id.
    own: Option<Schema>,
    registry: Option<BlockingClient>,
    writers: HashMap<Option<SchemaId>, Writer>,
}

impl Messages<'_> {
    fn print(&mut self, input: &mut Stream, out: &mut Out, faults: &mut Faults) -> Result {
        let (mut has_ended, mut follows_message) = (false, false);
        loop {
            let (rest, is_framed) = (input.rest(), self.framing != Framing::Bare);
            let is_known = |id| self.writers.contains_key(&Some(SchemaId::Id(id)));
            let gap = match follows_message && is_framed {
                true => padding::after_message(rest, has_ended, is_known),
                false => Gap::Padding(0),
            };
            let place = || format!("the message at byte {}", input.offset());
            let length = match (rest, gap) {
                ([], _) if has_ended => return Ok(()),
                ([], _) | (_, Gap::Unknown) => None,
                (_, Gap::Padding(zeros @ 1..)) => Some((zeros, false)),
                // Console tools put a newline after each message, and no framing starts with one.
                ([b'\n', ..], _) if is_framed => Some((1, false)),
                _ => match self.one(rest, has_ended, out)? {
                    Outcome::Printed(length) => Some((length, true)),
                    Outcome::Wrong(length, error) => {
                        faults.add(&place(), &error).map(|()| Some((length, true)))?
                    }
                    Outcome::Unreadable(error) => return Err(bad_data(&place(), &error)),
                    Outcome::Incomplete => None,
                },
            };
            match length {
                Some((length, is_message)) => {
                    input.advance(length);
                    follows_message = is_message;
                }
                None => {
                    out.flush()?;
                    has_ended = !input.fill()?;
                }
            }
        }
    }

    /// Prints the first message.
    fn one(&mut self, bytes: &[u8], has_ended: bool, out: &mut Out) -> Result<Outcome> {
        /// A magic byte and a GUID.
        const LONGEST_PREFIX: usize = 17;
        let split = match self.framing {
            Framing::Confluent => SchemaId::split(bytes).map(|(id, datum)| (Some(id), None, datum)),
            Framing::SingleObject => single_object::split(bytes)
                .map(|(fingerprint, datum)| (None, Some(fingerprint), datum)),
            _ => Ok((None, None, bytes)),
        };
        let (id, fingerprint, datum) = match split {
            Err(_) if !has_ended && bytes.len() < LONGEST_PREFIX => return Ok(Outcome::Incomplete),
            Err(error) => return Ok(Outcome::Unreadable(error)),
            Ok(parts) => parts,
        };
        let (limits, is_framed) = (self.data.limits, self.framing != Framing::Bare);
        let Writer { schema, transcoder, extent, takes_no_bytes } = self.writer(id)?;
        if let Some(other) = fingerprint.filter(|found| *found != schema.fingerprint()) {
            return Err(wrong_schema(&format!("fingerprint {other:016x}")));
        }
        let printed = if id.is_some() && confluent::omits_length(schema) {
            // Nothing but the end of the input ends such a message.
            if !has_ended && bytes.len() < limits.max_memory {
                return Ok(Outcome::Incomplete);
            }
            datum.to_avro().and_then(|whole| transcoder.write_line(&whole, out).map(|_| &[][..]))
        } else if !is_framed && *takes_no_bytes {
            let message = "there is input, but the schema's values take no bytes";
            return Err(failure("bad-data", message, "check the schema").into());
        } else {
            transcoder.write_line(datum, out)
        };
        Ok(match printed {
            Ok(rest) => Outcome::Printed(bytes.len() - rest.len()),
            Err(error) if error.io_kind().is_some() => Outcome::Unreadable(error),
            Err(error) => match extent.after(datum, &limits.get()) {
                // The next message's own prefix will show that this one ended here.
                Ok(rest) if is_framed => Outcome::Wrong(bytes.len() - rest.len(), error),
                // A count that exceeds the input so far is a limit's error.
                Err(cut)
                    if matches!(cut.kind(), ErrorKind::Truncated | ErrorKind::Limit)
                        && !has_ended
                        && bytes.len() < limits.max_memory =>
                {
                    Outcome::Incomplete
                }
                _ => Outcome::Unreadable(error),
            },
        })
    }

    fn writer(&mut self, id: Option<SchemaId>) -> Result<&Writer> {
        if !self.writers.contains_key(&id) {
            let schema = self.schema_of(id)?;
            let reader = self.own.as_ref().unwrap_or(&schema);
            let mut transcoder = transcoder(reader, self.data.plain, self.data.limits);
            if let Some(id) = id.filter(|_| *reader != schema) {
                transcoder = transcoder.resolving(&schema).map_err(|cause| {
                    let message = format!("the messages with the {id} do not fit `--schema`");
                    let mut errors = vec![
                        Diagnostic::error("wrong-schema", message)
                            .help("leave out `--schema`, to print them as they were written"),
                    ];
                    errors.extend(
                        cause
                            .findings()
                            .iter()
                            .filter(|each| each.class == Class::Unreadable)
                            .map(Finding::to_diagnostic),
                    );
                    Stop::Failed(errors.into())
                })?;
            }
            let extent = Extent::new(&schema);
            let takes_no_bytes = extent.after(&[], &self.data.limits.get()).is_ok();
            self.writers.insert(id, Writer { schema, transcoder, extent, takes_no_bytes });
        }
        Ok(&self.writers[&id])
    }

    fn schema_of(&mut self, id: Option<SchemaId>) -> Result<Schema> {
        let (data, own) = (self.data, self.own.as_ref());
        let Some(id) = id else { return Ok(own.ok_or_else(no_schema)?.clone()) };
        let named = data.schema.id.map(SchemaId::Id);
        if id == SchemaId::Id(0) && named != Some(id) {
            let help = format!(
                "{ZERO_ID_HINT}. After a padded message, it needs a newline to show where the \
                 next starts. If it is really 0, pass `--id 0`"
            );
            return Err(failure("bad-framing", "a message has the id 0", help).into());
        }
        match own {
            Some(_) if named.is_some_and(|named| named != id) => Err(wrong_schema(&id.to_string())),
            Some(own) if data.schema.registry.url.is_none() && self.writers.is_empty() => {
                Ok(own.clone())
            }
            Some(_) if data.schema.registry.url.is_none() => Err(failure(
                "wrong-schema",
                format!("a message has the {id}, so not all have the same schema as the first"),
                "pass `--registry`, to look the ids up",
            )
            .into()),
            _ => {
                let registry = match &mut self.registry {
                    Some(registry) => registry,
                    unset => unset.insert(data.schema.connect()?),
                };
                Ok(data.registered(registry, id, Access::Read)?)
            }
        }
    }
}

fn wrong_schema(found: &str) -> Stop {
    let message =
        format!("a message has the schema with the {found}, and not the one that is named");
    failure("wrong-schema", message, "name that schema").into()
}
