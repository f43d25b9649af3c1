//! A Rust type, a generic value and the transcoder must make the same of any bytes, in any version.

use avro_wire::generic::{DatumReader, DatumWriter};
use avro_wire::json::Transcoder;
use avro_wire::prelude::*;
use avro_wire::{Error, ErrorKind, Resolver, Schema};
use fastrand::Rng;

use crate::{random, versions};

/// The types of seeded random schemas, which build.rs makes up.
mod made_up {
    avro_wire::include_avro!("made_up.rs");
    include!(concat!(env!("OUT_DIR"), "/each_made_up_type.rs"));
}

/// Reads a writer's bytes, and returns them in the type's own schema, as the type writes them.
type Path = Box<dyn Fn(&[u8]) -> Result<Vec<u8>, Error>>;

/// All of a type that the comparison needs, so that it is compiled once.
struct Typed {
    schema: &'static Schema,
    resolver: fn(&Schema) -> Option<Path>,
}

fn typed<T: Avro>() -> Typed {
    let resolver = |writer: &Schema| -> Option<Path> {
        let resolver = Resolver::<T>::new(writer).ok()?;
        Some(Box::new(move |bytes| resolver.decode(bytes)?.to_avro()))
    };
    Typed { schema: T::schema(), resolver }
}

#[derive(Default)]
struct Tally {
    read: usize,
    refused: usize,
}

fn compare(Typed { schema, resolver }: &Typed, writer: &Schema, rng: &mut Rng, tally: &mut Tally) {
    let paths = (
        resolver(writer),
        DatumReader::resolving(writer, schema),
        Transcoder::new(schema).resolving(writer),
    );
    let (typed, generic, transcoder) = match paths {
        (Some(typed), Ok(generic), Ok(transcoder)) => (typed, generic, transcoder),
        (None, Err(_), Err(_)) => return,
        _ => panic!("only some paths refuse {writer:?} for {schema:?}"),
    };
    // The type sorts maps and drops what means nothing, such as the padding of a decimal.
    let (Some(tidy), values) = (resolver(schema), DatumWriter::new(schema)) else { return };
    for round in 0..9 {
        let Some(mut input) = random::value(writer, rng) else { continue };
        if round % 3 == 2 && !input.is_empty() {
            let at = rng.usize(..input.len());
            input[at] = rng.u8(..);
        }
        let expected = typed(&input);
        let by_value = generic.read(&input).and_then(|value| tidy(&values.to_avro(&value)?));
        let printed = transcoder.to_json(&input);
        let case = || format!("{input:02x?} from {writer:?} as {schema:?}");
        let Ok(expected) = expected else {
            assert!(by_value.is_err(), "{expected:?} for {}", case());
            // In Avro's JSON, a logical value is only its bytes or its text.
            let is_about_structure = expected.is_err_and(|error| {
                matches!(
                    error.kind(),
                    ErrorKind::Truncated | ErrorKind::TrailingBytes | ErrorKind::Unresolvable
                )
            });
            assert!(printed.is_err() || !is_about_structure, "{}", case());
            tally.refused += 1;
            continue;
        };
        assert_eq!(by_value.as_ref(), Ok(&expected), "{}", case());
        match transcoder.to_avro(&printed.unwrap()).and_then(|bytes| tidy(&bytes)) {
            // A random map can have a key twice, which JSON may not.
            Err(error) if error.to_string().contains("given twice") => {}
            // JSON has only one NaN, so it is the text that must agree.
            by_json => {
                let own = Transcoder::new(schema);
                assert_eq!(
                    by_json.and_then(|it| own.to_json(&it)),
                    own.to_json(&expected),
                    "{}",
                    case()
                )
            }
        }
        tally.read += 1;
    }
}

fn compare_all(types: &[Typed]) -> Tally {
    let mut tally = Tally::default();
    for (typed, seed) in types.iter().zip(0..) {
        let rng = &mut Rng::with_seed(seed);
        compare(typed, typed.schema, rng, &mut tally);
        for _ in 0..40 {
            if let Some(writer) = versions::version(typed.schema, rng) {
                compare(typed, &writer, rng, &mut tally);
            }
        }
    }
    tally
}

macro_rules! entry {
    ($name:literal, $type:ty) => {
        ($name != "files.Blob").then(typed::<$type>)
    };
}

#[test]
fn the_paths_agree_on_random_schemas() {
    let Tally { read, refused } =
        compare_all(&Vec::from_iter(made_up::each_type!(entry).into_iter().flatten()));
    assert!(read > 5000 && refused > 1000, "{read} were read, and {refused} refused");
}

#[test]
fn the_paths_agree_on_random_versions_of_the_test_schemas() {
    let Tally { read, refused } =
        compare_all(&Vec::from_iter(generated::each_type!(entry).into_iter().flatten()));
    assert!(read > 5000 && refused > 1000, "{read} were read, and {refused} refused");
}
