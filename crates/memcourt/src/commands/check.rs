//! `check` finds drift, and `affirm` answers it.

use clap::Args;
use serde_json::json;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::Tone;
use crate::render;

use super::ruling::conclude;
use super::transition::Reasoned;

/// List the current cards whose evidence has changed or gone; exits with 3 if there are any
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt check || echo \"a decision rests on code that has changed\"")]
pub struct Check {}

impl Check {
    pub fn run(self, context: &Context) -> Outcome {
        let drifted = context.memory()?.drifted()?;
        context.out.show(&json!({ "drifted": drifted }), |page| {
            if drifted.is_empty() {
                return page.text(0, Tone::Good, "All evidence is as it was cited.");
            }
            render::card::rows(page, "Drifted", &drifted);
            page.gap();
            page.advice(0, "Import a changed record again. If any other card still holds: memcourt affirm ID --why \"…\"");
        })?;
        Ok(if drifted.is_empty() { Exit::Done } else { Exit::No })
    }
}

/// Say that a stale card still holds, and cite its evidence as it now is
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt affirm k3x9 --why \"Only the comments changed\"")]
pub struct Affirm {
    #[command(flatten)]
    target: Reasoned,
}

impl Affirm {
    pub fn run(self, context: &Context) -> Outcome {
        conclude(context, context.memory()?.affirm(&context.actor, &self.target.id, &self.target.why)?)
    }
}
