//! The settings in one item's attributes, taken one by one until only mistakes are left.

use std::cell::RefCell;
use std::fmt::Display;

use avro_model::closest;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parse;
use syn::{Attribute, Error, Ident, LitInt, LitStr};

/// All that is wrong with one declaration, so that one build shows it.
#[derive(Default)]
pub struct Mistakes(RefCell<Option<Error>>);

impl Mistakes {
    pub fn add<T>(&self, at: impl ToTokens, message: impl Display) -> Option<T> {
        let error = Error::new_spanned(at, message);
        let mut all = self.0.borrow_mut();
        match all.as_mut() {
            Some(all) => all.combine(error),
            None => *all = Some(error),
        }
        None
    }

    pub fn or<T>(self, value: T) -> syn::Result<T> {
        self.0.into_inner().map_or(Ok(value), Err)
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

/// Splits at the commas that are outside any brackets, angle brackets included.
pub fn split(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut parts, mut part, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    for token in tokens {
        let follows_path = matches!(part.last(), Some(TokenTree::Ident(_)))
            || matches!(part.last(), Some(TokenTree::Punct(last)) if last.as_char() == ':');
        match &token {
            TokenTree::Punct(mark) if mark.as_char() == ',' && depth == 0 => {
                parts.push(std::mem::take(&mut part));
                continue;
            }
            TokenTree::Punct(mark) if mark.as_char() == '<' => {
                depth = if follows_path { depth + 1 } else { depth.saturating_sub(1) }
            }
            TokenTree::Punct(mark) if mark.as_char() == '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        part.push(token);
    }
    parts.into_iter().chain([part]).filter(|part| !part.is_empty()).collect()
}

/// The settings in the attributes of this `name`.
pub fn parse(attributes: &[Attribute], name: &str, mistakes: &Mistakes) -> Vec<Setting> {
    let ours = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
    let lists = ours.filter_map(|attribute| {
        attribute.meta.require_list().ok().or_else(|| {
            mistakes.add(attribute, format!("write settings like `#[{name}(key = value)]`"))
        })
    });
    let setting = |tokens: Vec<TokenTree>| {
        let (key, value) = match &tokens[..] {
            [TokenTree::Ident(key)] => (key, TokenStream::new()),
            [TokenTree::Ident(key), TokenTree::Group(list)]
                if list.delimiter() == Delimiter::Parenthesis =>
            {
                (key, list.stream())
            }
            [TokenTree::Ident(key), TokenTree::Punct(mark), value @ ..]
                if mark.as_char() == '=' && !value.is_empty() =>
            {
                (key, value.iter().cloned().collect())
            }
            _ => {
                return mistakes.add(
                    TokenStream::from_iter(tokens),
                    "write a setting like `key`, `key = value` or `key(..)`",
                );
            }
        };
        Some(Setting { key: key.clone(), value, is_from_serde: name == "serde" })
    };
    // `macro_rules` wraps a fragment in invisible brackets.
    let unwrapped = |tokens: Vec<TokenTree>| match &tokens[..] {
        [TokenTree::Group(fragment)] if fragment.delimiter() == Delimiter::None => {
            fragment.stream().into_iter().collect()
        }
        _ => tokens,
    };
    lists.flat_map(|list| split(list.tokens.clone())).map(unwrapped).filter_map(setting).collect()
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
            self.mistakes.add::<()>(&repeat.key, format!("`{key}` is given twice: keep one"));
        }
        first
    }

    pub fn flag(&mut self, key: &'static str) -> bool {
        self.take(key).is_some_and(|setting| {
            setting.value.is_empty()
                || self
                    .mistakes
                    .add::<()>(
                        &setting.value,
                        format!("`{key}` takes no value: write `{key}` alone"),
                    )
                    .is_none()
        })
    }

    pub fn value<T: Parse>(&self, setting: &Setting, example: &str) -> Option<T> {
        let Setting { key, value, .. } = setting;
        syn::parse2(value.clone()).ok().or_else(|| {
            self.mistakes
                .add(quote::quote!(#key #value), format!("write this like `{key} = {example}`"))
        })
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
        Some((
            number.or_else(|| {
                self.mistakes.add(&literal, "write a whole number from 0 to 2147483647")
            })?,
            literal,
        ))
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
            self.mistakes.add::<()>(key, format!("`{key}` is not a setting of {place}; {remedy}"));
        }
    }
}
