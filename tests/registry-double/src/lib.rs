//! A Schema Registry on 127.0.0.1 for tests. It shares no code with the product, and judges no
//! compatibility: a test scripts refusals with [`Double::intercept`].

mod protocol;
mod server;
mod tls;

use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use protocol::Store;
use serde_json::{Value, json};
pub use tls::Certificates;

/// Whose documented behaviour the double has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// Contexts, GUIDs, and lists capped at three.
    Confluent,
    /// No GUIDs, a bare string for an unknown path, sorted keys, and no `defaultToGlobal`.
    Karapace,
    /// 40401 for a subject without a level of its own.
    Redpanda,
    /// A base URL with a path.
    Apicurio,
    /// An empty list for an unknown subject, and no look-up.
    Rivven,
}

impl Product {
    /// Every product.
    pub const ALL: [Self; 5] =
        [Self::Confluent, Self::Karapace, Self::Redpanda, Self::Apicurio, Self::Rivven];

    fn base_path(self) -> &'static str {
        if self == Self::Apicurio { "/apis/ccompat/v7" } else { "" }
    }
}

/// What a client sent.
#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// The path and the query, as sent.
    pub target: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: String,
}

impl Request {
    /// The value of a header, or nothing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }
}

/// What to send back.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// Further header lines.
    pub headers: Vec<String>,
    /// The body.
    pub body: String,
    /// Whether the connection closes halfway through the body.
    pub is_cut: bool,
}

impl Reply {
    /// Any status and body.
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, body: body.to_string(), ..Self::default() }
    }

    /// A registry's error, whose status is the code's first three digits.
    pub fn error(code: u32, message: &str) -> Self {
        Self::new(
            code.to_string()[..3].parse().expect("digits"),
            json!({"error_code": code, "message": message}),
        )
    }
}

type Hook = Arc<dyn Fn(&Request) -> Option<Reply> + Send + Sync>;

struct State {
    store: Store,
    hook: Option<Hook>,
    requests: Vec<Request>,
}

/// A running server. It ends with the process.
pub struct Double {
    /// The base URL.
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Double {
    /// Serves HTTP.
    pub fn start(product: Product) -> Self {
        Self::listen(product, None)
    }

    /// Serves HTTPS under a private authority, and only to clients with a certificate from it.
    pub fn start_tls(product: Product) -> (Self, Certificates) {
        let (config, certificates) = tls::issue();
        (Self::listen(product, Some(config)), certificates)
    }

    fn listen(product: Product, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!(
            "{scheme}://{}{}",
            listener.local_addr().expect("an address"),
            product.base_path()
        );
        let state = Arc::new(Mutex::new(State {
            store: Store::new(product),
            hook: None,
            requests: Vec::new(),
        }));
        server::spawn(listener, tls, Arc::clone(&state));
        Self { url, state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no panic in the server")
    }

    /// Adds a version, and returns its id.
    pub fn add(&self, subject: &str, schema: &str) -> u32 {
        self.add_request(subject, &json!({"schema": schema}))
    }

    /// Adds a version from the body of a request to register it.
    pub fn add_request(&self, subject: &str, request: &Value) -> u32 {
        self.state().store.register(subject, request)
    }

    /// Soft-deletes a version.
    pub fn delete(&self, subject: &str, version: usize) {
        self.state().store.delete(subject, version);
    }

    /// Sets a subject's level, or for the empty name, the registry's.
    pub fn set_level(&self, subject: &str, level: &str) {
        self.state().store.levels.insert(subject.into(), level.into());
    }

    /// Configures a subject with more than a level, such as an `alias`.
    pub fn configure(&self, subject: &str, settings: Value) {
        self.state().store.settings.insert(subject.into(), settings);
    }

    /// Shows each request to `hook` first, which may wait, and may answer it.
    pub fn intercept(&self, hook: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) {
        self.state().hook = Some(Arc::new(hook));
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().requests)
    }
}
