//! Commands that connect Memcourt to agents' hosts.

mod desktop;
mod doctor;
mod install;
mod mcp;

use clap::Subcommand;

use crate::context::Context;
use crate::failure::CommandResult;

#[derive(Subcommand)]
pub enum Command {
    Install(install::Install),
    Uninstall(install::Uninstall),
    Doctor(doctor::Doctor),
    Mcp(mcp::Mcp),
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Install(command) => command.run(context),
            Self::Uninstall(command) => command.run(context),
            Self::Doctor(command) => command.run(context),
            Self::Mcp(command) => command.run(context),
        }
    }
}
