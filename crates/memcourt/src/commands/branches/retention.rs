use clap::{ArgGroup, Args, Subcommand};
use memcourt_core::Kind;
use memcourt_core::ledger::Act;
use memcourt_core::retention::RetentionRule;
use memcourt_service::{ApplyRetention, RetentionPreview, Service, SetRetention, ShowRetention};

use crate::commands::arguments::one_of;
use crate::commands::forget::confirm;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::{self, counted};
use memcourt_service::Scope;

const DAYS_IN: [(&[&str], u32); 4] = [
    (&["", "d", "day", "days"], 1),
    (&["w", "week", "weeks"], 7),
    (&["mo", "month", "months"], 30),
    (&["y", "year", "years"], 365),
];

/// Retire or forget old cards by kind; on its own, shows the rules and what is due
#[derive(Args)]
#[command(after_help = "\
A card's age counts from its last change. Nothing happens to it until `apply`.

Examples:
  memcourt retention set handoff --retire-after 30d --forget-after 1y
  memcourt retention
  memcourt retention apply --yes")]
pub struct Retention {
    #[command(subcommand)]
    step: Option<RetentionCommand>,
}

#[derive(Subcommand)]
enum RetentionCommand {
    /// Set the rule for one kind of card, and show what is due under it
    #[command(group(ArgGroup::new("rule").required(true).multiple(true)))]
    Set {
        #[command(flatten)]
        subject: RetainedKind,
        /// Retire a current card that has not changed for this long, such as 30d, 6mo or 1y
        #[arg(long, value_name = "AGE", value_parser = days, group = "rule")]
        retire_after: Option<u32>,
        /// Erase a card in any state that has not changed for this long
        #[arg(long, value_name = "AGE", value_parser = days, group = "rule")]
        forget_after: Option<u32>,
    },
    /// Keep one kind of card for ever again
    Clear(RetainedKind),
    /// Retire and forget all that is due
    Apply {
        /// Do not ask before erasing; needed without a terminal
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
struct RetainedKind {
    /// The kind of card
    #[arg(ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Kind,
    /// The reason, which is kept in the ledger
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: Option<String>,
}

impl Retention {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let set = |RetainedKind { kind, why }, retire_after, forget_after| {
            context.call_on(
                &service,
                SetRetention { rule: RetentionRule { kind, retire_after, forget_after }, why },
            )
        };
        match self.step {
            None => {}
            Some(RetentionCommand::Set { subject, retire_after, forget_after }) => {
                set(subject, retire_after, forget_after)?
            }
            Some(RetentionCommand::Clear(subject)) => set(subject, None, None)?,
            Some(RetentionCommand::Apply { yes }) => return apply(context, &service, yes),
        }
        let preview = context.call_on(&service, ShowRetention)?;
        context.out.show(&preview, |page| {
            rules(page, &preview);
            due(page, &preview);
            let flag = if context.scope == Scope::Private { " --private" } else { "" };
            page.gap();
            match (preview.rules.is_empty(), preview.due.is_empty()) {
                (true, _) => page.advice(
                    0,
                    "Every card is kept for ever. To set a rule",
                    format_args!("memcourt retention set handoff --retire-after 30d{flag}"),
                ),
                (_, true) => page.text(0, Tone::Plain, "Nothing is due."),
                _ => page.advice(
                    0,
                    "No card has changed yet. To go ahead",
                    format_args!("memcourt retention apply{flag}"),
                ),
            }
        })?;
        Ok(Exit::Done)
    }
}

fn apply(context: &Context, service: &Service, yes: bool) -> CommandResult {
    let preview = context.call_on(service, ShowRetention)?;
    let erased = preview.due.iter().filter(|due| due.act == Act::Forget).count();
    if erased > 0
        && !yes
        && context.actor.is_person()
        && !confirm(context, counted(erased, "card"), |page| due(page, &preview))?
    {
        return Ok(Exit::No);
    }
    let report = context.call_on(service, ApplyRetention(preview))?;
    context.out.show(&report, |page| {
        let (retired, forgotten) = (counted(report.retired, "card"), counted(report.forgotten, "card"));
        page.text(0, Tone::Plain, format_args!("Retired {retired}, and forgot {forgotten}."));
        if report.refused > 0 {
            let kept = counted(report.refused, "card");
            page.text(0, Tone::Warning, format_args!("The guard kept {kept}; `memcourt log` says why."));
        }
    })?;
    Ok(if report.refused == 0 { Exit::Done } else { Exit::No })
}

fn rules(page: &mut Page, preview: &RetentionPreview) {
    for rule in &preview.rules {
        let parts =
            [("retired", rule.retire_after), ("forgotten", rule.forget_after)].into_iter().filter_map(
                |(outcome, days)| Some(format!("{outcome} after {} unchanged", counted(days?, "day"))),
            );
        page.labelled(0, rule.kind.as_str(), [Tone::Plain.of(parts.collect::<Vec<_>>().join(", "))]);
    }
}

fn due(page: &mut Page, preview: &RetentionPreview) {
    for (act, heading) in [(Act::Retire, "Due to be retired"), (Act::Forget, "Due to be erased for good")] {
        let cards: Vec<_> =
            preview.due.iter().filter(|due| due.act == act).map(|due| due.card.clone()).collect();
        render::card::rows(page, heading, &cards);
    }
}

fn days(typed: &str) -> Result<u32, String> {
    let typed = typed.trim().to_lowercase();
    let (count, unit) = typed.split_at(typed.find(|c: char| !c.is_ascii_digit()).unwrap_or(typed.len()));
    let each = DAYS_IN.iter().find(|(spellings, _)| spellings.contains(&unit.trim())).map(|(_, days)| *days);
    (count.parse::<u32>().ok().zip(each))
        .and_then(|(count, each)| count.checked_mul(each))
        .filter(|days| *days > 0)
        .ok_or_else(|| "write an age of a day or more, such as 30d, 8w, 6mo or 2y".into())
}
