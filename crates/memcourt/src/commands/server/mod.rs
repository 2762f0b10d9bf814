//! Commands that run and administer a server.

mod browser;
mod open;
mod serve;
mod token;

use clap::Subcommand;
pub use serve::WebDemo;

use crate::context::Context;
use crate::failure::CommandResult;

#[derive(Subcommand)]
pub enum Command {
    Open(open::Open),
    Serve(serve::Serve),
    Token(token::Tokens),
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Open(command) => command.run(context),
            Self::Serve(command) => command.run(context),
            Self::Token(command) => command.run(context),
        }
    }
}
