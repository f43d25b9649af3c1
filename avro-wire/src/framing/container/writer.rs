//! Writing a file, or adding to one.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::Path;

use avro_model::Schema;

use super::compress::{Compressor, compressor};
use super::survey::Survey;
use super::{Codec, Header};
use crate::generic::json::Transcoder;
use crate::generic::{DatumWriter, Value};
use crate::primitives::{Error, Limits, Result};
use crate::typed::traits::{AvroSchema, ToAvro};

/// How to write a file.
#[derive(Clone, Debug)]
pub struct Options {
    codec: Codec,
    level: Option<u32>,
    block_size: usize,
    metadata: BTreeMap<String, Vec<u8>>,
    limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        let (metadata, limits) = (BTreeMap::new(), Limits::DEFAULT);
        Self { codec: Codec::Null, level: None, block_size: 64_000, metadata, limits }
    }
}

impl Options {
    /// No compression, and blocks of 64,000 bytes, as in Java.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compresses a new file's blocks. One that is appended to keeps its codec.
    #[must_use]
    pub fn codec(self, codec: Codec) -> Self {
        Self { codec, ..self }
    }

    /// Compresses at this level, and not at the one that Java uses.
    #[must_use]
    pub fn level(self, level: u32) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Ends a block once its records take this many bytes.
    #[must_use]
    pub fn block_size(self, bytes: usize) -> Self {
        Self { block_size: bytes, ..self }
    }

