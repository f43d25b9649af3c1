//! `cat`, `encode`, `decode` and `sample`: Avro data to and from lines of JSON, over pipes.

mod decode;
mod encode;
mod padding;
mod sample;
mod schema;
mod stream;
mod values;

use std::fs::File;
use std::io::{self, BufWriter, Read, StdoutLock, Write};
use std::path::Path;

use avro_model::{Diagnostic, Json, Schema};
use avro_wire::container::GenericReader;
use avro_wire::json::Transcoder;
pub use decode::decode;
pub use encode::encode;
pub use sample::sample;

use crate::arguments::Cat;
use crate::limits::ValueLimits;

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
        _ => Stop::Failed(diagnostic(place, error).into()),
    }
}

/// Users see their own input here, so the error quotes it.
fn diagnostic(place: &str, error: &avro_wire::Error) -> Diagnostic {
    Diagnostic::error("bad-data", format!("{place}: {}", error.clone().quoting_data()))
}

/// The errors of records that a command went on after. It fails with them at its end.
#[derive(Default)]
struct Faults {
    first: Vec<Diagnostic>,
    others: usize,
}

impl Faults {
    fn add(&mut self, place: &str, error: &avro_wire::Error) -> Result {
        const SHOWN: usize = 20;
        if error.io_kind().is_some() {
            return Err(bad_data(place, error));
        }
        if self.first.len() == SHOWN {
            // The last one stays, because it may be the damage that ended the input.
            self.first.pop();
            self.others += 1;
        }
        self.first.push(diagnostic(place, error));
        Ok(())
    }

    fn conclude(self, ending: Result) -> Result {
        let Self { first: mut all, others } = self;
        if others > 0 {
            all.push(Diagnostic::error("bad-data", format!("{others} more records are wrong")));
        }
        match ending {
            Err(Stop::Failed(error)) => all.extend_from_slice(error.diagnostics()),
            ending if all.is_empty() => return ending,
            _ => {}
        }
        Err(Stop::Failed(all.into()))
    }
}

type Out = BufWriter<StdoutLock<'static>>;

/// What came before a failure is still written.
fn to_stdout(command: impl FnOnce(&mut Out, &mut Faults) -> Result) -> crate::failure::Result<()> {
    let (mut out, mut faults) =
        (BufWriter::with_capacity(64 << 10, io::stdout().lock()), Faults::default());
    let ending = command(&mut out, &mut faults).and(out.flush().map_err(Stop::from));
    match faults.conclude(ending) {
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

fn transcoder(schema: &Schema, is_plain: bool, limits: ValueLimits) -> Transcoder {
    let transcoder = if is_plain { Transcoder::plain(schema) } else { Transcoder::new(schema) };
    transcoder.with_limits(limits.get())
}

pub fn cat(request: &Cat) -> crate::failure::Result<()> {
    to_stdout(|out, faults| {
        request.files.iter().try_for_each(|path| {
            let name = path.display().to_string();
            let reader = open_container(open(path)?, &name, request.limits)?;
            if request.schema {
                return Ok(
                    out.write_all(Json::lay_out(&reader.header().schema.to_json()).as_bytes())?
                );
            }
            let transcoder = transcoder(&reader.header().schema, request.plain, request.limits);
            print_records(reader, &transcoder, &name, out, faults)
        })
    })
}

fn open_container<R: Read>(stream: R, name: &str, limits: ValueLimits) -> Result<GenericReader<R>> {
    GenericReader::with_limits(stream, limits.get()).map_err(|error| bad_data(name, &error))
}

fn print_records(
    mut reader: GenericReader<impl Read>,
    transcoder: &Transcoder,
    name: &str,
    out: &mut Out,
    faults: &mut Faults,
) -> Result {
    loop {
        match reader.write_line(transcoder, out) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) => faults.add(name, &error)?,
        }
    }
}
