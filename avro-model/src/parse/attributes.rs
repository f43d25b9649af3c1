//! The attributes of one JSON object, taken one by one until only properties are left.

use std::collections::HashSet;
use std::sync::Arc;

use jsonc_parser::ast::{Object, ObjectProp, StringLit, Value};
use jsonc_parser::common::Ranged;

use crate::{Diagnostic, Json, Location, Source, closest};

pub(super) fn locate(source: &Arc<Source>, json: &impl Ranged) -> Location {
    Location::new(source, json.start()..json.end())
}

pub(super) struct Attributes<'j> {
    source: &'j Arc<Source>,
    object: &'j Object<'j>,
    left: Vec<&'j ObjectProp<'j>>,
    diagnostics: Vec<Diagnostic>,
}

impl<'j> Attributes<'j> {
    pub fn new(source: &'j Arc<Source>, object: &'j Object<'j>) -> Self {
        let mut seen = HashSet::new();
        let (mut left, overridden): (Vec<_>, Vec<_>) =
            object.properties.iter().rev().partition(|member| seen.insert(member.name.as_str()));
        left.reverse();
        let warn = |member: &ObjectProp<'_>| {
            let message =
                format!("`{}` is given again below, so this one is ignored", member.name.as_str());
            Diagnostic::warning("repeated-attribute", message)
                .at(locate(source, &member.name))
                .help("keep one of them")
        };
        Self { source, object, left, diagnostics: overridden.into_iter().map(warn).collect() }
    }

    pub fn peek(&self, key: &str) -> Option<&'j Value<'j>> {
        self.left.iter().find(|member| member.name.as_str() == key).map(|member| &member.value)
    }

    pub fn take(&mut self, key: &str) -> Option<&'j Value<'j>> {
        let position = self.left.iter().position(|member| member.name.as_str() == key)?;
        Some(&self.left.remove(position).value)
    }

    /// Takes an attribute that `owner` must have. `example` shows a value for it.
    pub fn require(&mut self, key: &str, owner: &str, example: &str) -> Option<&'j Value<'j>> {
        let value = self.take(key);
        if value.is_none() {
            let error =
                Diagnostic::error("missing-attribute", format!("this {owner} has no `{key}`"));
            self.diagnostics.push(match self.misspelling_of(key) {
                Some(member) => error
                    .at(locate(self.source, &member.name))
                    .help(format!("did you mean `{key}`?")),
                None => error
                    .at(locate(self.source, self.object))
                    .help(format!("add \"{key}\": {example}")),
            });
        }
        value
    }

    pub fn require_string(
        &mut self,
        key: &str,
        owner: &str,
        example: &str,
    ) -> Option<&'j StringLit<'j>> {
        let value = self.require(key, owner, example)?;
        self.string(value, &format!("`{key}`"), example)
    }

    pub fn require_array(&mut self, key: &str, owner: &str, example: &str) -> &'j [Value<'j>] {
        self.require(key, owner, example).map_or(&[], |value| self.array(value, key, example))
    }

    /// Takes an attribute for which `null` means absent.
    pub fn optional(&mut self, key: &str) -> Option<&'j Value<'j>> {
        self.take(key).filter(|value| value.as_null_keyword().is_none())
    }

    pub fn doc(&mut self) -> Option<String> {
        let value = self.optional("doc")?;
        if value.as_string_lit().is_none() {
            let warning =
                Diagnostic::warning("invalid-doc", "this `doc` is not a string, so it is ignored");
            self.diagnostics
                .push(warning.at(locate(self.source, value)).help("write the doc as one string"));
        }
        value.as_string_lit().map(|doc| doc.value.to_string())
    }

    pub fn aliases(&mut self) -> Vec<String> {
        let Some(value) = self.optional("aliases") else { return Vec::new() };
        let aliases = self.array(value, "aliases", r#"["old_name"]"#).iter();
        let aliases = aliases.filter_map(|alias| self.string(alias, "an alias", r#""old_name""#));
        aliases.map(|alias| alias.value.to_string()).collect()
    }

    pub fn string(
        &mut self,
        value: &'j Value<'j>,
        what: &str,
        example: &str,
    ) -> Option<&'j StringLit<'j>> {
        if value.as_string_lit().is_none() {
            self.invalid(value, format!("{what} must be a string"), example);
        }
        value.as_string_lit()
    }

    fn array(&mut self, value: &'j Value<'j>, key: &str, example: &str) -> &'j [Value<'j>] {
        if value.as_array().is_none() {
            self.invalid(value, format!("`{key}` must be an array"), example);
        }
        value.as_array().map_or(&[], |array| &array.elements)
    }

    pub fn invalid(&mut self, value: &Value<'_>, message: String, example: &str) {
        let error = Diagnostic::error("invalid-attribute", message).at(locate(self.source, value));
        self.diagnostics.push(error.help(format!("write it like {example}")));
    }

    /// Warns of a property that looks like the absent attribute `key`, whose effect is then lost.
    pub fn warn_of_misspelt(&mut self, key: &str) {
        if self.object.get(key).is_some() {
            return;
        }
        let is_slip = |member: &&ObjectProp<'_>| {
            let typed = member.name.as_str().to_lowercase().replace(['_', '-'], "");
            strsim::osa_distance(&typed, &key.to_lowercase()) <= 1
                || key.strip_suffix("es") == Some(&typed)
        };
        if let Some(member) = self.misspelling_of(key).filter(is_slip) {
            let message =
                format!("`{}` is kept as a property, and has no effect", member.name.as_str());
            let warning = Diagnostic::warning("misspelt-attribute", message);
            self.diagnostics.push(
                warning
                    .at(locate(self.source, &member.name))
                    .help(format!("did you mean `{key}`?")),
            );
        }
    }

    fn misspelling_of(&self, key: &str) -> Option<&'j ObjectProp<'j>> {
        let near = closest(key, self.left.iter().map(|member| member.name.as_str()))?;
        self.left.iter().copied().find(|member| member.name.as_str() == near)
    }

    /// Hands over the mistakes found, and returns what was not taken.
    pub fn into_properties(self, diagnostics: &mut Vec<Diagnostic>) -> Vec<(String, Json)> {
        diagnostics.extend(self.diagnostics);
        let property = |member: &ObjectProp<'_>| {
            (member.name.as_str().to_owned(), Json::from_ast(&member.value))
        };
        self.left.into_iter().map(property).collect()
    }
}
