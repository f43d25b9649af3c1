//! The form that a field's type takes, from its settings and from how the type is spelled.

use avro_model::rust::Form;
use proc_macro2::TokenStream;
use quote::format_ident;
use syn::{GenericArgument, LitStr, PathArguments, Type};

use super::Reader;
use super::settings::Settings;
use crate::input::{Adapter, Value};

const FORMS: &str = "::avro_wire::form::";

/// The last name in a path type, and its generic arguments.
pub fn outermost(ty: &Type) -> Option<(String, Vec<&GenericArgument>)> {
    match ty {
        Type::Group(inner) => outermost(&inner.elem),
        Type::Path(path) => path.path.segments.last().map(|last| match &last.arguments {
            PathArguments::AngleBracketed(given) => {
                (last.ident.to_string(), given.args.iter().collect())
            }
            _ => (last.ident.to_string(), Vec::new()),
        }),
        _ => None,
    }
}

pub fn is_called(ty: &Type, name: &str) -> bool {
    outermost(ty).is_some_and(|(outer, _)| outer == name)
}

/// Whether the type is called `name`, or is a container of one that is. A longer path, such as
/// `other::Order` inside `Order`, is taken for another type, unless it is a decimal's.
pub fn holds(ty: &Type, name: &str) -> bool {
    layers(ty).any(|layer| {
        is_called(layer, name)
            && (name == "Decimal"
                || matches!(layer, Type::Path(path) if path.path.segments.len() == 1))
    })
}

/// `[u8; N]`.
pub fn is_byte_array(ty: &Type) -> bool {
    match ty {
        Type::Group(inner) => is_byte_array(&inner.elem),
        Type::Array(array) => is_called(&array.elem, "u8"),
        _ => false,
    }
}

fn is_text_or_bytes(ty: &Type) -> bool {
    is_called(ty, "str") || matches!(ty, Type::Slice(slice) if is_called(&slice.elem, "u8"))
}

/// The type that a container passes its form to.
fn contained(ty: &Type) -> Option<&Type> {
    let (inner, is_sequence) = match ty {
        Type::Group(group) => (&*group.elem, false),
        Type::Reference(reference) => (&*reference.elem, false),
        Type::Slice(slice) => (&*slice.elem, true),
        Type::Array(array) => (&*array.elem, true),
        _ => {
            let (name, arguments) = outermost(ty)?;
            let position = match name.as_str() {
                "Option" | "Vec" | "Box" | "Arc" | "Rc" | "BTreeSet" | "HashSet" => 0,
                "BTreeMap" | "HashMap" | "Cow" => 1,
                _ => return None,
            };
            let GenericArgument::Type(inner) = arguments.get(position)? else { return None };
            (inner, name == "Vec")
        }
    };
    (!is_sequence || !is_called(inner, "u8")).then_some(inner)
}

fn layers(ty: &Type) -> impl Iterator<Item = &Type> {
    std::iter::successors(Some(ty), |ty| contained(ty))
}

/// The type that a field's adapter is for. It must be spelled out: an impl for the `Value` of
/// another crate's adapter could overlap any other.
fn adapted(ty: &Type) -> &Type {
    let has_other_keys = |layer: &Type| {
        let is_string = |key: &&GenericArgument| matches!(key, GenericArgument::Type(key) if is_called(key, "String"));
        outermost(layer).is_some_and(|(name, arguments)| {
            name.ends_with("Map") && !arguments.first().is_some_and(is_string)
        })
    };
    layers(ty)
        .find(|layer| has_other_keys(layer) || contained(layer).is_none_or(is_text_or_bytes))
        .unwrap_or(ty)
}

/// Only text and bytes lie in the input as they do in memory.
pub fn can_be_decoded(ty: &Type) -> bool {
    layers(ty).all(|layer| match layer {
        Type::Reference(reference) => {
            is_text_or_bytes(&reference.elem)
                && reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident != "static")
        }
        _ => true,
    })
}

