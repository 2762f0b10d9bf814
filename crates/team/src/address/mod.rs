//! Reads a database's address as `psql` would, and connects to the first of its servers that suits.

mod certificates;
mod parameters;
mod tls;

use std::time::Duration;

use memcourt_core::words;
use memcourt_store::{Error, Result};
use postgres::config::SslMode as Encryption;
use postgres::{Client, Config, NoTls, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use self::parameters::{Parameters, password_in};
use self::tls::TlsFiles;
use crate::database::{cause_of, unreachable};

const CONNECT: Duration = Duration::from_secs(5);
/// How long a peer that has vanished goes unnoticed.
const SILENCE: Duration = Duration::from_secs(20);
/// Where Debian's and PostgreSQL's own builds put the socket.
const LOCAL_HOSTS: &[&str] = if cfg!(unix) { &["/var/run/postgresql", "/tmp"] } else { &["localhost"] };
/// Values that ask for what is done anyway. `None` stands for any.
const ALWAYS_SO: [(&str, Option<&[&str]>); 6] = [
    ("gssencmode", Some(&["disable", "prefer"])),
    ("client_encoding", None),
    ("fallback_application_name", None),
    ("sslcompression", None),
    ("sslsni", Some(&["1"])),
    ("ssl_min_protocol_version", Some(&["TLSv1", "TLSv1.1", "TLSv1.2"])),
];

words! {
    /// How far a connection is protected.
    SslMode, "sslmode" {
        Disable = "disable",
        Allow = "allow",
        Prefer = "prefer",
        Require = "require",
        VerifyCa = "verify-ca",
        VerifyFull = "verify-full",
    }
}

words! {
    /// Which of several servers will do.
    Target, "target_session_attrs" {
        Any = "any",
        ReadWrite = "read-write",
        ReadOnly = "read-only",
        Primary = "primary",
        Standby = "standby",
        PreferStandby = "prefer-standby",
    }
}

pub struct Address {
    servers: Vec<Server>,
    target: Target,
}

struct Server {
    config: Config,
    mode: SslMode,
    tls: Option<MakeRustlsConnect>,
}

impl Address {
    /// No error repeats the address, which may hold a password.
    pub fn parse(address: &str) -> Result<Self> {
        let mut given = Parameters::read(address, |name| std::env::var(name).ok())?;
        let (mut hosts, numeric, ports) =
            (given.take_list("host"), given.take_list("hostaddr"), given.take_list("port"));
        if hosts.is_empty() {
            hosts = if numeric.is_empty() {
                LOCAL_HOSTS.iter().map(ToString::to_string).collect()
            } else {
                numeric.clone()
            };
        }
        if ports.len() > 1 && ports.len() != hosts.len() {
            return Err(unusable("port", "give one, or one for each host"));
        }
        let mode = given.take("sslmode").map(|mode| choice("sslmode", &mode, SslMode::ALL)).transpose()?;
        let target = given.take("target_session_attrs");
        let target =
            target.map_or(Ok(Target::Any), |target| choice("target_session_attrs", &target, Target::ALL))?;
        let (files, passwords) = (TlsFiles::take(&mut given), given.take_password_file());
        let mut shared = shared_config(given)?;
        // The driver would choose the same, but the password file is read first.
        if let Some(own) = whoami::username().ok().filter(|_| shared.get_user().is_none()) {
            shared.user(&own);
        }
        let server = |(at, host): (usize, &String)| {
            let (mut config, numeric) =
                (shared.clone(), numeric.get(at).filter(|numeric| !numeric.is_empty()));
            let port = ports
                .get(at)
                .or(ports.first())
                .filter(|port| !port.is_empty())
                .map_or("5432", String::as_str);
            config.host(host).port(port.parse().map_err(|_| unusable("port", "give a number"))?);
            if let Some(numeric) = numeric {
                config.hostaddr(numeric.parse().map_err(|_| unusable("hostaddr", "give an IP address"))?);
            }
            let (is_socket, user) = (host.starts_with('/'), shared.get_user().unwrap_or_default());
            let wanted =
                [if is_socket { "localhost" } else { host }, port, shared.get_dbname().unwrap_or(user), user];
            if let Some(password) =
                password_in(&passwords, wanted).filter(|_| shared.get_password().is_none())
            {
                config.password(password);
            }
            // Unlike `psql`, an address that says nothing does not trust the network.
            let usual = if is_loopback(numeric.unwrap_or(host)) && !files.names_the_systems_roots() {
                SslMode::Allow
            } else {
                SslMode::VerifyFull
            };
            let mode = if is_socket { SslMode::Disable } else { mode.unwrap_or(usual) };
            let tls = (mode != SslMode::Disable).then(|| files.connector(mode)).transpose()?;
            Ok(Server { config, mode, tls })
        };
        Ok(Self { servers: hosts.iter().enumerate().map(server).collect::<Result<_>>()?, target })
    }

    pub fn connect(&self) -> Result<Client> {
        let (mut causes, mut second_best) = (Vec::new(), None);
        for server in &self.servers {
            match server.connect().and_then(|mut client| Ok((self.target.suits(&mut client)?, client))) {
                Ok((true, client)) => return Ok(client),
                Ok((false, client)) if self.target == Target::PreferStandby => {
                    second_best = second_best.or(Some(client))
                }
                Ok(_) => causes.push(format!("it is not {}, as target_session_attrs asks", self.target)),
                Err(error) => causes.push(cause_of(&error)),
            }
        }
        causes.dedup();
        second_best.ok_or_else(|| unreachable(&causes.join("; ")))
    }
}

impl Server {
    fn connect(&self) -> Result<Client, postgres::Error> {
        let plain = || self.config.clone().ssl_mode(Encryption::Disable).connect(NoTls);
        let Some(tls) = &self.tls else { return plain() };
        let encrypted = || self.config.clone().ssl_mode(Encryption::Require).connect(tls.clone());
        // If both ways fail, what the server itself said is the better explanation.
        let better = |first: postgres::Error, second: postgres::Error| {
            if second.as_db_error().is_some() { second } else { first }
        };
        match self.mode {
            SslMode::Allow => plain().or_else(|first| encrypted().map_err(|second| better(first, second))),
            SslMode::Prefer => encrypted().or_else(|first| plain().map_err(|second| better(second, first))),
            _ => encrypted(),
        }
    }
}

impl Target {
    fn suits(self, client: &mut Client) -> Result<bool, postgres::Error> {
        let condition = match self {
            Self::Any => return Ok(true),
            Self::ReadWrite => "current_setting('transaction_read_only') = 'off'",
            Self::ReadOnly => "current_setting('transaction_read_only') = 'on'",
            Self::Primary => "NOT pg_is_in_recovery()",
            Self::Standby | Self::PreferStandby => "pg_is_in_recovery()",
        };
        let reply = client.simple_query(&format!("SELECT 1 WHERE {condition}"))?;
        Ok(reply.iter().any(|message| matches!(message, SimpleQueryMessage::Row(_))))
    }
}

/// The parameters that the driver reads itself.
fn shared_config(given: Parameters) -> Result<Config> {
    let mut pairs = "application_name=memcourt".to_owned();
    for (name, value) in given.rest() {
        let is_so = |(known, values): &(&str, Option<&[&str]>)| {
            *known == name && values.is_none_or(|all| all.contains(&&*value))
        };
        if ALWAYS_SO.iter().any(is_so) {
            continue;
        }
        let name = if name == "keepalives_count" { "keepalives_retries" } else { &name };
        let pair = format!(" {name}='{}'", value.replace('\\', "\\\\").replace('\'', "\\'"));
        // What is no name may be part of a password that was not encoded.
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        if !is_name || pair.parse::<Config>().is_err() {
            return Err(unusable(
                if is_name { name } else { "…" },
                "Memcourt does not support it with that value, so take it out",
            ));
        }
        pairs += &pair;
    }
    let mut config: Config = pairs.parse().map_err(|error| Error::invalid(cause_of(&error)))?;
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT);
    }
    if !pairs.contains(" keepalives_idle=") {
        config.keepalives_idle(SILENCE / 2);
    }
    // libpq counts this in milliseconds, and the driver in seconds.
    let silence = config.get_tcp_user_timeout().map_or(SILENCE, |given| *given / 1_000);
    config.tcp_user_timeout(silence);
    Ok(config)
}

fn choice<T: Copy + ToString>(name: &str, value: &str, all: &[T]) -> Result<T> {
    let names = Vec::from_iter(all.iter().map(T::to_string));
    let found = names.iter().position(|known| known == value).map(|at| all[at]);
    found.ok_or_else(|| unusable(name, format!("use one of {}", names.join(", "))))
}

fn unusable(parameter: &str, next: impl std::fmt::Display) -> Error {
    Error::invalid(format!("`{parameter}` in the database's address cannot be used; {next}"))
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}
