//! Checks each field's default against its type, by encoding it. Whoever needs a default later
//! decodes those bytes, so its rules exist only here.

mod logical;

use std::collections::{BTreeMap, HashMap, HashSet};

use self::logical::Misfit;
use crate::{Diagnostic, Field, Graph, Json, Kind, Node, NodeId, closest};

/// A default that leaves out fields takes in their defaults, and a union tries its branches in
/// turn, so a short text can ask for exponential work. This much, in values tried and bytes
/// copied, is allowed for all the defaults of a set.
const WORK_ALLOWED: usize = 32 << 20;
const WORK_PER_VALUE: usize = 8;
const DEEPEST_DEFAULT: usize = 256;

/// A field: its record's position among the nodes, and its own among the fields.
type FieldKey = (usize, usize);

pub(crate) fn encode_all(
    graph: &mut Graph,
    broken: &HashSet<NodeId>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut encoder = Encoder {
        graph,
        broken,
        diagnostics,
        encoded: HashMap::new(),
        work: 0,
        depth: 0,
        remedies: HashMap::new(),
    };
    'fields: for (record, node) in encoder.graph.nodes().iter().enumerate() {
        for (position, field) in node.fields().iter().enumerate() {
            if let Err(Misfit::TooLarge) = encoder.field((record, position)) {
                let message =
                    format!("the default of `{}` is too large or too deep to work out", field.name);
                let help = format!(
                    "defaults may expand to {} MiB in all, and nest {DEEPEST_DEFAULT} deep",
                    WORK_ALLOWED >> 20
                );
                encoder.diagnostics.push(
                    Diagnostic::error("default-too-large", message)
                        .at(field.location.clone())
                        .help(help),
                );
                break 'fields;
            }
        }
    }
    let Encoder { encoded, mut remedies, .. } = encoder;
    for (key @ (record, position), encoded) in encoded {
        if let Kind::Record { fields, .. } = &mut graph.nodes[record].kind
            && let Some(default) = &mut fields[position].default
        {
            (default.encoded, default.remedy) = (encoded, remedies.remove(&key));
        }
    }
}

struct Encoder<'g> {
    graph: &'g Graph,
    broken: &'g HashSet<NodeId>,
    diagnostics: &'g mut Vec<Diagnostic>,
    /// `None` for an invalid default, and for one in progress, which cannot contain itself.
    encoded: HashMap<FieldKey, Option<Vec<u8>>>,
    work: usize,
    depth: usize,
    /// For the invalid defaults.
    remedies: HashMap<FieldKey, String>,
}

