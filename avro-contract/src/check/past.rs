//! What came before one subject's schema, in any format and from any source.

use std::cell::OnceCell;

use super::server::Server;
use crate::contract::Waiver;
use crate::formats::json_fingerprint;
use crate::{Error, Lock, Result, SubjectSchema, Version};

/// What came before one subject's schema.
pub(super) struct Past<'p> {
    pub source: Source<'p>,
    /// It has the subject's versions, unless a commit is all that is known.
    pub lock: &'p Lock,
    /// The crate's own lock, if that is another one. Waivers go by its numbers.
    pub own_lock: Option<&'p Lock>,
}

#[derive(Clone, Copy)]
pub(super) enum Source<'p> {
    Lock,
    /// Without the server at hand, it will judge for itself what only it can.
    Registry(Option<&'p dyn Server>),
    Commit {
        /// What was live then, whether or not a lock had recorded it.
        schemas: &'p [SubjectSchema],
        /// False if those are only what a consumer read with.
        are_written: bool,
        /// Those that were there already.
        waivers: &'p [&'p Waiver],
    },
}

impl<'p> Past<'p> {
    pub fn of(lock: &'p Lock) -> Self {
        Self { source: Source::Lock, lock, own_lock: None }
    }
}

/// One schema of a subject's past.
pub(super) struct Earlier<'p> {
    subject: &'p str,
    /// The version that it is, and the lock that has that. A commit's schema may be in none.
    pub stored: Option<(&'p Lock, &'p Version)>,
    pub committed: Option<&'p SubjectSchema>,
    pub is_deleted: bool,
    parsed: OnceCell<Result<SubjectSchema>>,
    fingerprint: OnceCell<u64>,
}

impl<'p> Earlier<'p> {
    pub fn new(
        subject: &'p str,
        stored: Option<(&'p Lock, &'p Version)>,
        committed: Option<&'p SubjectSchema>,
    ) -> Self {
        let (parsed, fingerprint) = Default::default();
        Self { subject, stored, committed, is_deleted: false, parsed, fingerprint }
    }

    /// A subject's versions, soft-deleted ones too, oldest first.
    pub fn all_in(lock: &'p Lock, subject: &'p str) -> Vec<Self> {
        let stored = |version| Self::new(subject, Some((lock, version)), None);
        let deleted =
            lock.deleted(subject).iter().map(|each| Self { is_deleted: true, ..stored(each) });
        let mut all: Vec<_> = lock.versions(subject).iter().map(stored).chain(deleted).collect();
        all.sort_by_key(Self::number);
        all
    }

    pub fn number(&self) -> Option<u32> {
        self.stored.map(|(_, version)| version.number)
    }

    /// The stored version, or else the commit's schema.
    fn as_stored(&self) -> Result<&SubjectSchema> {
        let parse = || match (self.stored, self.committed) {
            (Some((lock, version)), _) => lock.parse_version(self.subject, version),
            (None, committed) => {
                committed.cloned().ok_or_else(|| Error::invalid("there is no schema"))
            }
        };
        self.parsed.get_or_init(parse).as_ref().map_err(Error::clone)
    }

    pub fn schema(&self) -> Result<&SubjectSchema> {
        self.committed.map_or_else(|| self.as_stored(), Ok)
    }

    /// Whether `schema` differs from this in nothing that a reader or a verdict depends on.
    pub fn is(&self, schema: &SubjectSchema) -> Result<bool> {
        self.schema().map_or(Ok(false), |old| schema.is(&**old))
    }

    /// What a waiver knows this schema by, even if it does not parse.
    pub fn fingerprint(&self) -> u64 {
        let of_text =
            |_| json_fingerprint(self.stored.map_or("", |(_, version)| &version.schema.text));
        *self
            .fingerprint
            .get_or_init(|| self.as_stored().map_or_else(of_text, |old| old.fingerprint()))
    }
}
