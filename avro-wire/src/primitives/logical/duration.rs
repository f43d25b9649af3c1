//! Avro's `duration`.

use std::fmt;
use std::str::FromStr;

use jiff::Span;

use crate::primitives::error::{Error, Excerpt, Result};

/// Avro's `duration`. Its parts are independent: months and days have no fixed length.
///
/// As text and in human-readable serde formats it is ISO 8601, such as `P1M2DT3.004S`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration {
    /// Months.
    pub months: u32,
    /// Days.
    pub days: u32,
    /// Milliseconds.
    pub millis: u32,
}

impl Duration {
    pub(crate) fn to_bytes(self) -> [u8; 12] {
        let parts = [self.months, self.days, self.millis].map(u32::to_le_bytes);
        std::array::from_fn(|at| parts[at / 4][at % 4])
    }

    pub(crate) fn from_bytes(bytes: &[u8; 12]) -> Self {
        let part = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        Self { months: part(0), days: part(1), millis: part(2) }
    }

    /// Reads what `Display` writes, which goes beyond the range of jiff's `Span`.
    fn parse_own_form(text: &str) -> Option<Self> {
        let (months, rest) = text.strip_prefix('P')?.split_once('M')?;
        let (days, rest) = rest.split_once("DT")?;
        let (seconds, fraction) =
            rest.strip_suffix('S')?.split_once('.').filter(|(_, fraction)| fraction.len() == 3)?;
        Some(Self {
            months: months.parse().ok()?,
            days: days.parse().ok()?,
            millis: format!("{seconds}{fraction}").parse().ok()?,
        })
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "P{}M{}DT{}.{:03}S",
            self.months,
            self.days,
            self.millis / 1000,
            self.millis % 1000
        )
    }
}

impl FromStr for Duration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = |_| {
            Error::malformed(format_args!("the text is not an ISO 8601 duration"))
                .found(Excerpt(text))
        };
        Self::parse_own_form(text)
            .map_or_else(|| text.parse::<Span>().map_err(invalid)?.try_into(), Ok)
    }
}

impl TryFrom<Span> for Duration {
    type Error = Error;

    /// Fails for a span that is negative, too long, or finer than a millisecond.
    fn try_from(span: Span) -> Result<Self> {
        let months = i32::from(span.get_years()) * 12 + span.get_months();
        let days = span.get_weeks() * 7 + span.get_days();
        let clock_part = span.years(0).months(0).weeks(0).days(0);
        let nanoseconds = jiff::SignedDuration::try_from(clock_part).map(|part| part.as_nanos());
        let millis = nanoseconds
            .ok()
            .filter(|nanoseconds| nanoseconds % 1_000_000 == 0)
            .map(|whole| whole / 1_000_000);
        match (months.try_into(), days.try_into(), millis.map(u32::try_from)) {
            (Ok(months), Ok(days), Some(Ok(millis))) => Ok(Self { months, days, millis }),
            _ => Err(Error::out_of_range(format_args!(
                "the span is negative, too long or too fine for a duration"
            ))
            .found(span)),
        }
    }
}

impl TryFrom<Duration> for Span {
    type Error = Error;

    /// Fails beyond jiff's range of about 20,000 years.
    fn try_from(duration: Duration) -> Result<Self> {
        (Self::new().try_months(duration.months))
            .and_then(|span| span.try_days(duration.days)?.try_milliseconds(duration.millis))
            .map_err(|_| Error::out_of_range(format_args!("the duration is outside jiff's range")))
    }
}
