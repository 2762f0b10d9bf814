//! Signing in and out, and admitting the public demo's visitors.

use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::extract::{RawQuery, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use jiff::Timestamp;
use memcourt_service::Service;

use super::form::{FormValues, Posted};
use super::frame::{Frame, address, render};
use super::page_key;
use super::words::{self, Recorded, Shown};
use crate::app::{App, Memories};
use crate::caller::Caller;
use crate::memories::Visitors;
use crate::problem::{Problem, Reply, blocking};
use crate::request_checks::{self, Peer};
use crate::state::{Limit, new_secret};
use crate::{Role, demo, zone};

const VISITS: Limit = Limit { what: "new demo memories", most: 20, seconds: 600 };
const REQUESTS: Limit = Limit { what: "requests", most: 240, seconds: 60 };
const VISIT_SECONDS: i64 = 60 * 60;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    problem: Option<&'a str>,
    asks_for_token: bool,
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    frame: Frame,
    problem: &'a Problem,
}

impl ProblemPage<'_> {
    fn links(&self) -> Vec<(&'static str, String)> {
        self.problem.message.next.iter().filter_map(super::links::as_link).collect()
    }
}

/// Lets a signed-in browser through to the pages, and shows it each problem as a page.
pub async fn admit(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Reply {
    let cookie = request_checks::cookie(request.headers(), &app.cookie);
    let own_key = page_key::in_address(request.uri());
    let key = own_key.clone().or_else(|| page_key::in_referrer(request.headers()));
    let is_get = request.method() == Method::GET;
    // A path that starts with two slashes would name another host.
    let here = request.uri().path_and_query().map_or("", |here| here.as_str());
    let here = format!("/{}", here.trim_start_matches(['/', '\\']));
    let admitted = match &app.memories {
        Memories::PerVisitor(visitors) => {
            let peer = request.extensions().get::<Peer>().map(|peer| peer.network()).unwrap_or_default();
            visitor(&app, visitors, cookie.clone(), peer, is_get).await.map(Some)
        }
        Memories::Shared(_) | Memories::Team(_) => {
            let found = member(&app, cookie.clone().zip(key), request.headers()).await;
            found.map(|found| found.map(|caller| (caller, None)))
        }
    };
    let (mut caller, new_secret) = match admitted {
        Ok(Some(admitted)) => admitted,
        // The sign-in page's script adds the key, if this browser has kept one.
        Ok(None) if is_get && cookie.is_some() => {
            return Ok(Redirect::to(&address("/sign-in", &[("next", &here)])).into_response());
        }
        Ok(None) => return sign_in_page(StatusCode::UNAUTHORIZED, None),
        Err(problem) => {
            let page = SignInPage { problem: Some(&problem.message.text), asks_for_token: false };
            return redrawn(problem.clone().into_response(), &page);
        }
    };
    // The page's own links need the key in its address.
    if let Some(key) = caller.page_key.as_ref().filter(|_| is_get && own_key.is_none()) {
        return Ok(Redirect::to(&page_key::added_to(&here, key)).into_response());
    }
    let new_cookie = new_secret.map(|secret| set_cookie(&app, request.headers(), &secret, VISIT_SECONDS));
    caller.zone = zone::of_request(request.headers())?;
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    request.extensions_mut().insert(caller.clone());
    let mut response = next.run(request).await;
    if let Some(key) = &caller.page_key {
        page_key::add_to_location(response.headers_mut(), key);
    }
    if let Some(problem) = response.extensions_mut().remove::<Problem>() {
        response = redrawn(
            response,
            &ProblemPage { frame: Frame::new(&app, caller, &method, &path)?, problem: &problem },
        )?;
    }
    response.headers_mut().extend(new_cookie.into_iter().flatten());
    Ok(response)
}

/// The same status and headers, around a page.
fn redrawn(response: Response, page: &impl Template) -> Reply {
    let (mut parts, page) = (response.into_parts().0, render(page)?);
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.extend(page.headers().clone());
    Ok(Response::from_parts(parts, page.into_body()))
}

/// `halves` are the cookie and the page key.
async fn member(
    app: &Arc<App>,
    halves: Option<(String, String)>,
    headers: &HeaderMap,
) -> Reply<Option<Caller>> {
    let Some((cookie, key)) = halves else { return request_checks::bearer(app, headers).await };
    let (app, secret) = (app.clone(), format!("{cookie}{key}"));
    let found = blocking(move || {
        app.state.signed_in(&secret)?.map_or(Ok(None), |token| request_checks::holder(&app, token, &secret))
    });
    Ok(found.await?.map(|caller| Caller { page_key: Some(key), ..caller }))
}

/// Gives the visitor, and their secret if they are new.
async fn visitor(
    app: &Arc<App>,
    visitors: &Visitors,
    secret: Option<String>,
    network: String,
    may_begin: bool,
) -> Reply<(Caller, Option<String>)> {
    let caller = |secret: &str, service| {
        let csrf = request_checks::csrf_for(secret);
        Caller {
            role: Role::Editor,
            id: csrf.to_string(),
            member: None,
            workspace: memcourt_team::DEFAULT_WORKSPACE.into(),
            csrf,
            page_key: None,
            service,
            branch: None,
            zone: None,
        }
    };
    // A public server's state is in the process, so this does not block.
    app.state.spend(REQUESTS, &network)?;
    if let Some(known) = secret.and_then(|secret| Some(caller(&secret, visitors.find(&secret)?))) {
        return Ok((known, None));
    }
    if !may_begin {
        return Err(Problem::refused(
            "your demo memory has expired, or cookies are off; open the demo again",
        ));
    }
    app.state.spend(VISITS, &network)?;
    let service = blocking(|| {
        Service::transient(None).and_then(|service| demo::add_samples(&service).map(|()| service))
    })
    .await?;
    let secret = new_secret("")?;
    Ok((caller(&secret, visitors.admit(secret.clone(), service)), Some(secret)))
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
    let Some(code) = FormValues::parse(sent)?.text("code") else { return sign_in_page(StatusCode::OK, None) };
    let shared = app.clone();
    // A whole link may have been pasted in place of a token.
    match blocking(move || shared.state.sign_in(code.rsplit("code=").next().unwrap_or_default())).await? {
        Some(grant) => {
            let seconds = grant.about.expires.unwrap_or_default().as_second() - Timestamp::now().as_second();
            let (cookie, key) = page_key::halves(&grant.token);
            let first_page = Redirect::to(&page_key::added_to("/", key));
            Ok((set_cookie(&app, headers, cookie, seconds), first_page).into_response())
        }
        None => sign_in_page(
            StatusCode::UNAUTHORIZED,
            Some("that link or token is unknown, used up, expired or revoked"),
        ),
    }
}

pub async fn sign_out(State(app): State<Arc<App>>, caller: Caller, headers: HeaderMap, _: Posted) -> Reply {
    let (secret, ended) = (
        request_checks::cookie(&headers, &app.cookie).unwrap_or_default(),
        set_cookie(&app, &headers, "", 0),
    );
    match &app.memories {
        Memories::PerVisitor(visitors) => visitors.dismiss(&secret),
        Memories::Shared(_) | Memories::Team(_) => {
            let secret = secret + caller.page_key.as_deref().unwrap_or_default();
            blocking(move || app.state.discard(&secret).map(drop)).await?
        }
    }
    Ok((ended, Redirect::to("/sign-in")).into_response())
}

fn sign_in_page(status: StatusCode, problem: Option<&str>) -> Reply {
    Ok((status, render(&SignInPage { problem, asks_for_token: true })?).into_response())
}

fn set_cookie(app: &App, request: &HeaderMap, secret: &str, seconds: i64) -> HeaderMap {
    let cookie = Cookie::build((app.cookie.as_str(), secret))
        .path("/")
        .max_age(cookie::time::Duration::seconds(seconds))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(request_checks::text(request, "x-forwarded-proto") == Some("https"))
        .to_string();
    HeaderValue::try_from(cookie).into_iter().map(|cookie| (header::SET_COOKIE, cookie)).collect()
}
