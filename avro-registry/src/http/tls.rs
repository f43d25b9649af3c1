//! TLS settings. The provider is passed by hand, so that the process's own choice stays free.

use std::sync::Arc;

use avro_contract::{Error, Result};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig as TlsConfig, RootCertStore};
use rustls_platform_verifier::Verifier;

use super::ClientConfig;
use super::auth::Credentials;

pub(super) fn configure(config: &ClientConfig) -> Result<TlsConfig> {
    let unusable = |cause: rustls::Error| Error::invalid(format!("cannot set up TLS: {cause}"));
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = TlsConfig::builder_with_provider(Arc::clone(&provider))
        .with_safe_default_protocol_versions()
        .map_err(unusable)?;
    let token_url = if let Some(Credentials::OAuth(grant)) = &config.credentials {
        Some(&grant.url)
    } else {
        None
    };
    if config
        .servers
        .iter()
        .map(|server| &server.url)
        .chain(token_url)
        .all(|url| url.scheme() == "http")
    {
        // Loading the platform's authorities takes time, and fails in a bare container.
        return Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth());
    }
    let private_roots =
        config.ca_pem.as_deref().map(|pem| certificates(pem, "the CA file")).transpose()?;
    let verifier = Verifier::new_with_extra_roots(private_roots.unwrap_or_default(), provider)
        .map_err(unusable)?;
    // "Dangerous" is rustls's word for any verifier but its own.
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let Some((chain, key)) = &config.identity_pem else { return Ok(builder.with_no_client_auth()) };
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| Error::invalid("the client's key is not an unencrypted key in PEM"))?;
    builder
        .with_client_auth_cert(certificates(chain, "the client's certificate")?, key)
        .map_err(unusable)
}

fn certificates(pem: &[u8], what: &str) -> Result<Vec<CertificateDer<'static>>> {
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    certificates
        .ok()
        .filter(|found| !found.is_empty())
        .ok_or_else(|| Error::invalid(format!("{what} has no certificate in PEM")))
}
