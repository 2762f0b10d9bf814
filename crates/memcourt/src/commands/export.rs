use std::path::PathBuf;

use clap::{Args, ValueEnum};
use memcourt_service::{Error, ExportFile, ExportNotes, FileFormat};

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::{self, counted};

/// Write the memory as notes, a spreadsheet, a chart or a signed ledger
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt export --format markdown --output docs/decisions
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
}

impl Export {
    pub fn run(self, context: &Context) -> CommandResult {
        let path = self.output.to_string_lossy().into_owned();
        let format = match (self.format, self.topic) {
            (Format::Ledger | Format::Markdown, Some(_)) => {
                return Err(Error::invalid("--topic goes with --format csv or mermaid; leave it out").into());
            }
            (Format::Markdown, None) => {
                let report = context.call(ExportNotes { folder: self.output, force: self.force })?;
                context.out.show(&report, |page| render::import::exported(page, &report, &path))?;
                return Ok(Exit::Done);
            }
            (Format::Ledger, None) => FileFormat::Ledger,
            (Format::Csv, topic) => FileFormat::Csv { topic },
            (Format::Mermaid, topic) => FileFormat::Mermaid { topic: topic.unwrap_or_default() },
        };
        let done = context.call(ExportFile { format, output: self.output, force: self.force })?;
        context.out.show(&done, |page| {
            let counted =
                done.cards.map_or(counted(done.events.unwrap_or(0), "event"), |cards| counted(cards, "card"));
            page.line(0, [Tone::Good.of("Exported "), Tone::Plain.of(format_args!("{counted} to {path}."))]);
        })?;
        Ok(Exit::Done)
    }
}
