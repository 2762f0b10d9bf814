use clap::Args;
use memcourt_agent::install::{Level, Program, diagnose};
use memcourt_memory::Home;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::Tone;

/// Find why Codex or Claude Code is not using this folder's memory
#[derive(Args)]
#[command(
    after_help = "It finds untrusted, duplicate, disabled and never-delivered hooks, and exits 3 on a problem."
)]
pub struct Doctor {}

impl Doctor {
    pub fn run(self, context: &Context) -> Outcome {
        let diagnosis = diagnose(&Home::from_env()?, &context.folder()?, &Program::current()?)?;
        context.out.show(&diagnosis, |page| {
            for group in diagnosis.findings.chunk_by(|a, b| a.about == b.about) {
                page.heading(group[0].about);
                for finding in group {
                    let tone = match finding.level {
                        Level::Fine => Tone::Good,
                        Level::Note => Tone::Warning,
                        Level::Problem => Tone::Bad,
                    };
                    page.hanging(
                        2,
                        tone.of(format_args!("{:<9}", finding.level)),
                        [Tone::Plain.of(&finding.message)],
                    );
                }
            }
        })?;
        Ok(if diagnosis.ok { Exit::Done } else { Exit::No })
    }
}
