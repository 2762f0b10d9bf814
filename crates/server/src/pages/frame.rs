//! What surrounds every page: who is signed in, where, and what became of what they just did.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use memcourt_core::history::EventView;
use memcourt_core::{EventId, Message, NextStep};
use memcourt_service::{Branch, BranchState, Error, ListBranches, Operation, Scope, ShowStatus, keys};

use super::form::FormValues;
use super::language::t;
use super::links;
use super::posting::Returned;
use crate::Role;
use crate::app::App;
use crate::caller::Caller;
use crate::carried::{self, address};
use crate::problem::{Problem, Reply};

/// Names the event that the page confirms, as `SEQ.ID`.
pub const RULING: &str = "ruling";
/// Has the page wait for all that it shows.
const WAIT: &str = "wait";
const MANY_CARDS: usize = 5_000;

pub struct Frame {
    pub caller: Caller,
    pub app: Arc<App>,
    pub method: Method,
    path: String,
    pub query: FormValues,
    /// Sent back by this page's forms, so that one which is sent twice is ruled on once.
    pub once: String,
    /// The branch that the page reads and writes.
    pub branch: Option<Branch>,
    pub ruling: Option<EventView>,
    /// Why the form that led here was not carried out.
    pub problem: Option<Message>,
    /// What that form held.
    pub typed: FormValues,
}

impl FromRequestParts<Arc<App>> for Frame {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Reply<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        let mut frame = Self::new(app, caller, &parts.method, parts.uri.path())?;
        frame.query = FormValues::parse(parts.uri.query().unwrap_or_default().as_bytes())?;
        frame.branch = open_branch(&frame.caller).await?;
        if let Some(Returned { typed, problem, ruling }) = parts.extensions.remove() {
            (frame.typed, frame.problem, frame.ruling, frame.method) = (typed, problem, ruling, Method::POST);
        } else if let Some((seq, id)) = frame.query.get(RULING).split_once('.')
            && let (Ok(seq), Ok(id)) = (seq.parse::<u64>(), id.parse::<EventId>())
        {
            frame.ruling = frame.caller.read(move |service| service.view()?.event_at(seq, id)).await?;
        }
        Ok(frame)
    }
}

/// A closed branch has no pages, since its cards would pass for current ones there.
async fn open_branch(caller: &Caller) -> Reply<Option<Branch>> {
    let Scope::Branch(name) = &caller.scope else { return Ok(None) };
    let all = caller.on(Scope::Shared).call(ListBranches::default()).await?.branches;
    let is_it = |branch: &Branch| {
        branch.state == BranchState::Open && (branch.id.to_string() == *name || branch.name == *name)
    };
    let closed = || {
        Problem::not_found(Message::new(t("That branch is not open any more.")).then(NextStep::ListBranches))
    };
    all.into_iter().find(is_it).ok_or_else(closed).map(Some)
}

impl Frame {
    pub fn new(app: &Arc<App>, caller: Caller, method: &Method, path: &str) -> Reply<Self> {
        Ok(Self {
            caller,
            app: app.clone(),
            method: method.clone(),
            path: path.to_owned(),
            query: FormValues::default(),
            once: keys::nonce()?.to_string(),
            branch: None,
            ruling: None,
            problem: None,
            typed: FormValues::default(),
        })
    }

