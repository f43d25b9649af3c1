//! Looking a file over before appending to it, and mending what a killed writer left.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

use avro_model::Schema;

use super::input::Input;
use super::{GenericReader, Header};
use crate::primitives::{Error, ErrorKind, Limits, Result};

const REFUSAL: &str = "in the block there, so nothing can be appended";

pub(super) struct Survey {
    pub header: Header,
    /// The start of a block that goes on past the end of the file, and the error for it.
    pub torn: Option<(u64, Error)>,
}

impl Survey {
    /// Follows the blocks' sizes and markers, without reading their data.
    pub fn of(stream: &mut (impl Read + Seek), schema: &Schema, limits: &Limits) -> Result<Self> {
        stream.rewind()?;
        let mut input = Input::new(stream);
        let header = Header::read(&mut input, limits)?;
        if header.schema != *schema {
            let message = "the file has another schema than this type, so nothing can be appended";
            return Err(Error::new(ErrorKind::Schema, format_args!("{message} to it")));
        }
        while !input.is_at_end()? {
            let start = input.offset;
            let passed = input
                .block_head(&Limits::NONE)
                .and_then(|(_, size)| input.skip(size))
                .and_then(|()| input.require_sync(&header.sync));
            match passed.map_err(|error| error.at_offset(start, REFUSAL)) {
                Err(error) if error.kind() == ErrorKind::Truncated => {
                    return Ok(Self { header, torn: Some((start, error)) });
                }
                passed => passed?,
            }
        }
        Ok(Self { header, torn: None })
    }

    /// Makes the file end in a whole block, and returns what it cut off for that.
    pub fn mend(&self, file: &mut File, limits: &Limits) -> Result<Option<Range<u64>>> {
        let Some((start, _)) = self.torn else { return Ok(None) };
        let damaged =
            |cause: &str| Error::malformed(format_args!("{cause}")).at_offset(start, REFUSAL);
        let (sync, end) = (&self.header.sync, file.metadata()?.len());
        // A count, a size and a marker come with a block's data.
        if end - start > (limits.max_memory as u64).saturating_add(20 + 16) {
            return Err(damaged("the block is longer than the file, and than any that is written"));
        }
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.read_to_end(&mut tail)?;
        // With a marker after it, the block was finished, and it is its size that is damaged.
        if tail.windows(sync.len()).any(|window| window == sync) {
            return Err(damaged("the block's size leads past its sync marker"));
        }
        let mut input = Input::new(&tail[..]);
        let data_end =
            input.block_head(&Limits::NONE).ok().map(|(_, size)| input.offset as usize + size);
        let marker = data_end.and_then(|data_end| tail.get(data_end..));

        file.rewind()?;
        let Some(marker) = marker else {
            GenericReader::with_limits(Read::take(&mut *file, start), *limits)?.verify()?;
            file.set_len(start)?;
            return Ok(Some(start..end));
        };
        // All of the data is there, so the block needs only the rest of its marker.
        let missing = (sync.strip_prefix(marker))
            .ok_or_else(|| damaged("the block does not end in the file's sync marker"))?;
        GenericReader::with_limits(Read::chain(&mut *file, missing), *limits)?.verify()?;
        file.write_all(missing)?;
        Ok(None)
    }
}
