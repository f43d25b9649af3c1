//! Time types hold every wire value, and lose nothing on the way to text or to jiff.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use avro_wire::jiff::{Span, Timestamp, civil};
use avro_wire::prelude::*;
use avro_wire::serde::Serialize;
use avro_wire::serde::de::DeserializeOwned;
use avro_wire::*;

#[track_caller]
fn spelled<T>(value: T, text: &str)
where
    T: Display
        + FromStr<Err = Error>
        + Debug
        + PartialEq
        + Serialize
        + DeserializeOwned
        + ToAvro
        + for<'a> FromAvro<'a>,
{
    assert_eq!(value.to_string(), text);
    assert_eq!(text.parse::<T>().unwrap(), value);
    let json = serde_json::to_string(&value).unwrap();
    assert_eq!(json, text.parse::<i64>().map_or(format!("{text:?}"), |raw| raw.to_string()));
    assert_eq!(serde_json::from_str::<T>(&json).unwrap(), value);
    assert_eq!(T::from_avro(&value.to_avro().unwrap()).unwrap(), value);
}

#[test]
fn times_are_iso_8601() {
    spelled(Date(19000), "2022-01-08");
    spelled(Date(-719_529), "-000001-12-31");
    spelled(TimeMillis(45_296_780), "12:34:56.780");
    spelled(TimeMicros(86_399_999_999), "23:59:59.999999");
    spelled(TimestampMillis(-1), "1969-12-31T23:59:59.999Z");
    spelled(TimestampMicros(0), "1970-01-01T00:00:00Z");
    spelled(TimestampNanos(i64::MAX), "2262-04-11T23:47:16.854775807Z");
    spelled(LocalTimestampMillis(946_728_000_000), "2000-01-01T12:00:00");
    spelled(LocalTimestampMicros(1), "1970-01-01T00:00:00.000001");
    spelled(LocalTimestampNanos(i64::MIN), "1677-09-21T00:12:43.145224192");
    spelled(Duration { months: 1, days: 2, millis: 3004 }, "P1M2DT3.004S");
}

#[test]
fn never_and_other_values_beyond_the_calendar_survive() {
    spelled(TimestampMillis(253_402_300_799_999), "9999-12-31T23:59:59.999Z");
    spelled(TimestampMillis(253_402_300_800_000), "253402300800000");
    spelled(TimestampMillis(i64::MAX), "9223372036854775807");
    spelled(LocalTimestampMicros(i64::MIN), "-9223372036854775808");
    spelled(Date(i32::MAX), "2147483647");
    spelled(Date(20_220_108), "+20220108");
    spelled(TimeMillis(86_400_000), "86400000");
    spelled(TimeMicros(-1), "-1");
    spelled(
        Duration { months: u32::MAX, days: u32::MAX, millis: u32::MAX },
        "P4294967295M4294967295DT4294967.295S",
    );
}

#[test]
fn offsets_are_applied_to_instants() {
    assert_eq!("1970-01-01T02:00:00+02:00".parse(), Ok(TimestampMillis(0)));
    assert_eq!("20220108".parse(), Ok(Date(19000)));
    assert_eq!("P1Y1W1DT1H".parse(), Ok(Duration { months: 12, days: 8, millis: 3_600_000 }));
}

#[test]
fn text_that_would_lose_something_is_refused() {
    for text in ["2024-01-01T00:00:00.0001Z", "2024-01-01T00:00:00", "2024-01-01", "1700000000", ""]
    {
        assert!(text.parse::<TimestampMillis>().is_err(), "{text}");
    }
    assert!("2263-01-01T00:00:00Z".parse::<TimestampNanos>().is_err());
    assert!("2024-01-01T00:00:00+02:00".parse::<LocalTimestampMillis>().is_err());
    assert!("2024-01-01T10:00".parse::<Date>().is_err());
    assert!("10:00+02:00".parse::<TimeMillis>().is_err());
    assert!("2024-01-01T10:00".parse::<TimeMillis>().is_err());
    assert!("-P1D".parse::<Duration>().is_err() && "PT0.0001S".parse::<Duration>().is_err());
    assert!(serde_json::from_str::<Date>("2147483648").is_err());
}

#[test]
fn jiff_conversions_are_exact_unless_floored() {
    assert_eq!(Date::from(civil::date(2022, 1, 8)), Date(19000));
    assert_eq!(Date(-1).try_into(), Ok(civil::date(1969, 12, 31)));
    assert_eq!(TimeMillis::try_from(civil::time(0, 0, 1, 0)), Ok(TimeMillis(1000)));
    assert_eq!(
        LocalTimestampMicros(-1).try_into(),
        Ok(civil::datetime(1969, 12, 31, 23, 59, 59, 999_999_000))
    );
    assert_eq!(Span::try_from(Duration { months: 1, days: 2, millis: 3 }).unwrap().get_days(), 2);

    let fine = Timestamp::from_nanosecond(-1).unwrap();
    assert_eq!(TimestampMillis::try_from(fine).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!(TimestampMillis::floor(fine), Ok(TimestampMillis(-1)));
    assert!(Timestamp::try_from(TimestampMillis(i64::MAX)).is_err());
    assert!(civil::Time::try_from(TimeMillis(86_400_000)).is_err());

    let (before, now, after) = (Timestamp::now(), TimestampMicros::now(), Timestamp::now());
    assert!((before.as_microsecond()..=after.as_microsecond()).contains(&now.0));
}

#[test]
fn a_leap_second_is_refused_and_not_moved() {
    for text in ["2016-12-31T23:59:60Z", "2016-12-31 23:59:60.5+00:00[UTC]", "20161231T235960Z"] {
        assert!(text.parse::<TimestampMillis>().unwrap_err().to_string().contains("leap second"));
        assert!(text.replace("60", "59").parse::<TimestampMillis>().is_ok());
    }
    assert!("23:59:60".parse::<avro_wire::TimeMicros>().is_err());
    assert!("1960-06-06T06:06:59.60Z".parse::<TimestampMillis>().is_ok());
}