    /// For the reply to a form that is itself a page: the address that its own forms come back to.
    pub fn shown_as(self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    /// Each section's address and name, and whether this page is in it.
    pub fn sections(&self) -> Vec<(&'static str, &'static str, bool)> {
        let sections = [
            ("/", t("Home"), self.has_memory()),
            ("/cards", t("Cards"), self.has_memory()),
            ("/review", t("Review"), self.has_memory()),
            ("/notes", t("Paste notes"), self.can_write()),
            ("/settings", t("Settings"), self.is_admin()),
        ];
        let top = self.path.split('/').nth(1).unwrap_or_default();
        let offered = sections.into_iter().filter(|(.., is_offered)| *is_offered);
        offered.map(|(path, name, _)| (path, name, path.trim_start_matches('/') == top)).collect()
    }

    /// False on a machine that has none yet.
    pub fn has_memory(&self) -> bool {
        !self.caller.is_owner || self.caller.workspace.is_some()
    }

    pub fn is_on_a_branch(&self) -> bool {
        matches!(self.caller.scope, Scope::Branch(_))
    }

    /// The offset from UTC by which this page counted days, for the script to compare with the browser's.
    pub fn offset(&self) -> String {
        self.in_zone(Timestamp::now(), "%:z")
    }

    pub fn moment(&self, time: &Timestamp) -> String {
        self.in_zone(*time, t("%-d %b %Y, %H:%M"))
    }

    /// The day for which the page speaks.
    pub fn day(&self) -> Date {
        self.query.get("as_of").parse().unwrap_or_else(|_| self.zone().to_datetime(Timestamp::now()).date())
    }

    fn zone(&self) -> TimeZone {
        self.caller.zone.clone().unwrap_or_else(TimeZone::system)
    }

    fn in_zone(&self, time: Timestamp, format: &str) -> String {
        time.to_zoned_datetime(self.zone()).strftime(format).to_string()
    }

    pub fn can_write(&self) -> bool {
        self.caller.role >= Role::Agent && self.has_memory()
    }

    pub fn is_person(&self) -> bool {
        self.caller.role >= Role::Editor
    }

    pub fn is_admin(&self) -> bool {
        self.caller.role == Role::Admin
    }

    /// Where a form posts to. A reply that is a page then has in its address what every page must.
    pub fn action(&self, path: impl AsRef<str>) -> String {
        self.caller.carried.added_to(path.as_ref())
    }

    /// Whether this is the form that has just failed.
    pub fn came_back(&self, form: impl AsRef<str>) -> bool {
        self.typed.is("form", form.as_ref())
    }

    /// What was typed into a control, if its form has just failed.
    pub fn typed(&self, form: impl AsRef<str>, control: impl AsRef<str>) -> &str {
        if self.came_back(form) { self.typed.get(control.as_ref()) } else { "" }
    }

    pub fn links_for(&self, message: &Message) -> Vec<(&'static str, String)> {
        let mut links =
            Vec::from_iter(message.next.iter().filter_map(|step| links::as_link(step, &self.caller)));
        links.dedup();
        links
    }

    /// This page's address, for a form to come back to.
    pub fn here(&self) -> String {
        self.with(&[])
    }

    /// This page's address with some parameters changed. An empty value removes one.
    pub fn with(&self, changes: &[(&str, &str)]) -> String {
        let is_kept = |name: &str| {
            ![RULING, WAIT, carried::KEY, carried::MEMORY, carried::BRANCH].contains(&name)
                && changes.iter().all(|(changed, _)| *changed != name)
        };
        let kept = self.query.iter().filter(|(name, _)| is_kept(name));
        address(&self.path, &kept.chain(changes.iter().copied()).collect::<Vec<_>>())
    }

    /// The places in a list that this page shows, `size` to a page.
    pub fn places(&self, size: usize) -> Reply<Range<usize>> {
        let start = self.query.parsed::<u32>("page")?.unwrap_or(1).saturating_sub(1) as usize * size;
        Ok(start..start + size)
    }

    /// The address of the page before and of the page after, where there is one.
    pub fn neighbours(&self, has_more: &bool) -> (Option<String>, Option<String>) {
        let page: u64 = self.query.get("page").parse().unwrap_or(1);
        let to = |page: u64| self.with(&[("page", &page.to_string())]);
        ((page > 1).then(|| to(page - 1)), has_more.then(|| to(page + 1)))
    }

    /// For a scan of the whole memory. `None` if it would hold the page up: it then goes on, and its findings are kept
    /// for the page at [`Frame::when_ready`].
    pub async fn unless_slow<O>(&self, request: O) -> Reply<Option<O::Response>>
    where
        O: Operation<Response: Send> + Send + 'static,
    {
        let patience = match self.caller.call(ShowStatus {}).await?.cards {
            _ if self.query.has(WAIT) => Duration::MAX,
            ..MANY_CARDS => Duration::from_secs(2),
            _ => Duration::from_millis(35),
        };
        tokio::time::timeout(patience, self.caller.call(request)).await.ok().transpose()
    }

    pub fn when_ready(&self) -> String {
        self.with(&[(WAIT, "1")])
    }
}

pub fn render(page: &impl Template) -> Reply {
    let html = page.render().map_err(|error| Error::failed(format!("the page cannot be drawn: {error}")))?;
    Ok(Html(html).into_response())
}
