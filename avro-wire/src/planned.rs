//! Reading by a plan, for bytes that another version of the schema wrote.

use avro_model::resolution::{Plan, SkippedField, Step, StepId};

use crate::codec::{Decode, Reading};
use crate::decoder::Decoder;
use crate::error::{Error, ErrorKind, Result};

/// One step of a plan.
#[derive(Clone, Copy)]
pub struct Planned<'p> {
    pub(crate) plan: &'p Plan<'static>,
    pub(crate) id: StepId,
}

impl<'p> Planned<'p> {
    #[inline]
    pub(crate) fn step(self) -> &'p Step<'static> {
        self.plan.step(self.id)
    }

    #[inline]
    pub(crate) fn at(self, id: StepId) -> Self {
        Self { id, ..self }
    }

    /// The step for the items of an array or the values of a map.
    #[inline]
    pub(crate) fn items(self) -> Result<Self> {
        match self.step() {
            Step::Items(items) => Ok(self.at(*items)),
            _ => Err(self.misfit()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn skip(self, fields: &[SkippedField], decoder: &mut Decoder<'_>) -> Result<()> {
        if fields.is_empty() { Ok(()) } else { decoder.skip_fields(fields, self.plan.skips()) }
    }

    /// The error for a step that a type cannot take: a refusal, unless the type's code disagrees
    /// with its own schema.
    #[cold]
    #[inline(never)]
    pub(crate) fn misfit(self) -> Error {
        let message = match self.step() {
            Step::Refuse(finding) => self.plan.findings()[*finding]
                .message
                .escape_debug()
                .to_string()
                .replace("\\'", "'"),
            _ => "the Rust type does not have the shape of its schema".to_owned(),
        };
        Error::new(ErrorKind::Unresolvable, format_args!("{message}"))
    }

    /// Any type can be read from a branch of a writer's union, so that is handled here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_changed<'a, T: Decode<'a, F>, F>(
        mut self,
        value: &mut T,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        if let Step::FromUnion(branches) = self.step() {
            self.id = branches[decoder.index(branches.len(), "branch")?];
            if self.id == StepId::SAME {
                return read_apart::<T, F>(value, decoder);
            }
        }
        value.adapt_avro(decoder, self)
    }

    /// As [`Reading::read`] for a step that is not `Same`, compiled once per type.
    #[inline(never)]
    pub(crate) fn read_changed_apart<'a, T: Decode<'a, F>, F>(
        self,
        value: &mut T,
        decoder: &mut Decoder<'a>,
    ) -> Result<()> {
        self.read_changed::<T, F>(value, decoder)
    }
}

/// Keeps a second copy of the plain path out of every field.
#[inline(never)]
fn read_apart<'a, T: Decode<'a, F>, F>(value: &mut T, decoder: &mut Decoder<'a>) -> Result<()> {
    value.read_avro(decoder)
}

impl Reading for Planned<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'a, T: Decode<'a, F>, F>(self, value: &mut T, decoder: &mut Decoder<'a>) -> Result<()> {
        if self.id == StepId::SAME {
            value.read_avro(decoder)
        } else {
            self.read_changed::<T, F>(value, decoder)
        }
    }
}
