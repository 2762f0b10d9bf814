use std::path::PathBuf;

use clap::{Args, ValueEnum};
use memcourt_service::{Error, FileExport};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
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
    pub fn run(self, context: &Context) -> Outcome {
        let (topic, path) = (self.topic.as_deref(), self.output.to_string_lossy());
        if topic.is_some() && matches!(self.format, Format::Ledger | Format::Markdown) {
            return Err(Error::invalid("--topic goes with --format csv or mermaid; leave it out").into());
        }
        let service = context.service()?;
        let file = |what| service.export_file(what, &self.output, self.force);
        let (count, what) = match self.format {
            Format::Ledger => (file(FileExport::Ledger)?, "event"),
            Format::Csv => (file(FileExport::Csv { topic })?, "card"),
            Format::Mermaid => (file(FileExport::Mermaid { topic: topic.unwrap_or_default() })?, "card"),
            Format::Markdown => {
                let report = service.export_markdown(&self.output, self.force)?;
                context.out.show(&report, |page| render::import::exported(page, &report, &path))?;
                return Ok(Exit::Done);
            }
        };
        context.out.show(&json!({ format!("{what}s"): count, "output": path }), |page| {
            let counted = counted(count, what);
            page.line(0, [Tone::Good.of("Exported "), Tone::Plain.of(format_args!("{counted} to {path}."))]);
        })?;
        Ok(Exit::Done)
    }
}
