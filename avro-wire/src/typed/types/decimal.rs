//! `Decimal` and `BigDecimal`, in every `form::Decimal`, and `BigDecimal` as a big-decimal.

use avro_model::__private::{Outline, Step, VARIABLE_SCALE_DECIMAL};
use bigdecimal::BigDecimal;
use rust_decimal::Decimal;

use crate::primitives::logical::big_decimal::{from_parts, pack, parts, unpack_parts};
use crate::primitives::logical::decimal::{Exact, Layout};
use crate::primitives::walk::Walk;
use crate::primitives::{Decoder, Encoder, Result};
use crate::typed::codec::{Decode, Encode};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::form::{self, VariableScale};
use crate::typed::planned::Planned;

impl<const PRECISION: u32, const SCALE: i32, const SIZE: usize>
    form::Decimal<PRECISION, SCALE, SIZE>
{
    pub(crate) const LAYOUT: Layout = Layout { precision: PRECISION, scale: SCALE, size: SIZE };
}

/// Money nearly always fits one word together with its length.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read<T: Exact>(value: &mut T, layout: Layout, decoder: &mut Decoder<'_>) -> Result<()> {
    if let Some(word) = decoder.rest.first_chunk::<8>() {
        let has_length = usize::from(layout.size == 0);
        let length = if layout.size == 0 { word[0].rotate_right(1).into() } else { layout.size };
        if (1..=8 - has_length).contains(&length) {
            decoder.charge(T::heap_size(word))?;
            decoder.rest = &decoder.rest[has_length + length..];
            *value = T::from_small(
                i64::from_be_bytes(*word) << (8 * has_length) >> (64 - 8 * length),
                layout.scale,
            );
            return Ok(());
        }
    }
    read_any(value, layout, layout.scale, decoder)
}

#[inline(never)]
fn read_any<T: Exact>(
    value: &mut T,
    layout: Layout,
    writer_scale: i32,
    decoder: &mut Decoder<'_>,
) -> Result<()> {
    let unscaled = if layout.size == 0 { decoder.bytes()? } else { decoder.take(layout.size)? };
    decoder.charge(T::heap_size(unscaled))?;
    value.set_unscaled(unscaled, writer_scale, layout.scale)
}

macro_rules! decimal_codec {
    ($type:ty, $scales:pat) => {
        impl<const P: u32, const S: i32, const N: usize> Encode<form::Decimal<P, S, N>> for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
                self.write_unscaled(form::Decimal::<P, S, N>::LAYOUT, encoder)
            }
        }

        impl<const P: u32, const S: i32, const N: usize> Decode<'_, form::Decimal<P, S, N>>
            for $type
        {
            #[inline]
            fn blank_value() -> Self {
                Self::default()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
                read(self, form::Decimal::<P, S, N>::LAYOUT, decoder)
            }

            fn adapt_avro(
                &mut self,
                decoder: &mut Decoder<'_>,
                planned: Planned<'_>,
            ) -> Result<()> {
                let Step::Rescale { writer_scale, .. } = *planned.step() else {
                    return Err(planned.misfit());
                };
                read_any(self, form::Decimal::<P, S, N>::LAYOUT, writer_scale, decoder)
            }
        }

        own_view!($type, form::Decimal<P, S, N>, const P: u32, const S: i32, const N: usize);

        impl<const P: u32, const S: i32, const N: usize> Describe<form::Decimal<P, S, N>>
            for $type
        {
            const OUTLINE: Outline =
                if N == 0 { Outline::primitive("bytes") } else { Outline::fixed(N) }
                    .decimal(P, S)
                    .flawed_if(
                        !matches!(S, $scales),
                        "`Decimal` has 0 to 28 decimal places: use `BigDecimal`",
                    );

            fn describe(definitions: &mut Definitions) -> String {
                describe(form::Decimal::<P, S, N>::LAYOUT, definitions)
            }
        }
    };
}

fn describe(Layout { precision, scale, size }: Layout, definitions: &mut Definitions) -> String {
    let members = format!(r#","logicalType":"decimal","precision":{precision},"scale":{scale}"#);
    match size {
        0 => format!(r#"{{"type":"bytes"{members}}}"#),
        _ => definitions.fixed(&format!("Decimal_{precision}_{scale}_{size}"), size, &members),
    }
}

decimal_codec!(Decimal, 0..=28);
decimal_codec!(BigDecimal, i32::MIN..);

describe!(BigDecimal, "bytes", "big-decimal");
own_view!(BigDecimal);

impl Encode for BigDecimal {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.bytes(&pack(self)?);
        Ok(())
    }
}

impl Decode<'_> for BigDecimal {
    #[inline]
    fn blank_value() -> Self {
        Self::default()
    }

    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        let (unscaled, scale) = unpack_parts(decoder.bytes()?)?;
        set_parts(self, unscaled, scale, decoder)
    }
}

#[inline]
fn set_parts(
    value: &mut BigDecimal,
    unscaled: &[u8],
    scale: i32,
    decoder: &mut Decoder<'_>,
) -> Result<()> {
    // Hashing or adding spells out the zeros that a few bytes of scale stand for.
    decoder
        .charge(BigDecimal::heap_size(unscaled).saturating_add(scale.unsigned_abs() as usize))?;
    match scale {
        0.. => value.set_unscaled(unscaled, scale, scale),
        _ => from_parts(unscaled, scale).map(|number| *value = number),
    }
}

own_view!(BigDecimal, VariableScale);

impl Describe<VariableScale> for BigDecimal {
    const OUTLINE: Outline = Outline::DECIMAL_RECORD;

    /// Only a type from a schema file has this form, and its own definition includes the record's.
    fn describe(_: &mut Definitions) -> String {
        format!("{VARIABLE_SCALE_DECIMAL:?}")
    }
}

impl Encode<VariableScale> for BigDecimal {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        let (unscaled, scale) = parts(self)?;
        encoder.int(scale);
        encoder.bytes(&unscaled);
        Ok(())
    }
}

impl Decode<'_, VariableScale> for BigDecimal {
    #[inline]
    fn blank_value() -> Self {
        Self::default()
    }

    #[inline]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        let (scale, unscaled) = (decoder.int()?, decoder.bytes()?);
        set_parts(self, unscaled, scale, decoder)
    }

    fn adapt_avro(&mut self, decoder: &mut Decoder<'_>, planned: Planned<'_>) -> Result<()> {
        let Step::Record(record) = planned.step() else { return Err(planned.misfit()) };
        let (unscaled, scale) =
            Walk { plan: &planned.typed.plan }.decimal_parts(record, decoder)?;
        set_parts(self, &unscaled, scale, decoder)
    }
}
