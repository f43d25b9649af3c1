//! JSON Schema. No `$ref` is followed, and only a server can judge a change.

use std::borrow::Cow;

use avro_model::{Finding, Json, Location};

use super::schema_format::{
    SchemaFile, SchemaFormat, Tags, json_fingerprint, sorted, tag_findings,
};
use crate::error::Result;
use crate::version::Format;

#[derive(Debug)]
pub(super) struct JsonSchema {
    file: SchemaFile,
    sorted: Json,
}

impl SchemaFormat for JsonSchema {
    fn parse(mut files: Vec<SchemaFile>) -> Result<Self> {
        let file = files.pop().unwrap_or_default();
        Ok(Self { sorted: sorted(Json::from_source(file.source())?), file })
    }

    fn format(&self) -> Format {
        Format::Json
    }

    fn files(&self) -> Cow<'_, [SchemaFile]> {
        std::slice::from_ref(&self.file).into()
    }

    fn is(&self, other: &dyn SchemaFormat) -> Result<bool> {
        Ok(other.of::<Self>().is_some_and(|other| other.sorted == self.sorted))
    }

    fn fingerprint(&self) -> u64 {
        json_fingerprint(&self.file.text)
    }

    fn dropped_tags(&self, old: &dyn SchemaFormat, at: &Location) -> Result<Vec<Finding>> {
        let old = old.of::<Self>().map(|old| tags(&old.sorted)).unwrap_or_default();
        Ok(tag_findings(&old, &tags(&self.sorted), at))
    }
}

/// Every object of a JSON Schema, by its pointer.
fn tags(root: &Json) -> Tags {
    let (mut tags, mut pending) = (Tags::new(), vec![("#".to_owned(), root)]);
    while let Some((pointer, json)) = pending.pop() {
        pending.extend(
            json.items().iter().enumerate().map(|(at, item)| (format!("{pointer}/{at}"), item)),
        );
        if let Json::Object(members) = json {
            pending.extend(members.iter().map(|(key, value)| (format!("{pointer}/{key}"), value)));
            let listed = json.get("confluent:tags").map_or(&[][..], Json::items);
            tags.insert(
                pointer,
                listed.iter().filter_map(|tag| Some(tag.as_str()?.to_owned())).collect(),
            );
        }
    }
    tags
}
