use std::path::PathBuf;

use super::arguments::one_of;
use clap::{Args, ValueEnum};
use memcourt_service::{Error, ExportFile, ExportNotes, ExportRules, FileFormat, LeftOut};

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::{self, counted};

/// Write the memory as notes, a spreadsheet, a chart, rules for agents or a signed ledger
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt export --format markdown --output docs/decisions
  memcourt export --format agents --output AGENTS.md
  memcourt export --format csv --output decisions.csv
  memcourt export --format mermaid --topic database --output database.mmd
  memcourt export --format ledger --output ledger.jsonl")]
pub struct Export {
    /// What to write
    #[arg(long, default_value = "ledger")]
    format: Format,
    /// A folder for Markdown, and otherwise a file
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
    /// Only this topic, as CSV or Mermaid
    #[arg(long, required_if_eq("format", "mermaid"))]
    topic: Option<String>,
    /// Replace a file that is not this memory's export, or notes with changes that were not imported
    #[arg(long)]
    force: bool,
    /// Write no new Markdown notes for these; copies are cards that a file in the project states
    #[arg(long, value_name = "CARDS", value_delimiter = ',', value_parser = one_of::<LeftOut>(LeftOut::WORDS))]
    without: Vec<LeftOut>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The signed events as JSONL, from which `import` restores everything
    Ledger,
    /// A note for each card and an index, which can be edited and imported again
    Markdown,
    /// A row for each card, safe to open in a spreadsheet
    Csv,
    /// One topic's history as a flowchart
    Mermaid,
    /// The confirmed principles and rules, as a marked block in a file such as AGENTS.md
    Agents,
}

impl Export {
    pub fn run(self, context: &Context) -> CommandResult {
        let path = self.output.to_string_lossy().into_owned();
        if self.format != Format::Markdown && !self.without.is_empty() {
            return Err(Error::invalid("--without goes with --format markdown; leave it out").into());
        }
        let file =
            |format| context.call(ExportFile { format, output: self.output.clone(), force: self.force });
        let done = match (self.format, self.topic) {
            (Format::Ledger | Format::Markdown | Format::Agents, Some(_)) => {
                return Err(Error::invalid("--topic goes with --format csv or mermaid; leave it out").into());
            }
            (Format::Markdown, None) => {
                let report = context.call(ExportNotes {
                    folder: self.output,
                    force: self.force,
                    without: self.without,
                })?;
                context.out.show(&report, |page| render::import::exported(page, &report, &path))?;
                return Ok(Exit::Done);
            }
            (Format::Agents, None) => context.call(ExportRules { output: self.output })?,
            (Format::Ledger, None) => file(FileFormat::Ledger)?,
            (Format::Csv, topic) => file(FileFormat::Csv { topic })?,
            (Format::Mermaid, topic) => file(FileFormat::Mermaid { topic: topic.unwrap_or_default() })?,
        };
        context.out.show(&done, |page| {
            let counted =
                done.cards.map_or(counted(done.events.unwrap_or(0), "event"), |cards| counted(cards, "card"));
            page.line(0, [Tone::Good.of("Exported "), Tone::Plain.of(format_args!("{counted} to {path}."))]);
        })?;
        Ok(Exit::Done)
    }
}
