//! The codecs' names and levels.

use std::str::FromStr;

use crate::primitives::{Error, ErrorKind, Excerpt, Result};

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

    pub(super) fn is_off(self) -> Error {
        Error::new(
            ErrorKind::Unsupported,
            format_args!("the codec {0} needs the feature `{0}` of avro-wire", self.name()),
        )
    }

    /// `level`, or the one that Java uses.
    pub(super) fn level(self, level: Option<u32>) -> Result<u32> {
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
