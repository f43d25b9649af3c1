//! Values that have a schema and no Rust type.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use avro_model::NodeId;
use avro_wire::generic::{DatumReader, DatumWriter, Value};
use avro_wire::{Limits, Schema};

use super::message::{Avro, Dropped, Reader, split};
use crate::error::Result;
use crate::formats::sealed::{Reading, Reads, Writes, Writing, Written};
use crate::writer::Writer;

/// How many parsed copies of schemas a serializer recognises at a glance.
const MOST_COPIES: usize = 1000;

/// A value of any Avro schema, together with that schema.
///
/// A `Deserializer<Datum>` reads each message as it was written, and a `Serializer<Datum>` writes each
/// datum under the id of its own schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Datum {
    /// The writer's schema, unless the deserializer [resolves](crate::Deserializer::resolving) into another.
    pub schema: Schema,
    /// A value of that schema.
    pub value: Value<'static>,
}

impl Reads<Datum> for Avro {
    /// And whether it has a schema of its own.
    type Reader = (Reader<DatumReader>, bool);

    fn plan(writer: &Writer, reading: &Reading) -> Result<Self::Reader> {
        let reader = Reader::new(writer, reading.schema.as_ref(), reading, |plan| {
            Ok(DatumReader::for_messages(plan)?.with_limits(reading.limits))
        });
        Ok((reader?, reading.schema.is_some()))
    }

    fn read((reader, _): &Self::Reader, datum: &[u8]) -> Result<Datum> {
        reader.with_length(datum, |datum| {
            let value =
                reader.decoder.read_owned(datum).map_err(|cause| reader.blame(cause, datum))?;
            Ok(Datum { schema: reader.decoder.schema().clone(), value })
        })
    }

    fn name() -> Option<&'static str> {
        None
    }

    /// That a reader of everything can read a subject does not show that this is the right registry.
    fn is_for_type(reader: &Self::Reader) -> bool {
        reader.1
    }
}

/// The schemas that a serializer has been given.
#[derive(Default)]
pub struct Known {
    /// By the address of the graph, which the writer keeps alive, and the type in it.
    copies: HashMap<(usize, NodeId), (DatumWriter, Place)>,
    by_json: HashMap<String, Place>,
    written: Vec<Written>,
}

/// Where one schema's entries of `written` start.
#[derive(Clone, Copy)]
struct Place(usize, Dropped);

impl Writes<Datum> for Avro {
    type State = (RwLock<Known>, Writing);

    fn state(writing: Writing) -> Self::State {
        (RwLock::default(), writing)
    }

    fn write(
        (known, writing): &Self::State,
        Datum { schema, value }: &Datum,
        out: &mut Vec<u8>,
        limits: &Limits,
    ) -> Result<usize> {
        let (copy, start) = ((std::ptr::from_ref(schema.graph()).addr(), schema.root()), out.len());
        let mut write = |(writer, Place(first, dropped)): &(DatumWriter, Place)| {
            writer.write(value, out)?;
            Ok(first + dropped.remove(out, start)?)
        };
        if let Some(found) = known.read().unwrap_or_else(PoisonError::into_inner).copies.get(&copy)
        {
            return write(found);
        }
        let (writer, json) = (DatumWriter::new(schema).with_limits(*limits), schema.to_json());
        let Known { copies, by_json, written } =
            &mut *known.write().unwrap_or_else(PoisonError::into_inner);
        let place = *by_json.entry(json).or_insert_with(|| {
            let (first, (schemas, dropped)) = (written.len(), split(schema, *writing));
            written.extend(schemas);
            Place(first, dropped)
        });
        if copies.len() >= MOST_COPIES {
            copies.clear();
        }
        write(copies.entry(copy).or_insert((writer, place)))
    }

    fn written((known, _): &Self::State, position: usize) -> Written {
        known.read().unwrap_or_else(PoisonError::into_inner).written[position].clone()
    }
}
