//! `cat`, `encode` and `decode`: Avro data to and from lines of JSON, over pipes.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, StdoutLock, Write};
use std::path::Path;

use avro_model::{Diagnostic, Json, Schema, SchemaLimits, SchemaSet, closest};
use avro_registry::{BlockingClient, Registry};
use avro_wire::confluent::{self, SchemaId};
use avro_wire::container::{GenericReader, Options};
use avro_wire::json::Transcoder;
use avro_wire::{ErrorKind, ToAvro, single_object};

use crate::arguments::{Cat, Data, Encode, Framing, connect};
use crate::failure;
use crate::stream::Stream;

/// Why a command stopped early.
enum Stop {
    /// Whoever reads the output has had enough.
    Closed,
    Failed(avro_registry::Error),
}

type Result<T = ()> = std::result::Result<T, Stop>;

impl From<avro_registry::Error> for Stop {
    fn from(error: avro_registry::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        bad_data("the data", &cause.into())
    }
}

fn bad_data(place: &str, error: &avro_wire::Error) -> Stop {
    match error.io_kind() {
        Some(io::ErrorKind::BrokenPipe) => Stop::Closed,
        _ => Stop::Failed(Diagnostic::error("bad-data", format!("{place}: {error}")).into()),
    }
}

type Out = BufWriter<StdoutLock<'static>>;

/// What came before a failure is still written.
fn to_stdout(command: impl FnOnce(&mut Out) -> Result) -> crate::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match command(&mut out).and(out.flush().map_err(Stop::from)) {
        Err(Stop::Failed(error)) => Err(error),
        _ => Ok(()),
    }
}

fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(
        File::open(path).map_err(|cause| bad_data(&path.display().to_string(), &cause.into()))?,
    ))
}

fn transcoder(schema: &Schema, is_plain: bool) -> Transcoder {
    if is_plain { Transcoder::plain(schema) } else { Transcoder::new(schema) }
}

pub fn cat(request: &Cat) -> crate::Result<()> {
    to_stdout(|out| {
        request.files.iter().try_for_each(|path| {
            print_container(
                open(path)?,
                &path.display().to_string(),
                request.plain,
                request.schema,
                out,
            )
        })
    })
}

fn print_container(
    stream: impl Read,
    name: &str,
    is_plain: bool,
    schema_only: bool,
    out: &mut Out,
) -> Result {
    let mut reader = GenericReader::new(stream).map_err(|error| bad_data(name, &error))?;
    if schema_only {
        return Ok(out.write_all(Json::lay_out(&reader.header().schema.to_json()).as_bytes())?);
    }
    let (transcoder, mut line) = (transcoder(&reader.header().schema, is_plain), String::new());
    while reader.read_json(&transcoder, &mut line).map_err(|error| bad_data(name, &error))? {
        writeln!(out, "{line}")?;
        line.clear();
    }
    Ok(())
}

impl Data {
    fn connect(&self) -> crate::Result<BlockingClient> {
        connect(self.registry.clone().flatten().as_deref())
    }

    /// The schema that the arguments name, and its id if that is known.
    fn schema(&self) -> crate::Result<Option<(Schema, Option<u32>)>> {
        if !self.schema.is_empty() {
            return Ok(Some((
                self.pick(&SchemaSet::load(&self.schema, &SchemaLimits::default())?)?,
                self.id,
            )));
        }
        let (raw, id, registry) = match (&self.subject, self.id) {
            (None, None) => return Ok(None),
            (Some(subject), _) => self.connect().and_then(|registry| {
                registry.latest(subject).map(|latest| (latest.schema, latest.id, registry))
            })?,
            (None, Some(id)) => self
                .connect()
                .and_then(|registry| Ok((registry.schema_by_id(id, None)?, id, registry)))?,
        };
        Ok(Some((registry.parse(&raw)?, Some(id))))
    }

    fn pick(&self, schemas: &SchemaSet) -> crate::Result<Schema> {
        let names = || schemas.graph().named_types().map(|(name, _)| name.full());
        match (&self.r#type, schemas.roots()) {
            (None, [root]) => Ok(schemas.schema(*root)),
            (None, _) => Err(failure(
                "unknown-type",
                "the schemas have several types",
                "pick one with `--type FULL_NAME`",
            )),
            (Some(name), _) => schemas.get(name).ok_or_else(|| {
                let near = names()
                    .find(|full| full.ends_with(&format!(".{name}")))
                    .or_else(|| closest(name, names()));
                failure(
                    "unknown-type",
                    format!("the schemas have no type `{name}`"),
                    near.map_or("use a full name".into(), |near| format!("did you mean `{near}`?")),
                )
            }),
        }
    }
}

