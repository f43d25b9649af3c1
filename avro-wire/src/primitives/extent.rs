//! Getting past a value that is wrong.

use avro_model::__private::Plan;
use avro_model::Schema;

use super::error::Result;
use super::limits::Limits;
use super::sink::Discard;
use super::walk;

/// Finds where a value ends without reading it, and so gets past one whose content is wrong.
#[derive(Debug)]
pub struct Extent(Plan);

impl Extent {
    /// For the values that `writer` describes.
    pub fn new(writer: &Schema) -> Self {
        Self(Plan::skipping(writer))
    }

    /// The bytes after the value that `bytes` start with.
    pub fn after<'b>(&self, bytes: &'b [u8], limits: &Limits) -> Result<&'b [u8]> {
        walk::read(&self.0, bytes, limits, &mut Discard)
    }

    /// Whether `bytes` are exactly `count` values.
    pub(crate) fn fills(&self, bytes: &[u8], count: usize, limits: &Limits) -> bool {
        (0..count).try_fold(bytes, |rest, _| self.after(rest, limits)).is_ok_and(<[u8]>::is_empty)
    }
}
