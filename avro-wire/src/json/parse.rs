//! JSON to bytes, in one pass and with no tree between them.

use std::borrow::Cow;
use std::ops::Range;

use super::Transcoder;
use super::scalar::{self, mismatch};
use super::shape::{Record, Shape, Union, looks};
use super::tokens::Tokens;
use crate::encoder::Encoder;
use crate::error::{Error, Excerpt, Result};

pub(super) fn write(transcoder: &Transcoder, json: &str, out: &mut Vec<u8>) -> Result<()> {
    let max_memory = transcoder.limits.max_memory;
    if json.len() > max_memory {
        return Err(Error::limit("the JSON has too many bytes", max_memory, "max_memory"));
    }
    let mut writer = Writer {
        transcoder,
        tokens: Tokens::new(json.strip_prefix('\u{feff}').unwrap_or(json)),
        longest: out.len().saturating_add(max_memory),
    };
    let written = writer.any(&transcoder.shapes[0], &mut Encoder::new(out, &transcoder.limits));
    written
        .and_then(|()| writer.tokens.require_end())
        .map_err(|error| error.on_line(writer.tokens.line()))
}

struct Writer<'w> {
    transcoder: &'w Transcoder,
    tokens: Tokens<'w>,
    /// Defaults can make the bytes longer than the text.
    longest: usize,
}

