//! Each default limit refuses its worst input in a process whose memory and processor time the
//! kernel caps. The caps count what C libraries allocate too.

use std::process::{Command, Output};

use avro_wire::container::{Codec, Options, Reader};
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use avro_wire::{Limits, Schema};
use generated::basic::Arrays;
use generated::tree::Node;
use generated::unions::NullLast;

use crate::bad_bytes::{assert_limit, list, skipping};
use crate::longs;

const MEBIBYTE: usize = 1 << 20;

/// Runs the calling test again, under the caps. In that run, it calls `test` and gives nothing.
fn run_capped(name: &str, mebibytes: usize, test: impl FnOnce()) -> Option<Output> {
    const SECONDS: u32 = 20;
    if std::env::var_os("IS_CAPPED").is_some() {
        test();
        return None;
    }
    let script = format!(
        r#"ulimit -c 0 && ulimit -d {} && ulimit -t {SECONDS} && exec "$@""#,
        mebibytes << 10
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).arg(std::env::current_exe().unwrap());
    Some(
        shell.args(["--exact", &format!("capped::{name}")]).env("IS_CAPPED", "1").output().unwrap(),
    )
}

macro_rules! capped {
    ($(fn $name:ident(mebibytes: $mebibytes:literal) $body:block)+) => {$(
        #[test]
        fn $name() {
            if let Some(output) = run_capped(stringify!($name), $mebibytes, || $body) {
                assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
            }
        }
    )+};
}

#[test]
fn the_cap_stops_a_process_that_passes_it() {
    let exceed = || drop(std::hint::black_box(vec![1_u8; 64 * MEBIBYTE]));
    if let Some(output) = run_capped("the_cap_stops_a_process_that_passes_it", 48, exceed) {
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("memory allocation"),
            "{output:?}"
        );
    }
}

capped! {
    fn a_million_nested_records_are_refused(mebibytes: 48) {
        let (bytes, skipper) = (list(1_000_000), skipping(&Node::schema().to_json()));
        let json = r#"{"next":"#.repeat(1_000_000);
        for (limits, setting) in
            [(Limits::new(), "max_depth"), (Limits::new().max_depth(usize::MAX), "max_stack")]
        {
            let transcoder = Transcoder::plain(Node::schema()).with_limits(limits);
            assert_limit(Node::from_avro_with(&bytes, &limits).unwrap_err(), setting);
            assert_limit(skipper.clone().with_limits(limits).decode(&bytes).unwrap_err(), setting);
            assert_limit(transcoder.to_json(&bytes).unwrap_err(), setting);
            assert_limit(transcoder.to_avro(&json).unwrap_err(), setting);
        }
        let deep = Node::from_avro_with(&list(300), &Limits::new().max_depth(300)).unwrap();
        assert_limit(deep.to_avro().unwrap_err(), "max_depth");
    }

    fn a_value_of_over_256_mebibytes_is_refused(mebibytes: 48) {
        // Twelve million empty strings take 12 MB on the wire, and 288 MB as `String`s.
        let mut strings = [vec![0; 4], longs(&[12_000_000])].concat();
        strings.resize(strings.len() + 12_000_003, 0);
        assert_limit(Arrays::from_avro(&strings).unwrap_err(), "max_memory");
        assert!(NullLast::from_avro(&longs(&[0, 200_000_000])).is_err());
    }

    fn a_block_that_inflates_to_128_gibibytes_is_refused(mebibytes: 448) {
        // While the buffer grows to the limit, the cap counts its old half too.
        let header = Options::new().codec(Codec::Zstandard).create::<i32, _>(Vec::new());
        let header = header.unwrap().finish().unwrap();
        // A Zstandard frame (RFC 8878) in which four bytes stand for 128 KiB of zeros.
        let frame = [&b"\x28\xb5\x2f\xfd\x00\x38"[..], &b"\x02\x00\x10\x00".repeat(1 << 20)].concat();
        let sizes = longs(&[1, frame.len() as i64]);
        let file = [&header, &sizes, &frame, &header[header.len() - 16..]].concat();
        let mut reader = Reader::<i32, _>::new(&file[..]).unwrap();
        assert_limit(reader.next().unwrap().unwrap_err(), "max_memory");
    }

    fn endless_items_that_take_no_bytes_are_refused(mebibytes: 48) {
        let nulls = r#"{"type":"array","items":"null"}"#;
        let transcoder = Transcoder::new(&Schema::parse(nulls).unwrap());
        for bytes in [longs(&[1 << 62, 0]), longs(&[900_000]).repeat(1_000_000)] {
            assert_limit(Vec::<()>::from_avro(&bytes).unwrap_err(), "max_empty_items");
            assert_limit(skipping(nulls).decode(&bytes).unwrap_err(), "max_empty_items");
            assert_limit(transcoder.to_json(&bytes).unwrap_err(), "max_empty_items");
        }
    }

    fn schema_text_that_is_too_long_or_too_deep_is_refused(mebibytes: 128) {
        for (text, setting) in [
            (format!("[{}0]", "0,".repeat(8 * MEBIBYTE)), "max_bytes"),
            ("[".repeat(16 * MEBIBYTE), "max_depth"),
            (r#"{"type":"array","items":"#.repeat(600_000), "max_depth"),
        ] {
            assert!(Schema::parse(&text).unwrap_err().to_string().contains(setting));
        }
    }
}
