//! Seeded random values and versions of a schema. Values are written by the specification's
//! rules, without the code under test.

use avro_model::{Graph, Kind, Logical, NodeId};
use avro_wire::Schema;
use fastrand::Rng;
use serde_json::{Value, json};

/// `None` if the schema has no value that is small enough.
pub fn value(schema: &Schema, rng: &mut Rng) -> Option<Vec<u8>> {
    (0..20).find_map(|_| {
        let mut writer = Writer { graph: schema.graph(), rng, out: Vec::new() };
        writer.value(schema.root(), 0).map(|()| writer.out)
    })
}

pub fn varint(value: i64, out: &mut Vec<u8>) {
    let mut rest = (value << 1 ^ value >> 63) as u64;
    while rest > 0x7f {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}

struct Writer<'w> {
    graph: &'w Graph,
    rng: &'w mut Rng,
    out: Vec<u8>,
}

impl Writer<'_> {
    fn long(&mut self, value: i64) {
        varint(value, &mut self.out);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.long(bytes.len() as i64);
        self.out.extend(bytes);
    }

    fn text(&mut self) -> String {
        let letters: &[char] =
            if self.rng.bool() { &['a', 'Z', ' '] } else { &['a', 'я', '注', '😀'] };
        let longest = [5, 20, 150][self.rng.usize(..3)];
        (0..self.rng.usize(..longest)).map(|_| letters[self.rng.usize(..letters.len())]).collect()
    }

    fn unscaled(&mut self, precision: u32, size: usize) -> Vec<u8> {
        let bound = 10_i128.pow(self.rng.u32(1..=precision.min(38)));
        let value = self.rng.i128(1 - bound..bound);
        let fewest =
            (1..16).find(|bytes| (-1..=0).contains(&(value >> (8 * bytes - 1)))).unwrap_or(16);
        (0..size.max(fewest)).rev().map(|byte| (value >> (8 * byte).min(127)) as u8).collect()
    }

    fn value(&mut self, id: NodeId, depth: usize) -> Option<()> {
        let node = &self.graph[id];
        let (shift, noise) = (self.rng.u32(..64), self.rng.i64(..));
        match (&node.kind, node.logical) {
            _ if depth > 30 => return None,
            (Kind::Null, _) => {}
            (Kind::Boolean, _) => self.out.push(noise as u8 & 1),
            (Kind::Int, _) => self.long((noise as i32 >> (shift / 2)).into()),
            (Kind::Long, _) => self.long(noise >> shift),
            (Kind::Float, _) => self.out.extend((noise as f32 / 7.0).to_le_bytes()),
            (Kind::Double, _) => self.out.extend((noise as f64 / 7.0).to_le_bytes()),
            (Kind::String, Some(Logical::Uuid)) => {
                self.bytes(format!("{:08x}-0000-4000-8000-0123456789ab", noise as u32).as_bytes())
            }
            (Kind::Bytes, Some(Logical::Decimal { precision, .. })) => {
                let unscaled = self.unscaled(precision, 0);
                self.bytes(&unscaled);
            }
            (Kind::Bytes, Some(Logical::BigDecimal)) => {
                let unscaled = self.unscaled(38, 0);
                self.bytes(&[&[unscaled.len() as u8 * 2], &unscaled[..], &[shift as u8]].concat());
            }
            (Kind::Bytes, _) if shift < 8 => self.bytes(&noise.to_le_bytes()),
            (Kind::String | Kind::Bytes, _) => {
                let text = self.text();
                self.bytes(text.as_bytes());
            }
            (Kind::Fixed(size), Some(Logical::Decimal { precision, .. })) => {
                let unscaled = self.unscaled(precision, *size);
                self.out.extend(unscaled);
            }
            (Kind::Fixed(size), _) => {
                self.out.extend((0..*size).map(|at| (noise >> (at % 56)) as u8))
            }
            (Kind::Enum { symbols, .. }, _) => {
                let index = self.rng.choice(0..symbols.len())?;
                self.long(index as i64);
            }
            (Kind::Union(branches), _) => {
                let index = self.rng.choice(0..branches.len())?;
                self.long(index as i64);
                self.value(branches[index], depth + 1)?;
            }
            (Kind::Record { fields, .. }, _) => {
                fields.iter().try_for_each(|field| self.value(field.node, depth + 1))?
            }
            (Kind::Array(item) | Kind::Map(item), _) => {
                self.blocks(*item, matches!(node.kind, Kind::Map(_)), depth)
            }
        }
        Some(())
    }

    fn blocks(&mut self, item: NodeId, has_keys: bool, depth: usize) {
        let most = if matches!(self.graph[item].kind, Kind::Int | Kind::Long) { 90 } else { 3 };
        while depth < 8 && self.rng.bool() {
            let (count, before) = (self.rng.i64(1..most), std::mem::take(&mut self.out));
            let written = (0..count).try_for_each(|_| {
                if has_keys {
                    let key = self.text();
                    self.bytes(key.as_bytes());
                }
                self.value(item, depth + 1)
            });
            let block = std::mem::replace(&mut self.out, before);
            if written.is_some() && self.rng.bool() {
                self.long(count);
                self.out.extend(block);
            } else if written.is_some() {
                self.long(-count);
                self.bytes(&block);
            }
        }
        self.long(0);
    }
}

