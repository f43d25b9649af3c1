//! Apicurio's own ids, which its Confluent API does not give. Its servers 2 and 3 both have version 2
//! of its own API.

use std::collections::HashSet;

use avro_contract::Result;
use avro_model::{SchemaLimits, SchemaSet, Source};
use serde_json::Value;

use super::client::path_segment;
use super::{Client, reply};
use crate::{ApicurioId, Error, ErrorKind, RawSchema};

/// From `/apis/ccompat/v7`.
const OWN_API: &str = "/../../registry/v2";
/// A server could otherwise lead on without end.
const MOST_REFERENCES: usize = 10_000;

impl ApicurioId {
    fn key(self) -> &'static str {
        match self {
            Self::Global => "globalId",
            Self::Content => "contentId",
        }
    }
}

impl Client {
    /// As [`Registry::schema_by_apicurio_id`](crate::Registry::schema_by_apicurio_id).
    pub async fn schema_by_apicurio_id(&self, kind: ApicurioId, id: u32) -> Result<RawSchema> {
        let (mut sources, mut references) = (Vec::new(), Vec::new());
        self.add_content(kind, id, &mut sources, &mut references).await?;
        if references.is_empty() {
            return Ok(RawSchema::avro(sources[0].text()));
        }
        // A reference may be in a group, where the Confluent API does not find it.
        let mut seen = HashSet::new();
        while let Some(version) = references.pop() {
            if seen.len() == MOST_REFERENCES {
                let message = format!("the schema has more than {MOST_REFERENCES} references");
                return Err(Error::new(ErrorKind::BadReply, message));
            } else if seen.insert(version.clone()) {
                let added = async {
                    let read = |about: &Value| reply::number(&about["globalId"]);
                    let id = self.get_own(&format!("{version}/meta"), read).await?;
                    self.add_content(ApicurioId::Global, id, &mut sources, &mut references).await
                };
                // The id itself is known, so its message must not count as garbage.
                added.await.map_err(|error| match error.kind() {
                    ErrorKind::NotFound => {
                        Error::new(ErrorKind::BadReply, format!("a reference is missing: {error}"))
                    }
                    _ => error,
                })?;
            }
        }
        let set = SchemaSet::parse_with(sources, &SchemaLimits::STORED)?;
        let root = set
            .roots()
            .first()
            .ok_or_else(|| Error::invalid(format!("the id {id} has no type")))?;
        Ok(RawSchema::avro(set.schema(*root).to_json()))
    }

    /// As [`Registry::apicurio_ids`](crate::Registry::apicurio_ids).
    pub async fn apicurio_ids(&self, kind: ApicurioId, subject: &str) -> Result<Vec<u32>> {
        let target = format!(
            "/groups/default/artifacts/{}/versions?limit={}",
            path_segment(subject)?,
            i32::MAX
        );
        let read = |reply: &Value| {
            let usable =
                reply["versions"].as_array()?.iter().filter(|each| each["state"] != "DISABLED");
            usable.map(|each| reply::number(&each[kind.key()])).collect()
        };
        self.get_own(&target, read).await
    }

    /// Adds a schema's text, and the path of each version that it refers to.
    async fn add_content(
        &self,
        kind: ApicurioId,
        id: u32,
        sources: &mut Vec<Source>,
        references: &mut Vec<String>,
    ) -> Result<()> {
        let target = format!("/ids/{}s/{id}", kind.key());
        let text = self.get_own(&target, |schema| Some(schema.to_string())).await?;
        sources.push(Source::new(format!("the schema with the {} {id}", kind.key()), &text));
        let path = |reference: &Value| {
            let part = |key: &str| path_segment(reference[key].as_str()?).ok();
            let group = part("groupId").unwrap_or("default".into());
            Some(format!(
                "/groups/{group}/artifacts/{}/versions/{}",
                part("artifactId")?,
                part("version")?
            ))
        };
        references.extend(
            self.get_own(&format!("{target}/references"), |all| reply::list(all, path)).await?,
        );
        Ok(())
    }

    async fn get_own<T>(&self, target: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<T> {
        let is_apicurio =
            |path: &str| path.trim_end_matches('/').rsplit('/').nth(1) == Some("ccompat");
        if !self.transport.config.servers.iter().all(|server| is_apicurio(server.url.path())) {
            return Err(ApicurioId::unavailable());
        }
        self.get(&format!("{OWN_API}{target}"), read).await
    }
}
