use clap::Args;
use memcourt_service::{BranchState, DropBranch, ListBranches, OpenBranch};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::{counted, shortened};

/// Open a what-if line of decisions, drop one, or list them
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt branch hardback --why \"What if we launch in hardback?\"
  memcourt remember 'The book costs $28' --topic price --replace --branch hardback
  memcourt ask \"What does the book cost?\" --branch hardback
  memcourt branch hardback --drop --why \"The printer needs 5,000 copies\"")]
pub struct Branch {
    /// The branch to open or drop [default: list them all]
    name: Option<String>,
    /// Close it without merging; its requests and reasons stay on record
    #[arg(long, requires_all = ["name", "why"])]
    drop: bool,
    /// The reason, which is kept in its history
    #[arg(long, value_name = "REASON", allow_hyphen_values = true, requires = "name")]
    why: Option<String>,
}

impl Branch {
    pub fn run(self, context: &Context) -> CommandResult {
        let Some(name) = self.name else {
            let mut branches = context.call(ListBranches::default())?.branches;
            branches.reverse();
            context.out.show(&json!({ "branches": branches }), |page| match branches.as_slice() {
                [] => page.advice(0, "No branches. To try a change out on one", "memcourt branch NAME"),
                branches => branches.iter().for_each(|branch| summary(page, branch)),
            })?;
            return Ok(Exit::Done);
        };
        let branch = match self.drop {
            true => context.call(DropBranch { name, why: self.why.unwrap_or_default(), saw: None })?,
            false => context.call(OpenBranch { name, why: self.why })?,
        };
        context.out.show(&branch, |page| {
            summary(page, &branch);
            page.gap();
            let name = &branch.name;
            let purpose = match self.drop {
true => "What it held stays on record".into(),
false => format!("Add `--branch {name}` to a command to write or ask on it. To compare it with the main line"),
};
page.advice(0, purpose, format_args!("memcourt diff {name}"));
})?;
        Ok(Exit::Done)
    }
}

pub fn summary(page: &mut Page, branch: &memcourt_service::Branch) {
    let (tone, closed) = match branch.state {
        BranchState::Open => (Tone::Good, ""),
        BranchState::Merged => (Tone::Faint, "Merged"),
        BranchState::Dropped => (Tone::Bad, "Dropped"),
    };
    let (requests, opened) = (counted(branch.requests, "request"), branch.opened.strftime("%Y-%m-%d"));
    page.gap();
    page.line(
        0,
        [
            Tone::Strong.of(format_args!("{}  ", branch.name)),
            tone.of(branch.state),
            Tone::Faint.of(format_args!(" · {requests} · opened {opened} · {}", branch.id)),
        ],
    );
    for (label, reason) in [("Why", &branch.reason), (closed, &branch.closing_reason)] {
        reason.iter().for_each(|reason| page.labelled(2, label, [Tone::Plain.of(shortened(reason, 400))]));
    }
}
