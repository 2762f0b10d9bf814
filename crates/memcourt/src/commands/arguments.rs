//! Reads the sorts of argument that several commands take.

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::civil::Date;
use memcourt_core::{FieldValue, Fields, limits};
use memcourt_service::{Error, Result};

use crate::context::Context;

/// Parses one of `words`, so that help lists them and a slip gets a suggestion.
pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = memcourt_core::vocabulary::UnknownWordError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}

/// A date, or the user's day at a timestamp.
pub fn date(typed: &str) -> Result<Date, String> {
    let of_timestamp = || typed.parse().map(|time| jiff::tz::TimeZone::system().to_datetime(time).date());
    of_timestamp().or_else(|_: jiff::Error| typed.parse()).map_err(|_| "write the date as YYYY-MM-DD".into())
}

pub fn fields(typed: &[String]) -> Result<Fields> {
    let mut fields = Fields::new();
    for field in typed {
        let (name, value) = field
            .split_once('=')
            .ok_or_else(|| Error::invalid(format!("--field {field} has no value; write it as NAME=VALUE")))?;
        if fields.insert(name.trim().to_owned(), FieldValue::from_typed(value)).is_some() {
            return Err(Error::invalid(format!("the field `{name}` is given twice; give it once")));
        }
    }
    Ok(fields)
}

/// Citations are typed from the current folder, and a memory reads them from the workspace's top.
pub fn citations(context: &Context, typed: &[String]) -> Result<Vec<String>> {
    let folder = if typed.is_empty() { Default::default() } else { context.folder()? };
    Ok(typed.iter().map(|citation| folder.join(citation).to_string_lossy().into_owned()).collect())
}

/// The text as typed, or for `-` all of standard input.
pub fn text(typed: String) -> Result<String> {
    if typed != "-" {
        return Ok(typed);
    }
    Ok(decoded("standard input", std::io::stdin().lock(), limits::TEXT_BYTES)?.trim_end().to_owned())
}

/// A text file, in whichever encoding it was saved.
pub fn text_file(path: &Path, most_bytes: usize) -> Result<String> {
    let file = std::fs::File::open(path).map_err(|error| {
        Error::invalid(format!("cannot read {}: {error}; check the path", path.display()))
    })?;
    decoded(&path.display().to_string(), file, most_bytes)
}

fn decoded(name: &str, source: impl Read, most_bytes: usize) -> Result<String> {
    let unusable = |problem: String| Error::invalid(format!("cannot read {name}: {problem}"));
    let mut bytes = Vec::new();
    source
        .take(most_bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unusable(error.to_string()))?;
    if bytes.len() > most_bytes {
        return Err(unusable(format!(
            "it is longer than the limit of {most_bytes} bytes; shorten or split it"
        )));
    }
    memcourt_formats::decode(&bytes).map(|decoded| decoded.text).map_err(|error| unusable(error.to_string()))
}

/// A question, in quotes or not. It may start with a dash, but a mistyped flag is not taken for one.
pub fn question(first: Option<String>, rest: &[String]) -> Result<String> {
    let first = first.unwrap_or_default();
    if first.starts_with("--") && !first.contains(' ') && !rest.is_empty() {
        return Err(Error::invalid(format!(
            "there is no option `{first}`; see --help, or put the whole question in quotes"
        )));
    }
    Ok([first].iter().chain(rest).cloned().collect::<Vec<_>>().join(" "))
}
