//! Signing in and out.

use std::sync::Arc;

use askama::Template;
use axum::body::{Bytes, to_bytes};
use axum::extract::{RawQuery, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use cookie::{Cookie, SameSite};
use jiff::Timestamp;

use super::for_templates::*;
use super::form::{FormValues, Posted};
use super::frame::render;
use crate::app::{App, Memories};
use crate::caller::Caller;
use crate::carried::{self, own_page};
use crate::problem::{Reply, blocking};
use crate::request_checks;

/// The controls that hold what is worth not typing twice.
const WRITTEN: [&str; 5] = ["text", "rationale", "reason", "notes", "toml"];
const MOST_HANDED_BACK: usize = 1 << 20;

#[derive(Template, Default)]
#[template(path = "sign_in.html")]
pub struct SignInPage {
    /// A heading in place of the form.
    closed: Option<&'static str>,
    problem: Option<String>,
    /// The page to go on to.
    next: String,
    /// From a form that was sent when signed out.
    typed: String,
}

impl SignInPage {
    pub fn closed(why: &str) -> Self {
        Self { closed: Some(t("Not now")), problem: Some(why.to_owned()), ..Self::default() }
    }

    pub fn stopped() -> Self {
        Self { closed: Some(t("Memcourt has stopped, and everything is saved")), ..Self::default() }
    }

    fn is_for_a_download(&self) -> bool {
        page_offering(&self.next).is_some()
    }
}

/// For the address of a download: the page that offers it.
fn page_offering(address: &str) -> Option<String> {
    let (path, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    let page = if path == "/export" { "/transfer" } else { path.strip_suffix("/audit")? };
    Some(format!("{page}{query}"))
}

/// The reply to a request for `page` that has no sign-in.
pub async fn signed_out(page: String, request: Request) -> Reply {
    let mut shown = SignInPage { next: page, ..SignInPage::default() };
    if request.method() == Method::POST {
        let body = to_bytes(request.into_body(), MOST_HANDED_BACK).await.unwrap_or_default();
        let form = FormValues::parse(&body).unwrap_or_default();
        shown.typed = Vec::from_iter(WRITTEN.iter().filter_map(|name| form.text(name))).join("\n\n");
        (shown.next, shown.problem) =
            (form.get("from").into(), Some(t("You were signed out, so nothing was saved.").into()));
    }
    Ok((StatusCode::UNAUTHORIZED, render(&shown)?).into_response())
}

pub async fn by_link(State(app): State<Arc<App>>, headers: HeaderMap, RawQuery(query): RawQuery) -> Reply {
    sign_in(app, &headers, query.unwrap_or_default().as_bytes()).await
}

pub async fn by_token(State(app): State<Arc<App>>, headers: HeaderMap, body: Bytes) -> Reply {
    sign_in(app, &headers, &body).await
}

async fn sign_in(app: Arc<App>, headers: &HeaderMap, sent: &[u8]) -> Reply {
    if app.is_public() {
        return Ok(Redirect::to("/").into_response());
    }
    let sent = FormValues::parse(sent)?;
    let mut page = SignInPage { next: sent.get("next").into(), ..SignInPage::default() };
    let Some(code) = sent.text("code") else { return render(&page) };
    // A whole link may have been pasted in place of a token.
    let code =
        code.rsplit("code=").next().and_then(|rest| rest.split('&').next()).unwrap_or_default().to_owned();
    let shared = app.clone();
    let Some(grant) = blocking(move || shared.state.sign_in(&code)).await? else {
        page.problem = Some(t("That link or token is unknown, used up, expired or revoked.").into());
        return Ok((StatusCode::UNAUTHORIZED, render(&page)?).into_response());
    };
    let seconds = grant.about.expires.unwrap_or_default().as_second() - Timestamp::now().as_second();
    let (cookie, key) = grant.token.split_at(grant.token.len() / 2);
    let next = own_page(&page_offering(&page.next).unwrap_or(page.next)).unwrap_or_else(|| "/".into());
    Ok((set_cookie(&app, headers, cookie, seconds), Redirect::to(&address(&next, &[(carried::KEY, key)])))
        .into_response())
}

pub async fn sign_out(State(app): State<Arc<App>>, caller: Caller, headers: HeaderMap, _: Posted) -> Reply {
    let (secret, ended) = (
        request_checks::cookie(&headers, &app.cookie).unwrap_or_default(),
        set_cookie(&app, &headers, "", 0),
    );
    match &app.memories {
        Memories::PerVisitor(visitors) => visitors.dismiss(&secret),
        Memories::Local(_) | Memories::Team(_) => {
            let secret = secret + caller.carried.key.as_deref().unwrap_or_default();
            blocking(move || app.state.discard(&secret).map(drop)).await?
        }
    }
    Ok((ended, Redirect::to("/sign-in")).into_response())
}

pub fn set_cookie(app: &App, request: &HeaderMap, secret: &str, seconds: i64) -> HeaderMap {
    let cookie = Cookie::build((app.cookie.as_str(), secret))
        .path("/")
        .max_age(cookie::time::Duration::seconds(seconds))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(request_checks::text(request, "x-forwarded-proto") == Some("https"))
        .to_string();
    HeaderValue::try_from(cookie).into_iter().map(|cookie| (header::SET_COOKIE, cookie)).collect()
}
