//! Reading a file, block by block.

use std::fmt;
use std::io::{Read, Write};

use avro_model::Schema;

use super::Header;
use super::decompress::{Decompressor, decompressor};
use super::input::Input;
use crate::generic::json::Transcoder;
use crate::generic::{DatumReader, Value};
use crate::primitives::extent::Extent;
use crate::primitives::{Decoder, Error, ErrorKind, Limits, Result};
use crate::typed::codec::{Decode, Reading, require_values};
use crate::typed::resolver::Resolver;
use crate::typed::traits::Avro;

/// Reads a file that has no Rust type, as an iterator of [`Value`]s or as JSON. It goes on after an
/// error as a [`Reader`] does.
pub struct GenericReader<R> {
    input: Input<R>,
    header: Header,
    limits: Limits,
    decompress: Option<Decompressor>,
    compressed: Vec<u8>,
    data: Vec<u8>,
    cursor: Cursor,
    /// Made for the first value.
    values: Option<DatumReader>,
}

#[derive(Default)]
struct Cursor {
    /// Where the block starts in the file.
    block: u64,
    /// Where its next record starts in its data.
    position: usize,
    records_left: usize,
    records_read: u64,
    /// The file ended inside this block, whose whole records come first.
    cut: Option<Error>,
    has_failed: bool,
    /// Made at the first wrong record.
    extent: Option<Extent>,
    /// Whether the block's records are known to end where it does.
    is_aligned: bool,
}

impl Cursor {
    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        (self.has_failed, self.records_left) = (true, 0);
        let cause = self.cut.take().unwrap_or(error);
        self.place(cause)
    }

    fn place(&self, error: Error) -> Error {
        let detail = format!("in the block there, after {} records", self.records_read);
        error.at_offset(self.block, &detail)
    }

    #[inline]
    fn advance(&mut self, data: &[u8], rest: &[u8]) {
        self.position = data.len() - rest.len();
        self.records_left -= 1;
        self.records_read += 1;
    }

    /// Moves past the record that gave `error`, if the rest of the block shows that its end is
    /// where it seems to be. Otherwise what follows would be records that nobody wrote.
    #[cold]
    #[inline(never)]
    fn pass_over(&mut self, error: Error, data: &[u8], writer: &Schema, limits: &Limits) -> Error {
        let extent = self.extent.get_or_insert_with(|| Extent::new(writer));
        let record = &data[self.position..];
        self.is_aligned = self.is_aligned || extent.fills(record, self.records_left, limits);
        match extent.after(record, limits) {
            Ok(rest) if self.is_aligned && error.kind() != ErrorKind::Io => {
                let error = self.place(error);
                self.advance(data, rest);
                error
            }
            _ => self.fail(error),
        }
    }
}

impl<R: Read> GenericReader<R> {
    /// Reads the header. `stream` need not be buffered.
    pub fn new(stream: R) -> Result<Self> {
        Self::with_limits(stream, Limits::DEFAULT)
    }

    /// As [`GenericReader::new`]. `max_memory` also bounds a block, once it is decompressed.
    pub fn with_limits(stream: R, limits: Limits) -> Result<Self> {
        let mut input = Input::new(stream);
        let header = Header::read(&mut input, &limits)?;
        let decompress = decompressor(header.codec, limits.max_memory)?;
        Ok(Self {
            input,
            header,
            limits,
            decompress,
            compressed: Vec::new(),
            data: Vec::new(),
            cursor: Cursor::default(),
            values: None,
        })
    }

    /// The schema, the codec and the metadata.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Returns the records as values of `reader`, and not of the file's own schema.
    pub fn resolving(self, reader: &Schema) -> Result<Self> {
        let values = DatumReader::resolving(&self.header.schema, reader)?.with_limits(self.limits);
        Ok(Self { values: Some(values), ..self })
    }

