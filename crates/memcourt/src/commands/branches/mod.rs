//! Commands for what-if branches and retention.

mod branch;
mod compare;
mod retention;

use clap::Subcommand;

use crate::context::Context;
use crate::failure::CommandResult;
use crate::scope::MaybePrivate;
use memcourt_service::Scope;

#[derive(Subcommand)]
pub enum Command {
    Branch(branch::Branch),
    Diff(compare::Diff),
    Merge(compare::Merge),
    Retention(MaybePrivate<retention::Retention>),
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Branch(command) => command.run(context),
            Self::Diff(command) => command.run(context),
            Self::Merge(command) => command.run(context),
            Self::Retention(command) => command.run(context, Scope::Shared, retention::Retention::run),
        }
    }
}