/// The schema after a few random edits; `None` if those made it invalid.
pub fn version(schema: &Schema, rng: &mut Rng) -> Option<Schema> {
    let mut json = serde_json::from_str(&schema.to_json()).unwrap();
    let rarity = 2 + schema.to_json().len() / 100;
    edit(&mut json, rarity, rng);
    Schema::parse(&json.to_string()).ok()
}

fn any_type(rng: &mut Rng) -> Value {
    let times = [
        "timestamp-millis",
        "timestamp-micros",
        "timestamp-nanos",
        "local-timestamp-millis",
        "time-micros",
    ];
    match rng.u8(..8) {
        0 => json!({"type": "long", "logicalType": rng.choice(times)}),
        1 => json!({"type": "int", "logicalType": rng.choice(["date", "time-millis"])}),
        2 => {
            json!({"type": "bytes", "logicalType": "decimal", "precision": rng.u8(4..12), "scale": rng.u8(..5)})
        }
        3 => json!({"type": "map", "values": {"type": "array", "items": ["null", any_type(rng)]}}),
        _ => json!(rng.choice([
            "null", "boolean", "int", "int", "long", "float", "double", "bytes", "string"
        ])),
    }
}

fn edit_list(list: &mut Vec<Value>, addition: Value, rng: &mut Rng) {
    match rng.u8(..3) {
        0 => list.insert(rng.usize(..=list.len()), addition),
        1 if !list.is_empty() => drop(list.remove(rng.usize(..list.len()))),
        _ => rng.shuffle(list),
    }
}

/// Edits about one type in `rarity`.
fn edit(json: &mut Value, rarity: usize, rng: &mut Rng) {
    let (is_chosen, fresh) = (rng.usize(..rarity) == 0, format!("extra{}", rng.u16(..)));
    if let Value::Array(branches) = json {
        branches.iter_mut().for_each(|branch| edit(branch, rarity, rng));
        match rng.choice(branches.iter()).filter(|_| is_chosen && rng.bool()) {
            Some(only) => *json = only.clone(),
            None if is_chosen => edit_list(branches, any_type(rng), rng),
            None => {}
        }
    } else if let Some(Value::Array(fields)) = json.get_mut("fields") {
        fields.iter_mut().for_each(|field| edit(&mut field["type"], rarity, rng));
        if rng.bool() {
            edit_list(fields, json!({"name": fresh, "type": any_type(rng)}), rng);
        }
    } else if let Some(Value::Array(symbols)) = json.get_mut("symbols").filter(|_| is_chosen) {
        edit_list(symbols, json!(fresh), rng);
    } else if is_chosen {
        *json = if rng.bool() { any_type(rng) } else { json!([json, any_type(rng)]) };
    } else if let Some(key) = ["items", "values"].into_iter().find(|key| json.get(key).is_some()) {
        edit(&mut json[key], rarity, rng);
    }
}
