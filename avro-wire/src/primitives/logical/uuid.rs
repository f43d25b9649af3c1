//! UUIDs from text.

use uuid::Uuid;

use crate::primitives::error::{Error, Excerpt, Result};

pub(crate) fn parse_uuid(text: &[u8]) -> Result<Uuid> {
    Uuid::try_parse_ascii(text).map_err(|_| {
        let start = String::from_utf8_lossy(&text[..text.len().min(256)]);
        Error::malformed(format_args!("the text of {} bytes is not a UUID", text.len()))
            .found(Excerpt(&start))
    })
}
