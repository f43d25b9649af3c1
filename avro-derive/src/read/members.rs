//! What a hand-written type adds to its schema's JSON: names, docs, aliases and properties.

use avro_model::{Json, Kind};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr};

use super::settings::{Mistakes, Settings, split};
use crate::input::Head;

const RESERVED: [&str; 13] = [
    "aliases",
    "default",
    "doc",
    "fields",
    "items",
    "name",
    "namespace",
    "precision",
    "scale",
    "size",
    "symbols",
    "type",
    "values",
];

pub fn member(key: &str, value: &Json) -> String {
    format!("{}:{value}", Json::String(key.into()))
}

pub fn strings(texts: impl IntoIterator<Item = String>) -> Json {
    Json::Array(texts.into_iter().map(Json::String).collect())
}

/// Java refuses other names, and so do most registries.
pub fn check_name(name: &str, may_have_dots: bool, at: impl ToTokens, mistakes: &Mistakes) {
    let is_valid = |part: &str| {
        part.starts_with(|first: char| !first.is_ascii_digit())
            && part.chars().all(|each| each == '_' || each.is_ascii_alphanumeric())
    };
    if !if may_have_dots { name.split('.').all(is_valid) } else { is_valid(name) } {
        mistakes.add::<()>(
            at,
            format!(
                "{name:?} is not an Avro name: rename it to ASCII letters, digits and `_`, with \
                 no digit first"
            ),
        );
    }
}

/// A named type's head. `namespace` is that of the enum, for a variant.
pub fn head(
    settings: &mut Settings<'_>,
    attributes: &[Attribute],
    ident: &Ident,
    fallback: String,
    namespace: Option<String>,
) -> Head {
    let (given, renamed) = (settings.string("name"), settings.string("rename"));
    let given = given.or(renamed);
    let full_name = given.as_ref().map_or(fallback, LitStr::value);
    let at = given.map_or(ident.to_token_stream(), ToTokens::into_token_stream);
    check_name(&full_name, true, &at, settings.mistakes);
    if Kind::primitive(&full_name).is_some() {
        settings
            .mistakes
            .add::<()>(&at, format!("`{full_name}` is a primitive type: choose another name"));
    }
    let namespace = self::namespace(settings).or(namespace);
    let (namespace, name) = full_name
        .rsplit_once('.')
        .map_or((namespace, &*full_name), |(own, name)| (Some(own.to_owned()), name));
    Head { name: name.to_owned(), namespace, members: described(settings, attributes, true) }
}

pub fn namespace(settings: &mut Settings<'_>) -> Option<String> {
    let given = settings.string("namespace")?;
    if !given.value().is_empty() {
        check_name(&given.value(), true, &given, settings.mistakes);
    }
    Some(given.value())
}

/// The doc, the aliases and the properties of a type or a field.
pub fn described(
    settings: &mut Settings<'_>,
    attributes: &[Attribute],
    is_type: bool,
) -> Vec<String> {
    let doc = settings.string("doc").map_or_else(|| doc_comment(attributes), |doc| doc.value());
    let aliases = settings
        .take_all("alias")
        .into_iter()
        .filter_map(|alias| settings.value::<LitStr>(&alias, "\"old_name\""));
    let aliases: Vec<_> = aliases
        .inspect(|alias| {
            check_name(alias.value().trim_start_matches('.'), is_type, alias, settings.mistakes)
        })
        .map(|alias| alias.value())
        .collect();
    let doc = (!doc.is_empty()).then(|| member("doc", &Json::String(doc)));
    let aliases = (!aliases.is_empty()).then(|| member("aliases", &strings(aliases)));
    doc.into_iter().chain(aliases).chain(properties(settings, "property")).collect()
}

fn doc_comment(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(
        |attribute| match &attribute.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
    );
    Vec::from_iter(lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()))
        .join("\n")
        .trim()
        .to_owned()
}

pub fn properties(settings: &mut Settings<'_>, key: &'static str) -> Vec<String> {
    let mistakes = settings.mistakes;
    let mut names = std::collections::HashSet::new();
    let property = |tokens: Vec<TokenTree>| {
        let whole = TokenStream::from_iter(tokens.iter().cloned());
        let usage = || {
            mistakes.add(
                &whole,
                format!(
                    "write this like `{key}(pii = true, \"connect.name\" = \"text\", tags = [1, \
                     2])`"
                ),
            )
        };
        let [name, TokenTree::Punct(mark), value @ ..] = &tokens[..] else { return usage() };
        let name = syn::parse2::<LitStr>(name.to_token_stream())
            .map_or_else(|_| name.to_string(), |name| name.value());
        if RESERVED.contains(&name.as_str()) {
            return mistakes.add(
                &whole,
                format!(
                    "`{name}` is not a custom property: it follows from the type, or has a \
                     setting of its own"
                ),
            );
        }
        let value = TokenStream::from_iter(value.iter().cloned());
        if name == "order"
            && !["ascending", "descending", "ignore"].contains(&value.to_string().trim_matches('"'))
        {
            return mistakes.add(&whole, "`order` is \"ascending\", \"descending\" or \"ignore\"");
        }
        if !names.insert(name.clone()) {
            return mistakes.add(&whole, format!("`{name}` is given twice: keep one"));
        }
        let json = syn::parse2::<LitStr>(value.clone())
            .map(|text| Json::String(text.value()))
            .ok()
            .or_else(|| Json::parse(&value.to_string().replace("- ", "-")));
        json.filter(|_| mark.as_char() == '=').map(|json| member(&name, &json)).or_else(usage)
    };
    settings
        .take_all(key)
        .into_iter()
        .flat_map(|setting| split(setting.value))
        .filter_map(property)
        .collect()
}
