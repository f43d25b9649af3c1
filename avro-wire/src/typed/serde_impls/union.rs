//! Unions, as variants tagged by branch name. In human-readable formats null is just null.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{As, DeserializeAs, SerializeAs, Variant};

/// The names in a union.
pub trait UnionShape {
    /// The Rust name, for formats that want one.
    const NAME: &'static str;
    /// Each branch's full name, or the name of its type.
    const BRANCHES: &'static [&'static str];
    /// Whether one of them is null.
    const HAS_NULL: bool;
}

/// A union that serde can build.
pub trait DeserializeUnion: UnionShape + Sized {
    /// The null variant, if there is one.
    fn null() -> Option<Self>;

    /// Deserializes the value of `branch`, which is a valid position.
    fn deserialize_branch_at<'de, A: VariantAccess<'de>>(
        branch: usize,
        access: A,
    ) -> Result<Self, A::Error>;
}

/// Serializes the null branch, which is at `branch`.
pub fn serialize_null<U: UnionShape, S: Serializer>(
    branch: usize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        serializer.serialize_none()
    } else {
        serializer.serialize_unit_variant(U::NAME, branch as u32, U::BRANCHES[branch])
    }
}

/// Serializes any other branch.
pub fn serialize_branch<U: UnionShape, T: SerializeAs<F>, F, S: Serializer>(
    branch: usize,
    value: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let tagged =
        Tagged { union: U::NAME, branch, tag: U::BRANCHES[branch], value: As::<_, F>::new(value) };
    if U::HAS_NULL && serializer.is_human_readable() {
        serializer.serialize_some(&tagged)
    } else {
        tagged.serialize(serializer)
    }
}

struct Tagged<V> {
    union: &'static str,
    branch: usize,
    tag: &'static str,
    value: V,
}

impl<V: Serialize> Serialize for Tagged<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_variant(self.union, self.branch as u32, self.tag, &self.value)
    }
}

/// A union's `deserialize`.
pub fn deserialize_union<'de, U: DeserializeUnion, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<U, D::Error> {
    match U::null() {
        Some(null) if deserializer.is_human_readable() => {
            Ok(Option::<Branch<U>>::deserialize(deserializer)?.map_or(null, |branch| branch.0))
        }
        _ => Branch::deserialize(deserializer).map(|branch| branch.0),
    }
}

/// Deserializes the value of a branch that is not null.
pub fn deserialize_branch<'de, U, T: DeserializeAs<F>, F, A: VariantAccess<'de>>(
    access: A,
    variant: fn(T) -> U,
) -> Result<U, A::Error> {
    Ok(variant(access.newtype_variant::<As<T, F>>()?.0))
}

struct Branch<U>(U);

impl<'de, U: DeserializeUnion> Deserialize<'de> for Branch<U> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_enum(U::NAME, U::BRANCHES, BranchVisitor(PhantomData)).map(Self)
    }
}

struct BranchVisitor<U>(PhantomData<U>);

impl<'de, U: DeserializeUnion> Visitor<'de> for BranchVisitor<U> {
    type Value = U;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a branch of {}, tagged with its name", U::NAME)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<U, A::Error> {
        let (branch, variant) = access.variant_seed(Variant(U::BRANCHES))?;
        U::deserialize_branch_at(branch, variant)
    }
}
