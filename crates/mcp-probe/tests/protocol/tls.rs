//! HTTPS, with a certificate made for the test.

use std::process::Command;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::TlsAcceptor;
use tooltally_core::Reason;
use tooltally_mcp_probe::http::{Client, Config, Remote};

use crate::mock::site::{Request, Response, Site};
use crate::web::with_sessions;
use crate::{PATIENT, assert_lists, assert_reason};

/// A server's side of TLS, and a client that trusts it.
fn certified() -> (Option<TlsAcceptor>, Client) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let pem = Command::new("openssl").args(request.split_whitespace()).output().unwrap().stdout;
    let certificate = CertificateDer::from_pem_slice(&pem).unwrap();
    #[allow(deprecated, reason = "it is the provider that the library uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let server = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], PrivateKeyDer::from_pem_slice(&pem).unwrap());
    let client = Client::new(Config { extra_roots: pem, ..Config::default() });
    (Some(Arc::new(server.unwrap()).into()), client)
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn a_certificate_must_be_trusted_and_for_that_name() {
    let (tls, client) = certified();
    let site = Site::start_with(tls, with_sessions()).await;
    let mut remote = Remote::typed(site.url.clone());
    assert_lists(&client.probe(&remote, &PATIENT).await, &["high_tide"]);
    assert_reason(&site.probe(&PATIENT).await, Reason::TlsFailed, "certificate");
    remote.url.set_host(Some("localhost")).unwrap();
    assert_reason(&client.probe(&remote, &PATIENT).await, Reason::TlsFailed, "not valid for name");
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn a_redirect_to_plain_http_is_refused() {
    let plain = Site::start(with_sessions()).await;
    let ((tls, client), target) = (certified(), plain.url.clone());
    let site = Site::start_with(tls, move |_: &Request| Response::redirect(307, &target)).await;
    let seen = client.probe(&Remote::typed(site.url), &PATIENT).await;
    assert_reason(&seen, Reason::BadRedirect, "from HTTPS to http://127.0.0.1");
    assert!(plain.requests().is_empty());
}
