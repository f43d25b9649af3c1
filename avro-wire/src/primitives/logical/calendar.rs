//! Counts of a unit to jiff's types and to ISO 8601, and back.

use std::fmt;

use avro_model::Logical;
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, Timestamp, civil};

use crate::primitives::error::{Error, Excerpt, Result};

pub(crate) const NANOS_PER_DAY: i64 = 86_400_000_000_000;
const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// A calendar library's type, as nanoseconds since Avro's origin for it.
pub(crate) trait OnTimeline: Sized {
    fn nanoseconds(self) -> i128;
    fn from_nanoseconds(nanoseconds: i128) -> Option<Self>;

    fn is_leap_second(&self) -> bool {
        false
    }
}

impl OnTimeline for civil::DateTime {
    fn nanoseconds(self) -> i128 {
        self.duration_since(EPOCH).as_nanos()
    }

    fn from_nanoseconds(nanoseconds: i128) -> Option<Self> {
        EPOCH.checked_add(SignedDuration::try_from_nanos_i128(nanoseconds)?).ok()
    }
}

impl OnTimeline for civil::Date {
    fn nanoseconds(self) -> i128 {
        civil::DateTime::from(self).nanoseconds()
    }

    fn from_nanoseconds(nanoseconds: i128) -> Option<Self> {
        civil::DateTime::from_nanoseconds(nanoseconds).map(Self::from)
    }
}

impl OnTimeline for civil::Time {
    fn nanoseconds(self) -> i128 {
        self.duration_since(Self::midnight()).as_nanos()
    }

    fn from_nanoseconds(nanoseconds: i128) -> Option<Self> {
        let datetime = civil::DateTime::from_nanoseconds(nanoseconds)?;
        (datetime.date() == EPOCH.date()).then(|| datetime.time())
    }
}

impl OnTimeline for Timestamp {
    fn nanoseconds(self) -> i128 {
        self.as_nanosecond()
    }

    fn from_nanoseconds(nanoseconds: i128) -> Option<Self> {
        Self::from_nanosecond(nanoseconds).ok()
    }
}

/// What a count means.
#[derive(Clone, Copy)]
enum Reckoning {
    Date,
    TimeOfDay,
    Instant,
    Local,
}

/// A logical type at run time.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub(crate) name: Logical,
    reckoning: Reckoning,
    /// In nanoseconds.
    pub(crate) unit: i64,
}

/// Displays as ISO 8601. An instant is a civil time here too, because `Timestamp` ends a day
/// before the year 9999 does.
pub(crate) struct Iso(Reckoning, civil::DateTime);

impl fmt::Display for Iso {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Fractions come in threes, as Java writes them and as older Pythons need them.
        let fraction = self.1.subsec_nanosecond();
        let digits = 3 * [1_000_000_000, 1_000_000, 1_000]
            .iter()
            .filter(|unit| fraction % *unit != 0)
            .count();
        match self.0 {
            Reckoning::Date => write!(f, "{}", self.1.date()),
            Reckoning::TimeOfDay => write!(f, "{:.digits$}", self.1.time()),
            Reckoning::Instant => write!(f, "{:.digits$}Z", self.1),
            Reckoning::Local => write!(f, "{:.digits$}", self.1),
        }
    }
}

impl Clock {
    /// The clock of a date, a time or a timestamp.
    #[inline]
    pub(crate) const fn of(logical: Logical) -> Option<Self> {
        let (reckoning, unit) = match logical {
            Logical::Date => (Reckoning::Date, NANOS_PER_DAY),
            Logical::Time(unit) => (Reckoning::TimeOfDay, unit.nanoseconds()),
            Logical::Timestamp(unit) => (Reckoning::Instant, unit.nanoseconds()),
            Logical::LocalTimestamp(unit) => (Reckoning::Local, unit.nanoseconds()),
            _ => return None,
        };
        Some(Self { name: logical, reckoning, unit })
    }

    /// The least and the greatest count that jiff holds, whose range is within chrono's.
    pub(crate) const fn calendar(self) -> (i128, i128) {
        let (per_day, days) = ((NANOS_PER_DAY / self.unit) as i128, (-4_371_585, 2_932_896));
        match self.reckoning {
            Reckoning::TimeOfDay => (0, per_day - 1),
            Reckoning::Instant => (days.0 * per_day, (days.1 - 1) * per_day),
            Reckoning::Date | Reckoning::Local => (days.0 * per_day, (days.1 + 1) * per_day - 1),
        }
    }

