use std::path::PathBuf;

use clap::Args;
use memcourt_service::Home;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};

/// Serve this folder's memory as MCP tools on standard input and output; an agent's host runs this
#[derive(Args)]
#[command(after_help = "`memcourt install` prints the settings that start it.")]
pub struct Mcp {
    /// The project, for a host that starts its servers somewhere else
    #[arg(long, value_name = "PATH")]
    folder: Option<PathBuf>,
}

impl Mcp {
    pub fn run(self, context: &Context) -> CommandResult {
        let folder = self.folder.map_or_else(|| context.folder(), Ok)?;
        let _refreshing = memcourt_service::team::keep_fresh(Home::from_env()?, folder.clone());
        memcourt_agent::mcp::serve_stdio(Home::from_env()?, folder)?;
        Ok(Exit::Done)
    }
}