impl Encoder<'_> {
    fn field(&mut self, key: FieldKey) -> Result<Option<&[u8]>, Misfit> {
        let field = &self.graph.nodes[key.0].fields()[key.1];
        let Some(default) = &field.default else { return Ok(None) };
        if !self.encoded.contains_key(&key) {
            self.encoded.insert(key, None);
            let mut bytes = Vec::new();
            let remedy = match self.value(field.node, &default.json, &mut bytes) {
                Ok(()) => {
                    self.encoded.insert(key, Some(bytes));
                    None
                }
                Err(Misfit::Expected(kind)) => Some(format!("write {kind}")),
                Err(Misfit::Wrong(remedy)) => Some(remedy),
                Err(Misfit::BrokenType) => None,
                Err(Misfit::TooLarge) => return Err(Misfit::TooLarge),
            };
            if let Some(remedy) = remedy {
                self.diagnostics
                    .push(self.invalid(field).at(default.location.clone()).help(&remedy));
                self.remedies.insert(key, remedy);
            }
        }
        Ok(self.encoded[&key].as_deref())
    }

    fn invalid(&self, field: &Field) -> Diagnostic {
        let (name, kind) = (&field.name, self.graph.describe(field.node));
        Diagnostic::warning(
            "invalid-default",
            format!("this default does not fit {kind}, so `{name}` has no default"),
        )
    }

    fn spend(&mut self, work: usize) -> Result<(), Misfit> {
        self.work += work;
        if self.work > WORK_ALLOWED || self.depth > DEEPEST_DEFAULT {
            Err(Misfit::TooLarge)
        } else {
            Ok(())
        }
    }

    fn value(&mut self, id: NodeId, json: &Json, out: &mut Vec<u8>) -> Result<(), Misfit> {
        self.spend(WORK_PER_VALUE + json.as_str().map_or(0, str::len))?;
        if self.broken.contains(&id) {
            return Err(Misfit::BrokenType);
        }
        self.depth += 1;
        let result = match (&self.graph[id].kind, json) {
            (Kind::Union(branches), _) => self.union(branches, json, out),
            (Kind::Record { .. }, Json::Object(members)) => self.record(id, members, out),
            (Kind::Array(item), Json::Array(items)) => {
                self.block(*item, items.iter().map(|item| (None, item)), out)
            }
            (Kind::Map(value), Json::Object(members)) => {
                // Sorted, so that equal defaults have equal bytes.
                let entries: BTreeMap<_, _> =
                    members.iter().map(|(key, value)| (Some(key.as_str()), value)).collect();
                self.work += members.len();
                self.block(*value, entries.into_iter(), out)
            }
            _ => self.scalar(&self.graph[id], json, out),
        };
        self.depth -= 1;
        result
    }

    fn scalar(&mut self, node: &Node, json: &Json, out: &mut Vec<u8>) -> Result<(), Misfit> {
        let expected = || Misfit::Expected(expectation(&node.kind).into());
        match (&node.kind, json) {
            (Kind::Null, Json::Null) => {}
            (Kind::Boolean, Json::Bool(value)) => out.push(u8::from(*value)),
            (Kind::Int, Json::Number(text)) => {
                let number = text.parse::<i32>().map_err(|_| expected())?;
                logical::check_int(node, number)?;
                write_long(number.into(), out)
            }
            (Kind::Long, Json::Number(text)) => {
                write_long(text.parse().map_err(|_| expected())?, out)
            }
            (Kind::Float | Kind::Double, Json::Number(text) | Json::String(text)) => {
                let double: f64 = text.parse().map_err(|_| expected())?;
                let is_float = matches!(node.kind, Kind::Float);
                let is_finite =
                    if is_float { (double as f32).is_finite() } else { double.is_finite() };
                if !is_finite && !matches!(text.as_str(), "NaN" | "Infinity" | "-Infinity") {
                    return Err(expected());
                } else if is_float {
                    out.extend((double as f32).to_le_bytes());
                } else {
                    out.extend(double.to_le_bytes());
                }
            }
            (Kind::String, Json::String(text) | Json::Escaped(text)) => {
                logical::check_string(node, text)?;
                write_bytes(text.as_bytes(), out);
            }
            (Kind::Bytes | Kind::Fixed(_), Json::String(text) | Json::Escaped(text)) => {
                let bytes: Result<Vec<u8>, _> = text.chars().map(u8::try_from).collect();
                let bytes = bytes.map_err(|_| expected())?;
                logical::check_bytes(node, json, &bytes)?;
                match node.kind {
                    Kind::Fixed(size) if size == bytes.len() => out.extend(bytes),
                    Kind::Fixed(size) => {
                        return Err(Misfit::Wrong(format!(
                            "write {size} characters, one per byte, not {}",
                            bytes.len()
                        )));
                    }
                    _ => write_bytes(&bytes, out),
                }
            }
            (Kind::Enum { symbols, .. }, Json::String(text) | Json::Escaped(text)) => {
                self.spend(symbols.len() / 16)?;
                let Some(index) = symbols.iter().position(|symbol| symbol == text) else {
                    self.spend(symbols.len() * WORK_PER_VALUE)?;
                    let near = closest(text, symbols.iter().map(String::as_str));
                    return Err(near.map_or_else(expected, |near| {
                        Misfit::Wrong(format!("did you mean `{near}`?"))
                    }));
                };
                write_long(index as i64, out);
            }
            _ => return Err(expected()),
        }
        Ok(())
    }

    /// The first branch that fits is the default's, as in Java 1.12.
    fn union(&mut self, branches: &[NodeId], json: &Json, out: &mut Vec<u8>) -> Result<(), Misfit> {
        let start = out.len();
        let (mut expected, mut remedy) = (Vec::new(), None);
        for (index, branch) in branches.iter().enumerate() {
            write_long(index as i64, out);
            match self.value(*branch, json, out) {
                Err(Misfit::Expected(kind)) if !expected.contains(&kind) => expected.push(kind),
                Err(Misfit::Expected(_)) => {}
                Err(Misfit::Wrong(help)) => remedy = remedy.or(Some(help)),
                settled => return settled,
            }
            out.truncate(start);
        }
        Err(match remedy {
            Some(help) => Misfit::Wrong(help),
            None if expected.is_empty() => {
                Misfit::Wrong("remove the default: an empty union has no value".into())
            }
            None => Misfit::Expected(expected.join(", or ")),
        })
    }

    fn record(
        &mut self,
        id: NodeId,
        members: &[(String, Json)],
        out: &mut Vec<u8>,
    ) -> Result<(), Misfit> {
        let fields = self.graph[id].fields();
        self.spend((members.len() + fields.len()) * WORK_PER_VALUE)?;
        let given: HashMap<&str, &Json> =
            members.iter().map(|(key, json)| (key.as_str(), json)).collect();
        for (position, field) in fields.iter().enumerate() {
            let name = &field.name;
            if let Some(json) = given.get(name.as_str()) {
                self.value(field.node, json, out)
                    .map_err(|misfit| misfit.inside(&format!("`{name}`")))?;
                continue;
            }
            let Some(bytes) = self.field((id.0, position))? else {
                return Err(Misfit::Wrong(format!(
                    "give a value for `{name}`, which has no default to fall back on"
                )));
            };
            out.extend_from_slice(bytes);
            let copied = bytes.len();
            self.spend(copied)?;
        }
        Ok(())
    }

    fn block<'j>(
        &mut self,
        id: NodeId,
        entries: impl ExactSizeIterator<Item = (Option<&'j str>, &'j Json)>,
        out: &mut Vec<u8>,
    ) -> Result<(), Misfit> {
        if entries.len() > 0 {
            write_long(entries.len() as i64, out);
        }
        for (key, json) in entries {
            if let Some(key) = key {
                self.spend(key.len())?;
                write_bytes(key.as_bytes(), out);
            }
            self.value(id, json, out).map_err(|misfit| misfit.inside("each item"))?;
        }
        out.push(0);
        Ok(())
    }
}

