//! Avro names to Rust identifiers that are valid, distinct and independent of file order.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

/// The keywords of editions 2021 and 2024 that can be raw identifiers.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    UpperCamel,
}

impl Case {
    pub fn apply(self, name: &str) -> String {
        let convert = |name: &str| match self {
            Self::Snake => name.to_snake_case(),
            Self::UpperCamel => name.to_upper_camel_case(),
        };
        let mut converted = convert(name);
        converted.retain(unicode_ident::is_xid_continue);
        match converted.as_str() {
            "" => convert("unnamed"),
            "self" | "Self" | "super" | "crate" => converted + "_",
            _ if converted.starts_with(unicode_ident::is_xid_start) => converted,
            _ => format!("_{converted}"),
        }
    }
}

/// The identifiers taken in one module, struct or enum.
#[derive(Default)]
pub struct Scope {
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl Scope {
    /// Names siblings. Of those that clash, one that is already spelled as Rust keeps its name, or
    /// else the first in alphabetical order; the others are numbered.
    pub fn claim_all(&mut self, names: &[&str], case: Case) -> Vec<String> {
        let wanted: Vec<_> = names.iter().map(|name| case.apply(name)).collect();
        let mut order: Vec<_> = (0..names.len()).collect();
        order.sort_by_key(|&index| (wanted[index] != names[index], names[index]));
        order.retain(|&index| !self.taken.insert(wanted[index].clone()));
        let mut claimed: Vec<_> = wanted.iter().map(|name| escape_keyword(name)).collect();
        for index in order {
            claimed[index] = self.claim(&wanted[index], case);
        }
        claimed
    }

    /// Takes an identifier that is already in `case`, numbering it if need be.
    pub fn claim(&mut self, wanted: &str, case: Case) -> String {
        let ends_in_digit = wanted.ends_with(|last: char| last.is_ascii_digit());
        let separator = if ends_in_digit || matches!(case, Case::Snake) { "_" } else { "" };
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.last_numbers.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{}{separator}{number}", wanted.trim_end_matches('_'));
        }
        escape_keyword(&name)
    }
}

fn escape_keyword(name: &str) -> String {
    if KEYWORDS.binary_search(&name).is_ok() { format!("r#{name}") } else { name.to_owned() }
}
