//! `backup` and `restore`.

use std::path::PathBuf;

use clap::Args;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::render;

/// Write every event, with branches and private cards, to a folder; others may go on writing
#[derive(Args)]
#[command(after_help = "\
A backup holds no signing key, token or setting. An earlier backup in the folder is brought up to date.

Example:
  memcourt backup ~/backups/shop")]
pub struct Backup {
    /// It is created if need be
    folder: PathBuf,
}

impl Backup {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let backup = workspace.back_up(&context.actor, &self.folder)?;
        let key = workspace.home().signing_key();
        context.out.show(&backup, |page| render::recovery::backup(page, &backup, &key))?;
        Ok(Exit::Done)
    }
}

/// Bring a memory back from a backup, keeping the later events that survive
#[derive(Args)]
#[command(after_help = "\
What was forgotten since the backup is forgotten again. A damaged database is set aside, not deleted.

Examples:
  memcourt restore ~/backups/shop
  memcourt restore ledger.jsonl --discard-later")]
pub struct Restore {
    /// A backup's folder, or an exported ledger
    backup: PathBuf,
    /// Go back to the backup, and abandon the events that came after it
    #[arg(long)]
    discard_later: bool,
}

impl Restore {
    pub fn run(self, context: &Context) -> CommandResult {
        let mut done = context.workspace()?.restore(&context.actor, &self.backup, self.discard_later)?;
        context.out.spell_out(&mut done.notices);
        context.out.show(&done, |page| render::recovery::restoration(page, &done))?;
        Ok(Exit::Done)
    }
}
