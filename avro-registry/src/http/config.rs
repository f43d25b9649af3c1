//! Where a registry is, and how to be let in.

use std::fmt;
use std::time::Duration;

use avro_contract::Result;
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::auth::{Credentials, Grant};
use crate::Error;

/// The settings of a client. `Debug` shows no credential.
///
/// ```
/// use avro_registry::{BlockingClient, ClientConfig};
///
/// let config = ClientConfig::new("https://a.example.com,https://b.example.com")?.basic_auth("key", "secret");
/// let registry = BlockingClient::new(config)?;
/// # Ok::<(), avro_registry::Error>(())
/// ```
#[derive(Clone)]
pub struct ClientConfig {
    pub(super) servers: Vec<Server>,
    pub(super) credentials: Option<Credentials>,
    pub(super) cluster_id: Option<String>,
    pub(super) identity_pool: Option<String>,
    pub(super) context: Option<String>,
    pub(super) ca_pem: Option<Vec<u8>>,
    /// The certificate chain, and its key.
    pub(super) identity_pem: Option<(Vec<u8>, Vec<u8>)>,
    pub(super) timeout: Duration,
    pub(super) retries: u32,
    pub(super) backoff: Duration,
    pub(super) concurrency: usize,
}

/// A base URL, and the credentials that were taken out of it.
#[derive(Clone)]
pub(super) struct Server {
    pub url: Url,
    pub credentials: Option<Credentials>,
}

impl ClientConfig {
    /// The variable that names the registry.
    pub const URL_VARIABLE: &str = "SCHEMA_REGISTRY_URL";

    /// Takes base URLs separated by commas, of which the later ones are for failover. Each may
    /// have a path, and `user:password@`.
    pub fn new(urls: &str) -> Result<Self> {
        Ok(Self {
            servers: urls
                .trim_matches([',', ' '])
                .split(',')
                .map(Server::parse)
                .collect::<Result<_>>()?,
            credentials: None,
            cluster_id: None,
            identity_pool: None,
            context: None,
            ca_pem: None,
            identity_pem: None,
            timeout: Duration::from_secs(10),
            retries: 3,
            backoff: Duration::from_millis(250),
            concurrency: 16,
        })
    }

    /// Takes everything from the `SCHEMA_REGISTRY_*` variables; `None` if they name no URL.
    pub fn from_env() -> Result<Option<Self>> {
        variable("URL").map(|urls| Self::new(&urls)?.with_env()).transpose()
    }

    /// Takes all but the URL from the `SCHEMA_REGISTRY_*` variables. An empty one is unset.
    pub fn with_env(mut self) -> Result<Self> {
        let mut credentials = Vec::new();
        if let Some([user, password]) = together(["USERNAME", "PASSWORD"])? {
            credentials.push(Credentials::Basic { user, password });
        }
        if let Some(pair) = variable("BASIC_AUTH_USER_INFO") {
            let (user, password) = pair.split_once(':').ok_or_else(|| {
                Error::invalid("SCHEMA_REGISTRY_BASIC_AUTH_USER_INFO is not `user:password`")
            })?;
            credentials.push(Credentials::Basic { user: user.into(), password: password.into() });
        }
        credentials.extend(variable("TOKEN").map(Credentials::Bearer));
        if let Some([url, id, secret]) =
            together(["OAUTH_TOKEN_URL", "OAUTH_CLIENT_ID", "OAUTH_CLIENT_SECRET"])?
        {
            credentials.extend(
                self.clone()
                    .oauth(&url, id, secret, variable("OAUTH_SCOPE").as_deref())?
                    .credentials,
            );
        }
        if credentials.len() > 1 {
            return Err(Error::invalid(
                "the SCHEMA_REGISTRY_* variables give more than one kind of credentials",
            ));
        }
        self.credentials = credentials.pop().or(self.credentials);
        match (variable("CLUSTER_ID"), variable("IDENTITY_POOL_ID")) {
            (Some(cluster), None) => self = self.cluster_id(cluster),
            _ => {
                if let Some([cluster, pool]) = together(["CLUSTER_ID", "IDENTITY_POOL_ID"])? {
                    self = self.identity_pool(cluster, pool);
                }
            }
        }
        if let Some(file) = variable("CA_FILE") {
            self = self.ca_certificates(read(&file, "CA_FILE")?);
        }
        if let Some([chain, key]) = together(["CERT_FILE", "KEY_FILE"])? {
            self = self.client_certificate(read(&chain, "CERT_FILE")?, read(&key, "KEY_FILE")?);
        }
        self.context = variable("CONTEXT").or(self.context);
        self.timeout =
            number("TIMEOUT", |seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok())?
                .unwrap_or(self.timeout);
        self.retries = number("RETRIES", |retries| retries.parse().ok())?.unwrap_or(self.retries);
        Ok(self)
    }

    /// Sends a user and a password, or a Confluent Cloud API key and its secret.
    #[must_use]
    pub fn basic_auth(self, user: impl Into<String>, password: impl Into<String>) -> Self {
        Self {
            credentials: Some(Credentials::Basic { user: user.into(), password: password.into() }),
            ..self
        }
    }

    /// Sends a fixed bearer token.
    #[must_use]
    pub fn bearer_token(self, token: impl Into<String>) -> Self {
        Self { credentials: Some(Credentials::Bearer(token.into())), ..self }
    }

