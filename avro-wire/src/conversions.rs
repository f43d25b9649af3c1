//! Between the generic path and the typed one, by way of their bytes.

use std::cell::RefCell;
use std::collections::HashMap;

use avro_model::Schema;

use crate::generic::{DatumReader, DatumWriter, Sampler, Value};
use crate::primitives::{Error, ErrorKind, Result};
use crate::typed::traits::{Avro, AvroSchema, ToAvro};

/// Calls `convert` with the reader and the writer of a Rust type's schema, which each thread makes once.
fn with_codec<R>(schema: &'static Schema, convert: impl Fn(&DatumReader, &DatumWriter) -> R) -> R {
    type Codecs = HashMap<*const Schema, (DatumReader, DatumWriter)>;
    thread_local!(static CODECS: RefCell<Codecs> = RefCell::default());

    let new = || (DatumReader::new(schema), DatumWriter::new(schema));
    let kept = CODECS.try_with(|codecs| {
        let mut codecs = codecs.borrow_mut();
        let (reader, writer) = codecs.entry(schema).or_insert_with(new);
        convert(reader, writer)
    });
    kept.unwrap_or_else(|_| {
        let (reader, writer) = new();
        convert(&reader, &writer)
    })
}

impl Value<'_> {
    /// The value of a generated or derived type.
    pub fn from_typed<T: AvroSchema + ToAvro>(typed: &T) -> Result<Value<'static>> {
        let bytes = typed.to_avro()?;
        with_codec(T::schema(), |reader, _| reader.read_owned(&bytes))
    }

    /// The value as a generated or derived type, whose schema it must [fit](DatumWriter).
    pub fn to_typed<T: Avro>(&self) -> Result<T> {
        T::from_avro(&with_codec(T::schema(), |_, writer| writer.to_avro(self))?)
    }
}

impl Sampler {
    /// The next value as `T`, for a sampler of `T::schema()`. If the type holds less than its schema, as
    /// a `u8` or an adapter may, the sampler tries again with milder values before it gives up.
    pub fn typed<T: Avro>(&mut self) -> Result<T> {
        let (ours, theirs) = (self.schema(), T::schema());
        let is_same = std::ptr::eq(ours.graph(), theirs.graph()) && ours.root() == theirs.root();
        if !is_same && ours != theirs {
            let name = std::any::type_name::<T>();
            return Err(Error::new(
                ErrorKind::Schema,
                format_args!("{name} has another schema than the sampler"),
            ));
        }
        self.accepted(|bytes| T::from_avro(bytes))
    }
}