impl Misfit {
    fn inside(self, part: &str) -> Self {
        match self {
            Self::Expected(kind) => Self::Wrong(format!("for {part}, write {kind}")),
            other => other,
        }
    }
}

fn expectation(kind: &Kind) -> &'static str {
    match kind {
        Kind::Null => "null without quotes",
        Kind::Boolean => "true or false without quotes",
        Kind::Int => "a whole number that fits 32 bits",
        Kind::Long => "a whole number that fits 64 bits",
        Kind::Float | Kind::Double => {
            r#"a number in the type's range, "NaN", "Infinity" or "-Infinity""#
        }
        Kind::Bytes | Kind::Fixed(_) => {
            r"a string with one character from \u0000 to \u00ff per byte"
        }
        Kind::String => "a string",
        Kind::Enum { .. } => "one of the enum's symbols",
        Kind::Array(_) => "an array, such as []",
        Kind::Map(_) => "an object, such as {}",
        Kind::Record { .. } => "an object with the record's fields",
        Kind::Union(_) => "a value of one of the branches",
    }
}

fn write_long(value: i64, out: &mut Vec<u8>) {
    let mut zigzag = ((value << 1) ^ (value >> 63)).cast_unsigned();
    while zigzag >= 0x80 {
        out.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    out.push(zigzag as u8);
}

fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_long(bytes.len() as i64, out);
    out.extend_from_slice(bytes);
}
