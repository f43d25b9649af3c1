//! `cat`, `encode` and `decode`: Avro data to and from lines of JSON, over pipes.

mod decode;
mod encode;
mod stream;

use std::fs::File;
use std::io::{self, BufWriter, Read, StdoutLock, Write};
use std::path::Path;

use avro_model::{Diagnostic, Json, Schema, SchemaLimits, SchemaSet, closest};
use avro_registry::{BlockingClient, Registry};
use avro_wire::container::GenericReader;
use avro_wire::json::Transcoder;
pub use decode::decode;
pub use encode::encode;

use crate::arguments::{Cat, Data, connect};
use crate::failure;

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
