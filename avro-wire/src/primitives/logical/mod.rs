//! The values of the logical types, and their bytes and text.

pub(crate) mod big_decimal;
pub(crate) mod calendar;
pub(crate) mod decimal;
pub(crate) mod decimal_text;
pub(crate) mod duration;
pub(crate) mod time;
pub(crate) mod uuid;
