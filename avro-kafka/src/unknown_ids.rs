//! When an id that the registry does not know is garbage, and when the registry is at fault.
//! docs/kafka.md states the rules. Nothing here asks the registry: `stream` gathers the evidence.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use avro_registry::Id;
use avro_wire::__private::ZERO_ID_HINT;

use crate::{Error, ErrorKind};

pub(crate) const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);
/// After one id has outlasted the patience, others like it need not, for this many times as long.
const STREAK: u32 = 10;
/// A registry counts up, so an id this far above a stream's may be that of its next version.
const NEAR: u32 = 10_000;
const MOST_SUSPECTS: usize = 10_000;

/// What shows that the registry is ready, and is the right one.
#[derive(Clone)]
pub(crate) enum Evidence {
    /// It still knows an id that this stream has used.
    Stream,
    /// It has a subject for this stream. So has another environment's registry, to which every real
    /// id is unknown, so this sets aside only one message of each id.
    Subject,
    /// Nothing does, for this reason.
    Lacking(String),
}

#[derive(Default)]
pub(crate) struct UnknownIds {
    suspects: HashMap<Id, Suspect>,
    highest_known: Option<u32>,
    knows_unnumbered: bool,
    /// When an id last became due: one that is far from the stream's, and one that is near.
    streaks: [Option<Instant>; 2],
}

#[derive(Default)]
struct Suspect {
    /// Since when the id has been unknown to a registry that seems right.
    since: Option<Instant>,
    is_due: bool,
    may_repeat: bool,
    was_set_aside: bool,
}

impl UnknownIds {
    pub fn record_known(&mut self, id: Id) {
        self.suspects.remove(&id);
        match id {
            Id::Number(number) | Id::Apicurio(_, number) => {
                self.highest_known = self.highest_known.max(Some(number))
            }
            _ => self.knows_unnumbered = true,
        }
    }

    /// Time in which the registry was away or in doubt does not count.
    pub fn restart_clocks(&mut self) {
        self.streaks = [None; 2];
        self.suspects
            .values_mut()
            .for_each(|suspect| (suspect.since, suspect.is_due) = (None, false));
    }

    /// Takes a fresh answer that the id is unknown, and says what the consumer is waiting for. An id
    /// that is `forbidden` may be a real one that is hidden from this user.
    pub fn record_unknown(
        &mut self,
        id: Id,
        is_forbidden: bool,
        evidence: Evidence,
        patience: Duration,
    ) -> String {
        if let Evidence::Lacking(reason) = evidence {
            self.restart_clocks();
            return format!("{reason}, so the message waits for as long as that lasts");
        }
        if self.suspects.len() >= MOST_SUSPECTS {
            self.suspects.retain(|_, suspect| !suspect.was_set_aside);
        }
        if self.suspects.len() >= MOST_SUSPECTS {
            self.suspects.clear();
        }
        let is_near = match id {
            Id::Number(number) | Id::Apicurio(_, number) => {
                self.highest_known.is_none_or(|highest| number <= highest.saturating_add(NEAR))
            }
            _ => self.knows_unnumbered,
        };
        let (now, streak) = (Instant::now(), &mut self.streaks[usize::from(is_near)]);
        let suspect = self.suspects.entry(id).or_default();
        let waited = now - *suspect.since.get_or_insert(now);
        let is_in_streak = streak.is_some_and(|last| now - last < patience.saturating_mul(STREAK));
        if !suspect.is_due && (waited >= patience || is_in_streak) {
            (suspect.is_due, *streak) = (true, Some(now));
        }
        suspect.may_repeat = matches!(evidence, Evidence::Stream) && !is_forbidden;
        if suspect.is_due {
            return "one message with it was set aside, but more of them suggest the wrong registry or \
                    missing rights, so the message waits for as long as that lasts"
                .into();
        }
        let left = patience.saturating_sub(waited).as_secs_f32().ceil();
        format!("the message is set aside if the id stays unknown for another {left} s")
    }

    /// The error for one message, given the one for its id.
    pub fn verdict(&mut self, id: Id, waiting: Error) -> Error {
        match self.suspects.get_mut(&id) {
            Some(suspect) if suspect.is_due && (suspect.may_repeat || !suspect.was_set_aside) => {
                suspect.was_set_aside = true;
                let hint =
                    if id == Id::Number(0) { format!("; {ZERO_ID_HINT}") } else { String::new() };
                let message = format!(
                    "the registry has no schema with the {id}, although it is ready and knows \
                     this stream{hint}"
                );
                Error::new(ErrorKind::BadMessage, message)
            }
            _ => waiting,
        }
    }
}
