//! What a hand-written type adds to its schema's JSON: names, docs, aliases and properties.

use avro_model::{Json, Kind};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Token, token};

use super::settings::{Mistakes, Settings};
use crate::input::{Head, Member};

const RESERVED: &str =
    "aliases default doc fields items name namespace precision scale size symbols type values";

pub fn member(key: &str, value: Json) -> Member {
    (key.to_owned(), value)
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
        let remedy = "rename it to ASCII letters, digits and `_`, with no digit first";
        mistakes.report(at, format!("{name:?} is not an Avro name: {remedy}"));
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
            .report(&at, format!("`{full_name}` is a primitive type: choose another name"));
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
) -> Vec<Member> {
    let doc = settings.string("doc").map_or_else(|| doc_comment(attributes), |doc| doc.value());
    let mut aliases = Vec::new();
    for alias in settings.take_all("alias") {
        let Some(alias) = settings.value::<LitStr>(&alias, "\"old_name\"") else { continue };
        check_name(alias.value().trim_start_matches('.'), is_type, &alias, settings.mistakes);
        aliases.push(alias.value());
    }
    let doc = (!doc.is_empty()).then(|| member("doc", Json::String(doc)));
    let aliases = (!aliases.is_empty()).then(|| member("aliases", strings(aliases)));
    doc.into_iter().chain(aliases).chain(properties(settings, "property")).collect()
}

fn doc_comment(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(
        |attribute| match &attribute.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
    );
    let lines = lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned());
    Vec::from_iter(lines).join("\n").trim().to_owned()
}

pub fn properties(settings: &mut Settings<'_>, key: &'static str) -> Vec<Member> {
    let (mut members, mistakes) = (Vec::<Member>::new(), settings.mistakes);
    for setting in settings.take_all(key) {
        let list = |input: ParseStream<'_>| input.parse_terminated(entry::<Token![=]>, Token![,]);
        let usage = format!(
            "write this like `{key}(pii = true, \"connect.name\" = \"text\", tags = [1, 2])`"
        );
        let entries =
            list.parse2(setting.value.clone()).ok().or_else(|| mistakes.add(&setting.value, usage));
        for (at, value) in entries.into_iter().flatten() {
            let (name, is_order) =
                (at.value(), matches!(value.as_str(), Some("ascending" | "descending" | "ignore")));
            if RESERVED.split(' ').any(|reserved| reserved == name) {
                let reason = "it follows from the type, or has a setting of its own";
                mistakes.report(at, format!("`{name}` is not a custom property: {reason}"));
            } else if name == "order" && !is_order {
                mistakes.report(at, "`order` is \"ascending\", \"descending\" or \"ignore\"");
            } else if members.iter().any(|(given, _)| *given == name) {
                mistakes.report(at, format!("`{name}` is given twice: keep one"));
            }
            members.push((name, value));
        }
    }
    members
}

/// A name, with or without quotes, and after the `Sign` its value.
pub fn entry<Sign: syn::parse::Parse>(input: ParseStream<'_>) -> syn::Result<(LitStr, Json)> {
    let bare = |name: Ident| LitStr::new(&name.unraw().to_string(), name.span());
    let name = if input.peek(LitStr) { input.parse()? } else { bare(Ident::parse_any(input)?) };
    input.parse::<Sign>()?;
    Ok((name, json(input)?))
}

/// JSON that is written in Rust's tokens.
fn json(input: ParseStream<'_>) -> syn::Result<Json> {
    let inner;
    if input.peek(token::Bracket) {
        syn::bracketed!(inner in input);
        return Ok(Json::Array(inner.parse_terminated(json, Token![,])?.into_iter().collect()));
    } else if input.peek(token::Brace) {
        syn::braced!(inner in input);
        let entries = inner.parse_terminated(entry::<Token![:]>, Token![,])?.into_iter();
        return Ok(Json::Object(entries.map(|(name, value)| (name.value(), value)).collect()));
    }
    let scalar = match input.parse::<Option<Ident>>()? {
        Some(word) => (word == "null").then_some(Json::Null),
        None => match input.parse()? {
            Lit::Str(text) => Some(Json::String(text.value())),
            Lit::Bool(truth) => Some(Json::Bool(truth.value)),
            Lit::Int(number) => Json::parse(number.base10_digits()),
            Lit::Float(number) => Json::parse(number.base10_digits()),
            _ => None,
        },
    };
    scalar.ok_or_else(|| input.error("expected JSON"))
}
