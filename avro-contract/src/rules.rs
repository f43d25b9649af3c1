//! The rules of a data contract, such as encryption. We run none, so one that applies is a refusal:
//! going on without it would write plaintext, or return ciphertext as a value.

use avro_model::Json;

use crate::error::Result;
use crate::{Error, ErrorKind, RawSchema};

/// What is done with a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It is produced.
    Write,
    /// It is consumed.
    Read,
}

impl RawSchema {
    /// Refuses if a rule applies to this `access`, unless its name is among the `ignored`.
    #[doc(hidden)]
    pub fn require_no_rule(&self, access: Access, ignored: &[String]) -> Result<()> {
        let Some(rule_set) = &self.rule_set else { return Ok(()) };
        let Json::Object(members) = rule_set else { return Err(not_understood("it is no object")) };
        if matches!(text(rule_set, "enableAt"), Some("GATEWAY" | "SERVER" | "NONE")) {
            return Ok(());
        }
        for (key, member) in members {
            let rules = match (key.as_str(), member) {
                // They run only for a reader that is taken from the registry, and ours is a Rust type.
                ("migrationRules" | "enableAt", _) | (_, Json::Null) => continue,
                // A list that is new to us is taken for rules too.
                (_, Json::Array(rules)) => rules,
                _ => return Err(not_understood(&format!("`{key}` is no list of rules"))),
            };
            let is_ignored = |rule| {
                text(rule, "name").is_some_and(|name| ignored.iter().any(|each| each == name))
            };
            if let Some(rule) = rules.iter().find(|rule| applies(rule, access) && !is_ignored(rule))
            {
                let [name, kind] = ["name", "type"].map(|key| text(rule, key).unwrap_or("?"));
                let verb = if access == Access::Write { "writing" } else { "reading" };
                return Err(Error::new(
                    ErrorKind::Rule,
                    format!(
                        "the rule `{name}`, of the type {kind}, applies to {verb}, and cannot be run here"
                    ),
                ));
            }
        }
        Ok(())
    }
}

fn text<'j>(object: &'j Json, key: &str) -> Option<&'j str> {
    object.get(key)?.as_str()
}

fn applies(rule: &Json, access: Access) -> bool {
    let is_other_way = matches!(
        (text(rule, "mode"), access),
        (Some("READ"), Access::Write) | (Some("WRITE"), Access::Read)
    );
    // A two-way rule can have a pair of actions, with that for writing first.
    let action = |key| {
        let (write, read) =
            text(rule, key).map(|both| both.split_once(',').unwrap_or((both, both)))?;
        Some(if access == Access::Write { write } else { read }.trim())
    };
    // A transformation that is left out changes the value, whatever is done about its failure.
    let has_no_effect = text(rule, "kind") == Some("CONDITION")
        && action("onFailure") == Some("NONE")
        && action("onSuccess").is_none_or(|action| action == "NONE");
    rule.get("disabled") != Some(&Json::Bool(true)) && !is_other_way && !has_no_effect
}

fn not_understood(cause: &str) -> Error {
    Error::new(ErrorKind::Rule, format!("the schema's rule set is not understood: {cause}"))
}
