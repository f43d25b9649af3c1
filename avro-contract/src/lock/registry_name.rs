//! Which registry a lock's ids belong to.

use std::{env, fmt};

/// A registry's base URLs, without anything that could be a credential, and the context in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegistryName {
    pub(super) urls: Vec<String>,
    pub(super) context: Option<String>,
}

impl RegistryName {
    /// `urls` are separated by commas.
    #[doc(hidden)]
    pub fn new(urls: &str, context: Option<&str>) -> Self {
        let mut urls: Vec<_> = urls.split(',').filter_map(base_url).collect();
        urls.sort();
        let context = context.map(|context| context.trim_matches([':', '.']));
        Self { urls, context: context.filter(|context| !context.is_empty()).map(str::to_owned) }
    }

    /// The registry that this process is told to use.
    #[doc(hidden)]
    pub fn from_env() -> Option<Self> {
        let context = env::var("SCHEMA_REGISTRY_CONTEXT").ok();
        let name = Self::new(&env::var("SCHEMA_REGISTRY_URL").ok()?, context.as_deref());
        (!name.urls.is_empty()).then_some(name)
    }

    /// Whether the two give out the same ids. Lists of URLs for failover need share only one.
    pub fn is(&self, other: &Self) -> bool {
        self.context == other.context && self.urls.iter().any(|url| other.urls.contains(url))
    }
}

/// A build without the feature `http` has no URL parser.
fn base_url(url: &str) -> Option<String> {
    let (scheme, rest) = url.trim().split_once("://")?;
    let rest = rest.split(['?', '#']).next()?;
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (scheme, host) = (scheme.to_lowercase(), authority.rsplit('@').next()?.to_lowercase());
    let host = host.strip_suffix(if scheme == "https" { ":443" } else { ":80" }).unwrap_or(&host);
    Some(format!("{scheme}://{host}{}", path.trim_end_matches('/')))
}

impl fmt::Display for RegistryName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.urls.join(","))?;
        self.context.iter().try_for_each(|context| write!(f, " in the context {context}"))
    }
}
