use std::path::PathBuf;

use clap::Args;
use dialoguer::MultiSelect;
use memcourt_formats::meeting;
use memcourt_hearing::{Extraction, Model, Notes};
use memcourt_service::{Error, Home, Models};

use super::print_notice;
use crate::commands::import::Dates;
use crate::commands::keys::one_of;
use crate::context::Context;
use crate::failure::{CommandError, CommandResult, Exit, print_error};
use crate::page::Tone;
use crate::render::{self, counted};

/// Find the decisions in meeting notes or a chat, each anchored to the lines that it quotes
#[derive(Args)]
#[command(after_help = "\
In a terminal you tick the sentences to save. Otherwise those that seem to be decisions are proposed,
and wait for review. With OPENAI_API_KEY set, the file is sent to a language model.

Examples:
  memcourt extract notes/2026-03-02.md
  memcourt extract minutes.docx --dry-run
  memcourt extract minutes.docx --pick 4,9")]
pub struct Extract {
    /// Text, Markdown, a Word document or a Slack export, with at most 2 MiB of text
    file: PathBuf,
    /// Propose the sentences with these numbers, and no others
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', conflicts_with = "model")]
    pick: Vec<usize>,
    /// How to read a date such as 03/04/2024
    #[arg(long, value_name = "ORDER")]
    dates: Option<Dates>,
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
        let service = match context.service_with_model() {
            Err(_) if self.dry_run => None,
            opened => Some(opened?),
        };
        let path = context.folder()?.join(&self.file);
        let meeting = meeting::read(&path, self.dates.map(Into::into))
            .map_err(|problem| Error::invalid(format!("cannot read {}: {problem}", self.file.display())))?;
        let notes = Notes { path: &path, meeting: &meeting };
        let model = if self.no_model || !self.pick.is_empty() { None } else { Model::from_env()? };
        let model = model.map(|model| model.named(self.model.as_deref()));
        if let Some(model) = &model {
            let (to, file, requests) =
                (model.describe(), self.file.display(), counted(notes.requests(), "request"));
            print_notice(format_args!(
                "Sending to {to}: all of {file}, in {requests}. Credentials are redacted."
            ));
        }
        let waiting = context.out.progress("{spinner} Reading");
        let models = Home::from_env().ok().and_then(|home| Models::installed(home.models()));
        let mut extraction = notes.read(model.as_ref(), models.as_ref())?;
        if !self.pick.is_empty() {
            extraction.pick(&self.pick)?;
        }
        service.as_ref().map(|service| extraction.compare(service, &context.actor)).transpose()?;
        drop(waiting);
        if let Some(service) = service.filter(|_| !self.dry_run) {
            let asks = context.can_prompt()
                && self.pick.is_empty()
                && extraction.found.len() + extraction.others.len() > 0;
            if asks && !tick(context, &mut extraction)? {
                context.out.page(|page| page.text(0, Tone::Plain, "Nothing was saved."))?;
                return Ok(Exit::Done);
            }
            notes.submit(&service, asks.then_some(&context.actor), &mut extraction)?;
        }
        context
            .out
            .show(&extraction, |page| render::extraction::extraction(page, &extraction, self.dry_run))?;
        Ok(extraction
            .unread
            .as_deref()
            .inspect(|cause| print_error(cause))
            .map_or(Exit::Done, |_| Exit::Failed))
    }
}

/// Lets the person tick the sentences, and say which cards they replace. False if they gave up.
fn tick(context: &Context, extraction: &mut Extraction) -> Result<bool, CommandError> {
    let offered = Vec::from_iter(extraction.found.iter().chain(&extraction.others));
    let width = usize::from(console::Term::stderr().size().1).saturating_sub(8);
    let items = offered
        .iter()
        .enumerate()
        .map(|(at, each)| (render::extraction::choice(each, width), at < extraction.found.len()));
    let list = MultiSelect::new()
        .with_prompt("Space ticks a decision, Enter saves the ticked ones, Esc saves nothing");
    let ticked = list
        .items_checked(items)
        .report(false)
        .interact_opt()
        .map_err(|error| Error::failed(format!("cannot ask in this terminal: {error}; use --pick")))?;
    let Some(ticked) = ticked else { return Ok(false) };
    extraction.pick(&Vec::from_iter(ticked.into_iter().map(|at| offered[at].number)))?;
    for each in &mut extraction.found {
        let Some(old) = &each.replaces else { continue };
        context.out.page(|page| {
            page.text(0, Tone::Strong, &each.text);
            render::review::side(page, "Does it replace this?", old);
        })?;
        if one_of(context, &[('r', "replaces it"), ('l', "leave both for now")])? != Some('r') {
            each.replaces = None;
        }
    }
    Ok(true)
}
