//! The Rust to be written, with every decision made. Names are valid identifiers.

use avro_model::Logical;

/// A struct or an enum.
pub(crate) struct Declaration {
    pub module: Vec<String>,
    pub name: String,
    /// Absent for a union, and for a file's unnamed top-level type.
    pub avro_name: Option<String>,
    /// Absent for a union inside another type, whose definition covers it.
    pub definition: Option<String>,
    pub doc: Option<String>,
    pub abilities: Abilities,
    pub view: View,
    pub body: Body,
}

/// What a type's contents allow.
#[derive(Clone, Copy)]
pub(crate) struct Abilities {
    pub has_values: bool,
    /// `Eq`, `Ord` and `Hash`, which a float rules out.
    pub is_ordered: bool,
    pub is_copy: bool,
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
    Record {
        fields: Vec<Member<Type>>,
        encoded_default: Option<Vec<u8>>,
    },
    Enum {
        symbols: Vec<Member<()>>,
        default: Option<usize>,
    },
    /// `blank` is set where starting from the first branch would be endless or costly.
    Union {
        branches: Vec<Member<Type>>,
        blank: Option<usize>,
    },
    Newtype(Type),
}

/// A field or a variant.
pub(crate) struct Member<T> {
    pub name: String,
    pub avro_name: String,
    pub doc: Option<String>,
    pub value: T,
}

pub(crate) enum Type {
    Null,
    Bool,
    I32,
    I64,
    F32,
    F64,
    String,
    Bytes,
    ByteArray(usize),
    /// A fixed that is too large for the stack.
    ByteVec(usize),
    /// With the size of the fixed that it is on, if it is on one.
    Logical(Logical, Option<usize>),
    /// The declaration at this position.
    Declared(usize),
    Option {
        null_is_last: bool,
        present: Box<Type>,
    },
    Vec(Box<Type>),
    Map(Box<Type>),
    Box(Box<Type>),
}
