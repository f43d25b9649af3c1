//! Follows a resolution plan as generated code does, but from bytes to bytes, so that no pair needs compiling.

use avro_model::resolution::{Number, Plan, Step, StepId};
use avro_model::{Graph, Kind, NodeId, Schema};
use avro_wire::{FromAvro, ToAvro};

/// The datum in the reader's encoding; `None` if the plan refuses it.
pub fn resolved(writer: &Schema, reader: &Schema, datum: &[u8]) -> Option<Vec<u8>> {
    let plan = Plan::new(writer, reader);
    let mut walk = Walk { plan: &plan, writer: writer.graph(), reader: reader.graph(), datum };
    walk.value(plan.root(), writer.root(), reader.root())
}

struct Walk<'w> {
    plan: &'w Plan<'w>,
    writer: &'w Graph,
    reader: &'w Graph,
    datum: &'w [u8],
}

fn long(value: impl TryInto<i64>) -> Option<Vec<u8>> {
    value.try_into().ok()?.to_avro().ok()
}

impl Walk<'_> {
    fn long(&mut self) -> Option<i64> {
        let (value, rest) = i64::from_avro_prefix(self.datum).ok()?;
        self.datum = rest;
        Some(value)
    }

    fn index(&mut self) -> Option<usize> {
        self.long()?.try_into().ok()
    }

    fn take(&mut self, length: usize) -> Option<Vec<u8>> {
        self.datum.split_off(..length).map(<[u8]>::to_vec)
    }

    fn text(&mut self) -> Option<Vec<u8>> {
        let length = self.index()?;
        Some([long(length)?, self.take(length)?].concat())
    }

    fn blocks(
        &mut self,
        kind: &Kind,
        mut item: impl FnMut(&mut Self) -> Option<Vec<u8>>,
    ) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        loop {
            let count = self.index()?;
            out.extend(long(count)?);
            if count == 0 {
                return Some(out);
            }
            for _ in 0..count {
                if matches!(kind, Kind::Map(_)) {
                    out.extend(self.text()?);
                }
                out.extend(item(self)?);
            }
        }
    }

    fn copy(&mut self, id: NodeId) -> Option<Vec<u8>> {
        match &self.writer[id].kind {
            Kind::Null => self.take(0),
            Kind::Boolean => self.take(1),
            Kind::Float => self.take(4),
            Kind::Double => self.take(8),
            Kind::Fixed(size) => self.take(*size),
            Kind::Int | Kind::Long | Kind::Enum { .. } => long(self.long()?),
            Kind::Bytes | Kind::String => self.text(),
            kind @ (Kind::Array(item) | Kind::Map(item)) => {
                self.blocks(kind, |walk| walk.copy(*item))
            }
            Kind::Union(branches) => {
                let index = self.index()?;
                Some([long(index)?, self.copy(branches[index])?].concat())
            }
            Kind::Record { fields, .. } => {
                let parts: Option<Vec<_>> =
                    fields.iter().map(|field| self.copy(field.node)).collect();
                Some(parts?.concat())
            }
        }
    }

    fn value(&mut self, step: StepId, from: NodeId, to: NodeId) -> Option<Vec<u8>> {
        let (writer, reader) = (&self.writer[from], &self.reader[to]);
        match self.plan.step(step) {
            Step::Same => self.copy(from),
            Step::Refuse(_) | Step::Rescale { .. } => None,
            Step::Number { writer: Number::Float, .. } => {
                f64::from(f32::from_avro(&self.take(4)?).ok()?).to_avro().ok()
            }
            Step::Number { factor, .. } => match (self.long()? * factor, &reader.kind) {
                (value, Kind::Float) => (value as f32).to_avro().ok(),
                (value, Kind::Double) => (value as f64).to_avro().ok(),
                (value, _) => long(value),
            },
            Step::Items(item) => {
                let (from, to) = (writer.kind.children()[0], reader.kind.children()[0]);
                self.blocks(&writer.kind, |walk| walk.value(*item, from, to))
            }
            Step::Symbols(symbols) => long(*symbols[self.index()?].as_ref().ok()?),
            Step::FromUnion(steps) => {
                let index = self.index()?;
                self.value(steps[index], writer.kind.children()[index], to)
            }
            Step::IntoBranch { branch, step } => {
                let value = self.value(*step, from, reader.kind.children()[*branch])?;
                Some([long(*branch)?, value].concat())
            }
            Step::Record(record) => {
                let (mut written, mut parts) =
                    (writer.fields().iter(), vec![Vec::new(); record.fields.len()]);
                for field in &record.fields {
                    if let Some(default) = field.default {
                        parts[field.position] = default.to_vec();
                        continue;
                    }
                    let wanted = &reader.fields()[field.position];
                    let source = loop {
                        let next = written.next()?;
                        let is_skipped =
                            field.skip_before.iter().any(|each| each.name == next.name);
                        if !is_skipped
                            && (next.name == wanted.name || wanted.aliases.contains(&next.name))
                        {
                            break next;
                        }
                        self.copy(next.node)?;
                    };
                    parts[field.position] = self.value(field.step, source.node, wanted.node)?;
                }
                written.try_for_each(|field| self.copy(field.node).map(drop))?;
                Some(parts.concat())
            }
        }
    }
}
