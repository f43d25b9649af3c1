//! The form that a field's type takes, from its settings and from how the type is spelled.

use std::f64::consts::LOG10_2;

use avro_model::__private::{Case, FORMS, Form};
use proc_macro2::TokenStream;
use quote::format_ident;
use syn::{LitStr, Type};

use super::reader::Reader;
use super::settings::Settings;
use crate::input::{Adapter, Value};
use crate::types::{adapted, implied_form, layers, outermost};

fn in_full(marker: String) -> String {
    format!("{FORMS}{marker}")
}

fn tokens(form: Option<String>) -> Option<TokenStream> {
    form?.parse().ok()
}

impl Reader<'_> {
    /// `form` is what the schema or the default asks for; the settings have the last word.
    pub fn value(&mut self, settings: &mut Settings<'_>, ty: &Type, mut form: Form) -> Value {
        let adapter = adapter_path(settings);
        let stated = stated_form(settings, adapter.is_none().then_some(ty));
        let is_foreign = adapter.is_some();
        form.innermost = match adapter {
            Some(path) => {
                let marker = format_ident!("__With{}", self.adapters.len());
                let adapter = Adapter {
                    path,
                    value: adapted(ty).clone(),
                    wire_form: tokens(stated.map(in_full)),
                };
                self.adapters.push((marker.clone(), adapter));
                Some(marker.to_string())
            }
            None => stated.or(form.innermost).or_else(|| implied_form(ty)).map(in_full),
        };
        Value {
            ty: ty.clone(),
            form: tokens(form.spell(FORMS)),
            innermost_form: tokens(form.innermost),
            is_foreign,
            is_redacted: self.secrets.takes(settings),
            members: Vec::new(),
            expected: None,
            held_default: None,
        }
    }
}

/// The `with` of a whole type.
pub fn adapter(settings: &mut Settings<'_>, ident: &syn::Ident) -> Option<Adapter> {
    let path = adapter_path(settings)?;
    let wire_form = tokens(stated_form(settings, None).map(in_full));
    Some(Adapter { path, value: syn::parse_quote!(#ident), wire_form })
}

/// serde's users will write it in quotes.
fn adapter_path(settings: &mut Settings<'_>) -> Option<Type> {
    let setting = settings.take("with")?;
    let quoted = setting.get().and_then(|text: LitStr| text.parse().ok());
    quoted.or_else(|| settings.value(&setting, "MyAdapter"))
}

/// `ty` is the type that takes the form, where that can be seen.
fn stated_form(settings: &mut Settings<'_>, ty: Option<&Type>) -> Option<String> {
    let [precision, scale, size] = ["precision", "scale", "fixed"].map(|key| settings.number(key));
    let (unit, mistakes) = (settings.string("unit"), settings.mistakes);
    let innermost = ty.and_then(|ty| outermost(layers(ty).last()?)).unwrap_or_default().0;
    let primitives = ["String", "str", "bool", "i32", "i64", "u32", "u64", "f32", "f64"];
    let is_primitive = primitives.contains(&&*innermost);
    let has_unit = ["Millis", "Micros", "Nanos"].iter().any(|unit| innermost.ends_with(unit));
    let or_zero = |number: Option<(u32, _)>| number.map_or(0, |(number, _)| number);
    match (precision, scale, size, unit) {
        (None, None, None, None) => None,
        (Some((_, at)), ..) if is_primitive => {
            let remedy = "use `Decimal`, or convert with `with`";
            mistakes.add(at, format!("`{innermost}` is not a decimal: {remedy}"))
        }
        (Some((0, at)), ..) => mistakes.add(at, "a decimal has at least one digit"),
        (Some((precision, _)), Some((scale, at)), ..) if scale > precision => {
            let reason = "the scale counts towards the precision";
            mistakes.add(at, format!("{reason}, so it can be at most {precision}"))
        }
        (Some((digits, _)), _, Some((size, at)), None)
            if f64::from(digits) > LOG10_2 * (8.0 * f64::from(size) - 1.0) =>
        {
            let remedy = "raise `fixed`, or lower `precision`";
            mistakes.add(at, format!("{size} bytes cannot hold {digits} digits: {remedy}"))
        }
        (Some((precision, _)), scale, size, None) => {
            Some(format!("Decimal<{precision}, {}, {}>", or_zero(scale), or_zero(size)))
        }
        (None, Some((_, at)), ..) => {
            mistakes.add(at, "a decimal also needs `precision`, its number of digits")
        }
        (None, None, Some((size, _)), None) => Some(format!("Fixed<{size}>")),
        (None, None, None, Some(unit)) if is_primitive || has_unit => {
            let ours = "avro-wire's own, such as `TimestampMillis`, carry theirs";
            mistakes.add(unit, format!("`unit` is for jiff's and chrono's times: {ours}"))
        }
        (None, None, None, Some(unit)) => match &*unit.value() {
            name @ ("millis" | "micros" | "nanos") => Some(Case::UpperCamel.apply(name)),
            _ => mistakes.add(unit, "the units are \"millis\", \"micros\" and \"nanos\""),
        },
        (.., Some(unit)) => {
            mistakes.add(unit, "`unit` is for times, which have no `precision` and no `fixed`")
        }
    }
}
