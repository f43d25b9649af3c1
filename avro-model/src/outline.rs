//! What the compiler can know of a type's schema. A derive cannot see other types, so it compares
//! these constants to find a field of the wrong type or an impossible union.

use std::collections::{BTreeSet, HashMap};

use crate::components::components;
use crate::fingerprint::crc64_avro;
use crate::print::{Style, print};
use crate::{Graph, Kind, Logical, NodeId};

/// A type's structure and logical types, as hashes.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// Equal for types that have the same bytes and the same meaning.
    pub hash: u64,
    /// Why no schema can describe the type.
    pub flaw: Option<&'static str>,
    /// What tells it from other branches of a union; zero where that is not known.
    branch: u64,
    /// How many branches it has, if it is a union.
    branches: Option<u32>,
    has_null: bool,
    /// Whether it or one of its branches is named, and whether one has a logical type.
    is_named: bool,
    is_logical: bool,
    /// The least and the greatest whole number that the Rust type holds, in any item or branch.
    range: (i128, i128),
    /// The one length that the Rust type's array can have.
    length: Option<usize>,
}

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

const fn mix(one: u64, other: u64) -> u64 {
    crc64_avro(&((one as u128) << 64 | other as u128).to_le_bytes()).wrapping_mul(BASE)
}

impl Outline {
    /// The union without branches, to which [`Outline::or`] adds.
    pub const UNION: Self = Self { branches: Some(0), is_named: false, ..Self::UNKNOWN };
    /// A named type whose name depends on generic arguments.
    pub const UNKNOWN: Self = Self {
        hash: 0,
        flaw: None,
        branch: 0,
        branches: None,
        has_null: false,
        is_named: true,
        is_logical: false,
        range: (i128::MIN, i128::MAX),
        length: None,
    };

    /// Debezium's `VariableScaleDecimal`, as a number.
    pub const DECIMAL_RECORD: Self = Self::named(crate::connect::VARIABLE_SCALE_DECIMAL, 0);

    /// A primitive type.
    pub const fn primitive(name: &str) -> Self {
        let branch = crc64_avro(name.as_bytes());
        Self {
            hash: branch,
            branch,
            has_null: branch == crc64_avro(b"null"),
            is_named: false,
            ..Self::UNKNOWN
        }
    }

    /// A named type, with its [`Outlines::schema_hash`].
    pub const fn named(full_name: &str, schema_hash: u64) -> Self {
        let branch = crc64_avro(full_name.as_bytes());
        Self { hash: mix(branch, schema_hash), branch, ..Self::UNKNOWN }
    }

    /// A fixed, whatever its name.
    pub const fn fixed(size: usize) -> Self {
        Self { hash: mix(crc64_avro(b"fixed"), size as u64), ..Self::UNKNOWN }
    }

    /// This fixed under a name that was not taken from a schema file.
    #[must_use]
    pub const fn called(self, full_name: &str) -> Self {
        Self { branch: crc64_avro(full_name.as_bytes()), ..self }
    }

    /// An `array` or a `map` of this type.
    #[must_use]
    pub const fn inside(self, container: &str) -> Self {
        let outer = Self::primitive(container);
        Self { hash: mix(outer.hash, self.hash), flaw: self.flaw, range: self.range, ..outer }
    }

    /// This type with a logical type other than decimal.
    #[must_use]
    pub const fn logical(self, name: &str) -> Self {
        Self { hash: mix(self.hash, crc64_avro(name.as_bytes())), is_logical: true, ..self }
    }

    /// This type as a decimal.
    #[must_use]
    pub const fn decimal(self, precision: u32, scale: i32) -> Self {
        Self { hash: mix(self.hash, mix(precision as u64, scale as u64)), is_logical: true, ..self }
    }

    /// This union with one more branch, or with the branches of another.
    #[must_use]
    pub const fn or(self, next: Self) -> Self {
        let (Some(before), added) =
            (self.branches, if let Some(count) = next.branches { count } else { 1 })
        else {
            return Self::UNION.or(self).or(next);
        };
        let union = Self {
            hash: self.hash.wrapping_mul(BASE.wrapping_pow(added)).wrapping_add(next.hash),
            flaw: if self.flaw.is_some() { self.flaw } else { next.flaw },
            branch: 0,
            branches: Some(before + added),
            has_null: self.has_null || next.has_null,
            is_named: self.is_named || next.is_named,
            is_logical: self.is_logical || next.is_logical,
            length: if self.length.is_some() { self.length } else { next.length },
            // Of several branches with numbers, any may be the one that a default is of.
            range: match (before, self.has_null, next.has_null) {
                (0, ..) | (1, true, _) => next.range,
                (.., true) if added == 1 => self.range,
                _ => Self::UNKNOWN.range,
            },
        };
        union.flawed_if(
            self.has_null && next.has_null,
            "a union cannot hold null twice: remove one `Option`, or put the inner one in a struct",
        )
    }

    /// This type with custom properties, among which may be a `logicalType`.
    #[must_use]
    pub const fn annotated(self, sets_logical: bool) -> Self {
        Self { is_logical: self.is_logical || sets_logical, ..self }
            .flawed_if(
                self.is_named,
                "a named type's properties belong to its own declaration: put `property` there",
            )
            .flawed_if(
                self.is_logical && sets_logical,
                "this type has a logical type already, which its bytes follow: choose one with \
                 `unit` or another type",
            )
    }

