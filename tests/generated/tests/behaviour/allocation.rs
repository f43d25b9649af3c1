//! What promises to allocate nothing, does not.

use allocation_counter::measure;
use avro_wire::prelude::*;
use avro_wire::{BigDecimal, Resolver, Schema};
use generated::basic::Arrays;
use generated::shop::{Line, LineRef, Order};

use crate::order;

#[test]
fn encoding_into_a_buffer_with_room_allocates_nothing() {
    let mut arrays = Arrays::from_avro(&[0; 7]).unwrap();
    (arrays.ints, arrays.longs, arrays.doubles) = (vec![1; 100], vec![-1; 100], vec![0.5; 100]);
    let order = order();
    let mut buffer =
        Vec::with_capacity(order.to_avro().unwrap().len() + arrays.to_avro().unwrap().len());
    let allocations =
        measure(|| order.encode(&mut buffer).and_then(|()| arrays.encode(&mut buffer)).unwrap());
    assert_eq!((allocations.count_total, buffer.len()), (0, buffer.capacity()));
}

#[test]
fn decoding_a_record_of_the_same_size_in_place_allocates_nothing() {
    let mut other = order();
    (other.id, other.lines[0].sku) = (1, "teapot".into());
    let (mut value, bytes) =
        (Order::from_avro(&order().to_avro().unwrap()).unwrap(), other.to_avro().unwrap());
    assert_eq!(measure(|| value.decode_in_place(&bytes).unwrap()).count_total, 0);
    assert_eq!(value, other);
}

#[test]
fn a_wide_decimal_is_decoded_into_the_digits_that_it_has() {
    #[derive(AvroSchema)]
    struct Wide(#[avro(precision = 38, scale = 9)] BigDecimal);
    let [mut value, other] = ["12345678901234567890.5", "-98765432109876543210.5"]
        .map(|text| Wide(text.parse().unwrap()));
    let bytes = other.to_avro().unwrap();
    assert_eq!(measure(|| value.decode_in_place(&bytes).unwrap()).count_total, 0);
    assert_eq!(value.0, other.0);
}

#[test]
fn resolving_in_place_and_into_a_view_allocates_nothing() {
    let writer = r#"{"type":"record","name":"Line","fields":[
        {"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":4,"scale":1}},
        {"name":"dropped","type":"string"},{"name":"sku","type":"string"}]}"#;
    let resolver = Resolver::<Line>::new(&Schema::parse(writer).unwrap()).unwrap();
    let (mut line, bytes) = (order().lines.remove(0), b"\x02\x19\x02x\x06tea");
    let allocations = measure(|| {
        resolver.decode_in_place(&mut line, bytes).unwrap();
        assert_eq!(resolver.decode_ref(bytes).unwrap(), LineRef { sku: "tea", price: line.price });
    });
    assert_eq!((allocations.count_total, line.price.to_string().as_str()), (0, "2.50"));
}
