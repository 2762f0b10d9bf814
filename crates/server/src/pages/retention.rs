//! How long cards of each kind are kept, and carrying that out.

use askama::Template;
use memcourt_core::Kind;
use memcourt_core::ledger::Act;
use memcourt_core::retention::RetentionRule;
use memcourt_service::{
    ApplyRetention, Due, ListRetentionRules, RetentionReport, SetRetention, ShowRetention,
};

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use super::posting;
use crate::caller::{AsAdmin, AtLeast};
use crate::problem::{Problem, Reply, blocking};

/// No more are carried out at once, since none may go unseen.
const MOST_SHOWN: usize = 500;

#[derive(Template)]
#[template(path = "retention.html")]
struct RetentionPage {
    frame: Frame,
    rules: Vec<RetentionRule>,
    /// Only on request, since that reads every card under a rule.
    due: Option<Vec<Due>>,
    report: Option<RetentionReport>,
}

pub async fn page(_: AsAdmin, frame: Frame) -> Reply {
    show(frame, None).await
}

async fn show(frame: Frame, report: Option<RetentionReport>) -> Reply {
    let (rules, mut due) = (frame.caller.call(ListRetentionRules).await?, None);
    if frame.query.has("due") {
        due.insert(frame.caller.call(ShowRetention).await?.due).truncate(MOST_SHOWN);
    }
    render(&RetentionPage { frame, rules, due, report })
}

pub async fn set(AtLeast(caller): AsAdmin, Posted { values, .. }: Posted) -> Reply {
    let kind = values.parsed("kind")?.ok_or_else(|| Problem::invalid(t("Choose what to do.")))?;
    let days = |name| Reply::Ok(values.parsed::<std::num::NonZeroU32>(name)?.map(u32::from));
    let rule =
        RetentionRule { kind, retire_after: days("retire_after")?, forget_after: days("forget_after")? };
    let since = posting::events(&caller).await?;
    caller.call(SetRetention { rule, why: None }).await?;
    posting::confirm_latest(&caller, "/retention", Act::Retention, since).await
}

pub async fn apply(_: AsAdmin, frame: Frame, form: Posted) -> Reply {
    if !form.values.has("sure") {
        return Err(Problem::invalid(t("This cannot be undone. Tick the box to go ahead.")));
    }
    let (mut preview, shown) = (frame.caller.call(ShowRetention).await?, form.values.lines("shown"));
    preview.due.retain(|due| shown.contains(&mark(due)));
    let (report, state) = (frame.caller.call(ApplyRetention(preview)).await?, frame.caller.state.clone());
    if report.forgotten > 0 {
        blocking(move || state.drop_hearings_on_cards()).await?;
    }
    show(frame.shown_as("/retention"), Some(report)).await
}

/// Stands for one act on one version of a card.
fn mark(due: &Due) -> String {
    format!("{}:{}", due.act, due.card.seen())
}

impl RetentionPage {
    /// What a control of the rule for `kind` holds.
    fn days(&self, kind: &Kind, control: &str) -> String {
        if self.frame.came_back(kind.as_str()) {
            return self.frame.typed.get(control).to_owned();
        }
        let rule = self.rules.iter().find(|rule| rule.kind == *kind);
        let days = rule
            .and_then(|rule| if control == "retire_after" { rule.retire_after } else { rule.forget_after });
        days.map(|days| days.to_string()).unwrap_or_default()
    }
}
