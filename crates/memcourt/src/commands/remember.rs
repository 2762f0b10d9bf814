use clap::Args;
use jiff::civil::Date;
use memcourt_core::{Authority, Kind, NextStep, State};
use memcourt_service::NearCard;
use memcourt_service::{Scope, Seen};

use super::arguments::{self, date, one_of};
use super::indexing;
use super::near::ask_about_near;
use super::ruling::print_ruling;
use crate::context::Context;
use crate::failure::CommandResult;

/// Record a decision, principle, fact, lesson or note
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt remember \"Orders are stored in PostgreSQL\" --topic database --why \"We need transactions\"
  memcourt remember 'The paperback costs $18' --topic price/paperback --replace --field price=18
  memcourt remember \"Store orders in MongoDB\" --topic database --state rejected --why \"No joins\"
  memcourt remember \"Uploads are capped at 25 MB\" --kind fact --evidence src/limits.rs:10-12
  memcourt remember \"Use pnpm, never npm\" --forbid-command '^npm ' --why \"One lock file\"
  memcourt remember \"Write commit messages in the imperative\" --kind principle --global")]
pub struct Remember {
    /// What to remember, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// The question that it answers, which has one answer at a time
    #[arg(long)]
    topic: Option<String>,
    /// The reason for it
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: Option<String>,
    /// What sort of thing it is [default: decision, or principle if it supersedes one]
    #[arg(long, ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// Whether it is in force, waits for a person, or is ruled out
    #[arg(long, default_value = "current", ignore_case = true, value_parser = one_of::<State>(&["current", "proposed", "rejected"]))]
    state: State,
    /// A heading, for a long text
    #[arg(long)]
    title: Option<String>,
    /// A typed value; a JSON number or boolean is read as one
    #[arg(long, value_name = "NAME=VALUE")]
    field: Vec<String>,
    /// Whose word it is [default: primary; always agent in an agent's shell]
    #[arg(long, ignore_case = true, value_parser = one_of::<Authority>(Authority::WORDS))]
    authority: Option<Authority>,
    /// Decides between rivals of equal authority; higher wins
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    priority: i64,

    /// Supersede whatever is current on the topic
    #[arg(long, help_heading = "Links")]
    replace: bool,
    /// A card that this replaces
    #[arg(long, value_name = "ID", help_heading = "Links")]
    supersedes: Vec<String>,
    /// A card that this replaces in part
    #[arg(long, value_name = "ID", help_heading = "Links")]
    amends: Vec<String>,
    /// A principle that this follows from
    #[arg(long, value_name = "ID", help_heading = "Links")]
    governed_by: Vec<String>,
    /// Another answer to the same question
    #[arg(long, value_name = "ID", help_heading = "Links")]
    alternative_to: Vec<String>,
    /// A card that this was drawn from; it goes stale with that card
    #[arg(long, value_name = "ID", help_heading = "Links")]
    derived_from: Vec<String>,

    /// A file or lines that bear it out, re-checked on every recall
    #[arg(long, value_name = "PATH[:FROM-TO]", help_heading = "Where and when")]
    evidence: Vec<String>,
    /// Files that it governs
    #[arg(long, value_name = "GLOB", help_heading = "Where and when")]
    scope: Vec<String>,
    /// A regular expression that no added line within its scope may match
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, help_heading = "Hard rules")]
    forbid: Vec<String>,
    /// A regular expression that no agent's shell command may match
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, help_heading = "Hard rules")]
    forbid_command: Vec<String>,
    /// The meeting, conversation or document that it comes from
    #[arg(long, help_heading = "Where and when")]
    source: Option<String>,
    /// When it was decided [default: today]
    #[arg(long, value_parser = date, help_heading = "Where and when")]
    date: Option<Date>,
    /// The first day on which it holds
    #[arg(long, value_name = "DATE", value_parser = date, help_heading = "Where and when")]
    valid_from: Option<Date>,
    /// The last day on which it holds
    #[arg(long, value_name = "DATE", value_parser = date, help_heading = "Where and when")]
    valid_until: Option<Date>,
}

impl Remember {
    pub fn run(self, context: &Context) -> CommandResult {
        let request = memcourt_service::Remember {
            text: arguments::text(self.text)?,
            fields: arguments::fields(&self.field)?,
            evidence: arguments::citations(context, &self.evidence)?,
            title: self.title,
            topic: self.topic,
            why: self.why,
            source: self.source,
            kind: self.kind,
            state: self.state,
            authority: self.authority,
            priority: self.priority,
            replace: self.replace,
            supersedes: self.supersedes,
            amends: self.amends,
            governed_by: self.governed_by,
            alternative_to: self.alternative_to,
            derived_from: self.derived_from,
            date: self.date,
            valid_from: self.valid_from,
            valid_until: self.valid_until,
            scope: self.scope,
            forbid: self.forbid,
            forbid_command: self.forbid_command,
            global: context.scope == Scope::Global,
            saw: Seen::new(),
            saw_events: None,
        };
        let service = context.service_with_model()?;
        let mut ruling = context.call_on(&service, request)?;
        indexing::start_in_background(context, &service);
        service.note_shown(ruling.near.iter().map(|near| &near.card));
        let new = ruling.card.clone().filter(|card| card.state == State::Current);
        match new.filter(|_| context.can_prompt() && ruling.near.iter().any(NearCard::is_worth_asking_about))
        {
            None => print_ruling(context, ruling),
            Some(new) => {
                // The question takes the place of the advice on how to settle it.
                let near = std::mem::take(&mut ruling.near);
                ruling.conflicts.clear();
                ruling.notices.retain(|notice| {
                    !notice.next.iter().any(|step| matches!(step, NextStep::BothHold { .. }))
                });
                print_ruling(context, ruling)?;
                ask_about_near(context, &service, &new, near)
            }
        }
    }
}
