//! An encoded value as the JSON of a field's default.

use avro_model::{Graph, Json, Kind, NodeId};

use crate::Limits;
use crate::decoder::Decoder;
use crate::error::Result;

pub(crate) fn of(graph: &Graph, id: NodeId, bytes: &[u8]) -> Result<Json> {
    read(graph, id, &mut Decoder::new(bytes, &Limits::NONE))
}

fn read(graph: &Graph, id: NodeId, decoder: &mut Decoder<'_>) -> Result<Json> {
    let text = |bytes: &[u8]| Json::String(bytes.iter().copied().map(char::from).collect());
    let float = |value: f64, digits: String| match value {
        f64::INFINITY => Json::String("Infinity".into()),
        f64::NEG_INFINITY => Json::String("-Infinity".into()),
        _ if value.is_nan() => Json::String("NaN".into()),
        _ => Json::Number(digits),
    };
    Ok(match &graph[id].kind {
        Kind::Null => Json::Null,
        Kind::Boolean => Json::Bool(decoder.fixed()? == &[1]),
        Kind::Int | Kind::Long => Json::Number(decoder.long()?.to_string()),
        Kind::Float => decoder
            .fixed()
            .map(|bytes| f32::from_le_bytes(*bytes))
            .map(|value| float(value.into(), format!("{value:?}")))?,
        Kind::Double => decoder
            .fixed()
            .map(|bytes| f64::from_le_bytes(*bytes))
            .map(|value| float(value, format!("{value:?}")))?,
        Kind::Bytes => text(decoder.bytes()?),
        Kind::Fixed(size) => text(decoder.take(*size)?),
        Kind::String => Json::String(decoder.string()?.into()),
        Kind::Enum { symbols, .. } => {
            Json::String(symbols[decoder.index(symbols.len(), "symbol")?].clone())
        }
        Kind::Union(branches) => {
            read(graph, branches[decoder.index(branches.len(), "branch")?], decoder)?
        }
        Kind::Record { fields, .. } => Json::Object(
            fields
                .iter()
                .map(|field| Ok((field.name.clone(), read(graph, field.node, decoder)?)))
                .collect::<Result<_>>()?,
        ),
        Kind::Array(item) => Json::Array(each(decoder, |decoder| read(graph, *item, decoder))?),
        Kind::Map(value) => Json::Object(each(decoder, |decoder| {
            Ok((decoder.string()?.into(), read(graph, *value, decoder)?))
        })?),
    })
}

fn each<T>(
    decoder: &mut Decoder<'_>,
    read: impl Fn(&mut Decoder<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    decoder.blocks(|decoder, count| {
        (0..count).try_for_each(|_| read(decoder).map(|item| items.push(item)))
    })?;
    Ok(items)
}
