use clap::Args;
use memcourt_service::Scope;

use crate::commands::arguments;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;

/// Show exactly what a new agent session is given
#[derive(Args)]
#[command(
    after_help = "Examples:\n  memcourt capsule\n  memcourt capsule --prompt \"Move the orders to MongoDB\""
)]
pub struct Capsule {
    /// Also show what this first prompt would add; `-` reads it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
}

impl Capsule {
    pub fn run(self, context: &Context) -> CommandResult {
        let prompt = self.prompt.map(arguments::text).transpose()?;
        let capsule = context.call_on(
            &context.with_scope(Scope::WithGlobal).service_with_model()?,
            memcourt_agent::ShowCapsule { prompt },
        )?;
        context.out.show(&capsule, |page| page.text(0, Tone::Plain, &capsule.text))?;
        Ok(Exit::Done)
    }
}
