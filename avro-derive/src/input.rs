//! A declaration with every decision made, so that emitting cannot fail.

use proc_macro2::TokenStream;
use syn::{Generics, Ident, LitByteStr, LitStr, Type, Visibility};

/// A member of a JSON object in the schema.
pub type Member = (String, avro_model::Json);

#[derive(Clone)]
pub struct Input {
    pub ident: Ident,
    pub generics: Generics,
    pub origin: Origin,
    pub view: View,
    pub shape: Shape,
    /// What errors call the type: its simple Avro name, or else its Rust name.
    pub label: String,
    /// False for a type that must contain itself, or something empty.
    pub has_values: bool,
    /// Whether the derive implements `Debug`, in order to hide them.
    pub has_secrets: bool,
    /// The properties that make a field a secret. Only the whole schema shows those of a field's type.
    pub secret_marks: Vec<avro_model::__private::Mark>,
    /// A type for each field's `with`, to stand in its form, and what that type means.
    pub adapters: Vec<(Ident, Adapter)>,
}

/// Where the schema comes from.
#[derive(Clone)]
pub enum Origin {
    /// The Rust declaration. A union and a newtype have no head.
    Code(Option<Head>),
    /// A file, whose `json` has every type that it uses.
    Bound { name: Option<Named>, json: String, files: Vec<String> },
    /// `avro-codegen`. A union inside another type has no definition.
    Generated {
        name: Option<Named>,
        definition: Option<LitStr>,
        default: Option<LitByteStr>,
        has_serde: bool,
        has_json_schema: bool,
        /// Whether it is one of Debezium's envelopes.
        is_envelope: bool,
        /// For the row of an envelope, the positions of the columns that can hold a placeholder.
        long_columns: Option<Vec<usize>>,
    },
}

impl Origin {
    /// The name that a file gives the type.
    pub fn name(&self) -> Option<&Named> {
        match self {
            Self::Bound { name, .. } | Self::Generated { name, .. } => name.as_ref(),
            Self::Code(_) => None,
        }
    }
}

#[derive(Clone)]
pub struct Named {
    pub full_name: String,
    pub schema_hash: u64,
}

/// What a hand-written named type says of itself.
#[derive(Clone)]
pub struct Head {
    pub name: String,
    pub namespace: Option<String>,
    /// Members of its JSON object.
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub enum View {
    /// The type is its own view.
    Own,
    /// That too, and the generator gave it a view's name.
    Alias,
    /// The generator declared this one.
    Generated(Ident),
    /// The derive declares this one.
    Derived { ident: Ident, visibility: Visibility, derives: Vec<syn::Path> },
    /// The type is the view of this one.
    Of(Ident),
}

#[derive(Clone)]
pub enum Shape {
    Record(Fields),
    /// One field, and nothing more on the wire.
    Newtype(Fields),
    Enum(Vec<Variant<()>>),
    Union(Vec<Variant<Branch>>),
    Adapted(Box<Adapter>),
}

#[derive(Clone, Default)]
pub struct Fields {
    /// In the schema's order.
    pub written: Vec<Field>,
    pub skipped: Vec<(syn::Member, Type)>,
}

#[derive(Clone)]
pub struct Field {
    pub member: syn::Member,
    pub visibility: Visibility,
    pub name: String,
    pub value: Value,
    /// Members of its JSON object, besides the name, the type and `default`.
    pub members: Vec<Member>,
    /// An expression of its type.
    pub default: Option<TokenStream>,
    /// Whether that is the type's `Default`.
    pub needs_default_trait: bool,
}

impl Field {
    /// A field with no default and no other members.
    pub fn new(declared: &syn::Field, member: syn::Member, name: String, value: Value) -> Self {
        let (visibility, members) = (declared.vis.clone(), Vec::new());
        Self { member, visibility, name, value, members, default: None, needs_default_trait: false }
    }
}

#[derive(Clone)]
pub struct Variant<V> {
    pub ident: Ident,
    pub name: String,
    /// Whether the generator chose it to start decoding from.
    pub is_blank: bool,
    pub content: V,
}

#[derive(Clone)]
pub enum Branch {
    Null,
    Value(Box<Value>),
    Record(Head, Fields),
}

impl<V> Variant<V> {
    pub fn new(declared: &syn::Variant, name: String, content: V) -> Self {
        Self { ident: declared.ident.clone(), name, is_blank: false, content }
    }
}

impl Branch {
    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    fn fields(&self) -> Option<&Fields> {
        if let Self::Record(_, fields) = self { Some(fields) } else { None }
    }
}

/// A Rust type where it is used.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    /// The marker from `avro_wire::form`, unless it is the plain one.
    pub form: Option<TokenStream>,
    /// The marker that reaches the innermost type.
    pub innermost_form: Option<TokenStream>,
    /// A foreign type is the same in a view, and brings its own serde.
    pub is_foreign: bool,
    /// Whether `Debug` hides it.
    pub is_redacted: bool,
    /// Members to add to the JSON of its type.
    pub members: Vec<Member>,
    pub expected: Option<Expected>,
    /// The arguments of `Outline::holds` for a default that a user's type must hold, and the
    /// complaint if it does not.
    pub held_default: Option<(proc_macro2::Group, String)>,
}

/// What a schema file says that a value is.
#[derive(Clone)]
pub struct Expected {
    /// A pattern of the hashes that its outline may have.
    pub hashes: proc_macro2::Group,
    pub complaint: String,
}

#[derive(Clone)]
pub struct Adapter {
    pub path: Type,
    /// The type that it converts.
    pub value: Type,
    pub wire_form: Option<TokenStream>,
}

impl Head {
    /// As far as it is known without the type that holds this one.
    pub fn full_name(&self) -> String {
        avro_model::Name::new(&self.name, self.namespace.as_deref().unwrap_or_default()).to_string()
    }
}

impl Input {
    /// Every value that is written, in any field or branch.
    pub fn values(&self) -> Vec<&Value> {
        let bare = self.branches().filter_map(Branch::value);
        self.fields().map(|field| &field.value).chain(bare).collect()
    }

    fn branches(&self) -> impl Iterator<Item = &Branch> {
        let variants = if let Shape::Union(variants) = &self.shape { &variants[..] } else { &[] };
        variants.iter().map(|variant| &variant.content)
    }

    pub fn field_lists(&self) -> impl Iterator<Item = &Fields> {
        let own = match &self.shape {
            Shape::Record(fields) | Shape::Newtype(fields) => Some(fields),
            _ => None,
        };
        own.into_iter().chain(self.branches().filter_map(Branch::fields))
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.field_lists().flat_map(|fields| &fields.written)
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.origin, Origin::Generated { .. })
    }

    /// Whether it has parameters other than lifetimes.
    pub fn is_generic(&self) -> bool {
        self.generics.params.len() > self.generics.lifetimes().count()
    }
}
