//! `check` finds drift and broken rules, and `affirm` answers drift.

use std::path::PathBuf;

use clap::Args;
use memcourt_service::{CheckDiff, CheckEvidence, Workspace};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render;

use super::arguments;
use super::from_files::read_files;
use super::ruling::submit;
use super::transition::CardAndReason;

/// List the cards whose evidence has drifted, or with --diff those that your changes bear on; exits with 3 on drift or a broken rule
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt check || echo \"a decision rests on code that has changed\"
  memcourt check --diff --staged
  memcourt check --diff origin/main --from docs/decisions")]
pub struct Check {
    /// Check what has changed since this commit, untracked files included
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD")]
    diff: Option<String>,
    /// Check only what is staged, as a pre-commit hook should
    #[arg(long, requires = "diff")]
    staged: bool,
    /// Take the cards from these files or folders, with no stored memory
    #[arg(long, value_name = "PATH", requires = "diff", conflicts_with_all = ["branch", "private", "global"])]
    from: Vec<PathBuf>,
}

impl Check {
    pub fn run(self, context: &Context) -> CommandResult {
        let Some(revision) = self.diff else { return Self::find_drift(context) };
        let service = match self.from.as_slice() {
            [] => context.service_with_model()?,
            paths => read_files(&Workspace::top_of(&context.folder()?)?, paths)?,
        };
        let report = context.call_on(&service, CheckDiff { revision, staged: self.staged })?;
        let is_on_github = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        context.out.show(&report, |page| {
            if is_on_github {
                render::diff::annotations(page, &report)
            } else {
                render::diff::report(page, &report)
            }
        })?;
        Ok(if report.violations.is_empty() { Exit::Done } else { Exit::No })
    }

    fn find_drift(context: &Context) -> CommandResult {
        let service = context.service()?;
        let drifted = context.call_on(&service, CheckEvidence::default())?.drifted;
        service.note_shown(&drifted);
        context.out.show(&json!({ "drifted": drifted }), |page| {
            if drifted.is_empty() {
                return page.text(0, Tone::Good, "All evidence is as it was cited.");
            }
            render::card::rows(page, "Drifted", &drifted);
            page.gap();
            page.advice(0, "If a card still holds", "memcourt affirm ID --why \"…\"");
            page.advice(
                0,
                "If something else holds now",
                "memcourt remember \"…\" --supersedes ID --evidence PATH",
            );
            if drifted.iter().any(|card| card.key.is_some()) {
                page.advice(0, "If it is a record that was edited", "memcourt import");
            }
        })?;
        Ok(if drifted.is_empty() { Exit::Done } else { Exit::No })
    }
}

/// Say that a stale card still holds
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt affirm k3x9 --why \"Only the comments changed\"")]
pub struct Affirm {
    #[command(flatten)]
    target: CardAndReason,
    /// Cite this in place of its evidence, as when the cited lines cannot be found
    #[arg(long, value_name = "PATH[:FROM-TO]")]
    evidence: Vec<String>,
}

impl Affirm {
    pub fn run(self, context: &Context) -> CommandResult {
        let (CardAndReason { id: card, why }, evidence) =
            (self.target, arguments::citations(context, &self.evidence)?);
        submit(context, memcourt_service::Affirm { card, why, evidence, ..Default::default() })
    }
}
