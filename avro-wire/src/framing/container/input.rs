//! A stream that knows its offset, and the parts that a file has outside its blocks' data.

use std::io::{BufRead, BufReader, Read, Seek};

use crate::primitives::{Error, ErrorKind, Limits, Result, varint};

pub(super) struct Input<R> {
    stream: BufReader<R>,
    pub offset: u64,
}

impl<R: Read> Input<R> {
    pub fn new(stream: R) -> Self {
        Self { stream: BufReader::new(stream), offset: 0 }
    }

    pub fn is_at_end(&mut self) -> Result<bool> {
        loop {
            match self.stream.fill_buf() {
                Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
                result => return Ok(result?.is_empty()),
            }
        }
    }

    /// Replaces `bytes`, which grow only as the input turns out to exist, and keep what there was of it.
    pub fn read(&mut self, length: usize, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.clear();
        self.offset += (&mut self.stream).take(length as u64).read_to_end(bytes)? as u64;
        if bytes.len() == length { Ok(()) } else { Err(cut_short()) }
    }

    pub fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.stream.read_exact(&mut bytes).map_err(|cause| {
            if cause.kind() == std::io::ErrorKind::UnexpectedEof {
                cut_short()
            } else {
                cause.into()
            }
        })?;
        self.offset += N as u64;
        Ok(bytes)
    }

    pub fn long(&mut self) -> Result<i64> {
        let mut bytes = [0; 10];
        for byte in &mut bytes {
            [*byte] = self.fixed()?;
            if *byte < 0x80 {
                break;
            }
        }
        Ok(varint::unzigzag(varint::read(&bytes)?.0))
    }

    pub fn length(&mut self, what: &str, limits: &Limits) -> Result<usize> {
        match usize::try_from(self.long()?) {
            Ok(length) if length <= limits.max_memory => Ok(length),
            Ok(length) => Err(Error::limit(
                &format!("{what} has {length} bytes"),
                limits.max_memory,
                "max_memory",
            )),
            Err(_) => Err(Error::malformed(format_args!("{what} has a negative size"))),
        }
    }

    /// A block's count of records, and its size.
    pub fn block_head(&mut self, limits: &Limits) -> Result<(usize, usize)> {
        let count = usize::try_from(self.long()?)
            .map_err(|_| Error::malformed(format_args!("a block has a negative count")))?;
        Ok((count, self.length("a block", limits)?))
    }

    pub fn require_sync(&mut self, sync: &[u8; 16]) -> Result<()> {
        if self.fixed()? == *sync {
            Ok(())
        } else {
            Err(Error::malformed(format_args!("the block does not end in the file's sync marker")))
        }
    }
}

impl<R: Read + Seek> Input<R> {
    pub fn skip(&mut self, length: usize) -> Result<()> {
        self.offset += length as u64;
        Ok(self.stream.seek_relative(length as i64)?)
    }
}

fn cut_short() -> Error {
    Error::new(ErrorKind::Truncated, format_args!("the file is cut short"))
}
