use clap::Args;
use jiff::civil::Date;
use memcourt_core::{Authority, Kind, State};
use memcourt_service::NewCard;

use super::arguments::{self, date, one_of};
use super::ruling::conclude;
use crate::context::Context;
use crate::failure::Outcome;

/// Record a decision, principle, fact, lesson or note
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt remember \"Orders are stored in PostgreSQL\" --topic database --why \"We need transactions\"
  memcourt remember 'The paperback costs $18' --topic price/paperback --replace --field price=18
  memcourt remember \"Store orders in MongoDB\" --topic database --state rejected --why \"No joins\"
  memcourt remember \"Uploads are capped at 25 MB\" --kind fact --evidence src/limits.rs:10-12")]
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
    /// What sort of thing it is
    #[arg(long, default_value = "decision", ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Kind,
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
    pub fn run(self, context: &Context) -> Outcome {
        let mut new = NewCard::new(arguments::text(self.text)?);
        (new.title, new.topic, new.why, new.source) = (self.title, self.topic, self.why, self.source);
        (new.kind, new.state, new.authority, new.priority) =
            (self.kind, self.state, self.authority, self.priority);
        (new.replace, new.supersedes, new.amends) = (self.replace, self.supersedes, self.amends);
        (new.governed_by, new.alternative_to, new.derived_from) =
            (self.governed_by, self.alternative_to, self.derived_from);
        (new.date, new.valid_from, new.valid_until, new.scope) =
            (self.date, self.valid_from, self.valid_until, self.scope);
        new.fields = arguments::fields(&self.field)?;
        new.evidence = arguments::citations(context, &self.evidence)?;
        conclude(context, context.service()?.remember(&context.actor, new)?)
    }
}
