//! Reads a database's URL, and decides how the connection is protected.

use std::sync::Arc;
use std::time::Duration;

use memcourt_store::{Error, Result};
use postgres::config::{Host, SslMode};
use postgres::{Client, Config, NoTls};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

const CONNECT: Duration = Duration::from_secs(5);
/// How long a peer that has vanished goes unnoticed.
const SILENCE: Duration = Duration::from_secs(20);

pub struct Address {
    config: Config,
    tls: Option<MakeRustlsConnect>,
}

impl Address {
    /// No error repeats the URL, which may hold a password.
    pub fn parse(url: &str) -> Result<Self> {
        // Whenever TLS is used, the certificate and the host name are checked.
        let url = url
            .trim()
            .replace("sslmode=verify-full", "sslmode=require")
            .replace("sslmode=verify-ca", "sslmode=require");
        let mut config = url.parse::<Config>().ok().filter(|config| !config.get_hosts().is_empty()).ok_or_else(|| {
            Error::invalid(
                "the database's URL cannot be read; give one such as postgres://USER:PASSWORD@HOST/NAME?sslmode=require, \
                 and name a private certificate authority in SSL_CERT_FILE",
            )
        })?;
        if config.get_ssl_mode() == SslMode::Prefer {
            let is_local = config.get_hosts().iter().all(is_local) && config.get_hostaddrs().is_empty();
            config.ssl_mode(if is_local { SslMode::Disable } else { SslMode::Require });
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT);
        }
        config.application_name("memcourt").keepalives_idle(SILENCE / 2).tcp_user_timeout(SILENCE);
        let tls = (config.get_ssl_mode() != SslMode::Disable).then(verifying_tls).transpose();
        Ok(Self {
            config,
            tls: tls.map_err(|error| Error::failed(format!("TLS cannot be set up: {error}")))?,
        })
    }

    pub fn connect(&self) -> Result<Client, postgres::Error> {
        match &self.tls {
            Some(tls) => self.config.connect(tls.clone()),
            None => self.config.connect(NoTls),
        }
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

#[expect(deprecated, reason = "ring is the one provider in this binary")]
fn verifying_tls() -> Result<MakeRustlsConnect, rustls::Error> {
    let config =
        rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_platform_verifier()?;
    Ok(MakeRustlsConnect::new(config.with_no_client_auth()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_in_the_clear_unless_asked() {
        for (url, has_tls) in [
            ("postgres://a@localhost/m", false),
            ("postgres://a@127.0.0.1/m?sslmode=verify-full", true),
            ("postgres://a@db.example.com/m", true),
            ("postgres://a@db.example.com/m?sslmode=prefer", true),
            ("postgres://a@db.example.com/m?sslmode=disable", false),
        ] {
            assert_eq!(Address::parse(url).unwrap().tls.is_some(), has_tls, "{url}");
        }
    }

    #[test]
    fn a_bad_url_is_not_repeated() {
        for url in ["mysql://a:hunter2@db/m", "postgres://a:hunter2@db/m?colour=red", ""] {
            assert!(!Address::parse(url).err().unwrap().to_string().contains("hunter2"));
        }
    }
}
