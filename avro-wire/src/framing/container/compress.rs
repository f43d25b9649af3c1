//! Compressing blocks. A library's state is kept from block to block where it can be.
#![allow(unused, reason = "each helper serves some of the features")]

use std::io::{self, Read};

use super::Codec;
use crate::primitives::Result;

/// Appends the compressed form of a block's data.
pub(super) type Compressor = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> io::Result<()> + Send>;

/// `None` for data that is written as it is.
pub(super) fn compressor(codec: Codec, level: Option<u32>) -> Result<Option<Compressor>> {
    let level = codec.level(level)?;
    let compressor: Compressor = match codec {
        Codec::Null => return Ok(None),
        #[cfg(feature = "deflate")]
        Codec::Deflate => {
            let mut state = zlib_rs::Deflate::new(level.cast_signed(), false, 15);
            Box::new(move |data, out| {
                state.reset();
                out.resize(zlib_rs::compress_bound(data.len()), 0);
                let status = state.compress(data, out, zlib_rs::DeflateFlush::Finish);
                out.truncate(state.total_out() as usize);
                if status == Ok(zlib_rs::Status::StreamEnd) {
                    Ok(())
                } else {
                    Err(io::Error::other("deflate did not finish the block"))
                }
            })
        }
        #[cfg(feature = "snappy")]
        Codec::Snappy => {
            let mut state = snap::raw::Encoder::new();
            Box::new(move |data, out| {
                out.resize(snap::raw::max_compress_len(data.len()), 0);
                let length = state.compress(data, out)?;
                out.splice(length.., crc32fast::hash(data).to_be_bytes());
                Ok(())
            })
        }
        #[cfg(feature = "zstandard")]
        Codec::Zstandard => {
            let mut state = zstd::bulk::Compressor::new(level.cast_signed())?;
            state.include_checksum(true)?;
            Box::new(move |data, out| {
                out.reserve(zstd::compress_bound(data.len()));
                state.compress_to_buffer(data, out).map(drop)
            })
        }
        #[cfg(feature = "bzip2")]
        Codec::Bzip2 => Box::new(move |data, out| {
            bzip2::bufread::BzEncoder::new(data, bzip2::Compression::new(level))
                .read_to_end(out)
                .map(drop)
        }),
        #[cfg(feature = "xz")]
        Codec::Xz => Box::new(move |data, out| {
            liblzma::bufread::XzEncoder::new(data, level).read_to_end(out).map(drop)
        }),
        _ => return Err(codec.is_off()),
    };
    Ok(Some(compressor))
}
