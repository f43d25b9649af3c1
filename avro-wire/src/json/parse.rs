//! JSON to bytes. The parser keeps each number's digits, so that nothing is rounded twice.

use std::collections::BTreeMap;

use avro_model::closest;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jsonc_parser::CollectOptions;
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;

use super::shape::{Dialect, Field, Names, Shape, looks};
use super::{Transcoder, logical};
use crate::encoder::Encoder;
use crate::error::{Error, Excerpt, Result};

pub(super) fn write(transcoder: &Transcoder, json: &str, out: &mut Vec<u8>) -> Result<()> {
    if json.len() > transcoder.limits.max_memory {
        return Err(Error::limit(
            "the JSON has too many bytes",
            transcoder.limits.max_memory,
            "max_memory",
        ));
    }
    let json = json.trim_start_matches('\u{feff}');
    let mut writer = Writer {
        transcoder,
        place: 0,
        longest: out.len().saturating_add(transcoder.limits.max_memory),
    };
    let written = match jsonc_parser::parse_to_ast(
        json,
        &CollectOptions::default(),
        &avro_model::JSON_DIALECT,
    ) {
        Ok(parsed) => parsed
            .value
            .ok_or_else(|| Error::malformed(format_args!("there is no JSON value")))
            .and_then(|value| writer.value(0, &value, &mut Encoder::new(out, &transcoder.limits))),
        Err(cause) => {
            writer.place = cause.range().start;
            Err(Error::malformed(format_args!(
                "this is not JSON: {}",
                avro_model::as_plain_text(&cause.kind().to_string())
            )))
        }
    };
    written.map_err(|error| {
        error.on_line(1 + json.bytes().take(writer.place).filter(|byte| *byte == b'\n').count())
    })
}

struct Writer<'w> {
    transcoder: &'w Transcoder,
    /// Where the value in hand starts in the text.
    place: usize,
    /// Defaults can make the bytes longer than the text.
    longest: usize,
}

