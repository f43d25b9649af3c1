//! Dates, times, timestamps and durations.

use avro_model::__private::Outline;

use crate::primitives::logical::duration::Duration;
use crate::primitives::logical::time::*;
use crate::primitives::{Decoder, Encoder, Result};
use crate::typed::codec::{Decode, Encode};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::planned::Planned;

macro_rules! counted {
    ($name:ident, $avro:literal, $logical:literal $(, $json:literal)?) => {
        impl Encode for $name {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
                self.0.write_avro(encoder)
            }
        }

        impl Decode<'_> for $name {
            #[inline]
            fn blank_value() -> Self {
                Self(0)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
                self.0.read_avro(decoder)
            }

            #[inline]
            fn adapt_avro(
                &mut self,
                decoder: &mut Decoder<'_>,
                planned: Planned<'_>,
            ) -> Result<()> {
                self.0.adapt_avro(decoder, planned)
            }
        }

        describe!($name, $avro, $logical $(; $json)?);
        own_view!($name);
    };
}

counted!(Date, "int", "date");
counted!(TimeMillis, "int", "time-millis");
counted!(TimeMicros, "long", "time-micros");
counted!(
    TimeNanos,
    "long",
    "time-nanos",
    r#"{"type":"long","connect.name":"io.debezium.time.NanoTime"}"#
);
counted!(TimestampMillis, "long", "timestamp-millis");
counted!(TimestampMicros, "long", "timestamp-micros");
counted!(TimestampNanos, "long", "timestamp-nanos");
counted!(LocalTimestampMillis, "long", "local-timestamp-millis");
counted!(LocalTimestampMicros, "long", "local-timestamp-micros");
counted!(LocalTimestampNanos, "long", "local-timestamp-nanos");

own_view!(Duration);

impl Encode for Duration {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.fixed(self.to_bytes());
        Ok(())
    }
}

impl Decode<'_> for Duration {
    #[inline]
    fn blank_value() -> Self {
        Self::default()
    }

    #[inline]
    fn read_avro(&mut self, decoder: &mut Decoder<'_>) -> Result<()> {
        *self = Self::from_bytes(decoder.fixed()?);
        Ok(())
    }
}

impl Describe for Duration {
    const OUTLINE: Outline = Outline::fixed(12).logical("duration");

    fn describe(definitions: &mut Definitions) -> String {
        definitions.fixed("Duration", 12, r#","logicalType":"duration""#)
    }
}
