//! serde's attributes. One that shapes the data is honoured or refused, so that a type's Avro never
//! differs silently from what its author told serde.

use quote::quote;
use syn::{Attribute, Ident, LitStr, Path};

use super::settings::{Mistakes, Setting, Settings, parse};

/// They say nothing about the data, or what is true of every union.
const HARMLESS: [&str; 6] =
    ["borrow", "bound", "crate", "deny_unknown_fields", "expecting", "untagged"];

/// Adds the settings that serde's attributes stand for. Returns whether the item wants that, which it
/// does not unless its type `heeds_serde`.
pub fn adopt(settings: &mut Settings<'_>, attributes: &[Attribute], heeds_serde: bool) -> bool {
    let is_ignored = settings.flag("ignore_serde") || !heeds_serde;
    let is_unskipped =
        |setting: &mut Setting| setting.key == "skip" && setting.value.to_string() == "false";
    let is_unskipped = settings.left.extract_if(.., is_unskipped).count() > 0;
    let mistakes = if is_ignored { &Mistakes::default() } else { settings.mistakes };
    let mut theirs = parse(attributes, "serde", mistakes);
    let skips = ["skip", "skip_serializing", "skip_deserializing"];
    theirs.retain(|setting| !is_unskipped || skips.iter().all(|skip| setting.key != skip));
    if is_ignored {
        // What its author keeps out of every other format, such as a password, stays off the wire.
        let skip = theirs.iter().find(|setting| skips[..2].iter().any(|skip| setting.key == skip));
        settings.left.extend(skip.map(|Setting { key, .. }| Setting {
            key: Ident::new("skip", key.span()),
            value: quote!(),
            is_from_serde: true,
        }));
        return false;
    }
    let ours = |key: &str| settings.left.iter().any(|setting| setting.key == key);
    let (is_adapted, has_own_name) =
        (ours("with"), ours("rename") || ours("name") || ours("rename_all"));
    if ours("skip") {
        return true;
    }
    let has = |key: &str| theirs.iter().any(|setting| setting.key == key);
    let is_skipped = has("skip") || (has("skip_serializing") && has("skip_deserializing"));
    for Setting { key, value, .. } in &theirs {
        let refuse = |remedy: &str| {
            settings.mistakes.add(
                key,
                format!(
                    "Avro cannot honour serde's `{key}`: {remedy}, or add `#[avro(ignore_serde)]` \
                     if it is for other formats"
                ),
            )
        };
        let text = syn::parse2::<LitStr>(value.clone()).ok();
        let adopted = match key.to_string().as_str() {
            name if HARMLESS.contains(&name) => None,
            _ if is_skipped => Some(("skip", quote!())),
            "default" => Some((
                "default",
                text.and_then(|path| path.parse::<Path>().ok())
                    .map(|path| quote!(#path()))
                    .unwrap_or_default(),
            )),
            "other" => Some(("default", quote!())),
            name @ ("rename" | "rename_all" | "rename_all_fields") if text.is_none() => {
                if has_own_name {
                    None
                } else {
                    refuse(&format!("give one name for both directions in `#[avro({name} = ..)]`"))
                }
            }
            "rename"
            | "rename_all"
            | "rename_all_fields"
            | "alias"
            | "transparent"
            | "skip_serializing_if" => {
                settings.left.push(Setting {
                    key: key.clone(),
                    value: value.clone(),
                    is_from_serde: true,
                });
                None
            }
            "with" | "serialize_with" | "deserialize_with" | "from" | "try_from" | "into"
                if is_adapted =>
            {
                None
            }
            "with" | "serialize_with" | "deserialize_with" | "from" | "try_from" | "into" => {
                refuse("convert with `#[avro(with = ..)]`")
            }
            "flatten" => refuse("move the fields into this struct"),
            "tag" | "content" => refuse("a union is tagged by its branch's position, so remove it"),
            "skip_serializing" | "skip_deserializing" => settings.mistakes.add(
                key,
                format!(
                    "Avro cannot honour serde's `{key}`: skip both directions with \
                     `#[avro(skip)]`, or neither with `#[avro(skip = false)]`"
                ),
            ),
            _ => refuse("remove it"),
        };
        settings.left.extend(adopted.map(|(name, value)| Setting {
            key: Ident::new(name, key.span()),
            value,
            is_from_serde: true,
        }));
    }
    true
}

/// One of serde's rules for `rename_all`. heck would split acronyms differently.
#[derive(Clone, Copy, Default)]
pub struct Casing(Option<&'static str>);

impl Casing {
    pub fn take(settings: &mut Settings<'_>, key: &'static str) -> Self {
        const RULES: [&str; 6] = [
            "lowercase",
            "UPPERCASE",
            "PascalCase",
            "camelCase",
            "snake_case",
            "SCREAMING_SNAKE_CASE",
        ];
        Self(settings.string(key).and_then(|given| {
            let known = RULES.into_iter().find(|rule| *rule == given.value());
            known.or_else(|| {
                settings
                    .mistakes
                    .add(&given, format!("Avro's names allow these rules: {}", RULES.join(", ")))
            })
        }))
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn of_field(self, snake: &str) -> String {
        let pascal = || {
            snake
                .split('_')
                .map(|word| with_first(word, char::to_ascii_uppercase))
                .collect::<String>()
        };
        match self.0 {
            Some("UPPERCASE" | "SCREAMING_SNAKE_CASE") => snake.to_ascii_uppercase(),
            Some("PascalCase") => pascal(),
            Some("camelCase") => with_first(&pascal(), char::to_ascii_lowercase),
            _ => snake.to_owned(),
        }
    }

    pub fn of_variant(self, pascal: &str) -> String {
        let separated = || {
            pascal
                .char_indices()
                .flat_map(|(at, each)| {
                    (at > 0 && each.is_uppercase()).then_some('_').into_iter().chain([each])
                })
                .collect::<String>()
        };
        match self.0 {
            Some("lowercase") => pascal.to_ascii_lowercase(),
            Some("UPPERCASE") => pascal.to_ascii_uppercase(),
            Some("camelCase") => with_first(pascal, char::to_ascii_lowercase),
            Some("snake_case") => separated().to_ascii_lowercase(),
            Some("SCREAMING_SNAKE_CASE") => separated().to_ascii_uppercase(),
            _ => pascal.to_owned(),
        }
    }
}

fn with_first(word: &str, change: fn(&char) -> char) -> String {
    word.chars().take(1).map(|first| change(&first)).chain(word.chars().skip(1)).collect()
}
