//! `diff` and `merge`, which print the same report: before the fact, and after it.

use clap::Args;
use memcourt_core::history::ChangeView;
use memcourt_service::{BranchReport, BranchState, MergeBranch, ShowBranch, Shown};

use super::branch::summary;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::{self, card, shortened};

/// Show how a branch differs from the main line, and what merging it would leave to settle
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt diff hardback")]
pub struct Diff {
    /// The branch's name or ID
    branch: String,
}

impl Diff {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let report = context.call_on(&service, ShowBranch { name: self.branch })?;
        service.note_shown_version(Shown::Branch(report.branch.id), &report.version);
        context.out.show(&report, |page| {
            summary(page, &report.branch);
            differences(page, &report);
            requests(page, &report);
            trouble(page, &report);
        })?;
        Ok(Exit::Done)
    }
}

/// Pass each of a branch's changes through the guard onto the main line
#[derive(Args)]
#[command(after_help = "\
Each change keeps the authority of whoever made it. Exits with 3 if something is left to settle.

Example:
  memcourt merge hardback --why \"Agreed with the publisher\"")]
pub struct Merge {
    /// The branch's name or ID
    branch: String,
    /// The reason, which is kept in its history
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: String,
}

impl Merge {
    pub fn run(self, context: &Context) -> CommandResult {
        let report = context.call(MergeBranch { name: self.branch, why: self.why, saw: None })?;
        context.out.show(&report, |page| {
            summary(page, &report.branch);
            differences(page, &report);
            trouble(page, &report);
        })?;
        Ok(if report.is_clean() { Exit::Done } else { Exit::No })
    }
}

fn differences(page: &mut Page, report: &BranchReport) {
    if report.changes.is_empty() {
        page.gap();
        return page.text(0, Tone::Plain, "It changes nothing on the main line.");
    }
    page.heading("Changes");
    for ChangeView { before, after, diff, .. } in &report.changes {
        let sign = if before.is_none() { Tone::Good.of("+ ") } else { Tone::Warning.of("~ ") };
        page.hanging(
            2,
            sign,
            [Tone::Code.of(after.id), Tone::Plain.of(format_args!("  {}", card::summary_line(after)))],
        );
        if before.is_none() {
            let provenance = Tone::Faint.of(format_args!(" · {}", card::provenance(after)));
            page.line(16, [card::state(after.state), provenance]);
        }
        diff.iter().for_each(|difference| page.line(16, render::event::changed(difference)));
    }
}

fn requests(page: &mut Page, report: &BranchReport) {
    if !report.requests.is_empty() {
        page.heading("Requests");
    }
    for request in &report.requests {
        let subject = request.subject.map(|id| format!(" {id}")).unwrap_or_default();
        let ruled = request.verdict().map_or(Tone::Bad.of("invalid"), render::event::verdict);
        let by = Tone::Faint.of(format_args!(" · by {} · ", render::event::who(request)));
        page.line(2, [Tone::Plain.of(request.act), Tone::Code.of(subject), by, ruled]);
        let why = request.reason.as_deref().or_else(|| request.requested.get("rationale")?.as_str());
        why.iter().for_each(|why| page.text(4, Tone::Plain, shortened(why, 400)));
    }
}

fn trouble(page: &mut Page, report: &BranchReport) {
    card::rows(page, "Waiting for review", &report.held);
    for refused in &report.refused {
        page.heading("No longer possible");
        render::event::stages(page, refused);
    }
    report.conflicts.iter().for_each(|sides| card::rows(page, "In conflict", sides));
    let (name, waits) = (&report.branch.name, !report.held.is_empty() || !report.conflicts.is_empty());
    let (purpose, command) = match report.branch.state {
        BranchState::Open if waits => {
            ("To settle this before merging", format!("memcourt review --branch {name}"))
        }
        BranchState::Open if !report.changes.is_empty() => {
            ("To merge it", format!("memcourt merge {name} --why \"…\""))
        }
        BranchState::Merged if waits => ("To settle this", "memcourt review".into()),
        _ => return,
    };
    page.gap();
    page.advice(0, purpose, command);
}
