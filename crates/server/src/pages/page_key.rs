//! The half of a sign-in that is not in the cookie.
//!
//! Browsers send a host's cookies to every port, so any other server on the host can read ours. They tell no
//! other origin a page's address, so the other half travels there.

use axum::http::{HeaderMap, HeaderValue, Uri, header};

use super::form::FormValues;
use crate::request_checks;

/// The query parameter. The script knows it too.
pub const PARAMETER: &str = "k";

/// A sign-in's secret as the cookie's half and the key.
pub fn halves(secret: &str) -> (&str, &str) {
    secret.split_at_checked(secret.len() / 2).unwrap_or((secret, ""))
}

pub fn in_address(address: &Uri) -> Option<String> {
    FormValues::parse(address.query()?.as_bytes()).ok()?.text(PARAMETER)
}

/// The key of the page whose link was followed.
pub fn in_referrer(headers: &HeaderMap) -> Option<String> {
    in_address(&request_checks::text(headers, header::REFERER)?.parse().ok()?)
}

pub fn added_to(address: &str, key: &str) -> String {
    let (page, fragment) = address.split_at(address.find('#').unwrap_or(address.len()));
    format!("{page}{}{PARAMETER}={key}{fragment}", if page.contains('?') { '&' } else { '?' })
}

/// Keeps the browser signed in at the page that a reply sends it to.
pub fn add_to_location(headers: &mut HeaderMap, key: &str) {
    let keyed = request_checks::text(headers, header::LOCATION).map(|location| added_to(location, key));
    if let Some(to) = keyed.and_then(|keyed| HeaderValue::try_from(keyed).ok()) {
        headers.insert(header::LOCATION, to);
    }
}
