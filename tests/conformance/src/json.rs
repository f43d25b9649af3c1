//! The transcoder against Java's JSON.

use avro_wire::Schema;
use avro_wire::json::Transcoder;
use serde_json::Value;

use crate::same;

/// Whether two texts are equal as JSON, with numbers compared as numbers.
pub fn same_json(ours: &str, java: &str) -> Result<(), String> {
    fn equal(one: &Value, other: &Value) -> bool {
        match (one, other) {
            (Value::Number(one), Value::Number(other)) if one.is_f64() || other.is_f64() => {
                one.as_f64() == other.as_f64()
            }
            (Value::Array(one), Value::Array(other)) => {
                one.len() == other.len()
                    && one.iter().zip(other).all(|(one, other)| equal(one, other))
            }
            (Value::Object(one), Value::Object(other)) => {
                one.len() == other.len()
                    && one
                        .iter()
                        .all(|(key, one)| other.get(key).is_some_and(|other| equal(one, other)))
            }
            _ => one == other,
        }
    }
    let parse = |text| serde_json::from_str(text).map_err(|error| error.to_string());
    if equal(&parse(ours)?, &parse(java)?) {
        Ok(())
    } else {
        Err(format!("{ours} instead of {java}"))
    }
}

/// Java's JSON must read as the sample and be what we write. Both of our dialects must read back.
pub(crate) fn check(schema: &Schema, sample: &[u8], java: Option<&str>) -> Result<(), String> {
    let (avro, plain) = (Transcoder::new(schema), Transcoder::plain(schema));
    let text = |error: avro_wire::Error| error.to_string();
    for transcoder in [&avro, &plain] {
        same(
            &*transcoder
                .to_json(sample)
                .and_then(|json| transcoder.to_avro(&json))
                .map_err(text)?,
            sample,
        )?;
    }
    let Some(java) = java else { return Ok(()) };
    same(&*avro.to_avro(java).map_err(text)?, sample)?;
    same_json(&avro.to_json(sample).map_err(text)?, java)
}
