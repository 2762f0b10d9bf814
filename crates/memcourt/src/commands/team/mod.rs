//! Commands that share a memory with a team.

use clap::Subcommand;

use crate::context::Context;
use crate::failure::Outcome;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Outcome {
        match self {}
    }
}
