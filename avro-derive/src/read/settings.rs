//! The settings in one item's attributes, taken one by one until only mistakes are left.

use std::cell::RefCell;
use std::fmt::Display;

use avro_model::__private::closest;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, Ident, LitInt, LitStr, Token, Type, token};

/// All that is wrong with one declaration, so that one build shows it.
#[derive(Default)]
pub struct Mistakes(RefCell<Vec<Error>>);

impl Mistakes {
    pub fn report(&self, at: impl ToTokens, message: impl Display) {
        self.0.borrow_mut().push(Error::new_spanned(at, message));
    }

    /// As `report`, for a caller that has nothing to return then.
    pub fn add<T>(&self, at: impl ToTokens, message: impl Display) -> Option<T> {
        self.report(at, message);
        None
    }

    pub fn or<T>(self, value: T) -> syn::Result<T> {
        let mut errors = self.0.into_inner().into_iter();
        let Some(mut all) = errors.next() else { return Ok(value) };
        all.extend(errors);
        Err(all)
    }
}

/// `key`, `key = value` or `key(value)`.
pub struct Setting {
    pub key: Ident,
    pub value: TokenStream,
    /// One from serde gives way to ours, and need not apply.
    pub is_from_serde: bool,
}

pub struct Settings<'m> {
    pub mistakes: &'m Mistakes,
    pub left: Vec<Setting>,
    asked: Vec<&'static str>,
}

impl Setting {
    /// One of ours that serde's `cause` stands for.
    pub fn from_serde(key: &str, cause: &Ident, value: TokenStream) -> Self {
        Self { key: Ident::new(key, cause.span()), value, is_from_serde: true }
    }

    pub fn is_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.key == key)
    }

    /// The value, if it is a `T`.
    pub fn get<T: Parse>(&self) -> Option<T> {
        syn::parse2(self.value.clone()).ok()
    }
}

/// The settings in the attributes of this `name`.
pub fn parse(attributes: &[Attribute], name: &str, mistakes: &Mistakes) -> Vec<Setting> {
    let (mut settings, is_from_serde) = (Vec::new(), name == "serde");
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(name)) {
        let parsed = attribute.parse_nested_meta(|meta| {
            let (key, value) = (meta.path.require_ident()?.clone(), value_of(&meta)?);
            settings.extend(has_ended(meta.input).then(|| Setting { key, value, is_from_serde }));
            Ok(())
        });
        if let Err(cause) = parsed {
            let usage = format!("write settings like `#[{name}(key, key = value, key(..))]`");
            mistakes.0.borrow_mut().push(Error::new(cause.span(), usage));
        }
    }
    settings
}

fn has_ended(setting: ParseStream<'_>) -> bool {
    setting.is_empty() || setting.peek(Token![,])
}

/// What follows `=` is a type or an expression, and either can have commas of its own.
fn value_of(meta: &ParseNestedMeta<'_>) -> syn::Result<TokenStream> {
    if meta.input.peek(token::Paren) {
        let list;
        syn::parenthesized!(list in meta.input);
        return list.parse();
    } else if !meta.input.peek(Token![=]) {
        return Ok(TokenStream::new());
    }
    let input = meta.value()?;
    let ahead = input.fork();
    if !input.peek(syn::Lit) && ahead.parse::<Type>().is_ok() && has_ended(&ahead) {
        return input.parse().map(Type::into_token_stream);
    }
    input.parse().map(Expr::into_token_stream)
}

impl<'m> Settings<'m> {
    pub fn new(attributes: &[Attribute], mistakes: &'m Mistakes) -> Self {
        Self { mistakes, left: parse(attributes, "avro", mistakes), asked: Vec::new() }
    }

    pub fn take_all(&mut self, key: &'static str) -> Vec<Setting> {
        self.asked.push(key);
        self.left.extract_if(.., |setting| setting.key == key).collect()
    }

    pub fn take(&mut self, key: &'static str) -> Option<Setting> {
        let mut all = self.take_all(key).into_iter();
        let first = all.next();
        for repeat in all.filter(|repeat| !repeat.is_from_serde) {
            self.mistakes.report(&repeat.key, format!("`{key}` is given twice: keep one"));
        }
        first
    }

    /// Whether one of these is there, without taking it.
    pub fn has(&self, keys: &[&str]) -> bool {
        self.left.iter().any(|setting| setting.is_any(keys))
    }

    pub fn flag(&mut self, key: &'static str) -> bool {
        let Some(Setting { value, .. }) = self.take(key) else { return false };
        if !value.is_empty() {
            self.mistakes.report(value, format!("`{key}` takes no value: write `{key}` alone"));
        }
        true
    }

    pub fn value<T: Parse>(&self, setting: &Setting, example: &str) -> Option<T> {
        let Setting { key, value, .. } = setting;
        let usage = || format!("write this like `{key} = {example}`");
        setting.get().or_else(|| self.mistakes.add(quote!(#key #value), usage()))
    }

    pub fn parsed<T: Parse>(&mut self, key: &'static str, example: &str) -> Option<T> {
        self.take(key).and_then(|setting| self.value(&setting, example))
    }

    pub fn string(&mut self, key: &'static str) -> Option<LitStr> {
        self.parsed(key, "\"text\"")
    }

    pub fn number(&mut self, key: &'static str) -> Option<(u32, LitInt)> {
        let literal: LitInt = self.parsed(key, "2")?;
        let number = literal.base10_parse::<i32>().ok().and_then(|number| number.try_into().ok());
        let usage = "write a whole number from 0 to 2147483647";
        Some((number.or_else(|| self.mistakes.add(&literal, usage))?, literal))
    }

    /// Reports what nobody asked for on `place`.
    pub fn finish(mut self, place: &str) {
        self.asked.sort_unstable();
        self.asked.dedup();
        for Setting { key, .. } in self.left.iter().filter(|setting| !setting.is_from_serde) {
            let remedy = match closest(&key.to_string(), self.asked.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("expected one of `{}`", self.asked.join("`, `")),
            };
            self.mistakes.report(key, format!("`{key}` is not a setting of {place}; {remedy}"));
        }
    }
}
