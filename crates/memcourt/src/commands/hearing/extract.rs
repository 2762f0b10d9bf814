use std::path::PathBuf;

use clap::Args;
use memcourt_core::limits::NOTES_BYTES;
use memcourt_hearing::{Model, Notes};

use super::print_notice;
use crate::commands::arguments::text_file;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::render::{self, counted};

/// Turn notes or a chat log into proposed cards, each anchored to the lines that it quotes
#[derive(Args)]
#[command(after_help = "\
With OPENAI_API_KEY set, the file is sent to a model. Without, plainly worded decisions are found.
Nothing becomes current until a person adopts it.

Example:
  memcourt extract notes/2026-03-02.md && memcourt review")]
pub struct Extract {
    /// A text file of at most 2 MiB
    file: PathBuf,
    /// Send nothing anywhere, even if a key is set
    #[arg(long)]
    no_model: bool,
    /// The model to call [default: OPENAI_MODEL, or gpt-5.6]
    #[arg(long, value_name = "NAME", conflicts_with = "no_model")]
    model: Option<String>,
    /// Show what was found, and propose nothing
    #[arg(long)]
    dry_run: bool,
}

impl Extract {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = (!self.dry_run).then(|| context.service()).transpose()?;
        let (path, text) = (context.folder()?.join(&self.file), text_file(&self.file, NOTES_BYTES)?);
        let notes = Notes { path: &path, text: &text };
        let model = if self.no_model { None } else { Model::from_env()? };
        let model = model.map(|model| model.named(self.model.as_deref()));
        if let Some(model) = &model {
            let (to, file, requests) =
                (model.describe(), self.file.display(), counted(notes.requests(), "request"));
            print_notice(format_args!(
                "Sending to {to}: all of {file}, in {requests}. Credentials are redacted."
            ));
        }
        let waiting = context.out.progress("{spinner} Reading");
        let mut extraction = notes.read(model.as_ref())?;
        service.map(|service| notes.propose(&service, &mut extraction)).transpose()?;
        drop(waiting);
        context
            .out
            .show(&extraction, |page| render::extraction::extraction(page, &extraction, self.dry_run))?;
        Ok(Exit::Done)
    }
}
