//! OAuth tokens. One request for a token is under way at a time, as a task of its own: all callers
//! share its result, and those with a valid token do not wait for it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::header::CONTENT_TYPE;
use tokio::sync::watch;

use super::auth::{Authorization, Grant};
use super::exchange::{Failure, escape, exchange};
use crate::{Error, ErrorKind};

/// As Java's client does, but not before half the lifetime.
const RENEWED_EARLY: Duration = Duration::from_secs(300);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

type Outcome = Result<Authorization, Failure>;

#[derive(Default)]
pub(super) struct Tokens(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    token: Option<Token>,
    renewal: Option<watch::Receiver<Option<Outcome>>>,
}

struct Token {
    authorization: Authorization,
    renew_at: Instant,
    /// A token that does not say serves until it is refused.
    expires_at: Option<Instant>,
}

impl Tokens {
    /// A token to send, other than one that the registry has just `refused`.
    pub async fn get(
        &self,
        http: &reqwest::Client,
        grant: &Grant,
        refused: Option<&Authorization>,
    ) -> Outcome {
        let mut renewal = {
            let (mut state, now) =
                (self.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
            let usable = state.token.as_ref().filter(|token| {
                token.expires_at.is_none_or(|end| now < end)
                    && refused.is_none_or(|refused| refused.header != token.authorization.header)
            });
            match usable.map(|token| (token.authorization.clone(), now >= token.renew_at)) {
                Some((authorization, is_due)) => {
                    if is_due {
                        self.renewal(&mut state, http, grant);
                    }
                    return Ok(authorization);
                }
                None => self.renewal(&mut state, http, grant),
            }
        };
        let outcome = renewal.wait_for(Option::is_some).await.ok().and_then(|ended| ended.clone());
        outcome.unwrap_or_else(|| {
            Err(Error::new(ErrorKind::Unavailable, "the OAuth request was cancelled").into())
        })
    }

    /// The renewal that is under way, or else a new one.
    fn renewal(
        &self,
        state: &mut State,
        http: &reqwest::Client,
        grant: &Grant,
    ) -> watch::Receiver<Option<Outcome>> {
        // A task that ended with its runtime has dropped its sender.
        if let Some(renewal) =
            state.renewal.as_ref().filter(|renewal| renewal.has_changed().is_ok())
        {
            return renewal.clone();
        }
        let (sender, renewal) = watch::channel(None);
        let (shared, http, grant) = (Arc::clone(&self.0), http.clone(), grant.clone());
        tokio::spawn(async move {
            let issued = request(&http, &grant).await;
            #[cfg(feature = "tracing")]
            match &issued {
                Ok(_) => tracing::info!("renewed the OAuth token"),
                Err(failure) => {
                    tracing::warn!(cause = failure.cause(), "the OAuth token was not renewed")
                }
            }
            let mut state = shared.lock().unwrap_or_else(PoisonError::into_inner);
            state.renewal = None;
            if let Some(old) = &mut state.token {
                old.renew_at = Instant::now() + PAUSE_AFTER_FAILURE;
            }
            sender.send_replace(Some(
                issued.map(|token| state.token.insert(token).authorization.clone()),
            ));
        });
        state.renewal.insert(renewal).clone()
    }
}

async fn request(
    http: &reqwest::Client,
    Grant { url, id, secret, scope }: &Grant,
) -> Result<Token, Failure> {
    let scope = scope.as_ref().map(|scope| format!("&scope={}", escape(scope))).unwrap_or_default();
    let request = http
        .post(url.clone())
        .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
        .body(format!("grant_type=client_credentials{scope}"));
    let what = format!("the OAuth request to {}{}", url.origin().ascii_serialization(), url.path());
    let asked_at = Instant::now();
    let reply = exchange(request, Some(&Authorization::basic(id, secret)?), &what).await;
    // The token server's 404 must not read as the registry's.
    let reply = reply.map_err(|failure| match failure.0.kind() {
        ErrorKind::Unavailable => failure,
        _ => Error::new(ErrorKind::Unauthorized, failure.cause()).into(),
    })?;
    let token = reply["access_token"]
        .as_str()
        .ok_or_else(|| Error::new(ErrorKind::BadReply, format!("{what} gave no token")))?;
    let seconds = reply["expires_in"].to_string().trim_matches('"').parse::<u32>().ok();
    let stated = seconds.map(|seconds| Duration::from_secs(seconds.into()));
    let lifetime = stated.unwrap_or(RENEWED_EARLY * 2);
    Ok(Token {
        authorization: Authorization::bearer(token)?,
        renew_at: asked_at + lifetime - RENEWED_EARLY.min(lifetime / 2),
        expires_at: stated.map(|lifetime| asked_at + lifetime),
    })
}
