use std::path::PathBuf;

use clap::Subcommand;
use memcourt_service::{Error, Home};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::counted;

/// Add a small local model, so that questions match by meaning as well as by words
#[derive(Subcommand)]
pub enum Command {
    /// Download the embedding model (90 MB, from huggingface.co), or take one from a folder
    #[command(after_help = "Examples:\n  memcourt model get\n  memcourt model get ~/models/all-MiniLM-L6-v2")]
    Get {
        /// A folder with a BERT sentence model, to use instead of downloading
        folder: Option<PathBuf>,
    },
    /// Embed the cards that are not embedded yet; it can be stopped and run again
    Index,
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Get { folder } => get(context, folder)?,
            Self::Index => index(context)?,
        }
        Ok(Exit::Done)
    }
}

fn get(context: &Context, folder: Option<PathBuf>) -> CommandResult<()> {
    let home = Home::from_env()?;
    let installed = match folder {
        Some(folder) => memcourt_embed::install_from(&folder, home.models())
            .map_err(|error| Error::invalid(error.to_string()))?,
        None => {
            let bar = context.out.progress("downloading {bar:32} {bytes}/{total_bytes}");
            let installed = memcourt_embed::download(home.models(), |progress| {
                bar.set_length(progress.total);
                bar.set_position(progress.done);
            });
            installed.map_err(|error| Error::failed(error.to_string()))?
        }
    };
    let (name, folder) = (installed.name(), home.models().to_string_lossy());
    context.out.show(&json!({ "model": name, "folder": folder }), |page| {
        page.line(0, [Tone::Good.of("Installed "), Tone::Plain.of(format_args!("{name} in {folder}."))]);
        page.advice(0, "To embed the cards that a memory already has", "memcourt model index");
    })
}

fn index(context: &Context) -> CommandResult<()> {
    let service = context.service_with_model()?;
    let bar = context.out.progress("embedding {bar:32} {pos}/{len}, {eta} left");
    let mut embedded = 0;
    for service in [&service].into_iter().chain(service.private()) {
        // A card may be added or changed while the others are embedded.
        while let Some(waiting @ 1..) = service.unembedded()? {
            bar.set_length((embedded + waiting) as u64);
            let done = service.embed(|done| {
                bar.set_position((embedded + done) as u64);
                true
            })?;
            if done == 0 {
                break;
            }
            embedded += done;
        }
    }
    drop(bar);
    let model = service.embedder().map(|embedder| embedder.name());
    context.out.show(&json!({ "embedded": embedded, "model": model }), |page| match model {
        Some(_) => page.line(
            0,
            [
                Tone::Good.of("Embedded "),
                Tone::Plain.of(format_args!("{}; none is left.", counted(embedded, "card"))),
            ],
        ),
        None => page.advice(0, "There is no model, so nothing was done. To add one", "memcourt model get"),
    })
}
