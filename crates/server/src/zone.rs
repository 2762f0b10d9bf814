//! The time zone in which a request's sender counts days.

use axum::http::HeaderMap;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use memcourt_service::team::ZONE_HEADER;

use crate::problem::{Problem, Reply};
use crate::request_checks;

/// The pages' script sets it to the browser's zone: its name, a `|`, and its present offset.
const COOKIE: &str = "memcourt-zone";

/// `None` stands for the server's own zone.
pub fn of_request(headers: &HeaderMap) -> Reply<Option<TimeZone>> {
    let parse = |written: &str| DateTimeParser::new().parse_time_zone(written).ok();
    if let Some(written) = request_checks::text(headers, ZONE_HEADER) {
        let unknown = || {
            Problem::invalid("the Time-Zone header is not known; send a name such as Asia/Tokyo, or +09:00")
        };
        return parse(written).map(Some).ok_or_else(unknown);
    }
    // The offset serves on a machine that has no table of zones.
    Ok(request_checks::cookie(headers, COOKIE).and_then(|written| written.split('|').find_map(parse)))
}
