//! Records. Emitted code makes one call per field; skips, defaults and order are handled here.

use avro_model::__private::{FieldStep, Step};

use crate::primitives::{Decoder, Encoder, Limits, Result};
use crate::typed::codec::{Decode, Direct, Encode, Reading};
use crate::typed::planned::Planned;
use crate::typed::traits::AvroSchema;

/// A struct with a field for each of a record's.
pub trait Record<'a>: Decode<'a> {
    /// The unqualified Avro name.
    const NAME: &'static str;
    /// The Avro names of the fields.
    const FIELDS: &'static [&'static str];

    /// Replaces every field, in order.
    fn read_fields(&mut self, decoder: &mut Decoder<'a>, reading: impl FieldReading) -> Result<()>;

    /// Replaces the field at `position`.
    fn read_field_at(
        &mut self,
        position: usize,
        decoder: &mut Decoder<'a>,
        reading: impl Reading,
    ) -> Result<()>;
}

/// A way to read a record's fields in their own order.
pub trait FieldReading: Copy {
    /// Replaces the field `name`, which is at `position`.
    fn read_field<'a, T: Decode<'a, F>, F>(
        self,
        value: &mut T,
        position: usize,
        name: &'static str,
        decoder: &mut Decoder<'a>,
    ) -> Result<()>;
}

impl FieldReading for Direct {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_field<'a, T: Decode<'a, F>, F>(
        self,
        value: &mut T,
        _: usize,
        name: &'static str,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        value.read_avro(decoder).map_err(|error| error.in_field(name))
    }
}

/// Most fields of an evolved record are unchanged, and cost one test here.
#[derive(Clone, Copy)]
struct InOrder<'p>(Planned<'p>, &'p [FieldStep]);

impl FieldReading for InOrder<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_field<'a, T: Decode<'a, F>, F>(
        self,
        value: &mut T,
        position: usize,
        name: &'static str,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        ByStep(self.0, &self.1[position], |_| name).read::<T, F>(value, decoder)
    }
}

/// Reads one field as the plan says. What is not plain is compiled once per type, not per field.
#[derive(Clone, Copy)]
struct ByStep<'p, Name>(Planned<'p>, &'p FieldStep, Name);

/// The name at a position is looked up only for an error.
impl<Name: Copy + Fn(usize) -> &'static str> Reading for ByStep<'_, Name> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'a, T: Decode<'a, F>, F>(self, value: &mut T, decoder: &mut Decoder<'a>) -> Result<()> {
        let Self(planned, field, name) = self;
        let result = 'read: {
            if !field.is_plain {
                planned.skip(&field.skip_before, decoder)?;
                if let Some(default) = field.default {
                    break 'read read_default::<T, F>(
                        value,
                        planned.typed.defaults[default],
                        decoder,
                    );
                } else if !field.step.is_unchanged() {
                    break 'read planned.at(field.step).read_changed_apart::<T, F>(value, decoder);
                }
            }
            value.read_avro(decoder)
        };
        result.map_err(|error| error.in_field(name(field.position)))
    }
}

#[inline(never)]
fn read_default<'a, T: Decode<'a, F>, F>(
    value: &mut T,
    default: &'static [u8],
    decoder: &mut Decoder<'a>,
) -> Result<()> {
    decoder.instead(default, |decoder| value.read_avro(decoder))
}

/// A generated record's `Default`, from its fields' defaults one after another. As in
/// [`decode_default`](crate::typed::codec::decode_default), an adapter may refuse one of them.
#[inline]
pub fn default_record<R: Record<'static> + AvroSchema>(encoded: &'static [u8]) -> R {
    let whole = Direct.read_new::<R, _>(&mut Decoder::new(encoded, &Limits::NONE));
    whole.unwrap_or_else(|_| {
        let (mut record, schema) = (R::blank_value(), R::schema());
        for (position, field) in schema.graph()[schema.root()].fields().iter().enumerate() {
            let default = field.encoded_default().unwrap_or_default();
            let _ =
                record.read_field_at(position, &mut Decoder::new(default, &Limits::NONE), Direct);
        }
        record
    })
}

/// Writes the field `name`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_field<T: Encode<F>, F>(
    value: &T,
    name: &'static str,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    value.write_avro(encoder).map_err(|error| error.in_field(name))
}

/// As [`write_field`], for a wide record: compiled once per type, and not once per field.
#[inline(never)]
pub fn write_field_apart<T: Encode<F>, F>(
    value: &T,
    name: &'static str,
    encoder: &mut Encoder<'_>,
) -> Result<()> {
    write_field::<T, F>(value, name, encoder)
}

/// Reads as `R` does, for a wide record: compiled once per type, and not once per field.
#[derive(Clone, Copy)]
pub struct Apart<R>(pub R);

impl<R: FieldReading> FieldReading for Apart<R> {
    #[inline(never)]
    fn read_field<'a, T: Decode<'a, F>, F>(
        self,
        value: &mut T,
        position: usize,
        name: &'static str,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        self.0.read_field::<T, F>(value, position, name, decoder)
    }
}

impl<R: Reading> Reading for Apart<R> {
    #[inline(never)]
    fn read<'a, T: Decode<'a, F>, F>(self, value: &mut T, decoder: &mut Decoder<'a>) -> Result<()> {
        self.0.read::<T, F>(value, decoder)
    }
}

/// A record's `read_avro`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_record<'a, R: Record<'a>>(record: &mut R, decoder: &mut Decoder<'a>) -> Result<()> {
    decoder.record(
        R::NAME,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |decoder| record.read_fields(decoder, Direct),
    )
}

/// A record's `adapt_avro`.
pub fn adapt_record<'a, R: Record<'a>>(
    record: &mut R,
    decoder: &mut Decoder<'a>,
    planned: Planned<'_>,
) -> Result<()> {
    let step = match planned.step() {
        Step::Record(step) if step.fields.len() == R::FIELDS.len() => step,
        _ => return Err(planned.misfit()),
    };
    let fields = &step.fields[..];
    decoder.record(
        R::NAME,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |decoder| {
            if step.is_in_order {
                record.read_fields(decoder, InOrder(planned, fields))?;
            } else {
                read_reordered(record, decoder, planned, fields)?;
            }
            planned.skip(&step.skip_after, decoder)
        },
    )
}

#[inline(never)]
fn read_reordered<'a, R: Record<'a>>(
    record: &mut R,
    decoder: &mut Decoder<'a>,
    planned: Planned<'_>,
    fields: &[FieldStep],
) -> Result<()> {
    for field in fields {
        record.read_field_at(
            field.position,
            decoder,
            ByStep(planned, field, |position| R::FIELDS[position]),
        )?;
    }
    Ok(())
}
