//! Which top-level types a finding touches, when one walk covers many of them.

use crate::fixpoint::{self, Holds, Solution};

/// A pair of top-level types, or of named ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Part(pub usize);

#[derive(Default)]
pub(super) struct Blame {
    /// The part that is being walked.
    pub current: Part,
    is_broken: Vec<bool>,
    /// Each a part, and one that it contains.
    uses: Vec<(Part, Part)>,
}

impl Blame {
    pub fn add_part(&mut self) -> Part {
        self.is_broken.push(false);
        Part(self.is_broken.len() - 1)
    }

    pub fn add_use(&mut self, used: Part) {
        self.uses.push((self.current, used));
    }

    pub fn add_break(&mut self) {
        self.is_broken[self.current.0] = true;
    }

    /// The parts that are broken, or contain one that is.
    pub fn solve(self) -> Solution {
        let mut used = vec![Vec::new(); self.is_broken.len()];
        self.uses.into_iter().for_each(|(user, part)| used[user.0].push(part.0));
        let rule = |(is_broken, used)| if is_broken { Holds::Always } else { Holds::IfAny(used) };
        fixpoint::solve(self.is_broken.into_iter().zip(used).map(rule))
    }
}
