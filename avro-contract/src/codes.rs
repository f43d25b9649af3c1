//! The codes of the diagnostics that callers act on.

/// The code of the error for a subject that the history lacks.
pub const UNKNOWN_SUBJECT: &str = "unknown-subject";
/// The code of the error for a subject whose level neither the registry nor the contract gives.
pub const UNKNOWN_LEVEL: &str = "unknown-level";
/// The code of the error for a schema that is not recorded, where the lock is the only history.
pub const UNRECORDED: &str = "unrecorded-schema";
/// The code of the warning for a schema that keeps to the contract's level, but not to the registry's.
pub const LEVEL_DIFFERS: &str = "level-differs";
/// The code of the error for a Protobuf or JSON Schema subject that no registry has judged.
pub const UNJUDGED: &str = "unjudged-change";
/// The code of the warning for a subject that has history, and has left the contract.
pub const DROPPED: &str = "dropped-subject";
