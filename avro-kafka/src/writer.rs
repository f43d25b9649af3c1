//! Whose schema a message was written in.

use std::fmt;
use std::sync::Arc;

use avro_registry::{Id, RawSchema, SubjectSchema};
use avro_wire::Schema;

/// The schema that a message's id stands for. Cloning is cheap.
#[derive(Clone)]
pub struct Writer(Arc<Details>);

struct Details {
    id: Id,
    raw: RawSchema,
    /// Not every format needs it to read a message.
    parsed: Result<SubjectSchema, avro_registry::Error>,
}

impl Writer {
    pub(crate) fn new(
        id: Id,
        raw: RawSchema,
        parsed: Result<SubjectSchema, avro_registry::Error>,
    ) -> Self {
        Self(Arc::new(Details { id, raw, parsed }))
    }

    /// The id that the message carries.
    pub fn id(&self) -> Id {
        self.0.id
    }

    /// The schema, if it is Avro.
    pub fn schema(&self) -> Option<&Schema> {
        self.parsed().ok()?.avro()
    }

    /// The schema as the registry has it, in any format.
    pub fn raw(&self) -> &RawSchema {
        &self.0.raw
    }

    pub(crate) fn parsed(&self) -> Result<&SubjectSchema, &avro_registry::Error> {
        self.0.parsed.as_ref()
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("id", &self.id()).finish_non_exhaustive()
    }
}
