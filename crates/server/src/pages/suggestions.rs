//! A language model's suggestions for the conflicts, to tick and accept in one go.

use askama::Template;
use memcourt_core::LinkType;
use memcourt_hearing::{Suggestions, suggest};
use memcourt_service::AdoptAll;

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use super::posting::conclude;
use crate::Role;
use crate::caller::{AsEditor, AtLeast};
use crate::hearings::spend_model_call;
use crate::memories::WorkQueue;
use crate::problem::{Problem, Reply};

#[derive(Template)]
#[template(path = "suggestions.html")]
struct SuggestionsPage {
    frame: Frame,
    suggestions: Suggestions,
}

pub async fn ask(frame: Frame, _: Posted) -> Reply {
    frame.caller.require(Role::Editor)?;
    let model = frame.app.model.clone().ok_or_else(|| Problem::invalid(t("No language model is set up.")))?;
    spend_model_call(&frame.app, &frame.caller).await?;
    let asking = frame
        .caller
        .run(WorkQueue::Hearing, move |service, actor| suggest(service, &model, actor.member.clone()));
    let suggestions = asking.await?;
    render(&SuggestionsPage { frame, suggestions })
}

pub async fn accept(AtLeast(caller): AsEditor, form: Posted) -> Reply {
    let mut saw = form.saw()?;
    saw.retain(|request, _| form.values.has(request.as_str()));
    let rulings = caller.call(AdoptAll { saw, why: t("Accepted in review.").into() }).await?;
    // A refusal matters more to the reader than what went as asked.
    let shown = rulings.into_iter().min_by_key(|ruling| ruling.is_accepted());
    Ok(conclude("/review", shown.ok_or_else(|| Problem::invalid(t("Choose what to do.")))?))
}

impl SuggestionsPage {
    fn saw(&self) -> String {
        Vec::from_iter(self.suggestions.suggested.iter().map(|each| each.request.seen())).join(" ")
    }
}
