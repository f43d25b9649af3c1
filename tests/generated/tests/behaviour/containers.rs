//! Container files and single-object messages.

use std::io::{self, Cursor, Write};

use avro_wire::container::{Codec, Options, Reader, Writer};
use avro_wire::prelude::*;
use avro_wire::single_object::{self, Store};
use avro_wire::{Error, ErrorKind, Limits, TimestampMicros, TimestampMillis};
use generated::shop::Order;

use crate::{longs, order};

fn orders(count: i64) -> Vec<Order> {
    (0..count).map(|id| Order { id, ..order() }).collect()
}

fn file_of<T: Avro>(options: Options, values: &[T]) -> Vec<u8> {
    let mut writer = options.create(Vec::new()).unwrap();
    values.iter().for_each(|value| writer.append(value).unwrap());
    writer.finish().unwrap()
}

/// The records before the first error, and that error, after which nothing may come.
fn read<T: Avro>(file: &[u8], limits: Limits) -> (Vec<T>, Option<Error>) {
    let results: Vec<_> =
        Reader::with_limits(file, limits).map_or_else(|error| vec![Err(error)], Vec::from_iter);
    assert!(results.iter().rev().skip(1).all(Result::is_ok));
    let error = results.last().and_then(|last| last.as_ref().err().cloned());
    (results.into_iter().flatten().collect(), error)
}

fn block_ends(file: &[u8]) -> Vec<usize> {
    (16..=file.len()).filter(|end| file[end - 16..*end] == file[file.len() - 16..]).collect()
}

#[test]
fn every_codec_reads_back_owned_in_place_and_borrowed() {
    for codec in Codec::ALL {
        let file = file_of(
            Options::new().codec(codec).block_size(500).metadata("till", [0xff]),
            &orders(50),
        );
        assert_eq!(read::<Order>(&file, Limits::new()), (orders(50), None));
        let (mut reader, mut value) = (Reader::<Order, _>::new(&file[..]).unwrap(), order());
        assert_eq!(
            (reader.header().codec, &reader.header().metadata["till"][..]),
            (codec, &[0xff][..])
        );
        assert!(reader.read_in_place(&mut value).unwrap() && value.id == 0);
        assert_eq!(reader.next_ref().unwrap().unwrap().id, 1);
        assert_eq!(
            read::<Order>(&file_of::<Order>(Options::new().codec(codec), &[]), Limits::new()),
            (vec![], None)
        );
    }
}

#[test]
fn the_files_schema_is_resolved_into_the_type() {
    let file = file_of(Options::new(), &[TimestampMillis(1500)]);
    assert_eq!(read(&file, Limits::new()), (vec![TimestampMicros(1_500_000)], None));
    assert_eq!(read::<String>(&file, Limits::new()).1.unwrap().kind(), ErrorKind::Unresolvable);
}

#[test]
fn a_cut_file_gives_its_whole_blocks_and_then_the_offset() {
    for codec in Codec::ALL {
        let file = file_of(Options::new().codec(codec).block_size(1), &orders(3));
        let ends = block_ends(&file);
        for length in
            (0..20).chain(ends[0] - 20..file.len()).filter(|length| !ends.contains(length))
        {
            let (records, error) = read::<Order>(&file[..length], Limits::new());
            let whole = ends.iter().filter(|end| **end <= length).count();
            assert!(
                orders(3).starts_with(&records) && records.len() + 1 >= whole,
                "{codec:?} at {length}"
            );
            let offset = error.unwrap().offset().unwrap() as usize;
            assert!(if whole == 0 { offset <= length } else { offset == ends[whole - 1] });
        }
    }
}

#[test]
fn a_wrong_checksum_sync_marker_or_count_is_an_error() {
    for (codec, from_end, cause) in [
        (Codec::Null, 1, "sync marker"),
        (Codec::Snappy, 17, "checksum"),
        (Codec::Zstandard, 17, "checksum"),
        (Codec::Bzip2, 19, "bzip2"),
        (Codec::Xz, 50, "xz"),
    ] {
        let mut file = file_of(Options::new().codec(codec).block_size(1), &orders(2));
        *file.iter_mut().nth_back(from_end - 1).unwrap() ^= 1;
        let (records, error) = read::<Order>(&file, Limits::new());
        assert!(
            records == orders(1) && error.as_ref().unwrap().to_string().contains(cause),
            "{error:?}"
        );
    }
    let empty = file_of::<i32>(Options::new(), &[]);
    for (head, kind) in [
        ([1, 2], ErrorKind::TrailingBytes),
        ([3, 2], ErrorKind::Truncated),
        ([-1, 2], ErrorKind::Malformed),
        ([1 << 40, 2], ErrorKind::Limit),
        ([1, 1 << 40], ErrorKind::Limit),
    ] {
        let file = [&empty, &longs(&head)[..], &[0, 0], &empty[empty.len() - 16..]].concat();
        assert_eq!(read::<i32>(&file, Limits::new()).1.unwrap().kind(), kind, "{head:?}");
    }
}

