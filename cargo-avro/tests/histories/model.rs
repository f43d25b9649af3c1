//! What the gate must say, from the specification's rules for one small record.

/// A record with an `amount`, and perhaps a `note` that has a default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub namespace: u32,
    pub amount: &'static str,
    pub note: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub schema: Shape,
    pub is_listed: bool,
    pub level: &'static str,
    pub versions: Vec<Shape>,
    /// Each a field, and the newest version that it covers.
    pub waivers: Vec<(&'static str, usize)>,
}

fn unreadable(writer: Shape, reader: Shape) -> Vec<&'static str> {
    let amount =
        writer.amount != reader.amount && (writer.amount, reader.amount) != ("int", "long");
    let note = writer.note.zip(reader.note).is_some_and(|(written, read)| written != read);
    [(amount, "amount"), (note, "note")]
        .into_iter()
        .filter(|each| each.0)
        .map(|each| each.1)
        .collect()
}

impl State {
    /// Whether the schema breaks what was live in `base`. The lock alone knows of no `live` schema
    /// but its latest version.
    pub fn breaks(&self, base: &State, live: Option<Shape>) -> bool {
        let mut earlier: Vec<_> = base.versions.iter().copied().zip((1..).map(Some)).collect();
        earlier.extend(
            live.filter(|live| Some(live) != base.versions.last()).map(|live| (live, None)),
        );
        if !self.is_listed || earlier.last().is_some_and(|(latest, _)| *latest == self.schema) {
            return false;
        }
        let covered = if self.level.ends_with("TRANSITIVE") { usize::MAX } else { 1 };
        earlier.iter().rev().take(covered).any(|&(old, number)| {
            let mut fields = Vec::new();
            if self.level.starts_with("BACKWARD") || self.level.starts_with("FULL") {
                fields.extend(unreadable(old, self.schema));
            }
            if self.level.starts_with('F') {
                fields.extend(unreadable(self.schema, old));
            }
            let covers = |waiver: &(&str, usize)| {
                number.map_or(!base.waivers.contains(waiver), |number| number <= waiver.1)
            };
            fields.iter().any(|field| {
                !self.waivers.iter().any(|waiver| waiver.0 == *field && covers(waiver))
            })
        })
    }

    pub fn is_unrecorded(&self) -> bool {
        self.is_listed && self.versions.last() != Some(&self.schema)
    }
}
