//! fastavro reads our files, and we read its copies.

use avro_wire::container::{Codec, Options, Reader};
use avro_wire::{Decimal, TimestampMillis};
use stack::shop::public::orders::Value;

#[test]
#[ignore = "needs Python's packages: use tests/stack/run"]
fn fastavro_reads_and_writes_every_codec() {
    let row = |id| Value {
        id,
        total: Decimal::new(-id, 2),
        placed_at: TimestampMillis(id),
        updated_at: avro_wire::LocalTimestampMicros(0),
        reference: id.to_string().into(),
    };
    for codec in Codec::ALL {
        let [ours, theirs] = ["ours", "theirs"]
            .map(|side| format!("{}/{side}-{}.avro", env!("CARGO_TARGET_TMPDIR"), codec.name()));
        let mut writer = Options::new()
            .codec(codec)
            .metadata("origin", "rust")
            .create(std::fs::File::create(&ours).unwrap())
            .unwrap();
        (0..9000).for_each(|id| writer.append(&row(id)).unwrap());
        writer.finish().unwrap();
        Options::new()
            .append_to_file(&ours)
            .and_then(|mut writer| writer.append(&row(9000)).and(writer.finish()))
            .unwrap();

        stack::python("copy_file.py", &[codec.name(), &ours, &theirs], &[]).expect(0, &[]);
        let copy = Reader::<Value, _>::new(std::fs::File::open(theirs).unwrap()).unwrap();
        assert!(copy.header().codec == codec && copy.map(Result::unwrap).eq((0..=9000).map(row)));
    }
}
