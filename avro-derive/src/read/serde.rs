//! serde's attributes. One that shapes the data is honoured or refused, so that a type's Avro never
//! differs silently from what its author told serde.

use quote::quote;
use syn::{Attribute, LitBool, LitStr, Path};

use super::settings::{Mistakes, Setting, Settings, parse};

/// They say nothing about the data, or what is true of every union.
const HARMLESS: [&str; 6] =
    ["borrow", "bound", "crate", "deny_unknown_fields", "expecting", "untagged"];

const SKIPS: [&str; 3] = ["skip", "skip_serializing", "skip_deserializing"];
const CONVERSIONS: [&str; 6] =
    ["with", "serialize_with", "deserialize_with", "from", "try_from", "into"];

/// Adds the settings that serde's attributes stand for. Returns whether the item wants that, which it
/// does not unless its type `heeds_serde`.
pub fn adopt(settings: &mut Settings<'_>, attributes: &[Attribute], heeds_serde: bool) -> bool {
    let is_ignored = settings.flag("ignore_serde") || !heeds_serde;
    let unskips = |setting: &mut Setting| {
        setting.key == "skip" && setting.get().is_some_and(|skips: LitBool| !skips.value)
    };
    let is_unskipped = settings.left.extract_if(.., unskips).count() > 0;
    let mistakes = if is_ignored { &Mistakes::default() } else { settings.mistakes };
    let mut theirs = parse(attributes, "serde", mistakes);
    theirs.retain(|setting| !is_unskipped || !setting.is_any(&SKIPS));
    if is_ignored {
        // What its author keeps out of every other format, such as a password, stays off the wire.
        let skip = theirs.iter().find(|setting| setting.is_any(&SKIPS[..2]));
        settings.left.extend(skip.map(|skip| Setting::from_serde("skip", &skip.key, quote!())));
        return false;
    } else if settings.has(&["skip"]) {
        return true;
    }
    let is_adapted = settings.has(&["with"]);
    let has_own_name = settings.has(&["rename", "name", "rename_all"]);
    let has = |key: &str| theirs.iter().any(|setting| setting.key == key);
    let is_skipped = has("skip") || (has("skip_serializing") && has("skip_deserializing"));
    for setting @ Setting { key, value, .. } in &theirs {
        let (name, text) = (key.to_string(), setting.get::<LitStr>());
        let mut adopt = |name, value| settings.left.push(Setting::from_serde(name, key, value));
        let cannot = |remedy: &str| {
            mistakes.report(key, format!("Avro cannot honour serde's `{key}`: {remedy}"))
        };
        let refuse = |remedy: &str| {
            cannot(&format!("{remedy}, or add `#[avro(ignore_serde)]` if it is for other formats"))
        };
        let renames = setting.is_any(&["rename", "rename_all", "rename_all_fields"]);
        match &*name {
            _ if setting.is_any(&HARMLESS) => {}
            _ if is_skipped => adopt("skip", quote!()),
            "default" => {
                let function = text.and_then(|path| path.parse::<Path>().ok()).into_iter();
                adopt("default", quote!(#(#function())*))
            }
            "other" => adopt("default", quote!()),
            _ if renames && text.is_some() => adopt(&name, value.clone()),
            _ if renames && has_own_name => {}
            _ if renames => {
                refuse(&format!("give one name for both directions in `#[avro({name} = ..)]`"))
            }
            "alias" | "transparent" | "skip_serializing_if" => adopt(&name, value.clone()),
            _ if setting.is_any(&CONVERSIONS) && is_adapted => {}
            _ if setting.is_any(&CONVERSIONS) => refuse("convert with `#[avro(with = ..)]`"),
            "flatten" => refuse("move the fields into this struct"),
            "tag" | "content" => refuse("a union is tagged by its branch's position, so remove it"),
            "skip_serializing" | "skip_deserializing" => cannot(
                "skip both directions with `#[avro(skip)]`, or neither with `#[avro(skip = false)]`",
            ),
            _ => refuse("remove it"),
        }
    }
    true
}

/// One of serde's rules for `rename_all`. heck would split acronyms differently.
#[derive(Clone, Copy, Default)]
pub struct Casing(Option<&'static str>);

impl Casing {
    pub fn take(settings: &mut Settings<'_>, key: &'static str) -> Self {
        const RULES: &str =
            "lowercase, UPPERCASE, PascalCase, camelCase, snake_case, SCREAMING_SNAKE_CASE";
        let Some(given) = settings.string(key) else { return Self(None) };
        let known = RULES.split(", ").find(|rule| *rule == given.value());
        let usage = format!("Avro's names allow these rules: {RULES}");
        Self(known.or_else(|| settings.mistakes.add(&given, usage)))
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn of_field(self, snake: &str) -> String {
        let words = snake.split('_').map(|word| with_first(word, char::to_ascii_uppercase));
        let pascal = String::from_iter(words);
        match self.0 {
            Some("UPPERCASE" | "SCREAMING_SNAKE_CASE") => snake.to_ascii_uppercase(),
            Some("PascalCase") => pascal,
            Some("camelCase") => with_first(&pascal, char::to_ascii_lowercase),
            _ => snake.to_owned(),
        }
    }

    pub fn of_variant(self, pascal: &str) -> String {
        let mut separated = String::new();
        for (at, letter) in pascal.char_indices() {
            separated.extend((at > 0 && letter.is_uppercase()).then_some('_'));
            separated.push(letter);
        }
        match self.0 {
            Some("lowercase") => pascal.to_ascii_lowercase(),
            Some("UPPERCASE") => pascal.to_ascii_uppercase(),
            Some("camelCase") => with_first(pascal, char::to_ascii_lowercase),
            Some("snake_case") => separated.to_ascii_lowercase(),
            Some("SCREAMING_SNAKE_CASE") => separated.to_ascii_uppercase(),
            _ => pascal.to_owned(),
        }
    }
}

fn with_first(word: &str, change: fn(&char) -> char) -> String {
    word.chars().take(1).map(|first| change(&first)).chain(word.chars().skip(1)).collect()
}
