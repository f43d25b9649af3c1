//! "Did you mean".

/// Edit distance is quadratic, and nobody types a name this long.
const LONGEST_COMPARED: usize = 256;

/// The candidate that `typed` is most likely a misspelling of. Case, `-` and `_` do not count.
pub fn closest<'c>(typed: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let typed = folded(typed);
    let tolerance = (typed.len() / 3).min(3);
    let distance = |candidate| {
        let candidate = folded(candidate);
        let comparable =
            typed.len() <= LONGEST_COMPARED && candidate.len().abs_diff(typed.len()) <= tolerance;
        comparable.then(|| strsim::osa_distance(&typed, &candidate))
    };
    let scored = candidates.into_iter().filter_map(|name| Some((distance(name)?, name)));
    scored.min().filter(|(distance, _)| *distance <= tolerance).map(|(_, name)| name)
}

fn folded(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

/// A remedy that names the [`closest`] of the `known` names, or else says `otherwise`.
pub fn guess<'k>(typed: &str, known: impl IntoIterator<Item = &'k str>, otherwise: &str) -> String {
    closest(typed, known).map_or(otherwise.into(), |near| format!("did you mean `{near}`?"))
}
