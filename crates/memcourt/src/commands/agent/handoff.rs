use clap::Args;
use memcourt_agent::{HandOff, HandoffReceipt};

use crate::commands::{arguments, ruling};
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::{self, counted};

const SESSION_VARIABLES: [&str; 3] =
    ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "COPILOT_AGENT_SESSION_ID"];

#[derive(Args)]
pub struct Handoff {
    /// What was done, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// A step that comes next
    #[arg(long, value_name = "STEP", allow_hyphen_values = true)]
    next: Vec<String>,
    /// A question that is still open
    #[arg(long, allow_hyphen_values = true)]
    question: Vec<String>,
    /// A file or lines that the work left, re-checked on every recall
    #[arg(long, value_name = "PATH[:FROM-TO]")]
    evidence: Vec<String>,
    /// The task or subject
    #[arg(long)]
    topic: Option<String>,
    /// The session whose work this covers [default: the one whose shell this is]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Handoff {
    pub fn run(self, context: &Context, checkpoint: bool) -> CommandResult {
        let request = HandOff {
            session: self.session.or_else(hosts_session),
            call_id: None,
            id: None,
            text: arguments::text(self.text)?,
            next: self.next,
            questions: self.question,
            evidence: arguments::citations(context, &self.evidence)?,
            topic: self.topic,
            checkpoint,
        };
        let handed = context.call(request)?;
        if !handed.ruling.is_accepted() {
            return ruling::print_ruling(context, handed.ruling);
        }
        context.out.show(&handed, |page| receipt(page, &handed))?;
        Ok(Exit::Done)
    }
}

/// Where one host runs inside the other, both are named, and neither is taken.
pub fn hosts_session() -> Option<String> {
    let mut named =
        SESSION_VARIABLES.iter().filter_map(|name| std::env::var(name).ok()).filter(|id| !id.is_empty());
    named.next().filter(|first| named.all(|other| other == *first))
}

pub fn receipt(page: &mut Page, handed: &HandoffReceipt) {
    render::event::ruling(page, &handed.ruling);
    if let Some(session) = &handed.receipt.session {
        let covered = counted(handed.receipt.closed, "tool call");
        page.gap();
        page.line(
            0,
            [
                Tone::Plain.of("Receipt "),
                Tone::Code.of(handed.receipt.event),
                Tone::Plain.of(format_args!(" closes {covered} of session {session}.")),
            ],
        );
    }
}
