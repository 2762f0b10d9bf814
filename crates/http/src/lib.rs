//! The one set-up of the HTTP client, for models, downloads and teams.

mod proxy;
mod retry;

use std::net::IpAddr;
use std::sync::Arc;

use ureq::config::ConfigBuilder;
use ureq::http::{Request, Uri};
use ureq::middleware::MiddlewareNext;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy, SendBody};

pub use retry::{retry_after, was_dropped};

/// A client for the server at `url`. It follows no redirect, since that would send a token or the user's words to a
/// place that they were not told of, and it leaves each status to its caller.
#[expect(deprecated, reason = "ring builds with only a C compiler, unlike the default provider")]
pub fn client(url: &str) -> ConfigBuilder<AgentScope> {
    // The platform's roots, unlike bundled ones, include a company proxy's.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));

    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("memcourt/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0);
    match proxy_for(url).transpose() {
        Ok(proxy) => config.proxy(proxy),
        // To go round it would send the user's words by a way that they have ruled out.
        Err(variable) => config.proxy(None).middleware(move |_: Request<SendBody>, _: MiddlewareNext| {
            let cause =
                format!("{variable} does not name an HTTP proxy; correct it, or list the host in NO_PROXY");
            Err(std::io::Error::other(cause).into())
        }),
    }
}

/// What went wrong on the way to `url`, with the setting that may be to blame.
pub fn explain(url: &str, error: &ureq::Error) -> String {
    let cause = error.to_string();
    match proxy_for(url) {
        _ if cause.contains("UnknownIssuer") => {
            format!("{cause} (name a private authority in SSL_CERT_FILE)")
        }
        Some(Ok(proxy)) => format!("{cause} (through the proxy {}:{})", proxy.host(), proxy.port()),
        _ => cause,
    }
}

fn proxy_for(url: &str) -> Option<Result<Proxy, String>> {
    proxy::for_url(url, |name| std::env::var(name).ok()).filter(|_| !is_loopback(url))
}

pub fn is_loopback(url: &str) -> bool {
    url.parse::<Uri>().ok().as_ref().and_then(|uri| uri.host()).is_some_and(|host| {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
    })
}
