//! Compressing and decompressing blocks. A library's state is kept from block to block where it can be.
#![allow(unused, reason = "each helper serves some of the features")]

use std::io::{self, Read};
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Excerpt, Result};

/// How a file's blocks are compressed. Each but `Null` needs avro-wire's feature of its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// Not at all.
    #[default]
    Null,
    /// Deflate, at levels 0 to 9.
    Deflate,
    /// Snappy, with a checksum.
    Snappy,
    /// Zstandard, with a checksum, at levels 1 to 22.
    Zstandard,
    /// bzip2, at levels 1 to 9.
    Bzip2,
    /// xz, at levels 0 to 9.
    Xz,
}

impl Codec {
    /// Every codec.
    pub const ALL: [Self; 6] =
        [Self::Null, Self::Deflate, Self::Snappy, Self::Zstandard, Self::Bzip2, Self::Xz];

    /// Its name in a file.
    pub fn name(self) -> &'static str {
        ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"][self as usize]
    }

    fn is_off(self) -> Error {
        Error::new(
            ErrorKind::Unsupported,
            format_args!("the codec {0} needs the feature `{0}` of avro-wire", self.name()),
        )
    }

    /// `level`, or the one that Java uses.
    fn level(self, level: Option<u32>) -> Result<u32> {
        let (levels, usual) = match self {
            Self::Null | Self::Snappy => (0..=0, 0),
            Self::Deflate | Self::Xz => (0..=9, 6),
            Self::Zstandard => (1..=22, 3),
            Self::Bzip2 => (1..=9, 9),
        };
        let wrong = || {
            Error::out_of_range(format_args!(
                "the levels of {} are {} to {}",
                self.name(),
                levels.start(),
                levels.end()
            ))
        };
        Some(level.unwrap_or(usual)).filter(|level| levels.contains(level)).ok_or_else(wrong)
    }
}

impl FromStr for Codec {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || {
            Error::new(
                ErrorKind::Unsupported,
                format_args!(
                    "the codec {} is none of {}",
                    Excerpt(name),
                    Self::ALL.map(Self::name).join(", ")
                ),
            )
        };
        Self::ALL.into_iter().find(|codec| codec.name() == name).ok_or_else(unknown)
    }
}

/// Appends the compressed form of a block's data.
pub(super) type Compressor = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> io::Result<()> + Send>;

/// Fills an empty vector with a block's data. It stops soon after that passes a limit.
pub(super) type Decompressor = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> Result<()> + Send>;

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

/// `None` for data that was written as it is.
pub(super) fn decompressor(codec: Codec, limit: usize) -> Result<Option<Decompressor>> {
    let corrupt = move |cause: &dyn std::fmt::Display| {
        Error::malformed(format_args!("the block is not valid {}: {cause}", codec.name()))
    };
    let too_large =
        move || Error::limit("the block inflates to too many bytes", limit, "max_memory");
    let drain = move |stream: &mut dyn Read, out: &mut Vec<u8>| match stream
        .take((limit as u64).saturating_add(1))
        .read_to_end(out)
    {
        Ok(length) if length > limit => Err(too_large()),
        result => result.map(drop).map_err(|cause| corrupt(&cause)),
    };
    let decompressor: Decompressor = match codec {
        Codec::Null => return Ok(None),
        #[cfg(feature = "deflate")]
        Codec::Deflate => {
            let mut state = zlib_rs::Inflate::new(false, 15);
            Box::new(move |data, out| {
                state.reset(false);
                // Some writers leave a part of zlib's checksum after the stream, so the rest is ignored.
                loop {
                    let (taken, filled) = (state.total_in() as usize, state.total_out() as usize);
                    // Room must be zeroed first, so a small block does not get all that a large one left.
                    out.resize(
                        out.capacity()
                            .min(data.len() * 16)
                            .max(filled * 2)
                            .max(data.len() * 4)
                            .min(filled + (64 << 20))
                            .min(limit.saturating_add(1)),
                        0,
                    );
                    let status = state
                        .decompress(
                            &data[taken..],
                            &mut out[filled..],
                            zlib_rs::InflateFlush::NoFlush,
                        )
                        .map_err(|cause| corrupt(&cause.as_str()))?;
                    let (room, length) = (out.len(), state.total_out() as usize);
                    out.truncate(length);
                    match status {
                        _ if length > limit => return Err(too_large()),
                        zlib_rs::Status::StreamEnd => return Ok(()),
                        _ if length < room || room == 0 => return Err(corrupt(&"it ends early")),
                        _ => {}
                    }
                }
            })
        }
        #[cfg(feature = "snappy")]
        Codec::Snappy => Box::new(move |data, out| {
            /// No element of the format grows more than this.
            const LARGEST_RATIO: usize = 32;
            let (data, checksum) =
                data.split_last_chunk().ok_or_else(|| corrupt(&"it has no checksum"))?;
            match snap::raw::decompress_len(data).map_err(|cause| corrupt(&cause))? {
                length if length > limit => return Err(too_large()),
                length if length > data.len().saturating_mul(LARGEST_RATIO) => {
                    return Err(corrupt(&"it declares more than it can hold"));
                }
                length => out.resize(length, 0),
            }
            snap::raw::Decoder::new().decompress(data, out).map_err(|cause| corrupt(&cause))?;
            if crc32fast::hash(out) == u32::from_be_bytes(*checksum) {
                Ok(())
            } else {
                Err(corrupt(&"its checksum is wrong"))
            }
        }),
        #[cfg(feature = "zstandard")]
        Codec::Zstandard => {
            let mut state = zstd::zstd_safe::DCtx::create();
            Box::new(move |data, out| {
                drain(&mut zstd::stream::read::Decoder::with_context(data, &mut state), out)
            })
        }
        #[cfg(feature = "bzip2")]
        Codec::Bzip2 => {
            Box::new(move |data, out| drain(&mut bzip2::bufread::MultiBzDecoder::new(data), out))
        }
        #[cfg(feature = "xz")]
        Codec::Xz => Box::new(move |data, out| {
            /// What the highest level's dictionary takes.
            const DICTIONARY: u64 = 80 << 20;
            let state = liblzma::stream::Stream::new_stream_decoder(
                DICTIONARY,
                liblzma::stream::CONCATENATED,
            )
            .map_err(|cause| corrupt(&cause))?;
            drain(&mut liblzma::bufread::XzDecoder::new_stream(data, state), out)
        }),
        _ => return Err(codec.is_off()),
    };
    Ok(Some(decompressor))
}
