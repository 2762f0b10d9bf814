//! Lets a signed-in browser or a demo's visitor through to the pages, and finishes each page on its way out.

use std::sync::Arc;

use askama::Template;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use memcourt_core::Digest;
use memcourt_service::{Error, Scope, Service};

use super::card_names;
use super::for_templates::*;
use super::frame::{Frame, render};
use super::sign_in::{self, SignInPage};
use crate::app::{App, Memories};
use crate::caller::Caller;
use crate::carried::{self, Carried};
use crate::memories::Visitors;
use crate::problem::{Problem, Reply, blocking};
use crate::request_checks::{self, Peer};
use crate::state::{Limit, OWNER, new_secret};
use crate::{Role, demo, zone};

const VISITS: Limit = Limit { what: "new demo memories", most: 20, seconds: 600 };
const REQUESTS: Limit = Limit { what: "requests", most: 240, seconds: 60 };
const VISIT_SECONDS: i64 = 60 * 60;

/// These work before there is any memory.
const WITHOUT_A_MEMORY: [&str; 3] = ["/memories", "/settings", "/sign-out"];

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    frame: Frame,
    problem: &'a Problem,
}

pub async fn admit(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Reply {
    let cookie = request_checks::cookie(request.headers(), &app.cookie);
    let (carried, is_get) = (Carried::by(request.uri(), request.headers()), request.method() == Method::GET);
    // A path that starts with two slashes would name another host.
    let here = request.uri().path_and_query().map_or("", |here| here.as_str());
    let here = format!("/{}", here.trim_start_matches(['/', '\\']));
    let admitted = match &app.memories {
        Memories::PerVisitor(visitors) => {
            let peer = request.extensions().get::<Peer>().map(|peer| peer.network()).unwrap_or_default();
            visitor(&app, visitors, cookie.clone(), peer, is_get).await.map(Some)
        }
        Memories::Local(_) | Memories::Team(_) => {
            let found = member(&app, cookie.clone().zip(carried.key.clone()), request.headers()).await;
            found.map(|found| found.map(|caller| (caller, None)))
        }
    };
    let (mut caller, new_secret) = match admitted {
        Ok(Some(admitted)) => admitted,
        Ok(None) => {
            let next = Carried { key: None, ..carried }.added_to(&here);
            return match cookie {
                // The sign-in page's script adds the key, if this browser has kept one.
                Some(_) if is_get => {
                    Ok(Redirect::to(&address("/sign-in", &[("next", &next)])).into_response())
                }
                _ => sign_in::signed_out(next, request).await,
            };
        }
        Err(problem) => {
            return redrawn(problem.clone().into_response(), &SignInPage::closed(&problem.message.text));
        }
    };
    (caller.zone, caller.carried.branch) = (zone::of_request(request.headers())?, carried.branch);
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let chosen = in_chosen_memory(&app, caller.clone(), carried.memory).await;
    let caller = at_page(chosen.clone().unwrap_or(caller), &here);
    let new_cookie =
        new_secret.map(|secret| sign_in::set_cookie(&app, request.headers(), &secret, VISIT_SECONDS));
    let lacks_memory = caller.is_owner && caller.workspace.is_none();
    let mut response = match chosen {
        Err(problem) if path != "/memories" => problem.into_response(),
        _ if lacks_memory && !WITHOUT_A_MEMORY.iter().any(|start| path.starts_with(start)) => {
            Redirect::to("/memories").into_response()
        }
        // The page's own links take what they carry from its address.
        _ if is_get && caller.carried.added_to(&here) != here => Redirect::to(&here).into_response(),
        _ => {
            request.extensions_mut().insert(caller.clone());
            next.run(request).await
        }
    };
    caller.carried.add_to_location(response.headers_mut());
    if let Some(problem) = response.extensions_mut().remove::<Problem>() {
        let frame = Frame::new(&app, caller.clone(), &method, &path)?;
        response = redrawn(response, &ProblemPage { frame, problem: &problem })?;
    }
    response.headers_mut().extend(new_cookie.into_iter().flatten());
    with_card_names(response, caller).await
}

/// The caller, with the cards that `page` works on.
pub fn at_page(mut caller: Caller, page: &str) -> Caller {
    caller.carried.branch.take_if(|branch| branch == carried::MAIN_LINE || !carried::is_about_cards(page));
    caller.scope = match &caller.carried.branch {
        Some(branch) => Scope::Branch(branch.clone()),
        // Pasted notes become shared cards, which cannot replace a private one.
        None if caller.is_owner && carried::is_about_cards(page) && !page.starts_with("/notes") => {
            Scope::Personal
        }
        None => Scope::Shared,
    };
    caller
}

/// Only the owner chooses. With no choice they get the served memory, or else the last that was written.
async fn in_chosen_memory(app: &Arc<App>, caller: Caller, chosen: Option<String>) -> Reply<Caller> {
    if !caller.is_owner || (chosen.is_none() && caller.workspace.is_some()) {
        return Ok(caller);
    }
    let app = app.clone();
    blocking(move || {
        let machine = app.machine_of(&caller)?;
        let latest = || Ok::<_, Error>(machine.all()?.first().map(|workspace| workspace.id().to_string()));
        let Some(id) = chosen.map_or_else(latest, |id| Ok(Some(id)))? else { return Reply::Ok(caller) };
        let mut caller = caller.in_memory(machine.open_by_id(&id)?);
        caller.carried.memory = Some(id);
        Ok(caller)
    })
    .await
}

/// A page whose cards are a branch's says so with a [`Scope`] among its extensions.
async fn with_card_names(response: Response, caller: Caller) -> Reply {
    let kind = request_checks::text(response.headers(), header::CONTENT_TYPE);
    if !kind.is_some_and(|kind| kind.starts_with("text/html")) {
        return Ok(response);
    }
    let (mut parts, body) = response.into_parts();
    let page = to_bytes(body, usize::MAX).await.map_err(|error| Error::failed(error.to_string()))?;
    let caller = parts.extensions.remove().map_or_else(|| caller.clone(), |scope| caller.on(scope));
    parts.headers.remove(header::CONTENT_LENGTH);
    Ok(Response::from_parts(
        parts,
        card_names::filled_in(&String::from_utf8_lossy(&page), &caller).await.into(),
    ))
}

/// The same status and headers, around a page.
fn redrawn(response: Response, page: &impl Template) -> Reply {
    let (mut parts, page) = (response.into_parts().0, render(page)?);
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.extend(page.headers().clone());
    Ok(Response::from_parts(parts, page.into_body()))
}

/// `halves` are the cookie and the page's key.
async fn member(
    app: &Arc<App>,
    halves: Option<(String, String)>,
    headers: &HeaderMap,
) -> Reply<Option<Caller>> {
    let Some((cookie, key)) = halves else { return request_checks::bearer(app, headers).await };
    let is_personal = matches!(&app.memories, Memories::Local(machine) if machine.is_personal);
    let (app, secret) = (app.clone(), format!("{cookie}{key}"));
    let found = blocking(move || {
        app.state.signed_in(&secret)?.map_or(Ok(None), |token| request_checks::holder(&app, token, &secret))
    });
    let carried = Carried { key: Some(key), ..Carried::default() };
    Ok(found.await?.map(|caller| Caller { carried, is_owner: is_personal && caller.id == OWNER, ..caller }))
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
        Caller::new(
            Role::Editor,
            Digest::of(&[secret.as_bytes()]).to_string(),
            secret,
            app.state.clone(),
            service,
        )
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
