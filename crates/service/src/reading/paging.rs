//! Cursors. A request with no limit gets the whole list.

use std::ops::Range;
use std::str::FromStr;

use crate::{Error, Result};

pub fn cursor<T: FromStr>(given: Option<&str>) -> Result<Option<T>> {
    let parsed = given.map(str::parse).transpose();
    parsed.map_err(|_| {
        Error::invalid("the cursor is not one of this list's; pass the `next` of the page before")
    })
}

/// For a list of `length` items whose cursor is a position: the page's places, and the cursor of the next.
pub fn places(
    length: usize,
    given: Option<&str>,
    limit: Option<usize>,
) -> Result<(Range<usize>, Option<String>)> {
    let start = cursor(given)?.unwrap_or(0).min(length);
    let end = limit.map_or(length, |limit| start.saturating_add(limit).min(length));
    Ok((start..end, (end < length).then(|| end.to_string())))
}

/// One page of a list that was worked out whole.
pub fn cut<T>(
    mut items: Vec<T>,
    given: Option<&str>,
    limit: Option<usize>,
) -> Result<(Vec<T>, Option<String>)> {
    let (places, next) = places(items.len(), given, limit)?;
    Ok((items.drain(places).collect(), next))
}