    /// Adds an entry to a new file's metadata. Keys that start with `avro.` are reserved.
    #[must_use]
    pub fn metadata(mut self, key: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// Encodes under other limits. No block is written that a reader with these would refuse.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Starts a new file of `T`s. `stream` need not be buffered.
    pub fn create<T: AvroSchema + ToAvro, W: Write>(&self, stream: W) -> Result<Writer<T, W>> {
        self.create_generic(T::schema(), stream).map(Writer::from_generic)
    }

    /// Starts a new file that has no Rust type.
    pub fn create_generic<W: Write>(
        &self,
        schema: &Schema,
        mut stream: W,
    ) -> Result<GenericWriter<W>> {
        if let Some(key) = self.metadata.keys().find(|key| key.starts_with("avro.")) {
            return Err(Error::out_of_range(format_args!(
                "the metadata's key {key:?} is reserved"
            )));
        }
        // The marker must only be unlikely in the data, and std's hashers start from random keys.
        let [low, high] = [0, 1].map(|half| u128::from(RandomState::new().hash_one(half)));
        let header = Header {
            schema: schema.clone(),
            codec: self.codec,
            metadata: self.metadata.clone(),
            sync: (high << 64 | low).to_le_bytes(),
        };
        let compress = compressor(header.codec, self.level)?;
        stream.write_all(&header.to_bytes(&self.limits)?)?;
        Ok(self.writer(stream, &header, compress))
    }

    /// Goes on at the end of a file. It must be whole and have `T`'s schema, or nothing is written.
    pub fn append_to<T: AvroSchema + ToAvro, W: Read + Write + Seek>(
        &self,
        stream: W,
    ) -> Result<Writer<T, W>> {
        self.append_generic_to(T::schema(), stream).map(Writer::from_generic)
    }

    /// As [`Options::append_to`], for a file that has no Rust type.
    pub fn append_generic_to<W: Read + Write + Seek>(
        &self,
        schema: &Schema,
        mut stream: W,
    ) -> Result<GenericWriter<W>> {
        let survey = Survey::of(&mut stream, schema, &self.limits)?;
        match survey.torn {
            Some((_, error)) => Err(error),
            None => self.resume(stream, &survey.header),
        }
    }

    /// As [`Options::append_to`]. It also keeps other appenders out, and after a failed write cuts the
    /// file back to its last whole block.
    ///
    /// A writer that was killed can leave a part of a block at the end. That part is cut off if the
    /// rest of the file is sound. [`Writer::cut`] tells of it, and so does a line on standard error.
    pub fn append_to_file<T: AvroSchema + ToAvro>(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<Writer<T, File>> {
        self.append_generic_to_file(T::schema(), path).map(Writer::from_generic)
    }

    /// As [`Options::append_to_file`], for a file that has no Rust type.
    pub fn append_generic_to_file(
        &self,
        schema: &Schema,
        path: impl AsRef<Path>,
    ) -> Result<GenericWriter<File>> {
        let mut file = File::options().read(true).append(true).open(&path)?;
        file.try_lock().map_err(io::Error::from)?;
        let survey = Survey::of(&mut file, schema, &self.limits)?;
        // The options must be usable before the file is changed.
        compressor(survey.header.codec, self.level)?;
        let cut = survey.mend(&mut file, &self.limits)?;
        if let Some(Range { start, end }) = cut {
            let _ = writeln!(
                io::stderr(),
                "avro-wire: {:?} ended inside a block, so its last {} bytes, from byte {start} on, \
                 were cut off",
                path.as_ref(),
                end - start
            );
        }
        let mut writer = self.resume(file, &survey.header)?;
        writer.cut = cut;
        writer.cut_back = |file, length| file.set_len(length);
        Ok(writer)
    }

    fn resume<W: Write + Seek>(&self, mut stream: W, header: &Header) -> Result<GenericWriter<W>> {
        let length = stream.seek(SeekFrom::End(0))?;
        let mut writer = self.writer(stream, header, compressor(header.codec, self.level)?);
        writer.length = length;
        Ok(writer)
    }

    fn writer<W: Write>(
        &self,
        stream: W,
        header: &Header,
        compress: Option<Compressor>,
    ) -> GenericWriter<W> {
        GenericWriter {
            stream: Some(stream),
            schema: header.schema.clone(),
            values: None,
            cut: None,
            sync: header.sync,
            compress,
            block_size: self.block_size.min(self.limits.max_memory / 2),
            limits: self.limits,
            data: Vec::new(),
            compressed: Vec::new(),
            count: 0,
            length: 0,
            cut_back: |_, _| Ok(()),
            failure: None,
        }
    }
}

/// Writes a file that has no Rust type. It ends as a [`Writer`] does.
pub struct GenericWriter<W: Write> {
    /// Taken only by `finish`.
    stream: Option<W>,
    schema: Schema,
    /// Made for the first value.
    values: Option<DatumWriter>,
    cut: Option<Range<u64>>,
    sync: [u8; 16],
    compress: Option<Compressor>,
    block_size: usize,
    limits: Limits,
    data: Vec<u8>,
    compressed: Vec<u8>,
    count: usize,
    /// Of the whole blocks, in a file that is appended to.
    length: u64,
    cut_back: fn(&mut W, u64) -> io::Result<()>,
    /// A block may be half written, so nothing may follow it.
    failure: Option<Error>,
}

impl<W: Write> GenericWriter<W> {
    /// Adds a record.
    pub fn append(&mut self, value: &Value<'_>) -> Result<()> {
        self.append_with(|Self { schema, values, limits, data, .. }| {
            values
                .get_or_insert_with(|| DatumWriter::new(schema).with_limits(*limits))
                .write(value, data)
        })
    }

    /// Adds a record from JSON. `transcoder` is for the file's schema.
    pub fn append_json(&mut self, transcoder: &Transcoder, json: &str) -> Result<()> {
        self.append_with(|writer| transcoder.write_avro(json, &mut writer.data))
    }

    /// As [`Writer::cut`].
    pub fn cut(&self) -> Option<Range<u64>> {
        self.cut.clone()
    }

    /// `write` adds to the data, or leaves it as it was if it fails.
    #[inline]
    fn append_with(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.data.len();
        write(self)?;
        self.count += 1;
        let is_full =
            self.data.len() >= self.block_size || self.count >= self.limits.max_empty_items;
        if is_full || self.failure.is_some() { self.end_block(start) } else { Ok(()) }
    }

    /// `last` is where the last record starts.
    #[inline(never)]
    fn end_block(&mut self, last: usize) -> Result<()> {
        if self.data.len() > self.limits.max_memory {
            self.data.truncate(last);
            self.count -= 1;
            let excess = "the record makes its block too large";
            return Err(Error::limit(excess, self.limits.max_memory, "max_memory"));
        }
        self.guarded(Self::write_block)
    }

    fn guarded(&mut self, write: fn(&mut Self, &mut W) -> Result<()>) -> Result<()> {
        if let Some(mut stream) = self.stream.take_if(|_| self.failure.is_none()) {
            self.failure = write(self, &mut stream).err();
            if self.failure.is_some() {
                // The first failure is the one to report.
                let _ = (self.cut_back)(&mut stream, self.length);
            }
            self.stream = Some(stream);
        }
        self.data.clear();
        self.count = 0;
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn write_block(&mut self, stream: &mut W) -> Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        let stored = match &mut self.compress {
            None => &mut self.data,
            Some(compress) => {
                self.compressed.clear();
                compress(&self.data, &mut self.compressed)?;
                &mut self.compressed
            }
        };
        let mut head = Vec::with_capacity(20);
        [self.count, stored.len()].iter().try_for_each(|number| number.encode(&mut head))?;
        stored.extend_from_slice(&self.sync);
        stream.write_all(&head).and_then(|()| stream.write_all(stored))?;
        self.length += (head.len() + stored.len()) as u64;
        Ok(())
    }

    /// Ends the block, and flushes the stream.
    pub fn flush(&mut self) -> Result<()> {
        self.guarded(|writer, stream| writer.write_block(stream).and_then(|()| Ok(stream.flush()?)))
    }

    /// Writes what is left, and returns the stream.
    pub fn finish(mut self) -> Result<W> {
        self.flush()?;
        self.stream.take().ok_or_else(|| io::Error::other("an earlier write panicked").into())
    }
}

impl<W: Write> Drop for GenericWriter<W> {
    fn drop(&mut self) {
        if let (None, Err(error)) = (self.failure.clone(), self.flush()) {
            let _ = writeln!(
                io::stderr(),
                "avro-wire: a container file was dropped without `finish`, and its last records \
                 are lost: {error}"
            );
        }
    }
}

/// Writes a file of `T`s. End it with [`Writer::finish`], which returns any failure.
///
/// A writer that is dropped still writes its records, but can only print a failure. After a failed
/// write, every call gives that error. A value that cannot be encoded fails only its own call.
pub struct Writer<T, W: Write> {
    records: GenericWriter<W>,
    written: PhantomData<fn(&T)>,
}

impl<T: AvroSchema + ToAvro, W: Write> Writer<T, W> {
    /// Starts a new file with the default [`Options`].
    pub fn new(stream: W) -> Result<Self> {
        Options::new().create(stream)
    }

    fn from_generic(records: GenericWriter<W>) -> Self {
        Self { records, written: PhantomData }
    }

    /// The bytes of a torn last block that [`Options::append_to_file`] cut off, as offsets in the file.
    pub fn cut(&self) -> Option<Range<u64>> {
        self.records.cut()
    }

    /// Adds a record.
    #[inline]
    pub fn append(&mut self, value: &T) -> Result<()> {
        self.records.append_with(|writer| value.encode_with(&mut writer.data, &writer.limits))
    }

    /// Ends the block, and flushes the stream.
    pub fn flush(&mut self) -> Result<()> {
        self.records.flush()
    }

    /// Writes what is left, and returns the stream.
    pub fn finish(self) -> Result<W> {
        self.records.finish()
    }
}

impl<W: Write> fmt::Debug for GenericWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer")
            .field("pending", &self.count)
            .field("failure", &self.failure)
            .finish_non_exhaustive()
    }
}

impl<T, W: Write> fmt::Debug for Writer<T, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records.fmt(f)
    }
}
