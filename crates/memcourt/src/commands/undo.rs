use clap::Args;
use memcourt_core::State;
use memcourt_core::history::ChangeView;
use memcourt_service::Ruling;

use super::keys::one_of;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::{card, counted};

const MOST_SHOWN: usize = 20;

/// Take back your last change, or an earlier one
#[derive(Args)]
#[command(after_help = "\
It refuses if a later change rests on it. Run it again to take back the change before.

Examples:
  memcourt undo
  memcourt undo 4f1c09aa27b3 --why \"That was the wrong card\"")]
pub struct Undo {
    /// An event's ID, from `log` or `why`; all of an import or a merge goes with it
    event: Option<String>,
    /// A reason to keep in the history
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: Option<String>,
    /// Only say what it would take back
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

impl Undo {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let mut request = memcourt_service::Undo {
            event: self.event,
            why: self.why,
            dry_run: self.dry_run,
            spares_settings: false,
        };
        let asks = context.can_prompt() && !self.yes && !self.dry_run;
        if asks {
            let preview =
                context.call_on(&service, memcourt_service::Undo { dry_run: true, ..request.clone() })?;
            context.out.page(|page| render(page, "This takes back", &preview))?;
            if one_of(context, &[('y', "undo"), ('n', "leave it")])? != Some('y') {
                context.out.page(|page| page.text(0, Tone::Plain, "Nothing was undone."))?;
                return Ok(Exit::No);
            }
            // It is what was shown that goes, whatever has happened since.
            request.event = preview.record.undoes.map(|event| event.to_string());
        }
        let ruling = context.call_on(&service, request)?;
        context.out.show(&ruling, |page| match (asks, self.dry_run) {
            (true, _) => page.text(0, Tone::Good, "Undone."),
            (_, true) => render(page, "This would take back", &ruling),
            _ => render(page, "Took back", &ruling),
        })?;
        Ok(Exit::Done)
    }
}

pub fn render(page: &mut Page, lead: &str, ruling: &Ruling) {
    let record = &ruling.record;
    let event = record.undoes.map(|event| event.to_string()).unwrap_or_default();
    page.line(0, [Tone::Good.of(lead), Tone::Plain.of(format_args!(" event {event}."))]);
    if record.changes.is_empty() {
        page.text(2, Tone::Plain, format_args!("The {} is as it was before.", record.act));
    }
    for change in record.changes.iter().take(MOST_SHOWN) {
        page.hanging(
            2,
            Tone::Code.of(format_args!("{}  ", change.after.id)),
            [Tone::Plain.of(card::summary_line(&change.after))],
        );
        page.text(change.after.id.as_str().len() + 4, Tone::Faint, effect(change));
    }
    if record.changes.len() > MOST_SHOWN {
        page.text(
            2,
            Tone::Faint,
            format_args!("and {}", counted(record.changes.len() - MOST_SHOWN, "more card")),
        );
    }
}

fn effect(change: &ChangeView) -> String {
    let parts = Vec::from_iter(change.diff.iter().map(|difference| difference.name.as_str()));
    match change.after.state {
        _ if !parts.contains(&"state") => format!("put back: {}", parts.join(", ")),
        State::Retired => "withdrawn".into(),
        state => format!("{state} again"),
    }
}
