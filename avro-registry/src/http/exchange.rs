//! One request and its reply.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{AUTHORIZATION, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;

use super::auth::Authorization;
use crate::{Error, ErrorKind};

/// Room for a schema at its limit, escaped.
const LARGEST_REPLY: usize = 48 << 20;

/// Makes text one segment of a path, or one value of a query or a form.
pub(super) fn escape(text: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// One attempt's error, and how long the server asked us to wait.
#[derive(Clone)]
pub(super) struct Failure(pub Error, pub Option<Duration>);

impl Failure {
    /// What went wrong, on one line.
    pub fn cause(&self) -> &str {
        &self.0.diagnostics()[0].message
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error, None)
    }
}

/// Sends one request, which errors call `what`, and reads its reply as JSON.
pub(super) async fn exchange(
    mut request: RequestBuilder,
    authorization: Option<&Authorization>,
    what: &str,
) -> Result<Value, Failure> {
    if let Some(authorization) = authorization {
        request = request.header(AUTHORIZATION, authorization.header.clone());
    }
    let failed = |cause: reqwest::Error| {
        let kind = if cause.is_builder() { ErrorKind::Invalid } else { ErrorKind::Unavailable };
        Error::new(kind, format!("{what}: {}", root_cause(&cause.without_url())))
    };
    let mut response = request.send().await.map_err(failed)?;
    #[cfg(feature = "tracing")]
    tracing::debug!(request = what, status = response.status().as_u16(), "a server answered");
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        if body.len() + chunk.len() > LARGEST_REPLY {
            return Err(Error::new(
                ErrorKind::BadReply,
                format!("{what}: the reply is over {} MiB", LARGEST_REPLY >> 20),
            )
            .into());
        }
        body.extend_from_slice(&chunk);
    }
    let json = serde_json::from_slice::<Value>(&body).ok();
    if response.status().is_success() {
        let not_json = || {
            Error::new(ErrorKind::BadReply, format!("{what}: the reply is not JSON"))
                .help(WRONG_SERVER)
        };
        return Ok(json.ok_or_else(not_json)?);
    }
    let seconds =
        response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Err(Failure(
        refusal(response.status(), &json.unwrap_or_default(), authorization, what),
        seconds.map(Duration::from_secs),
    ))
}

pub(super) const WRONG_SERVER: &str =
    "check that the URL, with its path, is a Schema Registry's, and that no proxy answers for it";

/// Only a registry's own message is repeated. A proxy's page can hold anything.
fn refusal(
    status: StatusCode,
    body: &Value,
    authorization: Option<&Authorization>,
    what: &str,
) -> Error {
    const CHARACTERS_SHOWN: usize = 1000;
    const APICURIOS_MISSING: [&str; 3] =
        ["ArtifactNotFoundException", "ContentNotFoundException", "VersionNotFoundException"];
    let code = body["error_code"].as_u64();
    let said = body["message"].as_str().or(body["error"].as_str()).map(|text| {
        let text =
            authorization.map_or(text.to_owned(), |authorization| authorization.redact(text));
        format!(": {}", text.chars().take(CHARACTERS_SHOWN).collect::<String>())
    });
    let error = |kind| {
        Error::new(kind, format!("{what}: {status}{}", said.unwrap_or_default()))
            .with_reply(status.as_u16(), code)
    };
    match status.as_u16() {
        401 | 403 if authorization.is_some() => error(ErrorKind::Unauthorized)
            .help("check the credentials, and their rights to this subject"),
        401 | 403 => error(ErrorKind::Unauthorized).help(
            "set SCHEMA_REGISTRY_USERNAME and SCHEMA_REGISTRY_PASSWORD, or SCHEMA_REGISTRY_TOKEN",
        ),
        // A wrong path gives a 404 too, and must not look like a subject that is new.
        404 if matches!(code, Some(40401..40500)) => error(ErrorKind::NotFound),
        404 if APICURIOS_MISSING.iter().any(|name| body["name"] == *name) => {
            error(ErrorKind::NotFound)
        }
        404 => error(ErrorKind::Refused).help(WRONG_SERVER),
        409 => error(ErrorKind::Incompatible),
        408 | 429 | 500 | 502..=504 => error(ErrorKind::Unavailable),
        300..=399 => error(ErrorKind::BadReply)
            .help("a redirect to another server is not followed; use the registry's own URL"),
        _ => error(ErrorKind::Refused),
    }
}

pub(super) fn root_cause(error: &reqwest::Error) -> String {
    let causes =
        std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    if error.is_timeout() {
        "timed out".into()
    } else {
        causes.last().map(ToString::to_string).unwrap_or_default()
    }
}
