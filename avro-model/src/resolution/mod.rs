//! Schema resolution: how data of a writer's schema is read as a reader's.
//!
//! One walk over the pair of schemas yields both the [`Plan`] that a decoder follows and the
//! [`Finding`]s that a compatibility check reports, so the two cannot disagree.

mod blame;
mod finding;
mod java;
mod java_defaults;
mod java_view;
mod matching;
mod meaning;
mod own_steps;
mod path;
mod plan;
mod planner;
mod records;
mod simplify;
mod step;
mod tags;

pub use finding::{Class, Direction, Finding, Rule};
pub use plan::Plan;
pub use planner::Comparison;
pub(crate) use planner::compare;
pub use step::{FieldStep, Number, RecordStep, SkippedField, Step, StepId};
pub use tags::{dropped_tags, has_tags};
