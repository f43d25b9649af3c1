//! Credentials, and keeping them out of what is shown.

use avro_contract::{Error, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::Url;
use reqwest::header::HeaderValue;

/// It has no `Debug`, so that nothing can derive one that shows it.
#[derive(Clone)]
pub(super) enum Credentials {
    Basic { user: String, password: String },
    Bearer(String),
    OAuth(Grant),
}

/// What OAuth's client credentials grant takes.
#[derive(Clone)]
pub(super) struct Grant {
    pub url: Url,
    pub id: String,
    pub secret: String,
    pub scope: Option<String>,
}

/// The `Authorization` of one request.
#[derive(Clone)]
pub(super) struct Authorization {
    pub header: HeaderValue,
    /// The forms in which a server could echo it.
    secrets: Vec<String>,
}

impl Authorization {
    pub fn basic(user: &str, password: &str) -> Result<Self> {
        let encoded = STANDARD.encode(format!("{user}:{password}"));
        // A token can be given as a user without a password.
        let secret = if password.is_empty() { user } else { password };
        Self::new(
            &format!("Basic {encoded}"),
            vec![encoded.trim_end_matches('=').to_owned(), secret.to_owned()],
        )
    }

    pub fn bearer(token: &str) -> Result<Self> {
        Self::new(&format!("Bearer {token}"), vec![token.to_owned()])
    }

    fn new(header: &str, secrets: Vec<String>) -> Result<Self> {
        let mut header = HeaderValue::from_str(header)
            .map_err(|_| Error::invalid("the token has characters that a header cannot hold"))?;
        header.set_sensitive(true);
        Ok(Self { header, secrets })
    }

    /// A server's words, without these credentials.
    pub fn redact(&self, text: &str) -> String {
        self.secrets
            .iter()
            .filter(|secret| !secret.is_empty())
            .fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}
