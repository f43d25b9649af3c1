//! `encode`: lines of JSON to Avro.

use std::io::{BufRead, BufReader, Read, Write};

use avro_wire::confluent::{self, SchemaId};
use avro_wire::container::Options;
use avro_wire::single_object;

use super::{Result, bad_data, no_schema, open, to_stdout, transcoder};
use crate::arguments::{Encode, Framing};
use crate::failure;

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
            Ok(_) => handle(line.trim_end_matches(['\r', '\n']), input.buffer().is_empty()),
            Err(cause) => Err(cause.into()),
        };
        handled.map_err(|error| bad_data(&format!("line {number}"), &error.without_place()))?;
    }
    Ok(())
}
