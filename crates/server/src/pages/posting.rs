//! What becomes of every form: one that is sent twice gets one reply, and one that fails comes back as it was typed.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{FromRequest, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use memcourt_core::history::EventView;
use memcourt_core::ledger::Act;
use memcourt_core::limits::UPLOAD_BYTES;
use memcourt_core::{Digest, Message};
use memcourt_service::{Error, ListEvents, Ruling};
use tower::ServiceExt;

use super::admission;
use super::form::FormValues;
use super::frame::RULING;
use super::language::Language;
use crate::caller::Caller;
use crate::carried::{address, own_page};
use crate::problem::{Problem, Reply};
use crate::state::lock;
use crate::{Role, request_checks};

pub const UPLOAD: &str = "/import";

/// A reply may hold a token's secret or a card's words, so it is kept only as long as a slow second click can take.
const KEPT: Duration = Duration::from_secs(60);
const MOST_KEPT: usize = 64;

type Success = (StatusCode, HeaderMap, Bytes);
/// Whoever holds it is carrying the form out.
type Slot = Arc<tokio::sync::Mutex<Option<Success>>>;

#[derive(Clone)]
pub struct Posts {
    pages: Router,
    recent: Arc<Mutex<VecDeque<(Digest, Instant, Slot)>>>,
}

/// Tells a page that one of its forms has failed.
#[derive(Clone)]
pub struct Returned {
    pub typed: FormValues,
    pub problem: Option<Message>,
    pub ruling: Option<EventView>,
}

/// Marks the reply to a request that the guard turned down.
#[derive(Clone)]
struct TurnedDown(EventView);

impl Posts {
    pub fn new(pages: Router) -> Self {
        Self { pages, recent: Arc::default() }
    }

    fn slot(&self, key: Digest) -> Slot {
        let mut recent = lock(&self.recent);
        recent.retain(|(_, since, slot)| since.elapsed() < KEPT || slot.try_lock().is_err());
        if let Some((.., slot)) = recent.iter().find(|(known, ..)| *known == key) {
            return slot.clone();
        }
        recent.truncate(MOST_KEPT - 1);
        let slot = Slot::default();
        recent.push_front((key, Instant::now(), slot.clone()));
        slot
    }

    /// The page that the form was on, as it now is. `None` if that cannot be drawn either.
    async fn form_again(&self, caller: Caller, returned: Returned) -> Option<Response> {
        let page = own_page(returned.typed.get("from"))?;
        let request = Request::get(&page).extension(admission::at_page(caller, &page)).extension(returned);
        let Ok(response) = self.pages.clone().oneshot(request.body(Body::empty()).ok()?).await;
        Some(response).filter(|response| response.status() == StatusCode::OK)
    }
}

pub async fn handle(State(posts): State<Posts>, caller: Caller, request: Request, next: Next) -> Reply {
    if request.method() != Method::POST {
        return Ok(next.run(request).await);
    }
    let (parts, body) = request.into_parts();
    let too_large = || request_checks::unreadable(StatusCode::PAYLOAD_TOO_LARGE, "");
    let body = match parts.uri.path() {
        UPLOAD => {
            caller.require(Role::Agent)?;
            to_bytes(body, UPLOAD_BYTES).await.map_err(|_| too_large())?
        }
        _ => Bytes::from_request(Request::from_parts(parts.clone(), body), &())
            .await
            .map_err(|_| too_large())?,
    };
    let boundary = request_checks::text(&parts.headers, header::CONTENT_TYPE)
        .and_then(|kind| kind.split_once("boundary="));
    let typed = if boundary.is_some() { FormValues::default() } else { FormValues::parse(&body)? };
    // A browser draws a new boundary each time that it sends an upload.
    let content =
        boundary.map_or_else(|| Digest::of(&[&body]), |(_, boundary)| digest_without(&body, boundary));
    let slot = posts.slot(Digest::of(&[&caller.csrf.0, &content.0, parts.uri.to_string().as_bytes()]));
    let request = Request::from_parts(parts, body.into());
    // The second click ends the first one's connection, which must not end its work.
    let once = tokio::spawn(Language::current().around(async move {
        let mut kept = slot.lock().await;
        if kept.is_none() {
            let response = next.run(request).await;
            if response.status().as_u16() >= 400 || response.extensions().get::<TurnedDown>().is_some() {
                return Some(response);
            }
            let (parts, body) = response.into_parts();
            *kept = Some((parts.status, parts.headers, to_bytes(body, usize::MAX).await.ok()?));
        }
        kept.clone().map(IntoResponse::into_response)
    }));
    let failed = || Error::failed("the server met a fault of its own; please report it");
    let response = once.await.ok().flatten().ok_or_else(failed)?;
    let problem = response.extensions().get::<Problem>().map(|problem| problem.message.clone());
    let ruling = response.extensions().get().map(|TurnedDown(event)| event.clone());
    if problem.is_none() && ruling.is_none() {
        return Ok(response);
    }
    let status = if problem.is_some() { response.status() } else { StatusCode::BAD_REQUEST };
    let again = posts.form_again(caller, Returned { typed, problem, ruling }).await;
    Ok(again.map_or(response, |page| (status, page).into_response()))
}

fn digest_without(body: &[u8], boundary: &str) -> Digest {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(body, boundary).chain([body.len()]) {
        pieces.extend(body.get(start..at));
        start = at + boundary.len();
    }
    Digest::of(&pieces)
}

/// Goes to one of this server's pages, which then confirms the event.
pub fn confirm(page: &str, event: &EventView) -> Response {
    let page = own_page(page).unwrap_or_else(|| "/ledger".into());
    Redirect::to(&address(&page, &[(RULING, &format!("{}.{}", event.seq, event.event))])).into_response()
}

/// [`confirm`], or for a request that was turned down, its form again.
pub fn conclude(page: &str, ruling: Ruling) -> Response {
    let mut response = confirm(page, &ruling.record);
    if !ruling.is_accepted() {
        response.extensions_mut().insert(TurnedDown(ruling.record));
    }
    response
}

/// [`confirm`] for an act that gives no ruling. Nothing is confirmed unless the ledger ends with it.
pub async fn confirm_latest(caller: &Caller, page: &str, act: Act, since: u64) -> Reply {
    let latest = caller.call(ListEvents { cursor: None, limit: Some(1) }).await?.events.pop();
    let own = latest.filter(|event| {
        event.seq > since && event.act == act && event.actor.is_person() == caller.actor().is_person()
    });
    Ok(own.map_or_else(|| Redirect::to(page).into_response(), |event| confirm(page, &event)))
}

/// How many events the ledger has, for [`confirm_latest`].
pub async fn events(caller: &Caller) -> Reply<u64> {
    caller.read(|service| Ok(service.view()?.head().seq)).await
}
