//! The schema that a data command is given: from files, or from a registry.

use std::path::Path;

use avro_contract::__private::Access;
use avro_model::__private::guess;
use avro_model::{Schema, SchemaSet};
use avro_registry::{BlockingClient, RawSchema, Registry};
use avro_wire::confluent::SchemaId;

use crate::arguments::{Data, SchemaChoice};
use crate::failure::{Result, failure};

/// The schema that the arguments name.
pub(super) struct Named {
    pub schema: Schema,
    pub id: Option<u32>,
    /// As the registry has it, if it is from there.
    pub registered: Option<RawSchema>,
}

impl SchemaChoice {
    pub(super) fn connect(&self) -> Result<BlockingClient> {
        self.registry.connect()
    }

    pub(super) fn load(&self) -> Result<Option<Named>> {
        if !self.paths.is_empty() {
            let schema = self.pick(&SchemaSet::load(&self.paths, &self.limits.get())?)?;
            return Ok(Some(Named { schema, id: self.id, registered: None }));
        }
        let (raw, id, registry) = match (&self.subject, self.id) {
            (None, None) => return Ok(None),
            (Some(subject), _) => self.connect().and_then(|registry| {
                registry.latest(subject).map(|latest| (latest.schema, latest.id, registry))
            })?,
            (None, Some(id)) => self
                .connect()
                .and_then(|registry| Ok((registry.schema_by_id(id, None)?, id, registry)))?,
        };
        Ok(Some(Named { schema: registry.parse(&raw)?, id: Some(id), registered: Some(raw) }))
    }

    fn pick(&self, schemas: &SchemaSet) -> Result<Schema> {
        let names = || schemas.graph().named_types().map(|(name, _)| name.full());
        match (&self.r#type, schemas.roots()) {
            (None, [root]) => Ok(schemas.schema(*root)),
            (None, _) => {
                let help = "pick one with `--type FULL_NAME`";
                Err(failure("unknown-type", "the schemas have several types", help))
            }
            (Some(name), _) => schemas.get(name).ok_or_else(|| {
                let qualified = names().find(|full| full.ends_with(&format!(".{name}")));
                let help = guess(qualified.unwrap_or(name), names(), "use a full name");
                failure("unknown-type", format!("the schemas have no type `{name}`"), help)
            }),
        }
    }
}

impl Data {
    /// `--registry` takes an optional URL, and so also takes a file that follows it.
    pub fn settle_registry(&mut self) -> Result<()> {
        let Some(value) = &mut self.schema.registry.url else { return Ok(()) };
        let is_input = |value: &mut String| {
            self.input == Path::new("-") && (value == "-" || Path::new(value).exists())
        };
        if let Some(file) = value.take_if(is_input) {
            self.input = file.into();
        }
        // Input without a message would otherwise hide a wrong setting.
        self.schema.connect().map(drop)
    }

    /// The schema of an id, unless a rule stands in the way.
    pub(super) fn registered(
        &self,
        registry: &BlockingClient,
        id: SchemaId,
        access: Access,
    ) -> Result<Schema> {
        let raw = match id {
            SchemaId::Id(id) => registry.schema_by_id(id, self.schema.subject.as_deref())?,
            SchemaId::Guid(guid) => registry.schema_by_guid(&guid.to_string())?,
        };
        self.require_no_rule(&raw, access)?;
        registry.parse(&raw)
    }

    pub(super) fn require_no_rule(&self, schema: &RawSchema, access: Access) -> Result<()> {
        schema.require_no_rule(access, &self.ignore_rule).map_err(|refusal| {
            let help = "use a client that runs it, or go on without it: `--ignore-rule NAME`";
            refusal.diagnostics()[0].clone().help(help).into()
        })
    }
}

pub(super) fn no_schema() -> avro_registry::Error {
    let help = "pass `--schema FILE`, `--subject SUBJECT` or `--id ID`";
    failure("no-schema", "no schema is named", help)
}
