//! What `Debug` shows of a secret.

use std::fmt;

/// Stands in for a field's value. It does not even show whether that is null.
pub struct Redacted;

impl fmt::Debug for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<redacted>")
    }
}