    /// Gets bearer tokens by OAuth's client credentials grant, and renews them before they expire.
    pub fn oauth(
        self,
        token_url: &str,
        client_id: impl Into<String>,
        client_secret: impl Into<String>,
        scope: Option<&str>,
    ) -> Result<Self> {
        let url = Server::parse(token_url)?.url;
        let (id, secret, scope) =
            (client_id.into(), client_secret.into(), scope.map(str::to_owned));
        Ok(Self { credentials: Some(Credentials::OAuth(Grant { url, id, secret, scope })), ..self })
    }

    /// Names the registry's cluster, which Confluent Cloud needs beside a token.
    #[must_use]
    pub fn cluster_id(self, cluster: impl Into<String>) -> Self {
        Self { cluster_id: Some(cluster.into()), ..self }
    }

    /// As [`ClientConfig::cluster_id`], and names the identity pool, which Confluent Cloud otherwise
    /// finds by itself.
    #[must_use]
    pub fn identity_pool(self, cluster: impl Into<String>, pool: impl Into<String>) -> Self {
        Self { identity_pool: Some(pool.into()), ..self.cluster_id(cluster) }
    }

    /// Puts subjects in this context, unless they name one as in `:.ctx:subject`.
    #[must_use]
    pub fn context(self, context: impl Into<String>) -> Self {
        Self { context: Some(context.into()), ..self }
    }

    /// Trusts the authorities in this PEM, besides the platform's.
    #[must_use]
    pub fn ca_certificates(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { ca_pem: Some(pem.into()), ..self }
    }

    /// Presents this certificate chain, with its unencrypted key. Both are PEM.
    #[must_use]
    pub fn client_certificate(self, chain: impl Into<Vec<u8>>, key: impl Into<Vec<u8>>) -> Self {
        Self { identity_pem: Some((chain.into(), key.into())), ..self }
    }

    /// How long one request may take, from connecting to the end of the reply. Default: 10 s.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often all URLs are tried again after a passing failure, and the first pause, which then
    /// doubles. Default: 3 times, from 250 ms.
    #[must_use]
    pub fn retries(self, retries: u32, backoff: Duration) -> Self {
        Self { retries, backoff, ..self }
    }

    /// How many requests a `fetch` keeps in flight. Default: 16.
    #[must_use]
    pub fn concurrency(self, requests: usize) -> Self {
        Self { concurrency: requests.max(1), ..self }
    }
}

impl fmt::Debug for ClientConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let urls: Vec<_> = self.servers.iter().map(Server::to_string).collect();
        f.debug_struct("ClientConfig")
            .field("urls", &urls)
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}

impl Server {
    /// The error does not repeat the text, in which a password could be anywhere.
    fn parse(text: &str) -> Result<Self> {
        let wrong = |cause: &str| {
            Error::invalid(format!("a registry URL is invalid: {cause}")).help(
                "write it like https://registry.example.com:8081, with any `/`, `?`, `#`, `@` or \
                 `,` in a password percent-encoded",
            )
        };
        let mut url = Url::parse(text.trim()).map_err(|cause| wrong(&cause.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(wrong("it does not start with http:// or https://"));
        }
        if [url.path(), url.query().unwrap_or_default()].concat().contains('@')
            || url.fragment().is_some()
        {
            return Err(wrong("it has `@` or `#` after the host"));
        }
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let (user, password) = (decode(url.username()), decode(url.password().unwrap_or_default()));
        let credentials = (!user.is_empty() || !password.is_empty())
            .then_some(Credentials::Basic { user, password });
        url.set_username("")
            .and_then(|()| url.set_password(None))
            .map_err(|()| wrong("it has no host"))?;
        Ok(Self { url, credentials })
    }
}

/// Without the query, which can hold a key.
impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.url.origin().ascii_serialization(),
            self.url.path().trim_end_matches('/')
        )
    }
}

/// CI systems set a missing secret to nothing, and files of secrets end in a newline.
fn variable(suffix: &str) -> Option<String> {
    let value = std::env::var_os(format!("SCHEMA_REGISTRY_{suffix}"))?;
    Some(value.to_string_lossy().trim_end_matches(['\r', '\n']).to_owned())
        .filter(|value| !value.is_empty())
}

/// Variables that make sense only together.
fn together<const N: usize>(suffixes: [&str; N]) -> Result<Option<[String; N]>> {
    let values = suffixes.map(variable);
    match (values.iter().position(Option::is_some), values.iter().position(Option::is_none)) {
        (Some(set), Some(unset)) => Err(Error::invalid(format!(
            "SCHEMA_REGISTRY_{} is set, but SCHEMA_REGISTRY_{} is not",
            suffixes[set], suffixes[unset]
        ))),
        (None, _) => Ok(None),
        (_, None) => Ok(Some(values.map(Option::unwrap_or_default))),
    }
}

fn number<T>(suffix: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
    variable(suffix)
        .map(|text| {
            parse(text.trim())
                .ok_or_else(|| Error::invalid(format!("SCHEMA_REGISTRY_{suffix} is not a number")))
        })
        .transpose()
}

/// The error does not repeat the path, because people put the key itself there.
fn read(file: &str, suffix: &str) -> Result<Vec<u8>> {
    std::fs::read(file).map_err(|cause| {
        Error::invalid(format!("cannot read the file that SCHEMA_REGISTRY_{suffix} names: {cause}"))
    })
}
