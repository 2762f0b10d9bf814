//! `adopt`, `reject`, `reopen` and `retire`.

use clap::Args;
use memcourt_core::{Action, CardId, GroupId};
use serde_json::json;

use super::ruling::conclude;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::Tone;
use crate::render::counted;

#[derive(Args)]
pub struct Reasoned {
    /// The card's ID, the start of it, or its key
    pub id: String,
    /// The reason, which is kept in its history
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    pub why: String,
}

impl Reasoned {
    pub fn run(self, context: &Context, action: fn(CardId) -> Action) -> Outcome {
        conclude(context, context.service()?.act(&context.actor, &self.id, action, &self.why)?)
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
    pub fn run(self, context: &Context) -> Outcome {
        let Some(import) = self.import else {
            return Reasoned { id: self.id.unwrap_or_default(), why: self.why }
                .run(context, |card| Action::Adopt { card });
        };
        let (adopted, refused) =
            context.service()?.adopt_import(&context.actor, import, self.with_proposed, &self.why)?;
        context.out.show(&json!({ "adopted": adopted, "refused": refused }), |page| {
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
