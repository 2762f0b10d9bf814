use clap::Args;
use memcourt_agent::{SessionDebt, close_debt, open_debt};
use memcourt_service::{ErrorKind, Shown, ShownLog};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::counted;

/// List the agent sessions whose changes no handoff covers, or close them
#[derive(Args)]
#[command(
    after_help = "Examples:\n  memcourt debt\n  memcourt debt --close 01a2ac7c\n  memcourt debt --close-all"
)]
pub struct Debt {
    /// Close this session's debt without a handoff; the start of its ID is enough
    #[arg(long, value_name = "SESSION")]
    close: Option<String>,
    /// Close every session's debt without a handoff
    #[arg(long, conflicts_with = "close")]
    close_all: bool,
}

impl Debt {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let log = ShownLog::of(&workspace, &context.actor);
        let note_shown = |debts: &[SessionDebt]| {
            let versions: Vec<&str> = debts.iter().map(|debt| debt.version.as_str()).collect();
            log.iter().for_each(|log| log.note(Shown::Debt, &versions.join(".")));
        };
        if self.close_all || self.close.is_some() {
            let saw = log.as_ref().and_then(|log| log.last(Shown::Debt));
            let closed = close_debt(&workspace, &context.actor, self.close.as_deref(), saw.as_deref());
            if closed.as_ref().is_err_and(|error| error.kind() == ErrorKind::Outdated) {
                let debts = open_debt(&workspace)?;
                if !context.out.json {
                    context.out.page(|page| list(page, &debts))?;
                }
                note_shown(&debts);
            }
            let closed = closed?;
            if open_debt(&workspace)?.is_empty() {
                note_shown(&[]);
            }
            let said = format!("Closed {}.", counted(closed, "tool call"));
            context.out.show(&json!({ "closed": closed }), |page| page.text(0, Tone::Plain, said))?;
        } else {
            let debts = open_debt(&workspace)?;
            note_shown(&debts);
            let calls: usize = debts.iter().map(|debt| debt.calls).sum();
            context.out.show(&json!({ "debt": calls, "sessions": debts }), |page| list(page, &debts))?;
        }
        Ok(Exit::Done)
    }
}

fn list(page: &mut Page, debts: &[SessionDebt]) {
    let Some(latest) = debts.first() else { return page.text(0, Tone::Plain, "No session has open work.") };
    for debt in debts {
        let host = debt.host.map(|host| format!(" · {host}")).unwrap_or_default();
        let about =
            format!("{host} · {} · {}", counted(debt.calls, "tool call"), debt.last.strftime("%F %H:%M UTC"));
        page.line(0, [Tone::Code.of(&debt.session), Tone::Faint.of(about)]);
        if debt.lost {
            page.text(
                2,
                Tone::Warning,
                "The record of sessions was damaged, so earlier work may lack a handoff.",
            );
        }
        debt.files.iter().for_each(|file| page.text(2, Tone::Plain, file));
        page.gap();
    }
    page.text(0, Tone::Plain, "To say what a session did, or to close its debt without notes:");
    page.command(2, format_args!("memcourt handoff \"…\" --session {}", latest.session));
    page.command(2, format_args!("memcourt debt --close {}", latest.session));
}
