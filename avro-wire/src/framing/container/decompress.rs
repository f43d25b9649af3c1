//! Decompressing blocks. A library's state is kept from block to block where it can be.
#![allow(unused, reason = "each helper serves some of the features")]

use std::fmt::Display;
use std::io::Read;

use super::Codec;
use crate::primitives::{Error, Result};

/// Fills an empty vector with a block's data. It stops soon after that passes a limit.
pub(super) type Decompressor = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> Result<()> + Send>;

/// `None` for data that was written as it is.
pub(super) fn decompressor(codec: Codec, limit: usize) -> Result<Option<Decompressor>> {
    let blocks = Blocks { codec, limit };
    let decompressor: Decompressor = match codec {
        Codec::Null => return Ok(None),
        #[cfg(feature = "deflate")]
        Codec::Deflate => {
            let mut state = zlib_rs::Inflate::new(false, 15);
            Box::new(move |data, out| blocks.inflate(&mut state, data, out))
        }
        #[cfg(feature = "snappy")]
        Codec::Snappy => Box::new(move |data, out| blocks.snappy(data, out)),
        #[cfg(feature = "zstandard")]
        Codec::Zstandard => {
            let mut state = zstd::zstd_safe::DCtx::create();
            Box::new(move |data, out| {
                blocks.drain(zstd::stream::read::Decoder::with_context(data, &mut state), out)
            })
        }
        #[cfg(feature = "bzip2")]
        Codec::Bzip2 => {
            Box::new(move |data, out| blocks.drain(bzip2::bufread::MultiBzDecoder::new(data), out))
        }
        #[cfg(feature = "xz")]
        Codec::Xz => Box::new(move |data, out| blocks.xz(data, out)),
        _ => return Err(codec.is_off()),
    };
    Ok(Some(decompressor))
}

/// What the blocks of one file have in common.
#[derive(Clone, Copy)]
struct Blocks {
    codec: Codec,
    limit: usize,
}

impl Blocks {
    fn corrupt(self, cause: impl Display) -> Error {
        Error::malformed(format_args!("the block is not valid {}: {cause}", self.codec.name()))
    }

    fn too_large(self) -> Error {
        Error::limit("the block inflates to too many bytes", self.limit, "max_memory")
    }

    /// Makes room for `wanted` bytes in all, or for one past the limit, and returns for how many. A
    /// vector that doubled by itself could take twice the limit.
    fn make_room(self, out: &mut Vec<u8>, wanted: usize) -> usize {
        let room = if wanted < self.limit { wanted } else { self.limit.saturating_add(1) };
        out.reserve_exact(room - out.len());
        room
    }

    fn drain(self, mut stream: impl Read, out: &mut Vec<u8>) -> Result<()> {
        const SMALLEST_ROOM: usize = 64 << 10;
        loop {
            let room = self.make_room(out, SMALLEST_ROOM.max(out.len() * 2));
            let read = stream.by_ref().take((room - out.len()) as u64).read_to_end(out);
            read.map_err(|cause| self.corrupt(cause))?;
            match out.len() {
                length if length > self.limit => return Err(self.too_large()),
                length if length < room => return Ok(()),
                _ => {}
            }
        }
    }

    /// Some writers leave a part of zlib's checksum after the stream, so the rest is ignored.
    /// Others flush the stream and never finish it. A block that lacks something fails at its records.
    #[cfg(feature = "deflate")]
    fn inflate(self, state: &mut zlib_rs::Inflate, data: &[u8], out: &mut Vec<u8>) -> Result<()> {
        const LARGEST_STEP: usize = 64 << 20;
        state.reset(false);
        loop {
            let (taken, filled) = (state.total_in() as usize, state.total_out() as usize);
            // Room must be zeroed first, so a small block does not get all that a large one left.
            let wanted = out.capacity().clamp(data.len() * 4, data.len() * 16).max(filled * 2);
            let room = self.make_room(out, wanted.min(filled + LARGEST_STEP));
            out.resize(room, 0);
            let status = state.decompress(
                &data[taken..],
                &mut out[filled..],
                zlib_rs::InflateFlush::NoFlush,
            );
            out.truncate(state.total_out() as usize);
            match status.map_err(|cause| self.corrupt(cause.as_str()))? {
                _ if out.len() > self.limit => return Err(self.too_large()),
                zlib_rs::Status::StreamEnd => return Ok(()),
                _ if out.len() < room || room == 0 => return Ok(()),
                _ => {}
            }
        }
    }

    #[cfg(feature = "snappy")]
    fn snappy(self, data: &[u8], out: &mut Vec<u8>) -> Result<()> {
        /// No element of the format grows more than this.
        const LARGEST_RATIO: usize = 32;
        let (data, checksum) =
            data.split_last_chunk().ok_or_else(|| self.corrupt("it has no checksum"))?;
        match snap::raw::decompress_len(data).map_err(|cause| self.corrupt(cause))? {
            length if length > self.limit => return Err(self.too_large()),
            length if length > data.len().saturating_mul(LARGEST_RATIO) => {
                return Err(self.corrupt("it declares more than it can hold"));
            }
            length => {
                self.make_room(out, length);
                out.resize(length, 0);
            }
        }
        snap::raw::Decoder::new().decompress(data, out).map_err(|cause| self.corrupt(cause))?;
        if crc32fast::hash(out) != u32::from_be_bytes(*checksum) {
            return Err(self.corrupt("its checksum is wrong"));
        }
        Ok(())
    }

    #[cfg(feature = "xz")]
    fn xz(self, data: &[u8], out: &mut Vec<u8>) -> Result<()> {
        use liblzma::stream::{CONCATENATED, Stream};
        /// What the highest level's dictionary takes.
        const DICTIONARY: u64 = 80 << 20;
        let state = Stream::new_stream_decoder(DICTIONARY, CONCATENATED)
            .map_err(|cause| self.corrupt(cause))?;
        self.drain(liblzma::bufread::XzDecoder::new_stream(data, state), out)
    }
}
