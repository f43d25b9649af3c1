//! What a set's crate tells the runner.

use serde_json::json;

/// How much was checked, and what failed.
#[derive(Default)]
pub struct Report {
    /// Named types.
    pub types: usize,
    /// Values of the types' own schemas.
    pub samples: usize,
    /// Writer schemas.
    pub verdicts: usize,
    /// Values of the writer schemas.
    pub resolved_samples: usize,
    /// Where we differ from Java.
    pub failures: Vec<Failure>,
}

/// One difference from Java.
pub struct Failure {
    /// The type's full name and the check, such as `a.Order writer 2 sample 0 owned`.
    pub case: String,
    /// What happened.
    pub detail: String,
}

impl Report {
    pub(crate) fn record(&mut self, name: &str, check: &str, result: Result<(), String>) {
        const CHARACTERS_SHOWN: usize = 400;
        if let Err(detail) = result {
            let detail = detail.chars().take(CHARACTERS_SHOWN).collect();
            self.failures.push(Failure { case: format!("{name} {check}"), detail });
        }
    }

    pub(crate) fn to_json(&self) -> String {
        let failures: Vec<_> =
            self.failures.iter().map(|failure| [&failure.case, &failure.detail]).collect();
        json!([self.types, self.samples, self.verdicts, self.resolved_samples, failures])
            .to_string()
    }

    /// Reads what a set's crate printed.
    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let (types, samples, verdicts, resolved_samples, failures): (_, _, _, _, Vec<_>) =
            serde_json::from_slice(json)?;
        let failures =
            failures.into_iter().map(|(case, detail)| Failure { case, detail }).collect();
        Ok(Self { types, samples, verdicts, resolved_samples, failures })
    }
}
