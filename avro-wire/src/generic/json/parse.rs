//! JSON to bytes, in one pass and with no tree between them.

use std::borrow::Cow;

use avro_model::__private::Step;
use avro_model::NodeId;

use super::names::{Names, looks};
use super::scalar::{self, mismatch};
use super::tokens::Tokens;
use crate::generic::source::{Fields, Source};
use crate::primitives::{Encoder, Error, Excerpt, Result};

pub(super) struct Parser<'j> {
    pub names: &'j [Names],
    pub is_plain: bool,
    pub tokens: Tokens<'j>,
}

impl<'j> Source<'j> for Parser<'j> {
    /// The commonest values, in their usual spelling, take no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, step: &Step, encoder: &mut Encoder<'_>) -> Result<()> {
        let tokens = &mut self.tokens;
        tokens.peek();
        let written = match step {
            Step::String(None) => tokens.plain_string().map(|text| encoder.bytes(text.as_bytes())),
            Step::Int(_) => tokens.integer().map(|number| encoder.int(number)),
            Step::Long(_) => tokens.integer().map(|number| encoder.long(number)),
            Step::Double => tokens
                .number()
                .and_then(|digits| digits.parse().ok())
                .map(|number: f64| encoder.fixed(number.to_le_bytes())),
            Step::Null => tokens.take_text("null").then_some(()),
            _ => None,
        };
        written.map_or_else(|| self.any_scalar(step, encoder), Ok)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(
        &mut self,
        union: NodeId,
        value: impl FnOnce(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let names = &self.names[union.index()];
        let has_tag = names.is_tagged && self.tokens.take(b'{');
        let position = if has_tag { self.tag(names)? } else { self.branch_by_look(names)? };
        value(self, position)?;
        match if has_tag { self.tokens.member(false)? } else { None } {
            None => Ok(()),
            Some(second) => Err(unfit(names, "a second tag").found(Excerpt(&second))),
        }
    }

    fn has_decimal(&mut self) -> bool {
        self.is_plain && self.tokens.peek() != Some(b'{')
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(&mut self, record: NodeId, mut fields: Fields<'_, '_>) -> Result<()> {
        self.open(b'{', "an object")?;
        let (names, opening) = (&self.names[record.index()], self.tokens.offset);
        let mut next = 0;
        loop {
            // Only the first field's lead has no comma, and it is expected only at the start.
            let position = match names.leads.get(next) {
                Some(lead) if self.tokens.take_text(lead) => next,
                _ => match self.tokens.member(next == 0)? {
                    Some(name)
                        if names.members.names.get(next).is_some_and(|next| *next == name) =>
                    {
                        next
                    }
                    Some(name) => names.members.find(&name, "field")?,
                    None => return fields.finish().inspect_err(|_| self.tokens.offset = opening),
                },
            };
            fields.put(position, self)?;
            next = position + 1;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.open(b'[', "an array")?;
        let mut is_first = true;
        while self.tokens.has_item(std::mem::take(&mut is_first), b']')? {
            item(self)?;
        }
        Ok(())
    }

    fn map(&mut self, mut entry: impl FnMut(&mut Self, Cow<'j, str>) -> Result<()>) -> Result<()> {
        self.open(b'{', "an object")?;
        let mut is_first = true;
        while let Some(key) = self.tokens.member(std::mem::take(&mut is_first))? {
            entry(self, key)?;
        }
        Ok(())
    }
}

impl Parser<'_> {
    #[inline(never)]
    fn any_scalar(&mut self, step: &Step, encoder: &mut Encoder<'_>) -> Result<()> {
        scalar::write(step, self.names, self.is_plain, &self.tokens.any()?, encoder)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(&mut self, bracket: u8, expected: &str) -> Result<()> {
        if self.tokens.take(bracket) {
            Ok(())
        } else {
            Err(mismatch(expected, &self.tokens.any()?))
        }
    }

    #[inline]
    fn tag(&mut self, union: &Names) -> Result<usize> {
        let tag = self.tokens.member(true)?.ok_or_else(|| unfit(union, "an empty object"))?;
        let position = union.members.position_or_hint(&tag, "branch")?;
        position.ok_or_else(|| unfit(union, "this tag").found(Excerpt(&tag)))
    }

    #[inline]
    fn branch_by_look(&mut self, union: &Names) -> Result<usize> {
        let like = |look: u8| union.looks.iter().position(|branch| branch & look != 0);
        let position = match self.tokens.peek() {
            Some(b'n') => like(looks::NULL),
            _ if union.is_tagged => None,
            Some(b't' | b'f') => like(looks::BOOLEAN),
            Some(b'"') => like(looks::STRING),
            Some(b'[') => like(looks::ARRAY),
            Some(b'{') => like(looks::OBJECT),
            _ => like(looks::NUMBER).or_else(|| like(looks::DIGITS)),
        };
        position.map_or_else(|| Err(mismatch(&union.choices(), &self.tokens.any()?)), Ok)
    }
}

#[cold]
fn unfit(union: &Names, found: &str) -> Error {
    Error::malformed(format_args!("expected {}, not {found}", union.choices()))
}
