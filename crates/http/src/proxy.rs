//! Chooses a proxy as curl does. The client's own choice ignores the scheme, and most forms of `NO_PROXY`.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

/// The error is the name of a variable whose proxy cannot be used.
pub fn for_url(url: &str, variable: impl Fn(&str) -> Option<String>) -> Option<Result<Proxy, String>> {
    let setting = |name: &str| {
        let spellings = [name.to_owned(), name.to_uppercase()];
        spellings.iter().find_map(|name| variable(name).filter(|value| !value.trim().is_empty()))
    };
    let uri: Uri = url.parse().ok()?;
    let (scheme, host) = (uri.scheme_str()?, uri.host()?.to_lowercase());
    let port = uri.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
    let exceptions = setting("no_proxy").unwrap_or_default().to_lowercase();
    if exceptions.split([',', ' ', '\t']).any(|entry| covers(entry, &host, port)) {
        return None;
    }
    let (address, name) = [format!("{scheme}_proxy"), "all_proxy".into()]
        .into_iter()
        .find_map(|name| Some((setting(&name)?, name)))?;
    // SOCKS is not built in.
    let is_usable = |proxy: &Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
    Some(Proxy::new(address.trim()).ok().filter(is_usable).ok_or(name.to_uppercase()))
}

fn covers(entry: &str, host: &str, port: u16) -> bool {
    let entry = match entry.rsplit_once(':') {
        // The colons of a bare IPv6 address introduce no port.
        Some((name, only)) if name.ends_with(']') || !name.contains(':') => match only.parse() == Ok(port) {
            true => name,
            false => return false,
        },
        _ => entry,
    };
    let [entry, host] = [entry, host].map(|name| name.trim_matches(['[', ']', '.']));
    match host.parse::<IpAddr>() {
        _ if entry == "*" => true,
        Ok(address) => {
            entry.parse() == Ok(address) || entry.parse().is_ok_and(|range: IpNet| range.contains(&address))
        }
        Err(_) => {
            let domain = entry.trim_start_matches("*.");
            !domain.is_empty()
                && host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::for_url;

    fn chosen(url: &str, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| {
            variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
        };
        for_url(url, variable)
            .map(|proxy| proxy.map_or_else(|name| format!("not {name}"), |proxy| proxy.host().to_owned()))
    }

    #[test]
    fn each_scheme_has_its_own_proxy() {
        let secure = ("HTTPS_PROXY", "http://secure:3128");
        assert_eq!(chosen("http://a.test", &[secure]), None);
        assert_eq!(chosen("https://a.test", &[secure, ("ALL_PROXY", "all:1")]).unwrap(), "secure");
        assert_eq!(chosen("http://a.test", &[secure, ("ALL_PROXY", "all:1")]).unwrap(), "all");
        assert_eq!(chosen("http://a.test", &[("http_proxy", "socks5://socks:1")]).unwrap(), "not HTTP_PROXY");
    }

    #[test]
    fn exceptions_take_spaces_ports_subdomains_and_ranges() {
        let list = "one.test, .Two.test three.test:8443 ,*.four.test,10.0.0.0/8,192.0.2.7:443,fd00::/8,[2001:db8::1]:443";
        let is_direct = |host| {
            chosen(&format!("https://{host}"), &[("https_proxy", "p:1"), ("NO_PROXY", list)]).is_none()
        };
        for host in [
            "one.test",
            "a.ONE.test",
            "two.test",
            "three.test:8443",
            "a.four.test",
            "10.2.3.4",
            "192.0.2.7",
            "[fd00::5]",
            "[2001:db8::1]",
        ] {
            assert!(is_direct(host), "{host}");
        }
        for host in ["none.test", "three.test", "11.0.0.1", "192.0.2.7:444", "[2001:db8::2]", "test"] {
            assert!(!is_direct(host), "{host}");
        }
    }
}