#[test]
fn a_block_that_inflates_past_the_limit_is_refused_before_it_has() {
    for codec in [Codec::Deflate, Codec::Snappy, Codec::Zstandard, Codec::Bzip2, Codec::Xz] {
        let file = file_of(Options::new().codec(codec), &[vec![0_u8; 8 << 20]]);
        let allocated = allocation_counter::measure(|| {
            assert_eq!(
                read::<Vec<u8>>(&file, Limits::new().max_memory(1 << 19)).1.unwrap().kind(),
                ErrorKind::Limit
            )
        });
        assert!(allocated.bytes_max < 7 << 20, "{codec:?} took {}", allocated.bytes_max);
    }
}

#[test]
fn appending_keeps_the_files_codec_and_refuses_a_damaged_or_different_file() {
    let file = file_of(Options::new().codec(Codec::Snappy), &orders(1));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("orders.avro");
    std::fs::write(&path, &file).unwrap();
    let mut writer = Options::new().append_to_file::<Order>(&path).unwrap();
    assert_eq!(Options::new().append_to_file::<Order>(&path).unwrap_err().kind(), ErrorKind::Io);
    writer.append(&orders(2)[1]).unwrap();
    drop(writer);
    assert_eq!(read::<Order>(&std::fs::read(&path).unwrap(), Limits::new()), (orders(2), None));

    let mut cut = file[..file.len() - 1].to_vec();
    assert_eq!(
        Options::new().append_to::<Order, _>(Cursor::new(&mut cut)).unwrap_err().kind(),
        ErrorKind::Truncated
    );
    assert_eq!(cut, file[..file.len() - 1]);
    let millis = Cursor::new(file_of(Options::new(), &[TimestampMillis(1)]));
    assert_eq!(
        Options::new().append_to::<TimestampMicros, _>(millis).unwrap_err().kind(),
        ErrorKind::Schema
    );
}

