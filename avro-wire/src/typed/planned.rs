//! Reading by a plan, for bytes that another version of the schema wrote.

use avro_model::__private::{Plan, SkippedField, Step, StepId};
use avro_model::Schema;

use crate::primitives::walk::Walk;
use crate::primitives::{Decoder, Error, ErrorKind, Result, refused};

/// A plan whose reader is a Rust type. That schema lives for ever, so views can borrow its defaults.
pub(crate) struct TypedPlan {
    pub plan: Plan,
    pub defaults: Vec<&'static [u8]>,
}

impl TypedPlan {
    pub fn new(plan: Plan, reader: &'static Schema) -> Self {
        Self { defaults: plan.defaults(reader), plan }
    }
}

/// One step of a plan.
#[derive(Clone, Copy)]
pub struct Planned<'p> {
    pub(crate) typed: &'p TypedPlan,
    pub(crate) id: StepId,
}

impl<'p> Planned<'p> {
    #[inline]
    pub(crate) fn step(self) -> &'p Step {
        self.typed.plan.step(self.id)
    }

    #[inline]
    pub(crate) fn at(self, id: StepId) -> Self {
        Self { id, ..self }
    }

    /// The step for the items of an array or the values of a map.
    #[inline]
    pub(crate) fn items(self) -> Result<Self> {
        match self.step() {
            Step::Array(items) | Step::Map(items) => Ok(self.at(*items)),
            _ => Err(self.misfit()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn skip(self, fields: &[SkippedField], decoder: &mut Decoder<'_>) -> Result<()> {
        Walk { plan: &self.typed.plan }.skip(fields, decoder)
    }

    /// The error for a step that a type cannot take: a refusal, unless the type's code disagrees
    /// with its own schema.
    #[cold]
    #[inline(never)]
    pub(crate) fn misfit(self) -> Error {
        if let Step::Refuse(finding) = self.step() {
            return refused(&self.typed.plan, *finding);
        }
        let message = match self.step() {
            Step::Rescale { .. } => {
                "the writer's decimal has another scale, which raw bytes cannot take"
            }
            _ => "the Rust type does not have the shape of its schema",
        };
        Error::new(ErrorKind::Unresolvable, format_args!("{message}"))
    }
}
