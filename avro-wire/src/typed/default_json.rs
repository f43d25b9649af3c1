//! A derived field's default, spelled as a schema states it.

use avro_model::__private::Plan;
use avro_model::{Graph, Json, Logical, NodeId, Schema};
use zmij::Buffer;

use crate::primitives::sink::{Scalar, Sink, Text, Unread};
use crate::primitives::{Limits, Result, walk};

pub(super) fn default_json(schema: &Schema, encoded: &[u8]) -> Result<String> {
    let mut default = DefaultJson { graph: schema.graph(), out: String::new() };
    walk::read(&Plan::of(schema), encoded, &Limits::NONE, &mut default).map(|_| default.out)
}

struct DefaultJson<'g> {
    graph: &'g Graph,
    out: String,
}

fn quoted(text: &str) -> String {
    Json::String(text.to_owned()).to_string()
}

impl<'a> Sink<'a> for DefaultJson<'_> {
    const TAKES_RUNS: bool = false;

    fn scalar(&mut self, value: Scalar<'a>) -> Result<()> {
        self.out += &match value {
            Scalar::Null => "null".to_owned(),
            Scalar::Boolean(truth) => truth.to_string(),
            Scalar::Int(number, _) => number.to_string(),
            Scalar::Long(number, _) => number.to_string(),
            Scalar::Float(number) if number.is_finite() => Buffer::new().format(number).into(),
            Scalar::Double(number) if number.is_finite() => Buffer::new().format(number).into(),
            Scalar::Float(number) => quoted(&number.to_string().replace("inf", "Infinity")),
            Scalar::Double(number) => return self.scalar(Scalar::Float(number as f32)),
            Scalar::String(string, _) => quoted(string.text),
            // Bytes that could pass for digits or for base64 count as a decimal only in escapes.
            Scalar::Bytes(bytes, Some(Logical::Decimal { .. })) => {
                let escapes = bytes.iter().map(|byte| format!("\\u{byte:04x}"));
                format!("\"{}\"", String::from_iter(escapes))
            }
            Scalar::Bytes(bytes, _) => {
                quoted(&String::from_iter(bytes.iter().copied().map(char::from)))
            }
            Scalar::Symbol(node, at) => quoted(&self.graph[node].symbols()[at]),
        };
        Ok(())
    }

    fn default<'d>(&mut self, value: impl Unread<'d>) -> Result<()> {
        value.read_into(self)
    }

    fn record(
        &mut self,
        record: NodeId,
        mut field: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        self.collection(true, |sink| {
            sink.graph[record].fields().iter().enumerate().try_for_each(|(position, declared)| {
                Sink::item(sink, position, Some(Text { text: &declared.name, onward: &[] }))?;
                field(sink, position)
            })
        })
    }

    fn collection(
        &mut self,
        is_map: bool,
        items: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.out.push(if is_map { '{' } else { '[' });
        items(self).map(|()| self.out.push(if is_map { '}' } else { ']' }))
    }

    fn item(&mut self, index: usize, key: Option<Text<'_>>) -> Result<()> {
        self.out.extend((index > 0).then_some(','));
        self.out.extend(key.map(|key| quoted(key.text) + ":"));
        Ok(())
    }
}
