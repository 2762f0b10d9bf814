use std::path::PathBuf;

use clap::{Args, ValueEnum};
use memcourt_memory::files;
use serde_json::json;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::Tone;
use crate::render::counted;

/// Write the whole memory to a file
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt export --format ledger --output ledger.jsonl")]
pub struct Export {
    #[arg(long, default_value = "ledger")]
    format: Format,
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The signed events as JSONL, from which `import` restores everything
    Ledger,
}

impl Export {
    pub fn run(self, context: &Context) -> Outcome {
        let memory = context.memory()?;
        let events = match self.format {
            Format::Ledger => files::replace_with(&self.output, |out| memory.export_ledger(out))?,
        };
        let path = self.output.to_string_lossy();
        context.out.show(&json!({ "events": events, "output": path }), |page| {
            page.line(
                0,
                [
                    Tone::Good.of("Exported "),
                    Tone::Plain.of(format_args!("{} to {path}.", counted(events, "event"))),
                ],
            );
        })?;
        Ok(Exit::Done)
    }
}
