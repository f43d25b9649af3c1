//! The Rust to be written, with every decision made. Its names are valid Rust.

use avro_model::__private::Scalar;
use syn::{Attribute, Path};

use crate::options::{BytesType, MapType, StringType};

/// A struct or an enum.
pub(crate) struct Declaration {
    pub module: Vec<String>,
    pub name: String,
    /// The full name and the schema hash; absent for a union, and for a file's unnamed type.
    pub avro_name: Option<(String, u64)>,
    /// Absent for a union inside another type, whose definition covers it.
    pub definition: Option<String>,
    pub doc: Option<String>,
    /// Its path, if another crate declares it.
    pub extern_path: Option<Path>,
    pub has_values: bool,
    pub has_serde: bool,
    pub has_json_schema: bool,
    pub has_builder: bool,
    /// Whether it is one of Debezium's envelopes.
    pub is_envelope: bool,
    /// For the row of an envelope, the positions of the columns that can hold a placeholder.
    pub long_columns: Option<Vec<usize>>,
    pub abilities: Abilities,
    pub view: View,
    /// The user's, for the owned type.
    pub derives: Vec<Path>,
    pub attributes: Vec<Attribute>,
    pub body: Body,
}

/// What a type's contents allow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Abilities {
    /// `Eq`, `Ord` and `Hash`.
    pub is_ordered: bool,
    pub borrows: bool,
    pub view_is_copy: bool,
}

pub(crate) enum View {
    None,
    /// A record that borrows nothing. Its view's name is an alias, so that code which uses it
    /// keeps compiling when the record gains a string.
    Alias(String),
    Borrowing(String),
}

pub(crate) enum Body {
    Record(Vec<Member<Field>>),
    Enum {
        symbols: Vec<Member<()>>,
        default: Option<usize>,
    },
    /// `blank` is set where starting from the first branch would be endless or costly.
    Union {
        branches: Vec<Member<Value>>,
        blank: Option<usize>,
    },
    Newtype(Value),
}

impl Body {
    pub fn values(&self) -> Vec<&Value> {
        match self {
            Self::Record(fields) => fields.iter().map(|field| &field.content.value).collect(),
            Self::Enum { .. } => Vec::new(),
            Self::Union { branches, .. } => branches.iter().map(|branch| &branch.content).collect(),
            Self::Newtype(inner) => vec![inner],
        }
    }
}

/// A field or a variant.
pub(crate) struct Member<T> {
    pub name: String,
    pub avro_name: String,
    pub doc: Option<String>,
    pub attributes: Vec<Attribute>,
    pub content: T,
}

pub(crate) struct Field {
    pub value: Value,
    pub encoded_default: Option<Vec<u8>>,
    /// For a type of the user's, which may be narrower than the schema's.
    pub demand: Option<Demand>,
}

/// What a type must hold to hold a default.
pub(crate) struct Demand {
    pub numbers: Vec<i64>,
    /// Of a default that is an array.
    pub length: Option<usize>,
    pub complaint: String,
}

/// A type where it is used.
pub(crate) struct Value {
    pub ty: Type,
    pub form: avro_model::__private::Form,
    /// For a type that is the user's or another crate's: the hashes that it may have, and the
    /// error if it has another.
    pub foreign: Option<(std::collections::BTreeSet<u64>, String)>,
    /// Whether `Debug` hides it.
    pub is_redacted: bool,
}

pub(crate) enum Type {
    /// As it is in a view too.
    Scalar(Scalar),
    String(StringType),
    Bytes(BytesType),
    /// A time of jiff's or chrono's: the module that has it, and its name.
    Time(&'static [&'static str], &'static str),
    /// The user's.
    Custom(Box<syn::Type>),
    /// The declaration at this position.
    Declared(usize),
    Option(Box<Type>),
    Vec(Box<Type>),
    Box(Box<Type>),
    Map(MapType, StringType, Box<Type>),
}

impl Type {
    /// This type and those inside it, outermost first.
    pub fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |ty| match ty {
            Self::Option(inner) | Self::Vec(inner) | Self::Box(inner) | Self::Map(.., inner) => {
                Some(inner)
            }
            _ => None,
        })
    }
}
