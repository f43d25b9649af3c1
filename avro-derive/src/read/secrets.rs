//! What a type's own `redact` says that `Debug` must hide.

use avro_model::__private::Mark;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr, Token};

use super::members::entry;
use super::settings::{Mistakes, Settings};

#[derive(Default)]
pub struct Secrets {
    is_everything: bool,
    /// Whether any field so far is one.
    has_any: bool,
    /// Each with its place, while no field has been found to have it.
    marks: Vec<(Mark, Option<LitStr>)>,
    /// The setting, if there is one.
    key: Option<Ident>,
}

impl Secrets {
    pub fn take(settings: &mut Settings<'_>) -> Self {
        let Some(setting) = settings.take("redact") else { return Self::default() };
        let list = |input: ParseStream<'_>| input.parse_terminated(entry::<Token![=]>, Token![,]);
        let usage = "write this like `redact`, or like `redact(\"confluent:tags\" = \"PII\")`";
        let entries = list.parse2(setting.value.clone()).ok();
        let entries = entries.or_else(|| settings.mistakes.add(&setting.value, usage));
        let marks = entries.into_iter().flatten().map(|(key, value)| {
            let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
            (Mark(key.value(), value), Some(key))
        });
        let (marks, is_everything) = (marks.collect(), setting.value.is_empty());
        Self { is_everything, has_any: false, marks, key: Some(setting.key) }
    }

    /// Whether the field with these `settings` is one, by its own word or by the type's.
    pub fn takes(&mut self, settings: &mut Settings<'_>) -> bool {
        let is_secret = settings.flag("redact") || self.is_everything;
        self.has_any |= is_secret;
        is_secret
    }

    /// Whether a field is one because a mark `is_on_it`.
    pub fn find(&mut self, is_on_it: impl Fn(&Mark) -> bool) -> bool {
        let found = self.marks.iter_mut().filter(|(mark, _)| is_on_it(mark));
        let is_secret = found.map(|(_, unmatched)| *unmatched = None).count() > 0;
        self.has_any |= is_secret;
        is_secret
    }

    pub fn marks(&self) -> Vec<Mark> {
        self.marks.iter().map(|(mark, _)| mark.clone()).collect()
    }

    /// Returns whether there are any. A misspelt mark would leave its fields in the clear.
    pub fn finish(self, mistakes: &Mistakes) -> bool {
        for (Mark(key, value), at) in &self.marks {
            let message =
                format!("no field has a `{key}` with the value `{value}`: mend or remove this");
            at.iter().for_each(|at| mistakes.report(at, &message));
        }
        if let Some(key) = self.key.filter(|_| self.is_everything && !self.has_any) {
            mistakes.report(key, "this type has no field to hide: redact the field that holds it");
        }
        self.has_any
    }
}
