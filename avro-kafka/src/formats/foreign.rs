//! What Protobuf and JSON Schema share.

use avro_registry::{ForeignSchema, RawSchema, Reference, Registry};

use super::sealed::Written;
use super::{or_other, refused};
use crate::error::Result;
use crate::{Error, ErrorKind};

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
        or_other(self.schema.is(other, &|reference| referred(registry, reference)))
    }

    fn check(&self, subject: &str, registry: &dyn Registry) -> Result<()> {
        let live = registry.fetch(&[subject])?;
        let Some(latest) = live.versions(subject).last() else { return Ok(()) };
        let dropped = self.schema.dropped_tags(&latest.schema, &|each| live.referred(each));
        require_tags(
            subject,
            dropped.map_err(refused)?.into_iter().map(|(place, _)| place).collect(),
        )
    }
}

pub(super) fn referred(
    registry: &dyn Registry,
    Reference { subject, version, .. }: &Reference,
) -> Result<RawSchema, avro_registry::Error> {
    let found = version
        .map_or_else(|| registry.latest(subject), |number| registry.version(subject, number));
    Ok(found?.schema)
}

/// The refusal to register a version that lacks tags, at each of these places.
fn require_tags(subject: &str, places: Vec<String>) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    let message = format!(
        "the schema lacks `confluent:tags` that {subject} has at {}, and registering it would \
         switch off the rules for them, such as encryption",
        places.join(", ")
    );
    Err(Error::new(ErrorKind::Unregistered, message))
}
