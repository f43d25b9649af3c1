//! A bounded cache that loads each key once, however many threads and tasks ask.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use async_lock::{OnceCell, Semaphore};
use avro_registry::{AsyncSchemaSource, Id};

use crate::error::Result;
use crate::{Error, ErrorKind};

const SLOTS: usize = 128;
const PROBES: usize = 4;
pub(crate) const DEFAULT_CAPACITY: usize = 1000;
/// A blocking load outlives an async caller that is cancelled, so their number needs a bound.
const MOST_THREADS: usize = 32;
const MOST_REFUSALS_KEPT: usize = 1000;
/// A refusal that comes a second time is kept this long, and then twice as long each time.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

pub(crate) trait Key: Copy + Eq + Hash + Send + Sync + 'static {
    /// Any number that differs between most keys.
    fn slot(self) -> usize;
}

impl Key for usize {
    #[inline]
    fn slot(self) -> usize {
        self
    }
}

/// A stream's number, and an id in it.
impl Key for (u32, Id) {
    #[inline]
    fn slot(self) -> usize {
        let id = match self.1 {
            Id::Number(number) | Id::Apicurio(_, number) => number,
            Id::Guid(guid) => guid.as_bytes()[15].into(),
            Id::Own(bytes) => bytes.into_iter().map(u32::from).sum(),
            _ => 0,
        };
        id.wrapping_add(self.0.wrapping_mul(37)) as usize
    }
}

/// The load of one key, which may have ended.
type Flight<V> = Arc<OnceCell<Result<Arc<V>>>>;

pub(crate) struct Cache<K, V> {
    /// The first values stay for good, so that reading one writes no memory that threads share.
    settled: [OnceLock<(K, Arc<V>)>; SLOTS],
    rest: Mutex<Rest<K, V>>,
    capacity: usize,
    /// Whether the loads block, or else are awaited.
    blocks: bool,
    threads: Arc<Semaphore>,
}

struct Rest<K, V> {
    flights: HashMap<K, Flight<V>>,
    /// The keys of the flights that succeeded, oldest first.
    loaded: VecDeque<K>,
    settled: usize,
    /// What the registry answered, for the keys that it refused. No answer at all is not kept.
    refusals: HashMap<K, Refusal>,
}

struct Refusal {
    error: Error,
    since: Instant,
    pause: Duration,
}

impl<K: Key, V> Rest<K, V> {
    fn keep_refusal(&mut self, key: K, error: &Error) {
        let earlier = self.refusals.remove(&key);
        if error.kind() == ErrorKind::RegistryUnavailable {
            return;
        }
        if self.refusals.len() >= MOST_REFUSALS_KEPT {
            self.refusals.clear();
        }
        let pause = earlier.map_or(Duration::ZERO, |earlier| {
            (earlier.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE)
        });
        self.refusals.insert(key, Refusal { error: error.clone(), since: Instant::now(), pause });
    }
}

