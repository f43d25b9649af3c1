//! Seeded random versions of a schema.

use avro_model::Schema;
use fastrand::Rng;
use serde_json::{Value, json};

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
