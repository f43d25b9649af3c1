//! Any writer's schema, a NUL and any bytes, read as a generated type.
#![no_main]

use avro_wire::prelude::*;
use avro_wire::{Resolver, Schema};
use fuzz::{LIMITS, bytes};

fn resolver<T: Avro>(input: &[u8]) -> Option<(Resolver<T>, &[u8])> {
    let (json, datum) = input.split_at(input.iter().position(|byte| *byte == 0)?);
    let writer = Schema::parse(str::from_utf8(json).ok()?).ok()?;
    Some((Resolver::new(&writer).ok()?.with_limits(LIMITS), &datum[1..]))
}

fn check<T: Avro>(input: &[u8]) {
    let Some((resolver, datum)) = resolver::<T>(input) else { return };
    let borrowed = bytes(resolver.decode_ref(datum));
    if let Some(owned) = bytes(resolver.decode(datum)) {
        let mut reused = T::from_avro(&owned).unwrap();
        resolver.decode_in_place(&mut reused, datum).unwrap();
        assert_eq!((reused.to_avro().unwrap(), borrowed), (owned.clone(), Some(owned)));
    }
}

fuzz::typed_target!(check);
