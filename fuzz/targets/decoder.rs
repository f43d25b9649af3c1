//! Any bytes through each way of decoding a generated type.
#![no_main]

use avro_wire::prelude::*;
use fuzz::{LIMITS, bytes};

fn check<T: Avro>(input: &[u8]) {
    let Some(owned) = bytes(T::from_avro_with(input, &LIMITS)) else {
        return drop(T::View::from_avro_with(input, &LIMITS));
    };
    assert_eq!(bytes(T::View::from_avro(input)).as_ref(), Some(&owned));
    let mut reused = T::from_avro(&owned).unwrap();
    let _ = reused.decode_in_place_with(&input[input.len() / 2..], &LIMITS);
    reused.decode_in_place(input).unwrap();
    assert_eq!(reused.to_avro().unwrap(), owned);
}

fuzz::typed_target!(check);
