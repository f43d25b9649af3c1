//! The protocol's JSON. Replies keep gaining fields, so unknown ones are ignored.

use avro_model::{Json, Level};
use serde_json::{Value, json};

use crate::{Format, RawSchema, Reference, Version};

pub(super) fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(super) fn list<T>(value: &Value, item: fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(item).collect()
}

/// The outer `None` is a wrong reply, and the inner one a configuration without a level.
pub(super) fn level(reply: &Value) -> Option<Option<Level>> {
    let settings = reply.as_object()?;
    match settings.get("compatibilityLevel").or(settings.get("compatibility")) {
        None | Some(Value::Null) => Some(None),
        Some(level) => level.as_str()?.parse().ok().map(Some),
    }
}

/// A member that is passed on whole. The outer `None` is a wrong reply, and the inner one no member.
pub(super) fn kept(member: &Value) -> Option<Option<Json>> {
    if member.is_null() { Some(None) } else { Json::parse(&member.to_string()).map(Some) }
}

pub(super) fn schema(reply: &Value) -> Option<RawSchema> {
    let reference = |value: &Value| {
        let version = if value["version"] == -1 { None } else { Some(number(&value["version"])?) };
        Some(Reference { name: text(&value["name"])?, subject: text(&value["subject"])?, version })
    };
    Some(RawSchema {
        format: if reply["schemaType"].is_null() {
            Format::Avro
        } else {
            Format::from_name(reply["schemaType"].as_str()?)?
        },
        text: text(&reply["schema"])?,
        references: if reply["references"].is_null() {
            Vec::new()
        } else {
            list(&reply["references"], reference)?
        },
        metadata: kept(&reply["metadata"])?,
        rule_set: kept(&reply["ruleSet"])?,
    })
}

pub(super) fn version(reply: &Value) -> Option<Version> {
    Some(Version {
        number: number(&reply["version"])?,
        id: number(&reply["id"])?,
        guid: text(&reply["guid"]),
        schema: schema(reply)?,
    })
}

/// Old servers reject the keys that Avro without references does not need.
pub(super) fn request(schema: &RawSchema) -> Value {
    let mut body = json!({"schema": schema.text});
    if schema.format != Format::Avro {
        body["schemaType"] = schema.format.name().into();
    }
    if !schema.references.is_empty() {
        let reference = |each: &Reference| {
            let version = each.version.map_or(-1, i64::from);
            json!({"name": each.name, "subject": each.subject, "version": version})
        };
        body["references"] = schema.references.iter().map(reference).collect();
    }
    for (key, member) in [("metadata", &schema.metadata), ("ruleSet", &schema.rule_set)] {
        if let Some(Ok(member)) = member.as_ref().map(|json| json.to_string().parse()) {
            body[key] = member;
        }
    }
    body
}