fn no_schema() -> avro_registry::Error {
    failure(
        "no-schema",
        "no schema is named",
        "pass `--schema FILE`, `--subject SUBJECT` or `--id ID`",
    )
}

pub fn encode(request: &Encode) -> crate::Result<()> {
    let data = &request.data;
    let (schema, id) = data.schema()?.ok_or_else(no_schema)?;
    let implied = if request.codec.is_some() {
        Framing::Container
    } else if id.is_some() {
        Framing::Confluent
    } else {
        Framing::Bare
    };
    let (transcoder, framing, mut prefix) =
        (transcoder(&schema, data.plain), data.framing.unwrap_or(implied), Vec::new());
    match (framing, id) {
        _ if request.codec.is_some() && framing != Framing::Container => {
            return Err(failure(
                "bad-framing",
                "only a container file has a codec",
                "leave out `--codec` or `--framing`",
            ));
        }
        (Framing::Confluent, None) => {
            return Err(failure(
                "no-schema",
                "Confluent's framing needs the schema's id",
                "pass `--subject SUBJECT` or `--id ID`",
            ));
        }
        (Framing::Confluent, Some(id)) => SchemaId::Id(id).write(&mut prefix),
        (Framing::SingleObject, _) => prefix.extend(single_object::prefix(&schema)),
        _ => {}
    }
    to_stdout(|out| {
        let mut input = BufReader::with_capacity(64 << 10, open(&data.input)?);
        if framing == Framing::Container {
            let failed = |error| bad_data("the output", &error);
            let mut writer = Options::new()
                .codec(request.codec.unwrap_or_default())
                .create_generic(&schema, out)
                .map_err(failed)?;
            let appended = each_line(&mut input, |line, _| writer.append_json(&transcoder, line));
            return appended.and(writer.finish().map(drop).map_err(failed));
        }
        let (mut message, omits_length) =
            (Vec::new(), framing == Framing::Confluent && confluent::omits_length(&schema));
        each_line(&mut input, |line, is_last_so_far| {
            message.clone_from(&prefix);
            transcoder.write_avro(line, &mut message)?;
            if omits_length {
                confluent::remove_number(&mut message, prefix.len())?;
            }
            message.extend(request.delimiter.bytes());
            Ok(out
                .write_all(&message)
                .and_then(|()| if is_last_so_far { out.flush() } else { Ok(()) })?)
        })
    })
}

/// `handle` also learns whether reading on would wait.
fn each_line(
    input: &mut BufReader<impl Read>,
    mut handle: impl FnMut(&str, bool) -> std::result::Result<(), avro_wire::Error>,
) -> Result {
    /// As the transcoder's limit, so that it refuses what is longer.
    const LONGEST: u64 = (256 << 20) + 1;
    let mut line = String::new();
    for number in 1.. {
        line.clear();
        let handled = match input.by_ref().take(LONGEST).read_line(&mut line) {
            Ok(0) => break,
            Ok(_) if line.trim_start_matches('\u{feff}').trim().is_empty() => Ok(()),
            Ok(_) => handle(line.trim_end(), input.buffer().is_empty()),
            Err(cause) => Err(cause.into()),
        };
        handled.map_err(|error| bad_data(&format!("line {number}"), &error.without_place()))?;
    }
    Ok(())
}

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

struct Messages<'m> {
    data: &'m Data,
    framing: Framing,
    named: Option<(Transcoder, Schema, Option<u32>)>,
    registry: Option<BlockingClient>,
    fetched: HashMap<SchemaId, (Transcoder, Schema)>,
}

impl Messages<'_> {
    fn print(&mut self, input: &mut Stream, out: &mut Out) -> Result {
        /// No message within the limits is longer.
        const LONGEST: usize = 256 << 20;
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
                    Err(error)
                        if !has_ended
                            && rest.len() < LONGEST
                            && (matches!(
                                error.kind(),
                                ErrorKind::Truncated | ErrorKind::Limit
                            ) || rest.len() < 17) =>
                    {
                        None
                    }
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
