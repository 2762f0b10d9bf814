//! Commands that share a memory with a team.

mod claim;
pub mod database;
mod key;
mod remote;
mod workspaces;

use clap::Subcommand;
pub use remote::{freshness, tell_of_refusals};

use crate::context::Context;
use crate::failure::CommandResult;

#[derive(Subcommand)]
pub enum Command {
    Remote(remote::Remote),
    Sync(remote::Sync),
    Claim(claim::Claim),
    #[command(subcommand)]
    Team(workspaces::Command),
    #[command(subcommand)]
    Key(key::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Remote(command) => command.run(context),
            Self::Sync(command) => command.run(context),
            Self::Claim(command) => command.run(context),
            Self::Team(command) => command.run(context),
            Self::Key(command) => command.run(context),
        }
    }
}
