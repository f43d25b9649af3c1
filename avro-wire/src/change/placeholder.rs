//! Recognising what Debezium sends for a TOAST column that an update did not change. It goes by the
//! column's bytes, so the column's Rust type makes no difference.

use avro_model::{Graph, Kind, NodeId, Schema};

use crate::primitives::{Decoder, Encoder, Limits};
use crate::typed::codec::Encode;

pub(super) const DEFAULT: &[u8] = b"__debezium_unavailable_value";
/// What stands for that in an array of UUIDs: the UUID that Java makes of it by MD5.
const DEFAULT_AS_UUID: &[u8] = b"b68a35a7-17ad-35b3-af2a-ae46edb4545a";

/// Collects the names of one row's columns that hold a placeholder.
pub struct Placeholders<'p> {
    placeholder: &'p [u8],
    row: &'static Schema,
    scratch: Vec<u8>,
    pub(super) found: Vec<&'static str>,
}

impl<'p> Placeholders<'p> {
    pub(super) fn new(placeholder: &'p [u8], row: &'static Schema) -> Self {
        Self { placeholder, row, scratch: Vec::with_capacity(256), found: Vec::new() }
    }

    /// Looks at the column at `position`.
    #[inline]
    pub fn column<T: Encode<F>, F>(&mut self, position: usize, value: &T) {
        self.scratch.clear();
        let is_written =
            value.write_avro(&mut Encoder::new(&mut self.scratch, &Limits::DEFAULT)).is_ok();
        if is_written && self.scratch.len() > self.placeholder.len() {
            self.compare(position);
        }
    }

    #[inline(never)]
    fn compare(&mut self, position: usize) {
        let graph = self.row.graph();
        let column = &graph[self.row.root()].fields()[position];
        if self.is_in(graph, column.node, &mut Decoder::new(&self.scratch, &Limits::DEFAULT))
            == Some(true)
        {
            self.found.push(&column.name);
        }
    }

    /// It is the text or the bytes themselves, an array of only that or of its bytes as numbers, or a
    /// map from it to itself.
    fn is_in(&self, graph: &Graph, id: NodeId, decoder: &mut Decoder<'_>) -> Option<bool> {
        let (id, placeholder) = (present(graph, id, decoder)?, self.placeholder);
        let is_number = |id| {
            let id = graph.nullable(id).map_or(id, |(_, present)| present);
            matches!(graph[id].kind, Kind::Int | Kind::Long)
        };
        Some(match graph[id].kind {
            Kind::String if graph[id].logical.is_some() => {
                placeholder == DEFAULT && decoder.bytes().ok()? == DEFAULT_AS_UUID
            }
            Kind::String | Kind::Bytes => decoder.bytes().ok()? == placeholder,
            Kind::Array(item) if is_number(item) => {
                usize::try_from(decoder.long().ok()?) == Ok(placeholder.len())
                    && placeholder.iter().all(|byte| {
                        present(graph, item, decoder).is_some()
                            && decoder.long() == Ok(byte.cast_signed().into())
                    })
            }
            Kind::Array(item) => decoder.long() == Ok(1) && self.is_in(graph, item, decoder)?,
            Kind::Map(value) => {
                decoder.long() == Ok(1)
                    && decoder.bytes().ok()? == placeholder
                    && self.is_in(graph, value, decoder)?
            }
            _ => false,
        })
    }
}

/// The type of the next value, after the branch of a nullable one. `None` for null.
fn present(graph: &Graph, id: NodeId, decoder: &mut Decoder<'_>) -> Option<NodeId> {
    let Some((null, present)) = graph.nullable(id) else { return Some(id) };
    (decoder.index(2, "branch").ok()? != null).then_some(present)
}