    /// The next record, which borrows its text and its bytes from the block.
    pub fn next_ref(&mut self) -> Option<Result<Value<'_>>> {
        self.next_by(DatumReader::read_prefix)
    }

    #[inline]
    fn next_by<'s, 'v>(
        &'s mut self,
        read: impl FnOnce(&DatumReader, &'s [u8]) -> Result<(Value<'v>, &'s [u8])>,
    ) -> Option<Result<Value<'v>>> {
        match self.has_record() {
            Ok(true) => {}
            other => return other.err().map(Err),
        }
        let Self { header, limits, data, cursor, values, .. } = self;
        let values =
            values.get_or_insert_with(|| DatumReader::new(&header.schema).with_limits(*limits));
        Some(match read(values, &data[cursor.position..]) {
            Ok((value, rest)) => {
                cursor.advance(data, rest);
                Ok(value)
            }
            Err(error) => Err(cursor.pass_over(error, data, &header.schema, limits)),
        })
    }

    /// Appends the next record's JSON to `out`, and returns whether there was one. `transcoder`
    /// is for the header's schema.
    pub fn read_json(&mut self, transcoder: &Transcoder, out: &mut String) -> Result<bool> {
        self.untyped(|bytes, limits| transcoder.print(bytes, limits, out))
    }

    /// As [`GenericReader::read_json`], to a stream, as [`Transcoder::write_line`] writes.
    pub fn write_line(&mut self, transcoder: &Transcoder, stream: &mut impl Write) -> Result<bool> {
        self.untyped(|bytes, limits| transcoder.print_line(bytes, limits, stream))
    }

    /// Reads every block, to find any that does not hold exactly its records.
    pub(super) fn verify(mut self) -> Result<()> {
        let extent = Extent::new(&self.header.schema);
        while self.untyped(|bytes, limits| extent.after(bytes, limits))? {}
        Ok(())
    }

    /// Hands the next record to `read`, which returns the bytes after it. Returns whether there was one.
    #[inline]
    fn untyped(
        &mut self,
        read: impl for<'b> FnOnce(&'b [u8], &Limits) -> Result<&'b [u8]>,
    ) -> Result<bool> {
        let (has_record, limits) = (self.has_record()?, self.limits);
        if has_record {
            self.record(|decoder| read(decoder.rest, &limits).map(|rest| decoder.rest = rest))?;
        }
        Ok(has_record)
    }

    #[inline]
    fn has_record(&mut self) -> Result<bool> {
        if self.cursor.records_left > 0 {
            Ok(true)
        } else {
            self.next_block().map_err(|error| self.cursor.fail(error))
        }
    }

    /// Only after `has_record`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record<'s>(&'s mut self, read: impl FnOnce(&mut Decoder<'s>) -> Result<()>) -> Result<()> {
        let cursor = &mut self.cursor;
        let mut decoder = Decoder::new(&self.data[cursor.position..], &self.limits);
        read(&mut decoder).map_err(|error| {
            cursor.pass_over(error, &self.data, &self.header.schema, &self.limits)
        })?;
        cursor.advance(&self.data, decoder.rest);
        Ok(())
    }

    #[inline(never)]
    fn next_block(&mut self) -> Result<bool> {
        while self.cursor.records_left == 0 && !self.cursor.has_failed {
            if self.cursor.cut.is_some() || self.cursor.position < self.data.len() {
                return Err(Error::new(
                    ErrorKind::TrailingBytes,
                    format_args!("the block has more bytes than its records take"),
                ));
            }
            self.cursor.block = self.input.offset;
            if self.input.is_at_end()? {
                return Ok(false);
            }
            let (count, size) = self.input.block_head(&self.limits)?;
            let stored =
                if self.decompress.is_some() { &mut self.compressed } else { &mut self.data };
            let result = self
                .input
                .read(size, stored)
                .and_then(|()| self.input.require_sync(&self.header.sync));
            match (result, &mut self.decompress) {
                (Err(error), None) if error.kind() == ErrorKind::Truncated => {
                    self.cursor.cut = Some(error)
                }
                (result, None) => result?,
                (result, Some(_)) if size == 0 => result.map(|()| self.data.clear())?,
                (result, Some(decompress)) => {
                    self.data.clear();
                    result.and_then(|()| decompress(&self.compressed, &mut self.data))?;
                }
            }
            // Records can take no bytes, so the data does not bound their number.
            if count > self.data.len().max(self.limits.max_empty_items) {
                let excess = format!(
                    "a block of {} bytes declares {count} records, too many even of records that \
                     take none",
                    self.data.len()
                );
                return Err(Error::limit(&excess, self.limits.max_empty_items, "max_empty_items"));
            }
            (self.cursor.position, self.cursor.records_left) = (0, count);
            self.cursor.is_aligned = false;
        }
        Ok(!self.cursor.has_failed)
    }
}

impl<R: Read> Iterator for GenericReader<R> {
    type Item = Result<Value<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_by(DatumReader::read_owned_prefix)
    }
}

/// Reads a file of any version of `T`'s schema.
///
/// A record whose content is wrong, such as text that is not UTF-8, is one error, and the records
/// after it follow. After damage to the file itself there are no more records.
pub struct Reader<T, R> {
    records: GenericReader<R>,
    resolver: Resolver<T>,
}

impl<T: Avro, R: Read> Reader<T, R> {
    /// Reads the header, and plans how to read its schema. `stream` need not be buffered.
    pub fn new(stream: R) -> Result<Self> {
        Self::with_limits(stream, Limits::DEFAULT)
    }

    /// As [`Reader::new`]. `max_memory` also bounds a block, once it is decompressed.
    pub fn with_limits(stream: R, limits: Limits) -> Result<Self> {
        let records = GenericReader::with_limits(stream, limits)?;
        Ok(Self { resolver: Resolver::new(&records.header.schema)?, records })
    }

    /// The writer's schema, the codec and the metadata.
    pub fn header(&self) -> &Header {
        &self.records.header
    }

    /// Replaces `value` with the next record, reusing its allocations, and returns whether there was one.
    #[inline]
    pub fn read_in_place(&mut self, value: &mut T) -> Result<bool> {
        if !self.records.has_record()? {
            return Ok(false);
        }
        self.records.record(|decoder| self.resolver.root().read(value, decoder)).map(|()| true)
    }

    /// The next record as a view that borrows from the block.
    #[inline]
    pub fn next_ref(&mut self) -> Option<Result<T::View<'_>>> {
        self.next_as()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_as<'s, V: Decode<'s>>(&'s mut self) -> Option<Result<V>> {
        match self.records.has_record() {
            Ok(true) => {}
            other => return other.err().map(Err),
        }
        if let Err(error) = require_values::<V, _>() {
            return Some(Err(self.records.cursor.fail(error)));
        }
        let mut value = V::blank_value();
        match self.records.record(|decoder| self.resolver.root().read(&mut value, decoder)) {
            Ok(()) => Some(Ok(value)),
            Err(error) => Some(Err(error)),
        }
    }
}

impl<T: Avro, R: Read> Iterator for Reader<T, R> {
    type Item = Result<T>;

    #[inline]
    fn next(&mut self) -> Option<Result<T>> {
        self.next_as()
    }
}

impl<R> fmt::Debug for GenericReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("header", &self.header)
            .field("offset", &self.input.offset)
            .finish_non_exhaustive()
    }
}

impl<T, R> fmt::Debug for Reader<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records.fmt(f)
    }
}