fn mismatch(expected: &str, value: &Value<'_>) -> Error {
    let found = match value {
        Value::StringLit(text) => format!("the string {}", Excerpt(&text.value)),
        Value::NumberLit(number) => {
            format!("the number {}", Excerpt(number.value).to_string().trim_matches('"'))
        }
        Value::BooleanLit(truth) => truth.value.to_string(),
        Value::NullKeyword(_) => "null".into(),
        Value::Array(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
    };
    Error::malformed(format_args!("expected {expected}, not {found}"))
}

fn position(names: &Names, name: &str, what: &str) -> Result<usize> {
    names.position(name).ok_or_else(|| {
        let known = || names.plain.iter().map(String::as_str);
        let near = known()
            .find(|full| full.rsplit('.').next() == Some(name))
            .or_else(|| closest(name, known()));
        Error::malformed(format_args!(
            "the schema has no {what} {}{}",
            Excerpt(name),
            near.map(|near| format!("; did you mean {near:?}?")).unwrap_or_default()
        ))
    })
}

impl Writer<'_> {
    fn value(&mut self, shape: usize, value: &Value<'_>, encoder: &mut Encoder<'_>) -> Result<()> {
        self.place = value.start();
        match (&self.transcoder.shapes[shape], value) {
            (Shape::Record { name, names, fields }, Value::Object(object)) => encoder
                .nested(|encoder| self.fields(names, fields, &object.properties, encoder))
                .map_err(|error| error.in_named(name)),
            (Shape::Union { names, branches, is_tagged }, _) => {
                self.union(names, branches, *is_tagged, value, encoder)
            }
            (Shape::Array(item), Value::Array(array)) => {
                encoder.block(array.elements.len(), |encoder| {
                    array.elements.iter().enumerate().try_for_each(|(index, value)| {
                        self.value(*item, value, encoder).map_err(|error| error.at_index(index))
                    })
                })
            }
            (Shape::Map(item), Value::Object(object)) => {
                // Sorted, so that equal values give equal bytes.
                let entries: BTreeMap<_, _> = object
                    .properties
                    .iter()
                    .map(|entry| (entry.name.as_str(), &entry.value))
                    .collect();
                if entries.len() < object.properties.len() {
                    return Err(Error::malformed(format_args!("the map has a key twice")));
                }
                encoder.block(entries.len(), |encoder| {
                    entries.into_iter().try_for_each(|(key, value)| {
                        encoder.bytes(key.as_bytes());
                        self.value(*item, value, encoder).map_err(|error| error.at_key(key))
                    })
                })
            }
            (shape, _) => self.scalar(shape, value, encoder),
        }
    }

    #[inline(never)]
    fn scalar(&self, shape: &Shape, value: &Value<'_>, encoder: &mut Encoder<'_>) -> Result<()> {
        let digits = value.as_number_lit().map(|number| number.value);
        let word = || {
            value
                .as_string_lit()
                .map(|text| &*text.value)
                .filter(|text| ["NaN", "Infinity", "-Infinity"].contains(text))
        };
        let float = |expected| digits.or_else(word).ok_or_else(|| mismatch(expected, value));
        match (shape, value) {
            (Shape::Null, Value::NullKeyword(_)) => {}
            (Shape::Boolean, Value::BooleanLit(truth)) => encoder.fixed([truth.value.into()]),
            (Shape::Int, _) => encoder.int(
                digits
                    .and_then(|digits| digits.parse().ok())
                    .ok_or_else(|| mismatch("a whole number that fits 32 bits", value))?,
            ),
            (Shape::Long, _) => encoder.long(
                digits
                    .and_then(|digits| digits.parse().ok())
                    .ok_or_else(|| mismatch("a whole number that fits 64 bits", value))?,
            ),
            (Shape::Float, _) => {
                let number = float("a number")?
                    .parse::<f32>()
                    .ok()
                    .filter(|number| number.is_finite() || digits.is_none());
                encoder.fixed(
                    number
                        .ok_or_else(|| mismatch("a number in a float's range", value))?
                        .to_le_bytes(),
                );
            }
            (Shape::Double, _) => {
                let number = float("a number")?
                    .parse::<f64>()
                    .ok()
                    .filter(|number| number.is_finite() || digits.is_none());
                encoder.fixed(
                    number
                        .ok_or_else(|| mismatch("a number in a double's range", value))?
                        .to_le_bytes(),
                );
            }
            (Shape::String, Value::StringLit(text)) => encoder.bytes(text.value.as_bytes()),
            (Shape::Enum(names), Value::StringLit(text)) => {
                encoder.index(position(names, &text.value, "symbol")?)
            }
            (Shape::Bytes(size), Value::StringLit(text)) => {
                let bytes = match self.transcoder.dialect {
                    Dialect::Plain => {
                        STANDARD.decode(&*text.value).map_err(|_| mismatch("base64", value))?
                    }
                    _ => text.value.chars().map(u8::try_from).collect::<Result<_, _>>().map_err(
                        |_| mismatch(r"a character from \u0000 to \u00ff per byte", value),
                    )?,
                };
                match *size {
                    None => encoder.bytes(&bytes),
                    Some(size) if size == bytes.len() => encoder.out.extend(bytes),
                    Some(size) => {
                        return Err(Error::out_of_range(format_args!(
                            "this fixed has {size} bytes, not {}",
                            bytes.len()
                        )));
                    }
                }
            }
            (Shape::Logical(logical, size), Value::StringLit(text)) => {
                logical::write(*logical, *size, &text.value, false, encoder)?
            }
            (Shape::Logical(logical, size), Value::NumberLit(number)) => {
                logical::write(*logical, *size, number.value, true, encoder)?
            }
            (Shape::Null, _) => return Err(mismatch("null", value)),
            (Shape::Boolean, _) => return Err(mismatch("true or false", value)),
            (Shape::Array(_), _) => return Err(mismatch("an array", value)),
            (Shape::Map(_) | Shape::Record { .. }, _) => return Err(mismatch("an object", value)),
            _ => return Err(mismatch("a string", value)),
        }
        Ok(())
    }

    fn fields(
        &mut self,
        names: &Names,
        fields: &[Field],
        given: &[ObjectProp<'_>],
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        let (start, in_order) = (
            self.place,
            given
                .iter()
                .zip(&names.plain)
                .take_while(|(member, name)| member.name.as_str() == *name)
                .count(),
        );
        let mut later = vec![None; fields.len() - in_order];
        for member in &given[in_order..] {
            self.place = member.start();
            let slot = position(names, member.name.as_str(), "field")?
                .checked_sub(in_order)
                .map(|position| &mut later[position]);
            if slot.is_none_or(|slot| slot.replace(&member.value).is_some()) {
                return Err(Error::malformed(format_args!(
                    "the field {} is given twice",
                    Excerpt(member.name.as_str())
                )));
            }
        }
        let values = given[..in_order].iter().map(|member| Some(&member.value)).chain(later);
        for ((field, name), value) in fields.iter().zip(&names.plain).zip(values) {
            self.place = start;
            let written = match (value, &field.default) {
                (Some(value), _) => self.value(field.shape, value, encoder),
                (None, Some(_)) if encoder.out.len() > self.longest => Err(Error::limit(
                    "the value takes too many bytes",
                    self.transcoder.limits.max_memory,
                    "max_memory",
                )),
                (None, Some(default)) => {
                    encoder.out.extend_from_slice(default);
                    Ok(())
                }
                (None, None) => {
                    Err(Error::malformed(format_args!("the field is missing, and has no default")))
                }
            };
            written.map_err(|error| error.in_field(name))?;
        }
        Ok(())
    }

    fn union(
        &mut self,
        names: &Names,
        branches: &[usize],
        is_tagged: bool,
        value: &Value<'_>,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        let shapes = &self.transcoder.shapes;
        let like =
            |look: u8| branches.iter().position(|branch| shapes[*branch].looks() & look != 0);
        let (index, content) = match value {
            Value::NullKeyword(_) => (like(looks::NULL), value),
            Value::Object(object) if is_tagged && object.properties.len() == 1 => (
                Some(position(names, object.properties[0].name.as_str(), "branch")?),
                &object.properties[0].value,
            ),
            _ if is_tagged => (None, value),
            Value::BooleanLit(_) => (like(looks::BOOLEAN), value),
            // A decimal is printed as a string, and may be given as a number.
            Value::NumberLit(_) => (
                like(looks::NUMBER).or_else(|| {
                    branches.iter().position(|branch| matches!(shapes[*branch], Shape::Logical(..)))
                }),
                value,
            ),
            Value::StringLit(_) => (like(looks::STRING), value),
            Value::Array(_) => (like(looks::ARRAY), value),
            Value::Object(_) => (like(looks::OBJECT), value),
        };
        let index = index.ok_or_else(|| {
            const BRANCHES_SHOWN: usize = 8;
            let tagged = names
                .quoted
                .iter()
                .find(|name| is_tagged && *name != "\"null\"")
                .map(|name| format!(", tagged as in {{{name}: ..}}"));
            mismatch(
                &format!(
                    "one of {}{}",
                    names.quoted[..branches.len().min(BRANCHES_SHOWN)].join(", "),
                    tagged.unwrap_or_default()
                ),
                value,
            )
        })?;
        encoder.index(index);
        self.value(branches[index], content, encoder)
    }
}
