//! The real registry that `STACK_REGISTRY_URL` names. It may be shared with other people, and
//! `SCHEMA_REGISTRY_URL`, which may be their production, is never read.

use std::cell::RefCell;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

/// A name for a subject or a topic that no other test or run has. It needs no escaping.
pub fn unique_name(purpose: &str) -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).expect("a clock").as_micros();
    let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    format!("avro-test-{now:x}-{process}-{count}-{purpose}")
}

/// It deletes the subjects that it has named when it is dropped, after a failure too.
pub struct LiveRegistry {
    /// Its URL, with any credentials.
    pub url: String,
    subjects: RefCell<Vec<String>>,
}

impl LiveRegistry {
    /// Panics without the variable.
    pub fn from_env() -> Self {
        let url =
            std::env::var("STACK_REGISTRY_URL").expect("STACK_REGISTRY_URL: use tests/stack/run");
        Self { url: url.trim_end_matches('/').into(), subjects: RefCell::default() }
    }

    /// The name of a subject that does not exist yet. Name one that is referred to first.
    pub fn subject(&self, purpose: &str) -> String {
        let subject = unique_name(purpose);
        self.subjects.borrow_mut().push(subject.clone());
        subject
    }

    /// The product deletes nothing, so curl does. Returns the HTTP status.
    pub fn delete(&self, path: &str) -> String {
        let mut curl = Command::new("curl");
        curl.args([
            "--silent",
            "--max-time",
            "30",
            "--output",
            "/dev/null",
            "--write-out",
            "%{http_code}",
        ]);
        crate::Run::of(curl.args(["--request", "DELETE", &format!("{}/{path}", self.url)]), &[])
            .output
    }
}

impl Drop for LiveRegistry {
    fn drop(&mut self) {
        for subject in self.subjects.borrow().iter().rev() {
            let statuses = ["", "?permanent=true"]
                .map(|query| self.delete(&format!("subjects/{subject}{query}")));
            let is_gone = statuses.iter().all(|status| status.starts_with('2') || status == "404");
            assert!(is_gone || std::thread::panicking(), "{subject} was not deleted: {statuses:?}");
        }
    }
}
