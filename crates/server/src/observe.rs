//! Whose request it is, and what operators see of it: metrics, and one log line.
//!
//! Both name the route's template, never its address or body, so neither can hold a card's words or a secret.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write as _;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::HeaderMap;
use axum::middleware::Next;
use axum::response::Response;
use ipnet::IpNet;
use serde_json::json;

use crate::app::App;
use crate::problem::Problem;
use crate::request_checks::Peer;
use crate::state::lock;

const BUCKETS: [f64; 9] = [0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 30.0];
/// Any other is counted as one, so that no client can add series.
const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

pub struct Observer {
    proxies: Vec<IpNet>,
    logs: bool,
    series: Mutex<BTreeMap<(&'static str, String, u16), Series>>,
}

#[derive(Default)]
struct Series {
    within: [u64; BUCKETS.len()],
    count: u64,
    seconds: f64,
}

impl Observer {
    pub fn new(proxies: Vec<IpNet>, logs: bool) -> Self {
        Self { proxies, logs, series: Mutex::default() }
    }

    pub fn metrics(&self) -> String {
        let name = "memcourt_request_duration_seconds";
        let mut text = format!("# HELP {name} Time until the reply began.\n# TYPE {name} histogram\n");
        for ((method, route, status), series) in &*lock(&self.series) {
            let labels = format!(r#"method="{method}",route="{route}",status="{status}""#);
            let bounds = BUCKETS.iter().map(f64::to_string).chain(["+Inf".into()]);
            for (bound, count) in bounds.zip(series.within.into_iter().chain([series.count])) {
                writeln!(text, r#"{name}_bucket{{{labels},le="{bound}"}} {count}"#).ok();
            }
            writeln!(
                text,
                "{name}_sum{{{labels}}} {}\n{name}_count{{{labels}}} {}",
                series.seconds, series.count
            )
            .ok();
        }
        text
    }

    /// Each proxy appends the address that it heard from, so only the list's trusted end can be believed.
    fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lists = headers.get_all("x-forwarded-for").iter().map(|list| list.to_str().unwrap_or_default());
        let mut hops = lists.flat_map(|list| list.split(',')).rev().map(str::trim);
        let mut client = peer.to_canonical();
        while self.proxies.iter().any(|proxy| proxy.contains(&client)) {
            let address =
                |hop: &str| hop.parse().ok().or_else(|| hop.parse().ok().map(|both: SocketAddr| both.ip()));
            let Some(before): Option<IpAddr> = hops.next().and_then(address) else { break };
            client = before.to_canonical();
        }
        client
    }
}

pub async fn observe(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Response {
    let (observer, began) = (&app.observer, Instant::now());
    let client = request.extensions().get().map(|Peer(peer)| observer.client(peer.ip(), request.headers()));
    client.map(|client| request.extensions_mut().insert(Peer(SocketAddr::new(client, 0))));
    let method = METHODS.into_iter().find(|known| request.method() == *known).unwrap_or("other");
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();

    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), began.elapsed().as_secs_f64());
    if observer.logs {
        // A problem's message may quote the request.
        let error = response.extensions().get().map(|problem: &Problem| problem.code);
        let line = json!({
            "time": jiff::Timestamp::now(), "client": client, "method": method, "route": route,
            "status": status, "ms": (seconds * 1e4).round() / 10.0, "error": error,
        });
        std::io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
    }
    let mut all = lock(&observer.series);
    let series = all.entry((method, route, status)).or_default();
    (series.count, series.seconds) = (series.count + 1, series.seconds + seconds);
    series.within.iter_mut().zip(BUCKETS).for_each(|(count, bound)| *count += u64::from(seconds <= bound));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_proxy_can_name_the_client() {
        let observer = Observer::new(vec!["10.0.0.0/8".parse().unwrap()], false);
        for (peer, forwarded, client) in [
            ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
            ("10.0.0.1", "198.51.100.1", "198.51.100.1"),
            ("10.0.0.1", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1"),
            ("::ffff:10.0.0.1", "198.51.100.1:4711", "198.51.100.1"),
            ("10.0.0.1", "198.51.100.1, nonsense", "10.0.0.1"),
        ] {
            let headers =
                HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), forwarded.parse().unwrap())]);
            assert_eq!(observer.client(peer.parse().unwrap(), &headers).to_string(), client, "{forwarded}");
        }
    }
}
