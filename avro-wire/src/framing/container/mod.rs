//! Object container files. Memory stays at about one block, whatever the file's size.
//!
//! ```
//! use avro_wire::container::{Options, Reader};
//!
//! let mut writer = Options::new().metadata("origin", "till 3").create::<i32, _>(Vec::new())?;
//! writer.append(&7)?;
//! let file = writer.finish()?;
//!
//! let reader = Reader::<i64, _>::new(&file[..])?;
//! assert_eq!(reader.header().metadata["origin"], b"till 3");
//! assert_eq!(reader.collect::<Result<Vec<_>, _>>()?, [7]);
//! # Ok::<(), avro_wire::Error>(())
//! ```

mod codec;
mod compress;
mod decompress;
mod header;
mod input;
mod reader;
mod survey;
mod writer;

pub use codec::Codec;
pub use header::Header;
pub use reader::{GenericReader, Reader};
pub use writer::{GenericWriter, Options, Writer};
