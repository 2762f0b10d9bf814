//! Commands that put a model to work.

mod extract;
mod hear;
pub mod polish;

use std::io::Write;

use clap::Subcommand;

use crate::context::Context;
use crate::failure::CommandResult;
use crate::page::{Page, Tone};

#[derive(Subcommand)]
pub enum Command {
    Hear(hear::Hear),
    Extract(extract::Extract),
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Hear(command) => command.run(context),
            Self::Extract(command) => command.run(context),
        }
    }
}

/// Tells the user something on standard error, where `--json` does not hide it.
pub(super) fn print_notice(message: impl std::fmt::Display) {
    let mut page = Page::for_stderr();
    page.text(0, Tone::Faint, message);
    std::io::stderr().write_all(page.finish().as_bytes()).ok();
}
