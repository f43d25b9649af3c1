//! What can be told of a plan only once it is whole, because records recur.

use super::{Step, StepId};
use crate::fixpoint::{Holds, solve};

impl Step<'_> {
    fn inner_steps(&mut self) -> Vec<&mut StepId> {
        match self {
            Self::Items(step) | Self::IntoBranch { step, .. } => vec![step],
            Self::FromUnion(steps) => steps.iter_mut().collect(),
            Self::Record(record) => record.fields.iter_mut().map(|field| &mut field.step).collect(),
            _ => Vec::new(),
        }
    }

    fn inner_positions(&mut self) -> Vec<usize> {
        self.inner_steps().into_iter().map(|step| step.0).collect()
    }
}

pub(super) fn refuses_everything(steps: &mut [Step<'_>], root: StepId) -> bool {
    let rule = |step: &mut Step<'_>| match step {
        Step::Refuse(_) => Holds::Always,
        Step::Symbols(symbols) if !symbols.is_empty() && symbols.iter().all(Result::is_err) => {
            Holds::Always
        }
        Step::FromUnion(branches) if !branches.is_empty() => Holds::IfAll(step.inner_positions()),
        Step::Record(_) | Step::IntoBranch { .. } => Holds::IfAny(step.inner_positions()),
        _ => Holds::Never,
    };
    solve(steps.iter_mut().map(rule)).holds(root.0)
}

/// Points every use of a step that changes nothing at [`StepId::SAME`], so that a decoder takes
/// its plain path there. Returns the new root.
pub(super) fn mark_unchanged(steps: &mut [Step<'_>], root: StepId, aligned: &[StepId]) -> StepId {
    let rule = |step: &mut Step<'_>| match step {
        Step::Same => Holds::Never,
        Step::Items(_) => Holds::IfAny(step.inner_positions()),
        _ => Holds::Always,
    };
    let mut changes: Vec<_> = steps.iter_mut().map(rule).collect();
    for id in aligned {
        let mut parts = steps[id.0].inner_positions();
        if matches!(steps[id.0], Step::FromUnion(_)) {
            parts = parts
                .into_iter()
                .flat_map(|into_branch| steps[into_branch].inner_positions())
                .collect();
        }
        changes[id.0] = Holds::IfAny(parts);
    }
    let changes = solve(changes.into_iter());
    let simplest = |id: StepId| if changes.holds(id.0) { id } else { StepId::SAME };
    for inner in steps.iter_mut().flat_map(Step::inner_steps) {
        *inner = simplest(*inner);
    }
    for step in steps {
        let Step::Record(record) = step else { continue };
        for field in &mut record.fields {
            field.is_plain = field.step == StepId::SAME
                && field.default.is_none()
                && field.skip_before.is_empty();
        }
    }
    simplest(root)
}
