use std::path::PathBuf;

use clap::Args;
use memcourt_memory::ImportOptions;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::render;

/// Bring in decision records, rows or an exported ledger; importing again applies only what changed
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt import docs/adr
  memcourt import decisions.jsonl --dry-run
  memcourt import ledger.jsonl")]
pub struct Import {
    /// Files or folders; each one's format is found from its content
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Report what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Also bring back records whose cards were forgotten
    #[arg(long)]
    include_forgotten: bool,
}

impl Import {
    pub fn run(self, context: &Context) -> Outcome {
        let memory = context.memory_with_model()?;
        let bar = context.out.progress("{msg:8} {bar:32} {pos}/{len}");
        let progress = |phase: &str, done: usize, all: usize| {
            if done == 1 {
                bar.set_message(phase.to_owned());
                bar.set_length(all as u64);
            }
            bar.set_position(done as u64);
        };
        let options = ImportOptions {
            dry_run: self.dry_run,
            include_forgotten: self.include_forgotten,
            progress: &progress,
        };
        let mut report = memory.import(&context.actor, &self.paths, options)?;
        drop(bar);
        if let Some(marker) = context.agent_marker {
            report.warnings.push(format!(
                "this is an agent's shell ({marker} is set), so the records came in at `agent` authority"
            ));
        }
        let waiting = memory.unembedded()?.filter(|waiting| *waiting > 0);
        context.out.show(&report, |page| {
            render::import::report(page, &report);
            if waiting.is_some() {
                page.gap();
                page.advice(0, "To search the new cards by meaning too: memcourt model index");
            }
        })?;
        Ok(Exit::Done)
    }
}