impl<K: Key, V: Send + Sync + 'static> Cache<K, V> {
    pub fn new(capacity: usize, source: &dyn AsyncSchemaSource) -> Arc<Self> {
        let rest = Mutex::new(Rest {
            flights: HashMap::new(),
            loaded: VecDeque::new(),
            settled: 0,
            refusals: HashMap::new(),
        });
        Arc::new(Self {
            settled: [const { OnceLock::new() }; SLOTS],
            rest,
            capacity: capacity.max(1),
            blocks: source.blocks(),
            threads: Arc::new(Semaphore::new(MOST_THREADS)),
        })
    }

    #[inline]
    fn slots(&self, key: K) -> impl Iterator<Item = &OnceLock<(K, Arc<V>)>> {
        (0..PROBES).map(move |step| &self.settled[key.slot().wrapping_add(step) % SLOTS])
    }

    /// The quick way to a value, which does not find all that are cached.
    #[inline(always)]
    pub fn settled(&self, key: K) -> Option<&Arc<V>> {
        self.slots(key)
            .map_while(OnceLock::get)
            .find(|(known, _)| *known == key)
            .map(|(_, value)| value)
    }

    /// The cached value, or that of `load`, or that of another caller's which is under way.
    #[inline(never)]
    pub fn get(&self, key: K, load: impl Future<Output = Result<V>>) -> Result<Arc<V>> {
        if !self.blocks {
            // Waiting here could stop the very thread that the source's futures run on.
            let known = self.find(&self.rest(), key).and_then(|flight| flight.get().cloned());
            let message = "the schema is new, and its source is async: use the `_async` methods";
            return known.unwrap_or_else(|| Err(Error::new(ErrorKind::Unsupported, message)));
        }
        let (flight, is_first) = self.join(key);
        if is_first {
            self.fly(key, &flight, load);
        }
        flight.wait_blocking().clone()
    }

    /// As [`Cache::get`]. A `load` that blocks runs on a thread of its own, so it needs no runtime,
    /// and ends for the others even if this caller is cancelled. Any other is awaited, and if this
    /// caller is cancelled, the next one's takes over.
    pub async fn get_async(
        self: &Arc<Self>,
        key: K,
        load: impl Future<Output = Result<V>> + Send + 'static,
    ) -> Result<Arc<V>> {
        if !self.blocks {
            let waiter = Waiter { cache: self, key, flight: self.join(key).0 };
            return waiter
                .flight
                .get_or_init(|| async { self.land(key, load.await) })
                .await
                .clone();
        }
        let known = self.find(&self.rest(), key);
        if let Some(flight) = known {
            return flight.wait().await.clone();
        }
        // A caller that is cancelled while it waits here leaves nothing behind.
        let permit = self.threads.acquire_arc().await;
        let (flight, is_first) = self.join(key);
        if let Some(permit) = Some(permit).filter(|_| is_first) {
            let (cache, theirs) = (Arc::clone(self), Arc::clone(&flight));
            if let Err(cause) =
                std::thread::Builder::new().name("avro-kafka".into()).spawn(move || {
                    cache.fly(key, &theirs, load);
                    drop(permit);
                })
            {
                self.fly(key, &flight, async {
                    Err(Error::caused_by(
                        ErrorKind::RegistryUnavailable,
                        "cannot start a thread to ask the registry: ",
                        cause,
                    ))
                });
            }
        }
        flight.wait().await.clone()
    }

    fn rest(&self) -> MutexGuard<'_, Rest<K, V>> {
        self.rest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The load that is under way, or whose result still holds.
    fn find(&self, rest: &Rest<K, V>, key: K) -> Option<Flight<V>> {
        let refusal = rest.refusals.get(&key).filter(|kept| kept.since.elapsed() < kept.pause);
        match (self.settled(key), refusal) {
            (Some(value), _) => Some(Arc::new(Ok(Arc::clone(value)).into())),
            (_, Some(refusal)) => Some(Arc::new(Err(refusal.error.clone()).into())),
            _ => rest.flights.get(&key).cloned(),
        }
    }

    /// Also returns whether the caller must fly it.
    fn join(&self, key: K) -> (Flight<V>, bool) {
        let mut rest = self.rest();
        match self.find(&rest, key) {
            Some(flight) => (flight, false),
            None => (Arc::clone(rest.flights.entry(key).or_default()), true),
        }
    }

    fn fly(&self, key: K, flight: &Flight<V>, load: impl Future<Output = Result<V>>) {
        // Others would wait for ever on a registry that panics.
        let panicked =
            |_| Err(Error::new(ErrorKind::RegistryUnavailable, "asking the registry panicked"));
        let loaded = catch_unwind(AssertUnwindSafe(|| pollster::block_on(load)));
        let result = self.land(key, loaded.unwrap_or_else(panicked));
        flight.get_or_init_blocking(|| result);
    }

    /// Keeps what a load has brought.
    fn land(&self, key: K, loaded: Result<V>) -> Result<Arc<V>> {
        let result = loaded.map(Arc::new);
        let mut rest = self.rest();
        let free_slot = self
            .slots(key)
            .find(|slot| slot.get().is_none())
            .filter(|_| rest.settled < self.capacity / 2);
        match &result {
            Ok(_) => drop(rest.refusals.remove(&key)),
            Err(error) => rest.keep_refusal(key, error),
        }
        match (&result, free_slot) {
            (Err(_), _) => drop(rest.flights.remove(&key)),
            (Ok(value), Some(slot)) => {
                slot.get_or_init(|| (key, Arc::clone(value)));
                rest.settled += 1;
                rest.flights.remove(&key);
            }
            (Ok(_), None) => rest.loaded.push_back(key),
        }
        if rest.settled + rest.loaded.len() > self.capacity
            && let Some(oldest) = rest.loaded.pop_front()
        {
            rest.flights.remove(&oldest);
        }
        result
    }
}

/// An async caller. The last one to give up on a load takes that out of the cache.
struct Waiter<'c, K: Key, V> {
    cache: &'c Cache<K, V>,
    key: K,
    flight: Flight<V>,
}

impl<K: Key, V> Drop for Waiter<'_, K, V> {
    fn drop(&mut self) {
        let mut rest = self.cache.rest.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.flight.is_initialized() && Arc::strong_count(&self.flight) == 2 {
            rest.flights.remove(&self.key);
        }
    }
}
