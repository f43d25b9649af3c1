//! The bridge to the crate apache-avro.

use apache_avro::types::Value;
use apache_avro::{AvroSchema as _, AvroSchemaComponent, Reader, Schema, Writer};
use avro_wire::apache::{from_value, to_value};
use generated::shop::{Line, Order};

use crate::order;

#[test]
fn values_convert_both_ways() {
    let value = to_value(&order()).unwrap();
    assert!(
        matches!(&value, Value::Record(fields) if fields[0] == ("id".into(), Value::Long(9001)))
    );
    assert_eq!(from_value::<Order>(&value).unwrap(), order());
    assert!(from_value::<Order>(&Value::Int(1)).is_err());
}

#[test]
fn their_writer_and_reader_take_our_types_and_our_files() {
    let schema = Order::get_schema();
    let mut writer = Writer::new(&schema, Vec::new()).unwrap();
    writer.append_ser(order()).unwrap();
    let theirs = writer.into_inner().unwrap();
    assert_eq!(
        avro_wire::container::Reader::<Order, _>::new(&theirs[..])
            .unwrap()
            .next()
            .unwrap()
            .unwrap(),
        order()
    );

    let mut writer = avro_wire::container::Writer::new(Vec::new()).unwrap();
    writer.append(&order()).unwrap();
    let ours = writer.finish().unwrap();
    assert_eq!(
        Reader::new(&ours[..]).unwrap().into_deser_iter::<Order>().next().unwrap().unwrap(),
        order()
    );
}

#[test]
fn a_type_that_their_schema_has_already_becomes_a_reference() {
    let mut defined = Default::default();
    Order::get_schema_in_ctxt(&mut defined, None);
    assert!(matches!(Line::get_schema_in_ctxt(&mut defined, None), Schema::Ref { .. }));
}
