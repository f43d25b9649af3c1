//! Seeded properties of every generated type.

use avro_wire::prelude::*;
use avro_wire::{Class, Error, ErrorKind, Finding, Level, Resolver};
use fastrand::Rng;

use crate::random;

/// Runs a generic function for each type, and sums what it returns.
macro_rules! sum_over_types {
    ($property:ident) => {{
        macro_rules! visit {
            ($name:literal, $type:ty) => {
                if $name == "files.Blob" {
                    0
                } else {
                    $property::<$type>(&mut Rng::with_seed($name.len() as u64))
                }
            };
        }
        generated::each_type!(visit).into_iter().sum::<usize>()
    }};
}

/// Values are compared as bytes, in which NaN equals itself.
fn bytes<T: ToAvro>(decoded: Result<T, Error>) -> Result<Result<Vec<u8>, Error>, Error> {
    decoded.map(|value| value.to_avro())
}

#[test]
fn integers_of_every_width_are_the_specifications_varints() {
    let edges = (0..64).flat_map(|bit| [-1, 0, 1].map(|step| (1_i64 << bit).wrapping_add(step)));
    let values: Vec<_> = edges.flat_map(|value| [value, value.wrapping_neg()]).collect();
    let mut array = Vec::new();
    random::varint(values.len() as i64, &mut array);
    for value in &values {
        let start = array.len();
        random::varint(*value, &mut array);
        assert_eq!(value.to_avro().unwrap(), array[start..]);
        assert_eq!(i64::from_avro(&array[start..]), Ok(*value));
        assert_eq!(i32::from_avro(&array[start..]).ok(), i32::try_from(*value).ok());
        assert!(
            i32::try_from(*value).into_iter().all(|int| int.to_avro().unwrap() == array[start..])
        );
    }
    array.push(0);
    assert_eq!(values.to_avro().unwrap(), array);
    assert_eq!(Vec::<i64>::from_avro(&array).unwrap(), values);
}

#[test]
fn strings_of_every_length_are_prefixed_and_kept() {
    for length in (0..300).chain([8191, 8192, 70_000]) {
        let text: String = ('a'..='z').cycle().take(length).collect();
        let mut expected = Vec::new();
        random::varint(length as i64, &mut expected);
        expected.extend(text.bytes());
        assert_eq!(text.to_avro().unwrap(), expected);
        assert_eq!(String::from_avro(&expected).unwrap(), text);
        assert_eq!(<&str>::from_avro(&expected).unwrap(), text);
    }
}

#[test]
fn owned_in_place_and_borrowed_decoding_agree_on_any_bytes() {
    fn property<T: Avro>(rng: &mut Rng) -> usize {
        let Some(first) = random::value(T::schema(), rng) else { return 0 };
        let (mut reused, mut refused) = (T::from_avro(&first).unwrap(), 0);
        for round in 0..200 {
            let Some(mut input) = random::value(T::schema(), rng) else { continue };
            let damage = if input.is_empty() { 0 } else { round % 3 };
            for _ in 0..damage {
                let at = rng.usize(..input.len());
                input[at] = rng.u8(..);
            }
            let owned = bytes(T::from_avro(&input));
            assert!(damage > 0 || matches!(owned, Ok(Ok(_))), "{owned:?}");
            assert_eq!(reused.decode_in_place(&input).map(|()| reused.to_avro()), owned);
            assert_eq!(bytes(T::View::from_avro(&input)), owned);
            refused += usize::from(owned.is_err());
        }
        refused
    }
    assert!(sum_over_types!(property) > 1000);
}

#[test]
fn without_findings_every_value_resolves() {
    fn property<T: Avro>(rng: &mut Rng) -> usize {
        let mut resolved = 0;
        let mut reused = random::value(T::schema(), rng).map(|first| T::from_avro(&first).unwrap());
        for _ in 0..150 {
            let Some(writer) = crate::versions::version(T::schema(), rng) else { continue };
            let findings = Level::Backward.check(T::schema(), [(1, &writer)]);
            // A record that is not marked as a decimal has random fields here, which are no number.
            let class = |finding: &Finding| match finding.message.contains("record is a decimal") {
                true => Class::MeaningChanged,
                false => finding.class,
            };
            let worst = findings.iter().map(class).min().unwrap_or(Class::Warning);
            let resolver = match Resolver::<T>::new(&writer) {
                Ok(resolver) => resolver,
                Err(_) if worst == Class::Unreadable => continue,
                Err(error) => panic!("{error}"),
            };
            for input in (0..8).filter_map(|_| random::value(&writer, rng)) {
                let owned = bytes(resolver.decode(&input));
                assert_eq!(bytes(resolver.decode_ref(&input)), owned);
                if let Some(reused) = &mut reused {
                    assert_eq!(
                        resolver.decode_in_place(reused, &input).map(|()| reused.to_avro()),
                        owned
                    );
                }
                let is_excused = |error: &Error| match (worst, error.kind()) {
                    (Class::Unreadable, ErrorKind::Unresolvable) => true,
                    // A converted time can overflow, plain bytes may be no decimal or UUID, and a plain
                    // int may be no scale.
                    (
                        Class::Unreadable | Class::MeaningChanged,
                        ErrorKind::OutOfRange | ErrorKind::Malformed | ErrorKind::Limit,
                    ) => true,
                    _ => error.to_string().contains("not UTF-8"),
                };
                assert!(owned.as_ref().err().is_none_or(is_excused), "{owned:?} from {writer:?}");
                resolved +=
                    usize::from(owned.is_ok() && worst == Class::Warning && writer != *T::schema());
            }
        }
        resolved
    }
    assert!(sum_over_types!(property) > 5000);
}
