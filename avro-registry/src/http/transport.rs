//! Getting a reply: authentication, time-outs, failover and retries.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Method, RequestBuilder, StatusCode, Url};
use serde_json::Value;
use tokio::sync::Mutex;

use super::auth::{Authorization, Credentials, Token};
use super::config::{Server, invalid};
use super::{ClientConfig, tls};
use crate::error::Result;
use crate::{Error, ErrorKind};

const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";
/// Room for a schema at its limit, escaped.
const LARGEST_REPLY: usize = 48 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const MOST_REDIRECTS: usize = 5;

/// Makes text one segment of a path, or one value of a query or a form.
pub(super) fn escape(text: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(super) struct Transport {
    pub config: ClientConfig,
    http: reqwest::Client,
    /// The server that answered last.
    preferred: AtomicUsize,
    token: Mutex<Option<Token>>,
}

/// One attempt's error, and how long the server asked us to wait.
struct Failure(Error, Option<Duration>);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error, None)
    }
}

impl Transport {
    pub fn new(config: ClientConfig) -> Result<Self> {
        // Credentials, a client certificate and schemas go only where the user sent them.
        let within_origin = Policy::custom(|attempt| match attempt.previous() {
            [first, rest @ ..]
                if first.origin() == attempt.url().origin() && rest.len() < MOST_REDIRECTS =>
            {
                attempt.follow()
            }
            _ => attempt.stop(),
        });
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(tls::configure(&config)?)
            .redirect(within_origin)
            .timeout(config.timeout)
            .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(|cause| invalid(format!("cannot set up HTTP: {}", root_cause(&cause))))?;
        Ok(Self { config, http, preferred: AtomicUsize::new(0), token: Mutex::new(None) })
    }

    /// `target` is an escaped path and query. Every call of the protocol is safe to repeat.
    pub async fn call(&self, method: Method, target: &str, body: Option<&Value>) -> Result<Value> {
        let servers = &self.config.servers;
        let (mut round, mut has_renewed_token) = (0, false);
        loop {
            let (first, mut failures) = (self.preferred.load(Ordering::Relaxed), Vec::new());
            while failures.len() < servers.len() {
                let index = (first + failures.len()) % servers.len();
                match self.attempt(&servers[index], &method, target, body).await {
                    Err(failure) if failure.0.kind() == ErrorKind::Unavailable => {
                        failures.push(failure)
                    }
                    // A token can be revoked before it expires.
                    Err(failure)
                        if failure.0.kind() == ErrorKind::Unauthorized
                            && !has_renewed_token
                            && self.token.lock().await.take().is_some() =>
                    {
                        has_renewed_token = true;
                    }
                    answer => {
                        self.preferred.store(index, Ordering::Relaxed);
                        return answer.map_err(|failure| failure.0);
                    }
                }
            }
            if round == self.config.retries {
                let causes: Vec<_> = failures
                    .iter()
                    .map(|failure| failure.0.diagnostics()[0].message.as_str())
                    .collect();
                let message = format!(
                    "the registry is unavailable after {} tries: {}",
                    round + 1,
                    causes.join("; ")
                );
                return Err(Error::new(ErrorKind::Unavailable, message)
                    .help("check the URL and the network, or try again later"));
            }
            let longest = self.config.backoff.saturating_mul(1 << round.min(16)).min(LONGEST_PAUSE);
            let asked = failures.iter().filter_map(|failure| failure.1).min().unwrap_or_default();
            tokio::time::sleep(longest.mul_f32(fastrand::f32()).max(asked.min(LONGEST_PAUSE)))
                .await;
            round += 1;
        }
    }

