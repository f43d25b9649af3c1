//! Debezium's envelopes as changes.

use avro_wire::change::{Change, Unchanged};
use avro_wire::prelude::*;
use generated::depot::vans::{Envelope, Source, Value};

const PLACEHOLDER: &str = "__debezium_unavailable_value";
const SOURCE: Source = Source { lsn: 9 };

fn van(id: i32) -> Value {
    Value {
        id,
        note: Some(format!("{PLACEHOLDER} is in this note")),
        photo: vec![1; 28],
        names: Some(vec![Some(PLACEHOLDER.into()), None]),
        counts: Some(vec![Some(95); 28]),
        trackers: Some(vec![Some(avro_wire::Uuid::max())]),
        tags: Some([(PLACEHOLDER.into(), None)].into()),
    }
}

fn event(op: &str, before: Option<Value>, after: Option<Value>) -> Option<Envelope> {
    Some(Envelope { before, after, source: SOURCE, op: op.into() })
}

#[test]
fn each_operation_has_its_variant() {
    let (row, source, unchanged) = (|| van(1), SOURCE, Unchanged::default);
    assert_eq!(Change::of(event("r", None, Some(row()))), Change::Snapshot { row: row(), source });
    assert_eq!(
        Change::of(event("c", None, Some(row()))),
        Change::Insert { row: row(), unchanged: unchanged(), source }
    );
    assert_eq!(
        Change::of(event("u", None, Some(row()))),
        Change::Update { before: None, row: row(), unchanged: unchanged(), source }
    );
    assert_eq!(Change::of(event("d", None, None)), Change::Delete { before: None, source });
    assert_eq!(Change::of(event("t", None, None)), Change::Truncate { source });
    assert_eq!(Change::of(None::<Envelope>), Change::Tombstone);
    for (op, after) in [("x", Some(row())), ("c", None)] {
        assert_eq!(
            Change::of(event(op, None, after.clone())),
            Change::Unknown { op: op.into(), before: None, after, source }
        );
    }
}

#[test]
fn an_earlier_row_gives_its_key_and_the_rest_only_on_request() {
    #[derive(AvroSchema, Debug, PartialEq)]
    struct Key {
        id: i32,
    }
    let Change::Delete { before: Some(before), .. } = Change::of(event("d", Some(van(4)), None))
    else {
        panic!()
    };
    assert_eq!(before.key(), Ok(Key { id: 4 }));
    assert!(before.key::<i32>().is_err());
    assert_eq!(before.assume_whole(), van(4));
}

#[test]
fn every_form_of_placeholder_is_found_and_can_be_filled_in() {
    let sent = |text: &str| Value {
        id: 2,
        note: Some(text.into()),
        photo: text.into(),
        names: Some(vec![Some(text.into())]),
        counts: Some(text.bytes().map(|byte| Some(byte.into())).collect()),
        trackers: Some(vec!["b68a35a7-17ad-35b3-af2a-ae46edb4545a".parse().ok()]),
        tags: Some([(text.into(), Some(text.into()))].into()),
    };
    let Change::Update { mut row, unchanged, .. } =
        Change::of(event("u", None, Some(sent(PLACEHOLDER))))
    else {
        panic!()
    };
    assert_eq!(unchanged.columns(), ["note", "photo", "names", "counts", "trackers", "tags"]);
    unchanged.restore(&mut row, &van(1));
    assert_eq!(row, van(2));

    let Change::Insert { unchanged, .. } =
        Change::with_placeholder(event("c", None, Some(sent("?"))), b"?")
    else {
        panic!()
    };
    assert_eq!(unchanged.columns(), ["note", "photo", "names", "counts", "tags"]);
}
