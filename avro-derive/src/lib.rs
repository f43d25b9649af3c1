//! The derive behind `avro-wire`: the only place that emits encode and decode code.
//!
//! `read` turns a declaration into an `Input`, whether a person wrote it, bound it to a file, or
//! `avro-codegen` generated it, and `emit` turns that into impls. A derive cannot see other types,
//! so the emitted code dispatches through `avro-wire`'s traits, with one call per field.

mod emit;
mod input;
mod read;
mod types;

/// Gives a struct or an enum its schema and its codec.
///
/// | Attribute | On | Meaning |
/// | --- | --- | --- |
/// | `schema = "x.avsc"` | a type | Binds it to a file or a folder, which then is the schema. |
/// | `name = ".."`, `namespace = ".."` | a type, a variant with fields | Its Avro name. With `schema`, `name` picks the type. |
/// | `rename = ".."` | a field, a variant | Its Avro name. |
/// | `rename_all = ".."`, `rename_all_fields = ".."` | a type | As in serde. |
/// | `alias = ".."` | a type, a field | A former name. It may be repeated. |
/// | `default`, `default = expression` | a field | Its value when the writer lacks it. |
/// | `default` | a struct | Each field's default is that of the struct's `Default`. |
/// | `default` | a unit variant | The symbol for those that this enum lacks. |
/// | `doc = ".."` | a type, a field | Replaces the doc comment. |
/// | `skip` | a field | It is not in the schema, and decodes as its `Default`. |
/// | `skip = false` | a field, a variant | It is in the schema, although serde skips it. |
/// | `with = Adapter` | a type, a field | It travels as another type. |
/// | `precision = 10`, `scale = 2` | a field | A decimal's digits. |
/// | `unit = "millis"` | a field | The unit of a time of jiff's or chrono's; or `micros`, `nanos`. |
/// | `fixed = 16` | a field | A decimal, a UUID or a `Vec<u8>` is a fixed of this size. |
/// | `property(key = value)` | a type, a field | Custom properties. |
/// | `type_property(key = value)` | a field | Custom properties of its type. |
/// | `redact` | a field, a variant, a type | `Debug` hides it, or all fields. Do not derive `Debug` too. |
/// | `redact(key = value)` | a type | The same for the fields that have this property. |
/// | `transparent` | a struct | It is its only field, as a newtype is. |
/// | `view`, `view = Name`, `view_derive(..)` | a type | Also declares a view that borrows. |
/// | `ignore_serde` | a type, a field, a variant | Its serde attributes are for other formats, but for `skip` and `skip_serializing`. |
#[proc_macro_derive(AvroSchema, attributes(avro))]
pub fn derive_avro_schema(declaration: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse(declaration).and_then(|declaration| read::input(&declaration));
    input.map_or_else(syn::Error::into_compile_error, |input| emit::all(&input)).into()
}
