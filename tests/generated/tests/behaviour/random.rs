//! Seeded random values of a schema, written by the specification's rules and without the code
//! under test. Unlike a sampler's, they have several blocks, blocks with sizes, and repeated keys.

use avro_model::{Graph, Kind, Logical, NodeId};
use avro_wire::Schema;
use fastrand::Rng;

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
            (Kind::Int, _) if node.connect_bits().is_some() => self.long(i64::from(noise as i8)),
            (Kind::Record { .. }, Some(_)) => {
                let unscaled = self.unscaled(38, 0);
                self.long(i64::from(shift) - 9);
                self.bytes(&unscaled);
            }
            (Kind::Int, _) => self.long((noise as i32 >> (shift / 2)).into()),
            (Kind::Long, _) => self.long(noise >> shift),
            (Kind::Float, _) => self.out.extend((noise as f32 / 7.0).to_le_bytes()),
            (Kind::Double, _) => self.out.extend((noise as f64 / 7.0).to_le_bytes()),
            (Kind::String, Some(_)) => {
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
