//! What a form or a query string sent.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use super::language::t;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use memcourt_core::{CardId, Digest, EventId};
use memcourt_service::Seen;

use crate::caller::Caller;
use crate::problem::{Problem, Reply};

/// A browser sends every control, so an empty value counts as absent.
#[derive(Debug, Clone, Default)]
pub struct FormValues(BTreeMap<String, String>);

impl FormValues {
    pub fn parse(encoded: &[u8]) -> Reply<Self> {
        let pairs: Vec<(String, String)> = serde_urlencoded::from_bytes(encoded).map_err(|error| {
            Problem::invalid(format!("the form cannot be read: {error}; reload the page"))
        })?;
        Ok(pairs.into_iter().collect())
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name) == value
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.has(name).then(|| self.get(name).to_owned())
    }

    pub fn lines(&self, name: &str) -> Vec<String> {
        self.get(name).lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Reply<Option<T>> {
        let parsed = self.has(name).then(|| self.get(name).parse()).transpose();
        parsed.map_err(|error| {
            Problem::invalid(format!("“{}” cannot be read: {error}", super::words::part(name)))
        })
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl<N: Into<String>> FromIterator<(N, String)> for FormValues {
    /// Browsers end each line with CRLF, whatever was typed.
    fn from_iter<I: IntoIterator<Item = (N, String)>>(pairs: I) -> Self {
        let tidy = |value: String| value.replace("\r\n", "\n").trim().to_owned();
        Self(pairs.into_iter().map(|(name, value)| (name.into(), tidy(value))).collect())
    }
}

/// A form that came from one of this caller's own pages.
pub struct Posted {
    pub values: FormValues,
    pub key: Option<String>,
}

impl<S: Send + Sync> FromRequest<S> for Posted {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Reply<Self> {
        let (mut parts, body) = request.into_parts();
        let caller = Caller::from_request_parts(&mut parts, state).await?;
        let body = Bytes::from_request(Request::from_parts(parts, body), state)
            .await
            .map_err(Problem::from_rejection)?;
        let values = FormValues::parse(&body)?;
        check_csrf(&caller, values.get("csrf"))?;
        // The whole body makes the key: a form that was edited after going back is a new request.
        Ok(Self { key: values.has("once").then(|| Digest::of(&[&body]).to_string()), values })
    }
}

impl Posted {
    /// The version of each card that the page showed. A later entry counts.
    pub fn saw(&self) -> Reply<Seen> {
        let saw = self.values.get("saw").split_whitespace().map(version).collect::<Option<_>>();
        saw.ok_or_else(|| Problem::invalid("the form is mangled; reload the page"))
    }

    pub fn why(&self) -> String {
        self.values.get("reason").to_owned()
    }
}

/// A card and its version, from `CARD:EVENT`.
pub fn version(seen: &str) -> Option<(CardId, EventId)> {
    let (card, event) = seen.split_once(':')?;
    Some((card.parse().ok()?, event.parse().ok()?))
}

pub fn check_csrf(caller: &Caller, given: &str) -> Reply<()> {
    // Hashes are compared, so the time taken says nothing about the value.
    match Digest::of(&[given.as_bytes()]) == Digest::of(&[caller.csrf.to_string().as_bytes()]) {
        true => Ok(()),
        false => Err(Problem::refused(t(
            "This form was from an earlier sign-in, or from another site. Look it over, and send it again.",
        ))),
    }
}