    #[inline]
    pub(crate) fn to_calendar<T: OnTimeline>(self, count: i64) -> Result<T> {
        let value = T::from_nanoseconds(i128::from(count) * i128::from(self.unit));
        value.ok_or_else(|| {
            Error::out_of_range(format_args!(
                "the {} is outside the range of {}",
                self.name,
                std::any::type_name::<T>()
            ))
            .found(count)
        })
    }

    pub(crate) fn iso(self, count: i64) -> Option<Iso> {
        let datetime =
            civil::DateTime::from_nanoseconds(i128::from(count) * i128::from(self.unit))?;
        let is_beyond_day =
            matches!(self.reckoning, Reckoning::TimeOfDay) && datetime.date() != EPOCH.date();
        (!is_beyond_day).then_some(Iso(self.reckoning, datetime))
    }

    pub(crate) fn display(self, count: i64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.iso(count) {
            Some(iso) if f.width().or(f.precision()).is_none() => return write!(f, "{iso}"),
            Some(iso) => iso.to_string(),
            // Day 20220108 must not read back as 2022-01-08.
            None if self.parse_iso(&count.to_string()).is_ok() => format!("{count:+}"),
            None => count.to_string(),
        })
    }

    /// Takes an integer only where there is no ISO form, so that a count of the wrong unit,
    /// such as seconds, is not mistaken for a time.
    pub(crate) fn parse(self, text: &str) -> Result<i128> {
        match (self.parse_iso(text), text.parse::<i64>()) {
            (Ok(nanoseconds), _) => self.whole_units(nanoseconds),
            (_, Ok(count)) if self.iso(count).is_none() => Ok(count.into()),
            (Err(cause), _) => {
                Err(Error::malformed(format_args!("the text is not a {}: {cause}", self.name))
                    .found(Excerpt(text)))
            }
        }
    }

    /// jiff's own parsers drop the parts that a type has no room for, such as an offset, and their
    /// errors quote the text.
    fn parse_iso(self, text: &str) -> Result<i128, &'static str> {
        const INVALID: &str = "it is not valid ISO 8601";
        if let Reckoning::TimeOfDay = self.reckoning {
            if text.contains(['+', '-', '['])
                || text.get(1..).is_some_and(|rest| rest.contains(['T', 't', ' ']))
            {
                return Err("it must have no date and no offset");
            }
            let time = text.parse::<civil::Time>().map_err(|_| INVALID)?;
            return refuse_leap_second(text, time).map(|()| time.nanoseconds());
        }
        let pieces = Pieces::parse(text).map_err(|_| INVALID)?;
        refuse_leap_second(text, pieces.time().unwrap_or_default())?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default()).nanoseconds();
        match (self.reckoning, pieces.to_numeric_offset()) {
            (Reckoning::Instant, Some(offset)) => {
                Ok(local - i128::from(offset.seconds()) * 1_000_000_000)
            }
            (Reckoning::Instant, None) => Err("it needs `Z` or an offset"),
            (Reckoning::Date, _) if pieces.time().is_some() => Err("it must have no time of day"),
            (_, None) if pieces.time_zone_annotation().is_none() => Ok(local),
            _ => Err("it must have no offset and no time zone"),
        }
    }

    #[inline]
    pub(crate) fn whole_units(self, nanoseconds: i128) -> Result<i128> {
        // Dividing 128 bits takes a call, which the years 1678 to 2261 are spared.
        let units = i64::try_from(nanoseconds)
            .map_or_else(|_| nanoseconds / i128::from(self.unit), |near| (near / self.unit).into());
        if units * i128::from(self.unit) != nanoseconds {
            return Err(Error::out_of_range(format_args!(
                "the time is finer than {} holds; round it first",
                self.name
            )));
        }
        Ok(units)
    }

    #[inline]
    pub(crate) fn narrow<T: TryFrom<i128>>(self, count: i128) -> Result<T> {
        T::try_from(count).map_err(|_| {
            Error::out_of_range(format_args!("the value is outside the range of {}", self.name))
        })
    }
}

/// jiff reads second 60 as 59, so only the text that gave `time` can tell.
fn refuse_leap_second(text: &str, time: civil::Time) -> Result<(), &'static str> {
    let tens_of_seconds = || {
        let clock = text.split('[').next()?.rsplit(['T', 't', ' ']).next()?;
        clock.bytes().filter(u8::is_ascii_digit).nth(4)
    };
    if time.second() == 59 && tens_of_seconds() == Some(b'6') {
        return Err("Avro has no leap seconds");
    }
    Ok(())
}
