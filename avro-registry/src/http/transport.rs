//! Getting a reply: authentication, time-outs, failover and retries.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use avro_contract::Result;
use reqwest::Method;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::redirect::Policy;
use serde_json::Value;

use super::auth::{Authorization, Credentials};
use super::config::Server;
use super::exchange::{Failure, exchange, root_cause};
use super::oauth::Tokens;
use super::{ClientConfig, tls};
use crate::{Error, ErrorKind};

const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const MOST_REDIRECTS: usize = 5;

pub(super) struct Transport {
    pub config: ClientConfig,
    http: reqwest::Client,
    /// The server that answered last.
    preferred: AtomicUsize,
    tokens: Tokens,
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
            .map_err(|cause| {
                Error::invalid(format!("cannot set up HTTP: {}", root_cause(&cause)))
            })?;
        Ok(Self { config, http, preferred: AtomicUsize::new(0), tokens: Tokens::default() })
    }

    /// `target` is an escaped path and query. Every call of the protocol is safe to repeat.
    pub async fn call(&self, method: Method, target: &str, body: Option<&Value>) -> Result<Value> {
        let servers = &self.config.servers;
        let mut round = 0;
        loop {
            let (first, mut failures) = (self.preferred.load(Ordering::Relaxed), Vec::new());
            while failures.len() < servers.len() {
                let index = (first + failures.len()) % servers.len();
                match self.attempt(&servers[index], &method, target, body).await {
                    Err(failure) if failure.0.kind() == ErrorKind::Unavailable => {
                        #[cfg(feature = "tracing")]
                        tracing::warn!(
                            cause = failure.cause(),
                            attempt = round + 1,
                            "a registry is unavailable"
                        );
                        failures.push(failure)
                    }
                    answer => {
                        self.preferred.store(index, Ordering::Relaxed);
                        return answer.map_err(|failure| failure.0);
                    }
                }
            }
            if round == self.config.retries {
                let causes = Vec::from_iter(failures.iter().map(Failure::cause));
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
            let pause = longest.mul_f32(fastrand::f32()).max(asked.min(LONGEST_PAUSE));
            #[cfg(feature = "tracing")]
            tracing::info!(?pause, "waiting to ask the registry again");
            tokio::time::sleep(pause).await;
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
            .header(ACCEPT, format!("{MEDIA_TYPE}, application/json"))
            // Without it, Confluent Cloud leaves out a reply's newer members, such as the GUID.
            .header("confluent-accept-unknown-properties", "true");
        for (name, value) in [
            ("target-sr-cluster", &self.config.cluster_id),
            ("confluent-identity-pool-id", &self.config.identity_pool),
        ] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, MEDIA_TYPE).body(body.to_string());
        }
        let what = format!("{method} {server}{path}");
        let authorization = match server.credentials.as_ref().or(self.config.credentials.as_ref()) {
            None => None,
            Some(Credentials::Basic { user, password }) => {
                Some(Authorization::basic(user, password)?)
            }
            Some(Credentials::Bearer(token)) => Some(Authorization::bearer(token)?),
            Some(Credentials::OAuth(grant)) => {
                let token = self.tokens.get(&self.http, grant, None).await?;
                let again = request.try_clone();
                match (exchange(request, Some(&token), &what).await, again) {
                    // A token can be revoked before it expires.
                    (Err(failure), Some(again)) if failure.0.status() == Some(401) => {
                        request = again
                    }
                    (answer, _) => return answer,
                }
                Some(self.tokens.get(&self.http, grant, Some(&token)).await?)
            }
        };
        exchange(request, authorization.as_ref(), &what).await
    }
}
