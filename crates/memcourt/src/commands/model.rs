use std::path::PathBuf;

use clap::Subcommand;
use memcourt_embed::Installed;
use memcourt_service::{Error, Home, Result};
use serde_json::json;

use super::indexing;
use super::keys::is_wanted;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::counted;

/// Add two small local models, which match by meaning and notice a change of mind
#[derive(Subcommand)]
pub enum Command {
    /// Download the models (710 MB, from huggingface.co), or take them from folders
    #[command(
        after_help = "Examples:\n  memcourt model get\n  memcourt model get ~/models/granite ~/models/mmarco"
    )]
    Get {
        /// A folder with a sentence-embedding model or with the cross-encoder, to use instead of downloading
        folder: Vec<PathBuf>,
    },
    /// Embed the cards that are not embedded yet; it can be stopped and run again
    Index {
        /// Also compare the cards with each other, which nobody waits for
        #[arg(long, hide = true)]
        background: bool,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Get { folder } => get(context, &folder)?,
            Self::Index { background } => index(context, background)?,
        }
        Ok(Exit::Done)
    }
}

/// After `init`: offers the download to a person at a terminal, and otherwise says what is missing.
pub fn offer(context: &Context, home: &Home) -> CommandResult<()> {
    if context.out.json || memcourt_embed::has_both_models(home.models()) {
        return Ok(());
    }
    let megabytes = memcourt_embed::download_bytes() / 1_000_000;
    context.out.raw(b"\n")?;
    context.out.page(|page| {
        page.text(0, Tone::Plain, format_args!(
"Two small models let Memcourt match by meaning, and notice a change of mind in ordinary words. They are not \
         installed. They take {megabytes} MB, come from huggingface.co, and run on this machine."
))
    })?;
    if context.can_prompt() && is_wanted(context, "Do you want to download them?")? {
        // The memory has been made, and works without them.
        match get(context, &[]) {
            Ok(()) => return Ok(()),
            Err(failure) => drop(failure.report(context.out)),
        }
    }
    context.out.page(|page| page.advice(0, "To get them", "memcourt model get"))
}

fn get(context: &Context, folders: &[PathBuf]) -> CommandResult<()> {
    let home = Home::from_env()?;
    let from_folder = |folder: &PathBuf| {
        memcourt_embed::install_from(folder, home.models()).map_err(|error| Error::invalid(error.to_string()))
    };
    let installed: Vec<Installed> = if folders.is_empty() {
        download(context, &home)?
    } else {
        folders.iter().map(from_folder).collect::<Result<_>>()?
    };
    let (names, folder) =
        (Vec::from_iter(installed.iter().map(Installed::name)), home.models().to_string_lossy());
    context.service_with_model().iter().for_each(|service| indexing::start_in_background(context, service));
    context.out.show(&json!({ "model": names.first(), "models": names, "folder": folder }), |page| {
        page.line(
            0,
            [
                Tone::Good.of("Installed "),
                Tone::Plain.of(format_args!("{} in {folder}.", names.join(" and "))),
            ],
        );
        page.text(0, Tone::Plain, "Each memory embeds its cards in the background when it is next used.");
    })
}

fn download(context: &Context, home: &Home) -> Result<Vec<Installed>> {
    let bar = context.out.progress("downloading {bar:32} {decimal_bytes}/{decimal_total_bytes}");
    let installed = memcourt_embed::download(home.models(), |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    });
    installed.map_err(|error| Error::failed(error.to_string()))
}

fn index(context: &Context, background: bool) -> CommandResult<()> {
    if background {
        memcourt_agent::mcp::BackgroundEmbedder::lower_priority();
    }
    let service = context.service_with_model()?;
    let embedded = indexing::embed_all(context, &service)?;
    if background {
        // It stops if the memory has been removed meanwhile.
        let folder = context.workspace()?.data_folder();
        service.compare(|| folder.exists())?;
    }
    let model = service.models().map(|models| models.embedder().name());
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
