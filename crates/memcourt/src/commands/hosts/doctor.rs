use clap::Args;
use memcourt_agent::install::{Diagnosis, Level, Program, diagnose};
use memcourt_service::{Home, Restoration};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render;

/// Check this folder's memory, and find why a coding agent is not using it
#[derive(Args)]
#[command(after_help = "\
It finds a damaged store, a lost key, a wrong clock, and untrusted, duplicate, disabled and never-delivered
hooks. It exits 3 on a problem. If you have a backup, `memcourt restore` recovers more than --repair can.")]
pub struct Doctor {
    /// First recover all that can be read of a damaged memory; the damaged file is set aside
    #[arg(long)]
    repair: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    diagnosis: Diagnosis,
    #[serde(skip_serializing_if = "Option::is_none")]
    repaired: Option<Restoration>,
}

impl Doctor {
    pub fn run(self, context: &Context) -> CommandResult {
        let mut repaired = self.repair.then(|| context.workspace()?.repair(&context.actor)).transpose()?;
        context.out.spell_out(repaired.iter_mut().flat_map(|repaired| &mut repaired.notices));
        let diagnosis =
            diagnose(&Home::from_env()?, &context.folder()?, &Program::current()?, &context.actor)?;
        let report = Report { diagnosis, repaired };
        let diagnosis = &report.diagnosis;
        context.out.show(&report, |page| {
            report.repaired.iter().for_each(|repaired| render::recovery::restoration(page, repaired));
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
