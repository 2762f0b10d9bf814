//! What surrounds every page: who is signed in, and the ruling on what they just did.

use std::sync::Arc;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Redirect, Response};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use memcourt_core::history::EventView;
use memcourt_service::{Error, ListEvents, keys};

use super::form::FormValues;
use super::page_key;
use crate::Role;
use crate::app::App;
use crate::caller::Caller;
use crate::problem::{Problem, Reply};

const SECTIONS: [(&str, &str); 6] = [
    ("/", "Ask"),
    ("/cards", "Cards"),
    ("/review", "Review"),
    ("/hearings", "Hearing"),
    ("/agents", "Agents"),
    ("/ledger", "Ledger"),
];

pub struct Frame {
    pub caller: Caller,
    pub app: Arc<App>,
    pub method: Method,
    path: String,
    pub query: FormValues,
    /// Sent back by this page's forms, so that one which is sent twice is ruled on once.
    pub once: String,
    pub ruling: Option<EventView>,
    /// Why the act that led here was not carried out.
    pub stopped: Option<String>,
}

impl FromRequestParts<Arc<App>> for Frame {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Reply<Self> {
        let mut frame =
            Self::new(app, Caller::from_request_parts(parts, app).await?, &parts.method, parts.uri.path())?;
        frame.query = FormValues::parse(parts.uri.query().unwrap_or_default().as_bytes())?;
        if let Some(seq) = frame.query.parsed::<u32>("ruling")?.map(u64::from) {
            let last = frame
                .caller
                .call(ListEvents { cursor: Some((seq + 1).to_string()), limit: Some(1) })
                .await?
                .events
                .pop();
            frame.ruling = last.filter(|event| event.seq == seq);
        }
        Ok(frame)
    }
}

impl Frame {
    pub fn new(app: &Arc<App>, caller: Caller, method: &Method, path: &str) -> Reply<Self> {
        let once = keys::nonce()?.to_string();
        Ok(Self {
            caller,
            app: app.clone(),
            method: method.clone(),
            path: path.to_owned(),
            query: FormValues::default(),
            once,
            ruling: None,
            stopped: None,
        })
    }

    /// Each section's address and name, and whether this page is in it.
    pub fn sections(&self) -> [(&'static str, &'static str, bool); 6] {
        let top = self.path.split('/').nth(1).unwrap_or_default();
        SECTIONS.map(|(path, name)| (path, name, path.trim_start_matches('/') == top))
    }

    /// The offset from UTC by which this page counted days, for the script to compare with the browser's.
    pub fn offset(&self) -> String {
        self.in_zone(Timestamp::now(), "%:z")
    }

    pub fn moment(&self, time: &Timestamp) -> String {
        self.in_zone(*time, "%-d %b %Y, %H:%M %Z")
    }

    fn in_zone(&self, time: Timestamp, format: &str) -> String {
        time.to_zoned_datetime(self.caller.zone.clone().unwrap_or_else(TimeZone::system))
            .strftime(format)
            .to_string()
    }

    pub fn can_write(&self) -> bool {
        self.caller.role >= Role::Agent
    }

    pub fn is_admin(&self) -> bool {
        self.caller.role == Role::Admin
    }

    /// Where a form posts to. A reply that is a page then has the key in its address, as every page must.
    pub fn action(&self, path: impl AsRef<str>) -> String {
        let path = path.as_ref();
        self.caller.page_key.as_ref().map_or_else(|| path.to_owned(), |key| page_key::added_to(path, key))
    }

    /// This page's address, for a form to come back to.
    pub fn here(&self) -> String {
        self.with(&[])
    }

    /// This page's address with some parameters changed. An empty value removes one.
    pub fn with(&self, changes: &[(&str, &str)]) -> String {
        let is_kept = |name: &str| {
            !["ruling", page_key::PARAMETER].contains(&name)
                && changes.iter().all(|(changed, _)| *changed != name)
        };
        let kept = self.query.iter().filter(|(name, _)| is_kept(name));
        address(&self.path, &kept.chain(changes.iter().copied()).collect::<Vec<_>>())
    }
}

pub fn address(path: &str, parameters: &[(&str, &str)]) -> String {
    let given: Vec<_> = parameters.iter().filter(|(_, value)| !value.is_empty()).collect();
    match serde_urlencoded::to_string(given).unwrap_or_default() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// Goes to one of this server's pages, which then shows the ruling. Any other place is not followed.
pub fn show_ruling(page: &str, event: &EventView) -> Response {
    let is_own = page.starts_with('/')
        && !page.starts_with("//")
        && page.bytes().all(|byte| byte.is_ascii_graphic() && !b"\\#".contains(&byte));
    let page = if is_own { page } else { "/ledger" };
    Redirect::to(&format!("{page}{}ruling={}", if page.contains('?') { '&' } else { '?' }, event.seq))
        .into_response()
}

/// If `problem` says that the act was outdated, draws the page as it now is, under what has changed.
pub async fn show_again(problem: Problem, mut frame: Frame, page: impl AsyncFnOnce(Frame) -> Reply) -> Reply {
    if !problem.is_outdated() {
        return Err(problem);
    }
    frame.stopped = Some(problem.message.text);
    Ok((problem.status, page(frame).await?).into_response())
}

pub fn render(page: &impl Template) -> Reply {
    let html = page.render().map_err(|error| Error::failed(format!("the page cannot be drawn: {error}")))?;
    Ok(Html(html).into_response())
}
