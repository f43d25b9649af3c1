//! The errors for a writer's data that the reader's schema has no room for.

use std::fmt;

use avro_model::__private::Plan;
use avro_model::{Class, Finding};

use super::error::{Error, ErrorKind, Excerpt};

/// A writer's schema of which no value can be read.
#[derive(Clone)]
pub struct ResolveError {
    findings: Vec<Finding>,
}

impl ResolveError {
    /// Returns the plan, unless it refuses every value.
    pub(crate) fn check(plan: Plan) -> Result<Plan, Self> {
        if plan.refuses_everything() {
            Err(Self { findings: plan.findings().to_vec() })
        } else {
            Ok(plan)
        }
    }

    /// Everything that differs. At least one finding is [`Class::Unreadable`].
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

impl fmt::Display for ResolveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the writer's schema cannot be read")?;
        let mut unreadable =
            self.findings.iter().filter(|finding| finding.class == Class::Unreadable);
        unreadable.try_for_each(|finding| {
            let (rule, remedy) =
                (finding.rule.name(), avro_model::__private::as_plain_text(&finding.remedy));
            write!(f, "\n  {finding} [{rule}]\n    help: {remedy}")
        })
    }
}

impl fmt::Debug for ResolveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ResolveError {}

impl From<ResolveError> for Error {
    fn from(error: ResolveError) -> Self {
        Self::new(ErrorKind::Unresolvable, format_args!("{error}"))
    }
}

/// The error for a value that meets the plan's finding at this position.
#[cold]
#[inline(never)]
pub(crate) fn refused(plan: &Plan, finding: usize) -> Error {
    let message = plan.findings()[finding].message.escape_debug().to_string().replace("\\'", "'");
    Error::new(ErrorKind::Unresolvable, format_args!("{message}"))
}

#[cold]
#[inline(never)]
pub(crate) fn missing_symbol(name: &str, symbol: &str) -> Error {
    let message = format_args!(
        "the reader's {name} has neither the symbol {} nor a default",
        Excerpt(symbol)
    );
    Error::new(ErrorKind::Unresolvable, message)
}

/// The error for bytes that claim to be of a type without values.
#[cold]
pub fn no_value() -> Error {
    Error::malformed(format_args!("the schema allows no finite value here"))
}
