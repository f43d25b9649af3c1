//! A random schema, and a later version of it. Both grow from one seed, and the later one strays
//! now and then: types move, are renamed or widened, unions are reordered, and fields come and go.

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::{Value, json};

const PRIMITIVES: [&str; 7] = ["int", "long", "float", "double", "string", "bytes", "boolean"];
const DEEPEST: usize = 3;

pub fn reader_and_writer(seed: u64) -> [String; 2] {
    [Some(Rng::with_seed(!seed)), None].map(|noise| {
        let mut grower = Grower { prefix: format!("p{seed}"), noise, defined: HashMap::new() };
        let fields = grower.fields(&mut Rng::with_seed(seed), 0);
        json!({"type": "record", "name": format!("p{seed}.Root"), "fields": fields}).to_string()
    })
}

struct Grower {
    prefix: String,
    noise: Option<Rng>,
    /// A default for each named type so far.
    defined: HashMap<String, Value>,
}

/// A type, and a value of it.
type Grown = (Value, Value);

impl Grower {
    /// A source of choices, once in so many times, and only for the later version.
    fn stray(&mut self, once_in: u8) -> Option<Rng> {
        let noise = self.noise.as_mut()?;
        (noise.u8(..once_in) == 0).then(|| noise.fork())
    }

    /// Few names, so that they collide.
    fn name(&self, random: &mut Rng, kind: &str) -> [String; 2] {
        [format!("{}.n{}", self.prefix, random.u8(..3)), format!("{kind}{}", random.u8(..2))]
    }

    fn fields(&mut self, random: &mut Rng, depth: usize) -> Vec<Value> {
        let mut fields = Vec::new();
        for position in 0..random.usize(1..4) {
            let mut seed = random.fork();
            if self.stray(12).is_some() {
                continue;
            }
            let (grown, default) = self.grow(&mut seed, depth + 1);
            let mut field =
                json!({"name": format!("f{position}"), "type": grown, "default": default});
            if self.stray(6).is_some() {
                field["aliases"] = json!([format!("f{position}")]);
                field["name"] = json!(format!("g{position}"));
            }
            fields.push(field);
        }
        if let Some(mut noise) = self.stray(3) {
            let (grown, default) = self.grow(&mut noise, depth + 1);
            fields.push(json!({"name": "added", "type": grown, "default": default}));
        }
        fields
    }

    fn grow(&mut self, random: &mut Rng, depth: usize) -> Grown {
        let count = [1, 1, 2, 2, 3][random.usize(..5)];
        let mut seeds = Vec::from_iter((0..count).map(|_| Some(random.fork())));
        if count > 1 && random.bool() {
            seeds[random.usize(..count)] = None;
        }
        if let Some(mut noise) = self.stray(5) {
            let added = noise.bool().then(|| noise.fork());
            seeds.insert(noise.usize(..=count), added);
        }
        if let Some(mut noise) = self.stray(5) {
            noise.shuffle(&mut seeds);
        }
        let mut branches = Vec::from_iter(seeds.into_iter().map(|seed| match seed {
            Some(mut seed) => self.single(&mut seed, depth),
            None => (json!("null"), Value::Null),
        }));
        if branches.len() == 1 {
            return branches.remove(0);
        }
        let default = branches[random.usize(..branches.len())].1.clone();
        (branches.into_iter().map(|(branch, _)| branch).collect(), default)
    }

    fn single(&mut self, random: &mut Rng, depth: usize) -> Grown {
        match random.u8(..if depth < DEEPEST { 11 } else { 6 }) {
            0..3 => {
                let position = random.usize(..PRIMITIVES.len());
                let name = PRIMITIVES
                    [(position + usize::from(self.stray(8).is_some())) % PRIMITIVES.len()];
                let values = [
                    json!(7),
                    json!(5_000_000_000_i64),
                    json!(1.5),
                    json!(2),
                    json!("A"),
                    json!("ab"),
                    json!(true),
                ];
                let value = PRIMITIVES.iter().zip(values).find(|(each, _)| **each == name);
                (json!(name), value.map_or(Value::Null, |(_, value)| value))
            }
            3..5 => self.named(random, "enum", depth),
            5 => self.named(random, "fixed", depth),
            6 => {
                let (items, value) = self.grow(random, depth + 1);
                (json!({"type": "array", "items": items}), json!([value]))
            }
            7 => {
                let (values, value) = self.grow(random, depth + 1);
                (json!({"type": "map", "values": values}), json!({"k": value}))
            }
            _ => self.named(random, "record", depth),
        }
    }

    fn named(&mut self, random: &mut Rng, kind: &str, depth: usize) -> Grown {
        let former = self.name(random, &kind[..1].to_uppercase());
        let (mut name, mut aliases) = (former.clone(), Vec::new());
        if let Some(mut noise) = self.stray(3) {
            let other = self.name(&mut noise, &kind[..1].to_uppercase());
            name = if noise.u8(..3) == 0 { other } else { [other[0].clone(), former[1].clone()] };
            aliases.extend(
                (name != former && (name[1] != former[1] || noise.bool()))
                    .then(|| former.join(".")),
            );
        }
        let name = name.join(".");
        if let Some(value) = self.defined.get(&name) {
            // The oracle's stack overflows on some defaults of records that hold themselves.
            return if value.is_null() {
                (json!("long"), json!(0))
            } else {
                (json!(name), value.clone())
            };
        }
        let mut grown = json!({"type": kind, "name": name, "aliases": aliases});
        self.defined.insert(name.clone(), Value::Null);
        let value = match kind {
            "enum" => {
                grown["symbols"] = if self.stray(4).is_some() {
                    json!(["B", "C", "A"])
                } else {
                    json!(["A", "B"])
                };
                json!("B")
            }
            "fixed" => {
                grown["size"] = json!(1);
                json!("x")
            }
            _ => {
                grown["fields"] = self.fields(random, depth).into();
                json!({})
            }
        };
        self.defined.insert(name, value.clone());
        (grown, value)
    }
}
