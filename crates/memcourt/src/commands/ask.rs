use std::path::PathBuf;

use super::from_files::read_files;
use clap::Args;
use jiff::civil::Date;
use memcourt_core::resolve::{DEFAULT_BUDGET, Packet, Status};

use memcourt_service::{Service, ShowStatus};

use super::arguments::{self, date};
use super::batch;
use super::hearing::polish::Polished;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render;
use memcourt_service::Scope;

/// Answer with what is current, on whose authority and why, or stop
#[derive(Args)]
#[command(after_help = "\
Exits with 3 when it stops: unknown, not current, or in conflict.

Examples:
  memcourt ask \"Which database do we use for orders?\"
  memcourt ask \"What does the paperback cost?\" --as-of 2025-06-30
  memcourt ask --from docs/adr \"How do we deploy?\" --explain")]
pub struct Ask {
    /// A question, a topic or a card's ID
    #[arg(allow_hyphen_values = true, required_unless_present = "batch", conflicts_with = "batch")]
    question: Option<String>,
    #[arg(hide = true)]
    more: Vec<String>,
    /// Ask these files or folders directly, with no stored memory
    #[arg(long, value_name = "PATH", conflicts_with_all = ["branch", "private", "global"])]
    from: Vec<PathBuf>,
    /// Answer as the record stood at the end of this day
    #[arg(long, value_name = "DATE", value_parser = date)]
    as_of: Option<Date>,
    /// Show what each of the eight stages kept and dropped
    #[arg(long)]
    explain: bool,
    /// About how large the packet may be, as JSON
    #[arg(long, value_name = "BYTES", default_value_t = DEFAULT_BUDGET)]
    budget: usize,
    /// Read a question a line from standard input, and write a JSON packet a line
    #[arg(long)]
    batch: bool,
    /// Have a model reword the answer; it is sent the question and the selected cards
    #[arg(long, conflicts_with_all = ["batch", "private"])]
    polish: bool,
}

impl Ask {
    pub fn run(self, context: &Context) -> CommandResult {
        // No model is sent a private card, or an answer that one has shaped.
        let is_sent_out = self.polish && context.scope == Scope::Personal;
        let context = &if is_sent_out { context.with_scope(Scope::Shared) } else { context.clone() };
        let service = if self.from.is_empty() {
            context.service_with_model()?
        } else {
            read_files(&context.folder()?, &self.from)?
        };
        let ask = |question: &str| {
            let Self { as_of, explain, budget, .. } = self;
            context.call_on(
                &service,
                memcourt_service::Ask { question: question.into(), as_of, explain, budget: Some(budget) },
            )
        };
        if self.batch {
            return batch::each_line(context, ask);
        }
        let question = arguments::question(self.question.clone(), &self.more)?;
        let answer = Polished::new(ask(&question)?, &question, self.polish)?;
        let packet = &answer.packet;
        if self.from.is_empty() && packet.coverage.not_embedded.is_some() {
            super::indexing::start_in_background(context, &service);
        }
        let groups =
            [&packet.selected, &packet.later, &packet.principles, &packet.suppressed, &packet.related];
        service.note_shown(groups.into_iter().chain(&packet.conflicts).flatten());
        context.out.show(&answer, |page| {
            answer.lead(page);
            render::packet::packet(page, packet);
            suggest(page, packet, context, &service);
        })?;
        Ok(if packet.status == Status::Answered { Exit::Done } else { Exit::No })
    }
}

/// What would help, when nothing answered.
fn suggest(page: &mut Page, packet: &Packet, context: &Context, service: &Service) {
    if packet.status != Status::Unknown {
        return;
    }
    let hint = match context.call_on(service, ShowStatus {}) {
        Ok(status) if status.cards == 0 => {
            "This memory is empty. Begin with `memcourt remember` or `memcourt import`."
        }
        _ if service.models().is_none() && service.workspace().is_some() => {
            "Only words were matched. `memcourt model get` adds two small local models that also match meaning."
        }
        _ => return,
    };
    page.gap();
    page.text(0, Tone::Faint, hint);
}
