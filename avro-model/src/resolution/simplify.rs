//! What can be told of a plan only once it is whole, because records recur.

use super::step::{Step, StepId, Steps};
use crate::fixpoint::{Holds, solve};

impl Step {
    fn inner_steps(&mut self) -> Vec<&mut StepId> {
        match self {
            Self::Array(step) | Self::Map(step) | Self::IntoBranch { step, .. } => vec![step],
            Self::FromUnion(steps) => steps.iter_mut().collect(),
            Self::Record(record) => record.fields.iter_mut().map(|field| &mut field.step).collect(),
            _ => Vec::new(),
        }
    }

    fn inner_positions(&mut self) -> Vec<usize> {
        self.inner_steps().into_iter().map(|step| step.index()).collect()
    }

    /// Those that are not yet known to change nothing.
    fn changing_positions(&mut self) -> Vec<usize> {
        let inner = self.inner_steps().into_iter().filter(|step| !step.is_unchanged());
        inner.map(|step| step.index()).collect()
    }
}

pub(super) fn refuses_everything(steps: &mut Steps, root: StepId) -> bool {
    let rule = |step: &mut Step| match step {
        Step::Refuse(_) => Holds::Always,
        Step::Symbols(_, symbols) if !symbols.is_empty() && symbols.iter().all(Result::is_err) => {
            Holds::Always
        }
        Step::FromUnion(branches) if !branches.is_empty() => Holds::IfAll(step.inner_positions()),
        Step::Record(_) | Step::IntoBranch { .. } => Holds::IfAny(step.inner_positions()),
        _ => Holds::Never,
    };
    solve(steps.0.iter_mut().map(rule)).holds(root.index())
}

/// Marks every use of a step that changes nothing, so that a Rust type takes its plain path
/// there. Returns the new root.
pub(super) fn mark_unchanged(steps: &mut Steps, root: StepId, aligned: &[StepId]) -> StepId {
    let rule = |step: &mut Step| match step {
        Step::Array(_) | Step::Map(_) => Holds::IfAny(step.changing_positions()),
        _ => Holds::Always,
    };
    let mut changes: Vec<_> = steps.0.iter_mut().map(rule).collect();
    for id in aligned {
        let mut parts = steps[*id].changing_positions();
        if matches!(steps[*id], Step::FromUnion(_)) {
            parts = parts
                .into_iter()
                .flat_map(|into_branch| steps.0[into_branch].changing_positions())
                .collect();
        }
        changes[id.index()] = Holds::IfAny(parts);
    }
    let changes = solve(changes.into_iter());
    let simplest = |id: StepId| if changes.holds(id.index()) { id } else { id.unchanged() };
    for inner in steps.0.iter_mut().flat_map(Step::inner_steps) {
        *inner = simplest(*inner);
    }
    for step in &mut steps.0 {
        let Step::Record(record) = step else { continue };
        for field in &mut record.fields {
            field.is_plain = field.step.is_unchanged()
                && field.default.is_none()
                && field.skip_before.is_empty();
        }
    }
    simplest(root)
}