#[test]
fn a_failed_write_is_reported_by_every_later_call_and_a_bad_value_only_by_its_own() {
    struct Full(usize);
    impl Write for Full {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut writer = Writer::new(Full(100)).unwrap();
    writer.append(&"x".repeat(100)).unwrap();
    assert_eq!(writer.flush().unwrap_err().io_kind(), Some(io::ErrorKind::StorageFull));
    assert!(writer.append(&String::new()).is_err() && writer.finish().is_err());

    let mut writer =
        Options::new().limits(Limits::new().max_memory(100)).create(Vec::new()).unwrap();
    assert_eq!(
        [1, 200, 2].map(|length| writer.append(&"x".repeat(length)).is_ok()),
        [true, false, true]
    );
    assert_eq!(read::<String>(&writer.finish().unwrap(), Limits::new()).0, ["x", "xx"]);
    assert!(Options::new().metadata("avro.codec", "x").create::<i32, _>(Vec::new()).is_err());
}

#[test]
fn a_single_object_is_read_by_its_fingerprint_unless_that_is_ambiguous() {
    let mut message = Vec::new();
    single_object::encode(&-1_i32, &mut message).unwrap();
    // The specification's test vectors give "int" this fingerprint.
    assert_eq!(message, [&[0xc3, 1][..], &8247732601305521295_u64.to_le_bytes(), &[1]].concat());
    let mut store = Store::<TimestampMicros>::new().unwrap();
    assert_eq!(store.decode(&message).unwrap_err().kind(), ErrorKind::UnknownWriter);
    store.add(i32::schema()).unwrap();
    assert_eq!(store.decode(&message).unwrap(), TimestampMicros(-1));
    assert_eq!(store.decode(&message[1..]).unwrap_err().kind(), ErrorKind::Unframed);
    assert_eq!(store.add(TimestampMillis::schema()).unwrap_err().kind(), ErrorKind::Schema);
}

#[test]
fn a_record_that_was_read_but_cannot_be_written_leaves_the_file_as_it_was() {
    // Its price has 19 digits, which decoding lets pass as Java does.
    let line = generated::shop::Line::from_avro(b"\x00\x10ea\x02d\x0ctea").unwrap();
    let file = file_of::<generated::shop::Line>(Options::new().codec(Codec::Zstandard), &[]);
    let mut writer = Options::new().append_to(Cursor::new(file.clone())).unwrap();
    assert_eq!(writer.append(&line).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!(writer.finish().unwrap().into_inner(), file);
}

#[test]
fn a_wrong_record_is_one_error_and_those_after_it_follow() {
    let mut file = file_of(Options::new(), &["soup", "crXpe", "tart"].map(String::from));
    let at = file.windows(3).position(|window| window == b"crX").unwrap();
    file[at + 2] = 0xea;
    let read =
        |file: &[u8]| Vec::from_iter(Reader::<String, _>::new(file).unwrap().map(Result::ok));
    assert_eq!(read(&file), [Some("soup".into()), None, Some("tart".into())]);

    // With a wrong length, nothing says where the next record starts.
    file[at - 1] -= 2;
    assert_eq!(read(&file), [Some("soup".into()), None]);
}

#[test]
fn a_deflate_block_may_be_empty_or_unfinished_but_not_lack_a_record() {
    let header = file_of::<i32>(Options::new().codec(Codec::Deflate), &[]);
    let block = |count, data: &[u8]| {
        [&longs(&[count, data.len() as i64]), data, &header[header.len() - 16..]].concat()
    };
    // RFC 1951: a stored block of two bytes that is not the last one.
    let unfinished = [0, 2, 0, 0xfd, 0xff, 2, 4];
    let file = [header.clone(), block(0, &[]), block(2, &unfinished), block(0, &[])].concat();
    assert_eq!(read::<i32>(&file, Limits::new()), (vec![1, 2], None));
    let (records, error) =
        read::<i32>(&[header.clone(), block(2, &unfinished[..6])].concat(), Limits::new());
    assert_eq!((records, error.unwrap().kind()), (vec![1], ErrorKind::Truncated));
}

#[test]
fn appending_goes_on_after_the_last_whole_block_wherever_a_writer_was_killed() {
    for codec in [Codec::Null, Codec::Deflate] {
        let folder = tempfile::tempdir().unwrap();
        let (path, whole) = (
            folder.path().join("killed.avro"),
            file_of(Options::new().codec(codec).block_size(1), &[1, 200, 30_000]),
        );
        let ends = block_ends(&whole);
        for length in ends[2]..whole.len() {
            std::fs::write(&path, &whole[..length]).unwrap();
            let mut writer = Options::new().append_to_file::<i32>(&path).unwrap();
            let has_data = length >= whole.len() - 16;
            let cut = (length > ends[2] && !has_data).then_some(ends[2] as u64..length as u64);
            assert_eq!(writer.cut(), cut);
            writer.append(&4).and(writer.finish()).unwrap();
            let expected = if has_data { vec![1, 200, 30_000, 4] } else { vec![1, 200, 4] };
            assert_eq!(
                read::<i32>(&std::fs::read(&path).unwrap(), Limits::new()),
                (expected, None)
            );
        }
    }
}

#[test]
fn a_file_that_is_damaged_and_not_merely_torn_is_never_cut() {
    let folder = tempfile::tempdir().unwrap();
    let (path, whole) =
        (folder.path().join("damaged.avro"), file_of(Options::new().block_size(1), &[1, 2, 3]));
    let (ends, torn) = (block_ends(&whole), whole.len() - 17);
    // A size that leads past the end, twice; a marker; and a count and a record before a torn block.
    for (at, byte, length) in [
        (ends[1] + 1, 120, whole.len()),
        (ends[2] + 1, 4, whole.len()),
        (whole.len() - 2, !whole[whole.len() - 2], whole.len() - 1),
        (ends[0], 4, torn),
        (ends[0] + 2, 0x80, torn),
    ] {
        let mut file = whole[..length].to_vec();
        file[at] = byte;
        std::fs::write(&path, &file).unwrap();
        assert!(Options::new().append_to_file::<i32>(&path).is_err(), "{at}");
        assert_eq!(std::fs::read(&path).unwrap(), file);
    }
}