    /// This int or long as a Rust type that holds only these numbers.
    #[must_use]
    pub const fn within(self, least: i128, most: i128) -> Self {
        Self { range: (least, most), ..self }
    }

    /// This array as a Rust type that may have only one length.
    #[must_use]
    pub const fn of_length(self, length: Option<usize>) -> Self {
        Self { length, ..self }
    }

    /// Whether the Rust type holds a default with these whole `numbers`, and this `length` if it is an array.
    pub const fn holds(self, mut numbers: &[i128], length: Option<usize>) -> bool {
        while let [number, rest @ ..] = numbers {
            if *number < self.range.0 || *number > self.range.1 {
                return false;
            }
            numbers = rest;
        }
        !matches!((self.length, length), (Some(own), Some(given)) if own != given)
    }

    /// In a constant, this makes a flaw a compile error.
    #[track_caller]
    pub const fn require_flawless(self) {
        if let Some(flaw) = self.flaw {
            panic!("{}", flaw)
        }
    }

    /// This type, with a flaw if `is_flawed`.
    #[must_use]
    pub const fn flawed_if(self, is_flawed: bool, flaw: &'static str) -> Self {
        if is_flawed { Self { flaw: Some(flaw), ..self } } else { self }
    }

    /// The branch at `position` of an enum's, with a flaw if it cannot stand beside those before it.
    pub const fn as_branch(all: &[Self], position: usize) -> Self {
        let (this, mut earlier) = (all[position], 0);
        while earlier < position && (this.branch == 0 || all[earlier].branch != this.branch) {
            earlier += 1;
        }
        this.flawed_if(
            this.branches.is_some(),
            "a union cannot hold another union: give this variant named fields, which makes it a \
             record",
        )
        .flawed_if(
            earlier < position,
            "an earlier variant has the same Avro type: give this one named fields, which makes \
             it a record",
        )
    }
}

/// The outlines of a graph's types.
pub struct Outlines<'g> {
    graph: &'g Graph,
    positions: HashMap<NodeId, usize>,
    schema_hashes: Vec<u64>,
}

impl<'g> Outlines<'g> {
    /// Hashes each definition.
    pub fn new(graph: &'g Graph) -> Self {
        let positions: HashMap<_, _> = graph.named_types().map(|(_, id)| id).zip(0..).collect();
        let definition = |id: NodeId| {
            let (mut pending, mut uses) = (graph[id].kind.children(), Vec::new());
            while let Some(inner) = pending.pop() {
                match positions.get(&inner) {
                    Some(position) => uses.push(*position),
                    None => pending.extend(graph[inner].kind.children()),
                }
            }
            (mix(crc64_avro(print(graph, id, Style::OwnResolution).as_bytes()), 0), uses)
        };
        let (own_hashes, uses): (Vec<_>, Vec<_>) =
            graph.named_types().map(|(_, id)| definition(id)).unzip();
        let mut schema_hashes = vec![0; uses.len()];
        // The types of a cycle reach the same ones and share a hash. Theirs are still zero here.
        for component in components(&uses) {
            let hash = |member: &usize| {
                uses[*member].iter().map(|used| schema_hashes[*used]).fold(own_hashes[*member], mix)
            };
            let sum = component.iter().map(hash).fold(0, u64::wrapping_add);
            component.iter().for_each(|member| schema_hashes[*member] = sum);
        }
        Self { graph, positions, schema_hashes }
    }

    /// A hash of all that resolution looks at, in a named type and in every type that it reaches.
    pub fn schema_hash(&self, named: NodeId) -> u64 {
        self.schema_hashes[self.positions[&named]]
    }

    /// The hashes that a Rust type for `id` may have. A fixed can be a named type or its bare value,
    /// and a Connect type can be raw.
    pub fn accepted(&self, id: NodeId) -> BTreeSet<u64> {
        let ways = [(true, true), (true, false), (false, true), (false, false)];
        ways.map(|(names_fixed, is_raw)| self.outline(id, names_fixed, is_raw).hash).into()
    }

    fn outline(&self, id: NodeId, names_fixed: bool, is_raw: bool) -> Outline {
        let (node, inner) = (&self.graph[id], |id: &NodeId| self.outline(*id, names_fixed, is_raw));
        let structure = match (&node.kind, node.name()) {
            _ if node.is_decimal_record() && !is_raw => return Outline::DECIMAL_RECORD,
            (Kind::Fixed(size), _) if !names_fixed => Outline::fixed(*size),
            (_, Some(name)) => return Outline::named(name.full(), self.schema_hash(id)),
            (Kind::Array(item) | Kind::Map(item), _) => inner(item).inside(node.kind.type_name()),
            (Kind::Union(branches), _) => {
                branches.iter().map(inner).fold(Outline::UNION, Outline::or)
            }
            (kind, _) => Outline::primitive(kind.type_name()),
        };
        match node.logical_for_rust(is_raw) {
            Some(Logical::Decimal { precision, scale }) => structure.decimal(precision, scale),
            Some(logical) => structure.logical(logical.name()),
            None => structure,
        }
    }
}
