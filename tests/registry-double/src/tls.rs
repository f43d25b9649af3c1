//! A private authority, made anew for each server.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

/// What a client needs, in PEM.
pub struct Certificates {
    /// The authority's certificate.
    pub authority: String,
    /// The client's certificate.
    pub client: String,
    /// The client's key.
    pub client_key: String,
}

pub fn issue() -> (Arc<ServerConfig>, Certificates) {
    try_issue().expect("valid certificates")
}

fn try_issue() -> Result<(Arc<ServerConfig>, Certificates), Box<dyn std::error::Error>> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
    let (server_key, client_key) = (KeyPair::generate()?, KeyPair::generate()?);
    let server =
        CertificateParams::new(["127.0.0.1".into()])?.signed_by(&server_key, &authority)?;
    let client = CertificateParams::new(["client".into()])?.signed_by(&client_key, &authority)?;

    let mut roots = RootCertStore::empty();
    roots.add(authority.der().clone())?;
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(Arc::clone(&provider))
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build()?,
        )
        .with_single_cert(
            vec![server.der().clone()],
            PrivateKeyDer::try_from(server_key.serialize_der())?,
        )?;
    Ok((
        config.into(),
        Certificates {
            authority: authority.pem(),
            client: client.pem(),
            client_key: client_key.serialize_pem(),
        },
    ))
}
