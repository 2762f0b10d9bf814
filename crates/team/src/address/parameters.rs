//! The parameters of a connection, read as libpq reads them: from a URL or `key=value` pairs, the `PG…` variables and
//! the password file. The driver's own reader knows only some of them, and cannot be asked for the rest.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use memcourt_store::{Error, Result};
use percent_encoding::percent_decode_str;

const VARIABLES: [(&str, &str); 23] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("gssencmode", "PGGSSENCMODE"),
    ("require_auth", "PGREQUIREAUTH"),
    ("service", "PGSERVICE"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
];

#[derive(Debug, Default, PartialEq)]
pub struct Parameters(BTreeMap<String, String>);

impl Parameters {
    pub fn read(address: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let address = address.trim();
        let url = ["postgres://", "postgresql://"].iter().find_map(|scheme| address.strip_prefix(scheme));
        let given = url.map_or_else(|| of_pairs(address), of_url).filter(|_| !address.is_empty()).ok_or_else(|| {
            Error::invalid(
                "the database's address cannot be read; give one such as \
                 postgres://USER:PASSWORD@HOST/NAME?sslmode=verify-full, with special characters percent-encoded",
            )
        })?;
        let defaults =
            VARIABLES.iter().filter_map(|(name, from)| Some(((*name).to_owned(), variable(from)?)));
        Ok(Self(defaults.chain(given).filter(|(_, value)| !value.is_empty()).collect()))
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    /// A parameter that has a value for each host.
    pub fn take_list(&mut self, name: &str) -> Vec<String> {
        self.take(name).iter().flat_map(|list| list.split(',')).map(str::to_owned).collect()
    }

    /// The named file, or else the usual one if it exists.
    pub fn take_file(&mut self, name: &str, usual: &str) -> Option<PathBuf> {
        let windows = || Some(PathBuf::from(env::var_os("APPDATA")?).join("postgresql").join(usual));
        let usual = if cfg!(windows) {
            windows()
        } else {
            env::home_dir().map(|home| home.join(".postgresql").join(usual))
        };
        self.take(name).map(PathBuf::from).or(usual.filter(|file| file.exists()))
    }

    /// The lines of the password file, unless others may read it.
    pub fn take_password_file(&mut self) -> String {
        let usual = if cfg!(windows) { None } else { env::home_dir().map(|home| home.join(".pgpass")) };
        let file = self.take_file("passfile", "pgpass.conf").or(usual);
        #[cfg(unix)]
        let file = file.filter(|file| {
            fs::metadata(file).is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 == 0)
        });
        file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default()
    }

    pub fn rest(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter()
    }
}

/// The password of the first line that matches the host, port, database and user.
pub fn password_in(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).find_map(|mut line| {
        let mut fields = std::iter::from_fn(|| Some(escaped_until(&mut line, |c| c == ':').0));
        let matches = wanted.iter().zip(&mut fields).all(|(wanted, field)| field == "*" || field == *wanted);
        fields.next().filter(|_| matches)
    })
}

fn of_url(url: &str) -> Option<Vec<(String, String)>> {
    let (credentials, rest) =
        url.split_once('@').filter(|(before, _)| !before.contains('/')).unwrap_or(("", url));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<&str>, Vec<&str>) = servers
        .split(',')
        .map(|server| server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, "")))
        .map(|(host, port)| (host.trim_matches(['[', ']']), port))
        .unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let named = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| match pair.split_once('=') {
        Some(("ssl", "true")) => Some(("sslmode", "require")),
        pair => pair,
    });
    let decoded = |text| percent_decode_str(text).decode_utf8().ok().map(String::from);
    let parts =
        [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", database)];
    parts.into_iter().map(Some).chain(named).map(|pair| decoded(pair?.0).zip(decoded(pair?.1))).collect()
}

fn of_pairs(mut text: &str) -> Option<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    while !text.trim().is_empty() {
        let (name, rest) = text.split_once('=')?;
        let is_quoted = rest.trim_start().starts_with('\'');
        text = rest.trim_start().split_at(usize::from(is_quoted)).1;
        let (value, is_closed) =
            escaped_until(&mut text, |c| if is_quoted { c == '\'' } else { c.is_whitespace() });
        pairs.push((is_closed || !is_quoted).then(|| (name.trim().to_owned(), value))?);
    }
    Some(pairs)
}

/// Takes `text` up to and with the first end that has no backslash before it. Says whether there was one.
fn escaped_until(text: &mut &str, is_end: impl Fn(char) -> bool) -> (String, bool) {
    let (mut value, mut rest) = (String::new(), text.chars());
    let has_ended = loop {
        match rest.next() {
            Some('\\') => value.extend(rest.next()),
            Some(c) if !is_end(c) => value.push(c),
            end => break end.is_some(),
        }
    };
    *text = rest.as_str();
    (value, has_ended)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_and_pairs_say_the_same_and_outrank_variables() {
        let variable = |name: &str| ["PGUSER", "PGSSLROOTCERT"].contains(&name).then(|| "env".to_owned());
        let url = Parameters::read("postgresql://me:a%20'b@[::1]:1,b/shop?ssl=true", variable).unwrap();
        let pairs =
            r"user=me password = 'a \'b' host=::1,b port=1, dbname=shop sslmode=require sslrootcert=env";
        assert_eq!(url, Parameters::read(pairs, |_| None).unwrap());
        assert!(Parameters::read("password='open", |_| None).is_err());
    }

    #[test]
    fn the_first_matching_line_gives_the_password() {
        let file = "#*:*:*:*:no\nother:*:*:*:no\ndb:5432:*:me:a\\:b\n*:*:*:*:any";
        assert_eq!(password_in(file, ["db", "5432", "shop", "me"]).unwrap(), "a:b");
        assert_eq!(password_in(file, ["db", "5433", "shop", "me"]).unwrap(), "any");
    }
}
