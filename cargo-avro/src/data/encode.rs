//! `encode`: JSON values to Avro.

use std::io::Write;

use avro_contract::__private::Access;
use avro_model::{Kind, NodeId, Schema};
use avro_wire::confluent::{self, SchemaId};
use avro_wire::container::Options;
use avro_wire::single_object;

use super::schema::{Named, no_schema};
use super::values::Values;
use super::{Stop, bad_data, open, to_stdout, transcoder};
use crate::arguments::{Encode, Framing};
use crate::failure::failure;

pub fn encode(request: &Encode) -> crate::failure::Result<()> {
    let data = &request.data;
    let Named { schema, id, registered } = data.schema.load()?.ok_or_else(no_schema)?;
    match (registered, id) {
        (Some(registered), _) => data.require_no_rule(&registered, Access::Write)?,
        (None, Some(id))
            if data.schema.registry.url.is_some()
                && data.registered(&data.schema.connect()?, SchemaId::Id(id), Access::Write)?
                    != schema =>
        {
            let message = format!(
                "the registry's schema with the id {id} is not the one that `--schema` names"
            );
            let help = "leave out `--schema`, to use the registry's";
            return Err(failure("wrong-schema", message, help));
        }
        _ => {}
    }
    let implied = if request.codec.is_some() {
        Framing::Container
    } else if id.is_some() {
        Framing::Confluent
    } else {
        Framing::Bare
    };
    let (transcoder, framing, mut prefix) =
        (transcoder(&schema, data.plain, data.limits), data.framing.unwrap_or(implied), Vec::new());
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
    to_stdout(|out, _| {
        let mut input =
            Values::new(open(&data.input)?, !can_be_array(&schema), data.limits.max_memory);
        if framing == Framing::Container {
            let failed = |error| bad_data("the output", &error);
            let mut writer = Options::new()
                .codec(request.codec.unwrap_or_default())
                .limits(data.limits.get())
                .create_generic(&schema, out)
                .map_err(failed)?;
            let mut append = || {
                while let Some((json, line)) = input.next()? {
                    writer.append_json(&transcoder, json).map_err(|error| on_line(line, error))?;
                }
                Ok(())
            };
            return append().and(writer.finish().map(drop).map_err(failed));
        }
        let (mut message, omits_length) =
            (Vec::new(), framing == Framing::Confluent && confluent::omits_length(&schema));
        while let Some((json, line)) = input.next()? {
            message.clone_from(&prefix);
            transcoder.write_avro(json, &mut message).map_err(|error| on_line(line, error))?;
            if omits_length {
                avro_wire::__private::remove_number(&mut message, prefix.len())
                    .map_err(|error| on_line(line, error))?;
            }
            message.extend(request.delimiter.bytes());
            out.write_all(&message)?;
            if input.is_drained() {
                out.flush()?;
            }
        }
        Ok(())
    })
}

fn can_be_array(schema: &Schema) -> bool {
    let is_array = |id: &NodeId| matches!(schema.graph()[*id].kind, Kind::Array(_));
    match &schema.graph()[schema.root()].kind {
        Kind::Union(branches) => branches.iter().any(is_array),
        _ => is_array(&schema.root()),
    }
}

/// The error of the value that starts on the line `first`.
fn on_line(first: usize, error: avro_wire::Error) -> Stop {
    let line = first + error.line().unwrap_or(1) - 1;
    bad_data(&format!("line {line}"), &error.without_place())
}
