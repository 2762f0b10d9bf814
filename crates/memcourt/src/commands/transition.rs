//! `adopt`, `reject`, `reopen` and `retire`.

use clap::Args;
use memcourt_core::GroupId;
use memcourt_service::{AdoptImport, ChangeState, StateChange};

use super::ruling::submit;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::counted;

#[derive(Args)]
pub struct CardAndReason {
    /// The card's ID, the start of it, or its key
    pub id: String,
    /// The reason, which is kept in its history
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    pub why: String,
}

impl CardAndReason {
    pub fn run(self, context: &Context, act: StateChange) -> CommandResult {
        submit(context, ChangeState::new(act, self.id, self.why))
    }
}

/// Put a proposal in force, or confirm an agent's card; what it competes with is superseded
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt adopt k3x9 --why \"Agreed on Tuesday\"
  memcourt adopt --import 4f1c09aa27 --why \"I have read these records\"")]
pub struct Adopt {
    /// The card's ID, the start of it, or its key
    #[arg(required_unless_present = "import", conflicts_with = "import")]
    id: Option<String>,
    /// The reason, which is kept in its history
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: String,
    /// Adopt all that an import left unconfirmed or held
    #[arg(long, value_name = "IMPORT")]
    import: Option<GroupId>,
    /// With --import: also the records whose own status is "proposed"
    #[arg(long, requires = "import")]
    with_proposed: bool,
}

impl Adopt {
    pub fn run(self, context: &Context) -> CommandResult {
        let Some(import) = self.import else {
            return CardAndReason { id: self.id.unwrap_or_default(), why: self.why }
                .run(context, StateChange::Adopt);
        };
        let report =
            context.call(AdoptImport { import, why: self.why, with_proposed: self.with_proposed })?;
        let (adopted, refused) = (report.adopted, report.refused);
        context.out.show(&report, |page| {
            page.line(
                0,
                [Tone::Good.of("Adopted "), Tone::Plain.of(format_args!("{}.", counted(adopted, "card")))],
            );
            if refused > 0 {
                page.text(
                    0,
                    Tone::Warning,
                    format_args!(
                        "{} could not be adopted; `memcourt review` shows rivals, and `memcourt log` refusals.",
                        counted(refused, "card")
                    ),
                );
            }
        })?;
        Ok(if refused == 0 { Exit::Done } else { Exit::No })
    }
}