fn implied_form(ty: &Type) -> Option<String> {
    let borrows = |layer: &Type| match outermost(layer) {
        Some((name, arguments)) if name == "Cow" => match arguments[..] {
            [GenericArgument::Lifetime(lifetime), GenericArgument::Type(inner)] => {
                lifetime.ident != "static" && is_text_or_bytes(inner)
            }
            _ => false,
        },
        _ => false,
    };
    match layers(ty).last() {
        Some(innermost) if is_called(innermost, "u8") => Some("Int".into()),
        _ => layers(ty).any(borrows).then(|| "Borrowed".into()),
    }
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
                self.adapters.push((
                    marker.clone(),
                    Adapter {
                        path,
                        value: adapted(ty).clone(),
                        wire_form: tokens(stated.map(|form| format!("{FORMS}{form}"))),
                    },
                ));
                Some(marker.to_string())
            }
            None => stated
                .or(form.innermost)
                .or_else(|| implied_form(ty))
                .map(|form| format!("{FORMS}{form}")),
        };
        Value {
            ty: ty.clone(),
            form: tokens(form.spell(FORMS)),
            innermost_form: tokens(form.innermost),
            is_foreign,
            members: Vec::new(),
            expected: None,
            held_default: None,
        }
    }
}

/// The `with` of a whole type.
pub fn adapter(settings: &mut Settings<'_>, ident: &syn::Ident) -> Option<Adapter> {
    let path = adapter_path(settings)?;
    Some(Adapter {
        path,
        value: syn::parse_quote!(#ident),
        wire_form: tokens(stated_form(settings, None).map(|form| format!("{FORMS}{form}"))),
    })
}

/// serde's users will write it in quotes.
fn adapter_path(settings: &mut Settings<'_>) -> Option<Type> {
    let setting = settings.take("with")?;
    let quoted = syn::parse2::<LitStr>(setting.value.clone()).and_then(|text| text.parse());
    quoted.ok().or_else(|| settings.value(&setting, "MyAdapter"))
}

/// `ty` is the type that takes the form, where that can be seen.
fn stated_form(settings: &mut Settings<'_>, ty: Option<&Type>) -> Option<String> {
    let mistakes = settings.mistakes;
    let (precision, scale, size, unit) = (
        settings.number("precision"),
        settings.number("scale"),
        settings.number("fixed"),
        settings.string("unit"),
    );
    let innermost =
        ty.and_then(|ty| outermost(layers(ty).last()?)).map(|(name, _)| name).unwrap_or_default();
    let is_primitive = ["String", "str", "bool", "i32", "i64", "u32", "u64", "f32", "f64"]
        .contains(&innermost.as_str());
    match (precision, scale, size, unit) {
        (None, None, None, None) => None,
        (Some((_, at)), ..) if is_primitive => mistakes.add(
            at,
            format!("`{innermost}` is not a decimal: use `Decimal`, or convert with `with`"),
        ),
        (Some((0, at)), ..) => mistakes.add(at, "a decimal has at least one digit"),
        (Some((precision, _)), Some((scale, at)), ..) if scale > precision => mistakes.add(
            at,
            format!("the scale counts towards the precision, so it can be at most {precision}"),
        ),
        (Some((precision, _)), _, Some((size, at)), None)
            if f64::from(precision) > std::f64::consts::LOG10_2 * (8.0 * f64::from(size) - 1.0) =>
        {
            mistakes.add(
                at,
                format!(
                    "{size} bytes cannot hold {precision} digits: raise `fixed`, or lower \
                     `precision`"
                ),
            )
        }
        (Some((precision, _)), scale, size, None) => Some(format!(
            "Decimal<{precision}, {}, {}>",
            scale.map_or(0, |(scale, _)| scale),
            size.map_or(0, |(size, _)| size)
        )),
        (None, Some((_, at)), ..) => {
            mistakes.add(at, "a decimal also needs `precision`, its number of digits")
        }
        (None, None, Some((size, _)), None) => Some(format!("Fixed<{size}>")),
        (None, None, None, Some(unit))
            if is_primitive
                || ["Millis", "Micros", "Nanos"]
                    .iter()
                    .any(|suffix| innermost.ends_with(suffix)) =>
        {
            mistakes.add(
                unit,
                "`unit` is for jiff's and chrono's times: avro-wire's own, such as \
                 `TimestampMillis`, carry theirs",
            )
        }
        (None, None, None, Some(unit)) => match unit.value().as_str() {
            "millis" => Some("Millis".into()),
            "micros" => Some("Micros".into()),
            "nanos" => Some("Nanos".into()),
            _ => mistakes.add(unit, "the units are \"millis\", \"micros\" and \"nanos\""),
        },
        (.., Some(unit)) => {
            mistakes.add(unit, "`unit` is for times, which have no `precision` and no `fixed`")
        }
    }
}
