//! Commands for agents and their hosts.

mod capsule;
mod config;
mod debt;
pub mod handoff;
pub mod hook;

use clap::Subcommand;
pub use handoff::hosts_session;

use crate::context::Context;
use crate::failure::CommandResult;

#[derive(Subcommand)]
pub enum Command {
    /// Leave notes for the next session: what was done, what is next, and what is still open
    #[command(after_help = "\
Example:
  memcourt handoff \"PAY-12: refunds are retried\" --next \"Add the alert\" --evidence src/refund.rs")]
    Handoff(handoff::Handoff),
    /// Leave notes on work in progress; the session's next notes replace them
    #[command(after_help = "Example:\n  memcourt checkpoint \"PAY-12: the retry works, its test does not\"")]
    Checkpoint(handoff::Handoff),
    Capsule(capsule::Capsule),
    Debt(debt::Debt),
    Config(config::Config),
    Hook(hook::Hook),
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Handoff(command) => command.run(context, false),
            Self::Checkpoint(command) => command.run(context, true),
            Self::Capsule(command) => command.run(context),
            Self::Debt(command) => command.run(context),
            Self::Config(command) => command.run(context),
            Self::Hook(command) => Ok(hook::run(command.host.as_deref())),
        }
    }
}