    async fn attempt(
        &self,
        server: &Server,
        method: &Method,
        target: &str,
        body: Option<&Value>,
    ) -> Result<Value, Failure> {
        let (path, query) =
            target.split_once('?').map_or((target, None), |(path, query)| (path, Some(query)));
        let mut url = server.url.clone();
        url.set_path(&format!("{}{path}", server.url.path().trim_end_matches('/')));
        let query: Vec<_> = server.url.query().into_iter().chain(query).collect();
        url.set_query((!query.is_empty()).then(|| query.join("&")).as_deref());

        let mut request = self
            .http
            .request(method.clone(), url)
            .header(ACCEPT, format!("{MEDIA_TYPE}, application/json"));
        for (name, value) in &self.config.headers {
            request = request.header(*name, value);
        }
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, MEDIA_TYPE).body(body.to_string());
        }
        let authorization = match server.credentials.as_ref().or(self.config.credentials.as_ref()) {
            None => None,
            Some(Credentials::Basic { user, password }) => {
                Some(Authorization::basic(user, password)?)
            }
            Some(Credentials::Bearer(token)) => Some(Authorization::bearer(token)?),
            Some(Credentials::OAuth { url, id, secret, scope }) => {
                Some(self.token(url, Authorization::basic(id, secret)?, scope.as_deref()).await?)
            }
        };
        exchange(request, authorization.as_ref(), &format!("{method} {server}{path}")).await
    }

    /// Concurrent calls wait here for one request.
    async fn token(
        &self,
        url: &Url,
        client: Authorization,
        scope: Option<&str>,
    ) -> Result<Authorization, Failure> {
        let mut cached = self.token.lock().await;
        if let Some(token) = cached.as_ref().filter(|token| Instant::now() < token.renew_at) {
            return Ok(token.authorization.clone());
        }
        let scope = scope.map(|scope| format!("&scope={}", escape(scope))).unwrap_or_default();
        let request =
            self.http.post(url.clone()).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let what =
            format!("the OAuth request to {}{}", url.origin().ascii_serialization(), url.path());
        let reply = exchange(
            request.body(format!("grant_type=client_credentials{scope}")),
            Some(&client),
            &what,
        )
        .await;
        // The token server's 404 must not read as the registry's.
        let reply = reply.map_err(|Failure(error, pause)| match error.kind() {
            ErrorKind::Unavailable => Failure(error, pause),
            _ => Error::new(ErrorKind::Unauthorized, error.diagnostics()[0].message.clone()).into(),
        })?;
        let token = reply["access_token"]
            .as_str()
            .ok_or_else(|| Error::new(ErrorKind::BadReply, format!("{what} gave no token")))?;
        let lifetime = reply["expires_in"].to_string().trim_matches('"').parse().ok();
        Ok(cached.insert(Token::new(token, lifetime)?).authorization.clone())
    }
}

/// Sends one request, which errors call `what`, and reads its reply as JSON.
async fn exchange(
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
    let code = body["error_code"].as_u64();
    let said = body["message"].as_str().or(body["error"].as_str()).map(|text| {
        let text =
            authorization.map_or(text.to_owned(), |authorization| authorization.redact(text));
        format!(": {}", text.chars().take(CHARACTERS_SHOWN).collect::<String>())
    });
    let error = |kind| {
        Error::new(kind, format!("{what}: {status}{}", said.unwrap_or_default())).with_code(code)
    };
    match status.as_u16() {
        401 | 403 if authorization.is_some() => error(ErrorKind::Unauthorized)
            .help("check the credentials, and their rights to this subject"),
        401 | 403 => error(ErrorKind::Unauthorized).help(
            "set SCHEMA_REGISTRY_USERNAME and SCHEMA_REGISTRY_PASSWORD, or SCHEMA_REGISTRY_TOKEN",
        ),
        // A wrong path gives a 404 too, and must not look like a subject that is new.
        404 if matches!(code, Some(40401..40500)) => error(ErrorKind::NotFound),
        404 => error(ErrorKind::Refused).help(WRONG_SERVER),
        409 => error(ErrorKind::Incompatible),
        408 | 429 | 500 | 502..=504 => error(ErrorKind::Unavailable),
        300..=399 => error(ErrorKind::BadReply)
            .help("a redirect to another server is not followed; use the registry's own URL"),
        _ => error(ErrorKind::Refused),
    }
}

fn root_cause(error: &reqwest::Error) -> String {
    let causes =
        std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    if error.is_timeout() {
        "timed out".into()
    } else {
        causes.last().map(ToString::to_string).unwrap_or_default()
    }
}
