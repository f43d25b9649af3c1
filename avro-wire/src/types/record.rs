//! Records. Emitted code makes one call per field; skips, defaults and order are handled here.

use avro_model::resolution::{FieldAction, Step, StepId};

use crate::codec::{Decode, Encode, Reading};
use crate::decoder::Decoder;
use crate::encoder::Encoder;
use crate::error::Result;
use crate::planned::Planned;

/// A type whose fields can be read in any order.
pub trait Record<'a>: Decode<'a> {
    /// The unqualified Avro name.
    const NAME: &'static str;
    /// The Avro names of the fields.
    const FIELDS: &'static [&'static str];

    /// Replaces the field at `position`.
    fn read_field_at(
        &mut self,
        position: usize,
        decoder: &mut Decoder<'a>,
        reading: impl Reading,
    ) -> Result<()>;
}

/// Writes the field `name`.
#[inline]
pub fn write_field<T: Encode<F>, F>(
    value: &T,
    name: &'static str,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    value.write_avro(encoder).map_err(|error| error.in_field(name))
}

/// Reads the field `name`.
#[inline]
pub fn read_field<'a, T: Decode<'a, F>, F>(
    value: &mut T,
    name: &'static str,
    decoder: &mut Decoder<'a>,
) -> Result<()> {
    value.read_avro(decoder).map_err(|error| error.in_field(name))
}

/// A record's `adapt_avro`.
pub fn adapt_record<'a, R: Record<'a>>(
    record: &mut R,
    decoder: &mut Decoder<'a>,
    planned: Planned<'_>,
) -> Result<()> {
    let Step::Record(actions) = planned.step() else { return Err(planned.misfit()) };
    decoder.record(R::NAME, |decoder| {
        for action in actions {
            // A default is read like any field, with its bytes standing in for the input.
            let (position, step, input) = match *action {
                FieldAction::Read { position, step } => (position, step, None),
                FieldAction::Default { position, encoded } => {
                    (position, StepId::SAME, Some(std::mem::replace(&mut decoder.rest, encoded)))
                }
                FieldAction::Skip(ref fields) => {
                    decoder.skip_fields(fields, planned.plan.skips())?;
                    continue;
                }
            };
            let result = record.read_field_at(position, decoder, planned.at(step));
            result.map_err(|error| error.in_field(R::FIELDS[position]))?;
            if let Some(input) = input {
                decoder.rest = input;
            }
        }
        Ok(())
    })
}
