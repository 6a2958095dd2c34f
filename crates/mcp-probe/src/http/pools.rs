//! Connections, kept only while a probe of their host is running.
//!
//! A census visits thousands of hosts once each. One pool for all would hold a descriptor for
//! every host seen lately, and run out of them.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use reqwest::redirect;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::Verifier;
use tooltally_core::Reason;
use url::Url;

use super::{address::PublicResolver, hosts::host_of, routes::Route};
use crate::{lock, protocol::channel::Failure};

/// Hands out each host's pool.
pub(super) struct Pools {
    settings: Arc<Settings>,
    open: Mutex<HashMap<String, Weak<Pool>>>,
}

struct Settings {
    user_agent: String,
    extra_roots: Vec<u8>,
    /// Without and with root certificates. Loading them is slow, so plain HTTP skips it.
    tls: [OnceLock<Result<ClientConfig, Failure>>; 2],
}

/// The connections of the probes of one host, wherever it sends them.
pub(super) struct Pool {
    settings: Arc<Settings>,
    /// Indexed by route, so that no connection is reused under another policy, and then like `tls`.
    clients: [[OnceLock<Result<reqwest::Client, Failure>>; 2]; 3],
}

impl Pools {
    pub(super) fn new(user_agent: String, extra_roots: Vec<u8>) -> Self {
        let settings = Arc::new(Settings { user_agent, extra_roots, tls: <_>::default() });
        Self { settings, open: Mutex::default() }
    }

    pub(super) fn of(&self, url: &Url) -> Arc<Pool> {
        let mut open = lock(&self.open);
        open.get(host_of(url)).and_then(Weak::upgrade).unwrap_or_else(|| {
            if open.len() == open.capacity() {
                open.retain(|_, pool| pool.strong_count() > 0);
            }
            let pool = Arc::new(Pool { settings: self.settings.clone(), clients: <_>::default() });
            open.insert(host_of(url).into(), Arc::downgrade(&pool));
            pool
        })
    }
}

impl Pool {
    pub(super) fn client(&self, route: Route, url: &Url) -> Result<&reqwest::Client, Failure> {
        let secure = url.scheme() == "https" || route == Route::Proxied;
        let client = &self.clients[route as usize][usize::from(secure)];
        client.get_or_init(|| self.settings.client(route, secure)).as_ref().map_err(Failure::clone)
    }
}

impl Settings {
    fn client(&self, route: Route, secure: bool) -> Result<reqwest::Client, Failure> {
        let tls = self.tls[usize::from(secure)]
            .get_or_init(|| self.configure_tls(secure).map_err(not_set_up));
        let builder = reqwest::Client::builder()
            .user_agent(&self.user_agent)
            .tls_backend_preconfigured(tls.clone()?)
            .redirect(redirect::Policy::none())
            .retry(reqwest::retry::never())
            // Just under the five seconds after which Node and uvicorn close one.
            .pool_idle_timeout(Duration::from_secs(4))
            .tcp_keepalive(None);
        let builder = match route {
            Route::Direct => builder.no_proxy(),
            Route::DirectToPublic => builder.no_proxy().dns_resolver(PublicResolver),
            Route::Proxied => builder,
        };
        builder.build().map_err(|error| not_set_up(error.into()))
    }

    fn configure_tls(&self, with_roots: bool) -> Result<ClientConfig, Box<dyn Error>> {
        #[allow(deprecated, reason = "the alternative provider needs a long C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()?;
        let builder = if with_roots {
            let extra: Vec<_> =
                CertificateDer::pem_slice_iter(&self.extra_roots).collect::<Result<_, _>>()?;
            let verifier = Arc::new(Verifier::new_with_extra_roots(extra, provider)?);
            // rustls calls every verifier but its own dangerous.
            builder.dangerous().with_custom_certificate_verifier(verifier)
        } else {
            builder.with_root_certificates(RootCertStore::empty())
        };
        let mut config = builder.with_no_client_auth();
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(config)
    }
}

fn not_set_up(error: Box<dyn Error>) -> Failure {
    Failure::new(Reason::Internal, format!("could not set up HTTP: {error}"))
}
