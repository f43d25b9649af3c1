//! What a serializer or a deserializer has done. Counting a message writes no memory that threads share.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use avro_registry::Id;

use crate::error::{Error, ErrorKind};

/// Totals since a serializer or a deserializer was made. Its clones count with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The messages that were written with each id, or that had it and were handed to its reader.
    pub messages: HashMap<Id, u64>,
    /// The calls that failed. A message that is tried again counts each time.
    pub errors: HashMap<ErrorKind, u64>,
    /// How often the registry had to be asked about an id or a schema.
    pub cache_misses: u64,
}

#[derive(Default)]
pub(crate) struct Counting(Mutex<Books>);

#[derive(Default)]
struct Books {
    /// Without the messages of the open tallies.
    closed: Counters,
    /// By the address of the lanes.
    open: HashMap<usize, (Id, Arc<Lanes>)>,
}

impl Counting {
    fn books(&self) -> MutexGuard<'_, Books> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn totals(&self) -> Counters {
        let books = self.books();
        let mut totals = books.closed.clone();
        books.open.values().for_each(|(id, lanes)| lanes.add_to(*id, &mut totals));
        totals
    }

    pub fn miss(&self) {
        self.books().closed.cache_misses += 1;
    }

    /// Counts the error, if the result is one.
    #[inline(always)]
    pub fn look_at<T>(&self, result: &Result<T, Error>) {
        if let Err(error) = result {
            self.error(error);
        }
    }

    #[cold]
    #[inline(never)]
    fn error(&self, error: &Error) {
        // Its text can have that of a user's adapter, which may quote data.
        #[cfg(feature = "tracing")]
        tracing::debug!(kind = ?error.kind(), action = ?error.action(), "a message was refused");
        *self.books().closed.errors.entry(error.kind()).or_default() += 1;
    }

    pub fn tally(self: &Arc<Self>, id: Id) -> Tally {
        let lanes = Arc::new(Lanes([const { Lane(AtomicU64::new(0)) }; SHARED_LANE + 1]));
        self.books().open.insert(Arc::as_ptr(&lanes).addr(), (id, Arc::clone(&lanes)));
        Tally { lanes, counting: Arc::clone(self) }
    }
}

/// The count of one id's messages, which is kept beside its reader or its label.
pub(crate) struct Tally {
    lanes: Arc<Lanes>,
    counting: Arc<Counting>,
}

impl Tally {
    #[inline(always)]
    pub fn count(&self) {
        match self.lanes.0[..SHARED_LANE].get(LANE.get()) {
            // No other thread writes it, so it needs no atomic addition.
            Some(Lane(own)) => own.store(own.load(Relaxed) + 1, Relaxed),
            None => self.count_without_lane(),
        }
    }

    #[inline(never)]
    fn count_without_lane(&self) {
        if LANE.get() == UNASKED {
            LANE.set(CLAIM.try_with(|claim| claim.0).unwrap_or(SHARED_LANE));
        }
        self.lanes.0[SHARED_LANE].0.fetch_add(1, Relaxed);
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        let mut books = self.counting.books();
        if let Some((id, lanes)) = books.open.remove(&Arc::as_ptr(&self.lanes).addr()) {
            lanes.add_to(id, &mut books.closed);
        }
    }
}

/// The threads that find no lane of their own free add to this one.
const SHARED_LANE: usize = u64::BITS as usize;
const UNASKED: usize = usize::MAX;

/// A cache line of its own.
#[repr(align(64))]
struct Lane(AtomicU64);

struct Lanes([Lane; SHARED_LANE + 1]);

impl Lanes {
    fn add_to(&self, id: Id, totals: &mut Counters) {
        let sum = self.0.iter().map(|lane| lane.0.load(Relaxed)).sum::<u64>();
        if sum > 0 {
            *totals.messages.entry(id).or_default() += sum;
        }
    }
}

/// A bit for each lane that a thread has.
static TAKEN: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// It has no destructor, which makes it quicker to reach than the claim.
    static LANE: Cell<usize> = const { Cell::new(UNASKED) };
    static CLAIM: Claim = Claim::new();
}

/// A thread's right to one lane of every tally.
struct Claim(usize);

impl Claim {
    fn new() -> Self {
        let take_lowest = |taken: u64| Some(taken | taken.checked_add(1)?);
        let (Ok(before) | Err(before)) = TAKEN.fetch_update(Acquire, Relaxed, take_lowest);
        Self(before.trailing_ones() as usize)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        LANE.set(SHARED_LANE);
        if self.0 < SHARED_LANE {
            TAKEN.fetch_and(!(1 << self.0), Release);
        }
    }
}