impl<'w> Writer<'w> {
    /// The commonest values, in their usual spelling, take no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, shape: usize, encoder: &mut Encoder<'_>) -> Result<()> {
        let (shape, tokens) = (&self.transcoder.shapes[shape], &mut self.tokens);
        tokens.peek();
        let written = match shape {
            Shape::String => tokens.plain_string().map(|text| encoder.bytes(text.as_bytes())),
            Shape::Int => tokens.integer().map(|number| encoder.int(number)),
            Shape::Long => tokens.integer().map(|number| encoder.long(number)),
            Shape::Double => tokens
                .number()
                .and_then(|digits| digits.parse().ok())
                .map(|number: f64| encoder.fixed(number.to_le_bytes())),
            Shape::Null => tokens.take_text("null").then_some(()),
            _ => None,
        };
        written.map_or_else(|| self.any(shape, encoder), Ok)
    }

    fn any(&mut self, shape: &Shape, encoder: &mut Encoder<'_>) -> Result<()> {
        match shape {
            Shape::Record(record) if self.tokens.take(b'{') => encoder
                .nested(|encoder| self.fields(record, encoder))
                .map_err(|error| error.in_named(&record.name)),
            Shape::Array(item) if self.tokens.take(b'[') => self.items(*item, encoder),
            Shape::Map(value) if self.tokens.take(b'{') => self.entries(*value, encoder),
            Shape::Union(union) => self.union(union, encoder),
            _ => scalar::write(shape, self.transcoder.dialect, &self.tokens.any()?, encoder),
        }
    }

    fn items(&mut self, item: usize, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.block_of_unknown_count(|encoder| {
            let mut count = 0;
            while self.tokens.has_item(count == 0, b']')? {
                self.value(item, encoder).map_err(|error| error.at_index(count))?;
                count += 1;
            }
            Ok(count)
        })
    }

    /// Entries are sorted, so that equal values give equal bytes.
    #[inline(never)]
    fn entries(&mut self, value: usize, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.block_of_unknown_count(|encoder| {
            let first = encoder.out.len();
            let mut entries: Vec<(Cow<'_, str>, Range<usize>)> = Vec::new();
            while let Some(key) = self.tokens.member(entries.is_empty())? {
                let start = encoder.out.len() - first;
                encoder.bytes(key.as_bytes());
                self.value(value, encoder).map_err(|error| error.at_key(&key))?;
                entries.push((key, start..encoder.out.len() - first));
            }
            if !entries.is_sorted_by(|one, next| one.0 < next.0) {
                entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
                if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    return Err(given_twice().at_key(&pair[0].0));
                }
                let unsorted = encoder.out.split_off(first);
                entries
                    .iter()
                    .for_each(|(_, bytes)| encoder.out.extend_from_slice(&unsorted[bytes.clone()]));
            }
            Ok(entries.len())
        })
    }

    fn fields(&mut self, record: &Record, encoder: &mut Encoder<'_>) -> Result<()> {
        let Record { names, fields, .. } = record;
        let opening = self.tokens.offset;
        for (position, field) in fields.iter().enumerate() {
            if !self.tokens.take_text(&field.lead) {
                match self.tokens.member(position == 0)? {
                    Some(name) if name == names.plain[position] => {}
                    name => {
                        return self.unordered_fields(record, position, name, opening, encoder);
                    }
                }
            }
            self.value(field.shape, encoder)
                .map_err(|error| error.in_field(&names.plain[position]))?;
        }
        if self.tokens.take(b'}') {
            return Ok(());
        }
        let name = self.tokens.member(fields.is_empty())?;
        self.unordered_fields(record, fields.len(), name, opening, encoder)
    }

    /// Goes on after the first `in_order` fields, with the member `next`. The bytes are written as
    /// the members come, and then put in order.
    #[inline(never)]
    fn unordered_fields(
        &mut self,
        Record { names, fields, .. }: &Record,
        in_order: usize,
        mut next: Option<Cow<'w, str>>,
        opening: usize,
        encoder: &mut Encoder<'_>,
    ) -> Result<()> {
        let (first, mut given) = (encoder.out.len(), Vec::new());
        while let Some(name) = next {
            let (position, start) = (names.find(&name, "field")?, encoder.out.len() - first);
            given.resize(fields.len() - in_order, None);
            let slot = position.checked_sub(in_order).map(|later| &mut given[later]);
            let slot =
                slot.filter(|slot| slot.is_none()).ok_or_else(|| given_twice().in_field(&name))?;
            self.value(fields[position].shape, encoder).map_err(|error| error.in_field(&name))?;
            *slot = Some(start..encoder.out.len() - first);
            next = self.tokens.member(false)?;
        }
        let (unordered, mut given) = (encoder.out.split_off(first), given.into_iter());
        for (field, name) in fields.iter().zip(&names.plain).skip(in_order) {
            let bytes = match (given.next().flatten(), &field.default) {
                (Some(bytes), _) => Ok(&unordered[bytes]),
                (None, Some(_)) if encoder.out.len() > self.longest => Err(Error::limit(
                    "the value takes too many bytes",
                    self.transcoder.limits.max_memory,
                    "max_memory",
                )),
                (None, Some(default)) => Ok(&default[..]),
                (None, None) => {
                    self.tokens.offset = opening;
                    Err(Error::malformed(format_args!("the field is missing, and has no default")))
                }
            };
            crate::raw::append(encoder.out, bytes.map_err(|error| error.in_field(name))?);
        }
        Ok(())
    }

    fn union(&mut self, union: &Union, encoder: &mut Encoder<'_>) -> Result<()> {
        let (shapes, branches) = (&self.transcoder.shapes, &union.branches);
        let like =
            |look: u8| branches.iter().position(|branch| shapes[*branch].looks() & look != 0);
        let index = match self.tokens.peek() {
            Some(b'n') => like(looks::NULL),
            Some(b'{') if union.is_tagged => return self.tagged(union, encoder),
            _ if union.is_tagged => None,
            Some(b't' | b'f') => like(looks::BOOLEAN),
            Some(b'"') => like(looks::STRING),
            Some(b'[') => like(looks::ARRAY),
            Some(b'{') => like(looks::OBJECT),
            // A decimal is printed as a string, and may be given as a number.
            _ => like(looks::NUMBER).or_else(|| {
                branches.iter().position(|branch| matches!(shapes[*branch], Shape::Logical(..)))
            }),
        };
        let Some(index) = index else {
            return Err(mismatch(&choices(union), &self.tokens.any()?));
        };
        encoder.index(index);
        self.value(branches[index], encoder)
    }

    fn tagged(&mut self, union: &Union, encoder: &mut Encoder<'_>) -> Result<()> {
        self.tokens.take(b'{');
        let unfit = |found: &str| {
            Error::malformed(format_args!("expected {}, not {found}", choices(union)))
        };
        let tag = self.tokens.member(true)?.ok_or_else(|| unfit("an empty object"))?;
        let index = union.names.position_or_hint(&tag, "branch")?;
        let index = index.ok_or_else(|| unfit("this tag").found(Excerpt(&tag)))?;
        encoder.index(index);
        self.value(union.branches[index], encoder)?;
        match self.tokens.member(false)? {
            None => Ok(()),
            Some(second) => Err(unfit("a second tag").found(Excerpt(&second))),
        }
    }
}

/// What a union takes.
#[cold]
fn choices(Union { names, is_tagged, .. }: &Union) -> String {
    const BRANCHES_SHOWN: usize = 8;
    let shown = names.quoted[..names.quoted.len().min(BRANCHES_SHOWN)].join(", ");
    match names.quoted.iter().find(|name| *is_tagged && *name != "\"null\"") {
        Some(name) => format!("one of {shown}, tagged as in {{{name}: ..}}"),
        None => format!("one of {shown}"),
    }
}

#[cold]
fn given_twice() -> Error {
    Error::malformed(format_args!("it is given twice"))
}
