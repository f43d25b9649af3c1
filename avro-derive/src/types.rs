//! What a macro can tell from how a type is written.

use syn::{GenericArgument, Ident, PathArguments, Type, TypePath};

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

pub fn layers(ty: &Type) -> impl Iterator<Item = &Type> {
    std::iter::successors(Some(ty), |ty| contained(ty))
}

/// The names of a type's layers, outermost first, such as `Option`, `Vec` and `Decimal`.
pub fn names(ty: &Type) -> Vec<String> {
    let bytes =
        layers(ty).last().filter(|innermost| is_called(innermost, "Vec")).map(|_| "u8".into());
    layers(ty).filter_map(|layer| Some(outermost(layer)?.0)).chain(bytes).collect()
}

/// Whether the type is no container of others. `Vec<u8>` is none.
pub fn is_innermost(ty: &Type) -> bool {
    outermost(ty)
        .is_some_and(|(name, given)| given.is_empty() || (name == "Vec" && layers(ty).count() == 1))
}

/// Whether a type has an associated type of `parameter` in it, such as `T::Id`.
pub fn has_projection(ty: &Type, parameter: &Ident) -> bool {
    let projects = |layer: &Type| {
        let Type::Path(TypePath { qself, path, .. }) = layer else { return false };
        qself.is_some() || (path.segments.len() > 1 && path.segments[0].ident == *parameter)
    };
    let arguments = outermost(ty).into_iter().flat_map(|(_, given)| given);
    let mut inner = arguments.filter_map(|given| {
        if let GenericArgument::Type(inner) = given { Some(inner) } else { None }
    });
    layers(ty).any(projects) || inner.any(|inner| has_projection(inner, parameter))
}

/// The type that a field's adapter is for. It must be spelled out: an impl for the `Value` of
/// another crate's adapter could overlap any other.
pub fn adapted(ty: &Type) -> &Type {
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

pub fn implied_form(ty: &Type) -> Option<String> {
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
