//! Zeros after a message, in input that has no boundaries. The next message starts with zeros too,
//! so only an id that has been seen can show where it does.

/// What follows a message.
pub enum Gap {
    /// This many zeros that belong to no message.
    Padding(usize),
    /// It cannot be told before more input has come.
    Unknown,
}

/// The magic byte and an id.
const PREFIX: usize = 5;

pub fn after_message(rest: &[u8], has_ended: bool, is_known: impl Fn(u32) -> bool) -> Gap {
    let zeros = rest.iter().take_while(|byte| **byte == 0).count();
    let starts_message = |at: usize| match rest.get(at..) {
        Some([0, a, b, c, d, ..]) => is_known(u32::from_be_bytes([*a, *b, *c, *d])),
        _ => false,
    };
    if zeros == 0 || starts_message(0) {
        return Gap::Padding(0);
    }
    if !has_ended && rest.len() <= zeros + PREFIX && (zeros >= PREFIX || rest.len() < PREFIX) {
        return if rest[zeros..] == *b"\n" && zeros >= PREFIX {
            Gap::Padding(zeros)
        } else {
            Gap::Unknown
        };
    }
    let aligned = (zeros.saturating_sub(PREFIX - 1)..zeros).find(|at| starts_message(*at));
    Gap::Padding(aligned.unwrap_or(match rest[zeros..] {
        [] => zeros,
        [b'\n', ..] if zeros >= PREFIX || rest.len() == zeros + 1 || starts_message(zeros + 1) => {
            zeros
        }
        // A single object's marker.
        [0xc3, 1, ..] => zeros,
        _ => 0,
    }))
}
