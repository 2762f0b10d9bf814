//! `check` finds drift, and `affirm` answers it.

use clap::Args;
use memcourt_service::CheckEvidence;
use serde_json::json;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render;

use super::arguments;
use super::ruling::submit;
use super::transition::CardAndReason;

/// List the current cards whose evidence has changed or gone; exits with 3 if there are any
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt check || echo \"a decision rests on code that has changed\"")]
pub struct Check {}

impl Check {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let drifted = context.call_on(&service, CheckEvidence::default())?.drifted;
        service.note_shown(&drifted);
        context.out.show(&json!({ "drifted": drifted }), |page| {
            if drifted.is_empty() {
                return page.text(0, Tone::Good, "All evidence is as it was cited.");
            }
            render::card::rows(page, "Drifted", &drifted);
            page.gap();
            page.advice(
                0,
                "Import a changed record again. If any other card still holds",
                "memcourt affirm ID --why \"…\"",
            );
        })?;
        Ok(if drifted.is_empty() { Exit::Done } else { Exit::No })
    }
}

/// Say that a stale card still holds, and cite its evidence as it now is; one that is stale through its source is unlinked from it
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
