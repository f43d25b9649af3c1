//! What Protobuf and JSON Schema share.

use avro_registry::{ForeignSchema, RawSchema, Reference, Registry};

use super::sealed::Written;
use super::{or_other, refused};
use crate::error::Result;

pub(super) struct Foreign {
    pub name: &'static str,
    pub schema: ForeignSchema,
}

impl Written for Foreign {
    fn name(&self) -> Option<&str> {
        Some(self.name)
    }

    fn raw(&self, registry: &dyn Registry, may_register: bool) -> Result<Option<RawSchema>> {
        let add = |import: &str, raw: &RawSchema| {
            may_register
                .then(|| registry.register_version(import, raw).map(|version| version.number))
                .transpose()
        };
        self.schema.raw(registry, add).map_err(refused)
    }

    fn is(&self, other: &RawSchema, registry: &dyn Registry) -> Result<bool> {
        let referent = |Reference { subject, version, .. }: &Reference| {
            let number = version.map_or_else(
                || registry.versions(subject).map(|all| all.last().copied().unwrap_or(1)),
                Ok,
            )?;
            Ok(registry.version(subject, number)?.schema)
        };
        or_other(self.schema.is(other, &referent))
    }
}
