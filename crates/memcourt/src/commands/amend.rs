use clap::Args;
use jiff::civil::Date;
use memcourt_core::{CardPart, Kind};
use memcourt_service::Seen;

use super::arguments::{self, date, one_of};
use super::ruling::submit;
use super::transition::CardAndReason;
use crate::context::Context;
use crate::failure::CommandResult;

/// Correct a slip in a card; after a change of mind, `remember` a new one instead
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt amend k3x9 --text 'The paperback costs $18.50' --why \"A typo\"
  memcourt amend k3x9 --field discount=25 --why \"Agreed with the distributor\"")]
pub struct Amend {
    #[command(flatten)]
    target: CardAndReason,
    /// The new text, or `-` to read it from standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// A field to set
    #[arg(long, value_name = "NAME=VALUE")]
    field: Vec<String>,
    /// A field to remove
    #[arg(long, value_name = "NAME")]
    unset: Vec<String>,
    /// The new heading
    #[arg(long)]
    title: Option<String>,
    /// The new topic
    #[arg(long)]
    topic: Option<String>,
    /// The reason for the card itself
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    rationale: Option<String>,
    /// The new priority; higher wins
    #[arg(long, allow_negative_numbers = true)]
    priority: Option<i64>,
    /// Replaces all of its evidence
    #[arg(long, value_name = "PATH[:FROM-TO]")]
    evidence: Option<Vec<String>>,
    /// Replaces all of its scope
    #[arg(long, value_name = "GLOB")]
    scope: Option<Vec<String>>,
    /// Replaces its patterns for added lines
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    forbid: Option<Vec<String>>,
    /// Replaces its patterns for shell commands
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    forbid_command: Option<Vec<String>>,
    /// What sort of thing it is
    #[arg(long, ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// The meeting, conversation or document that it comes from
    #[arg(long)]
    source: Option<String>,
    /// When it was decided
    #[arg(long, value_parser = date)]
    date: Option<Date>,
    /// A part to empty
    #[arg(long, value_name = "PART", ignore_case = true, value_parser = one_of::<CardPart>(CardPart::WORDS))]
    clear: Vec<CardPart>,
    /// The first day on which it holds
    #[arg(long, value_name = "DATE", value_parser = date)]
    valid_from: Option<Date>,
    /// The last day on which it holds
    #[arg(long, value_name = "DATE", value_parser = date)]
    valid_until: Option<Date>,
}

impl Amend {
    pub fn run(self, context: &Context) -> CommandResult {
        let request = memcourt_service::Amend {
            card: self.target.id,
            why: self.target.why,
            text: self.text.map(arguments::text).transpose()?,
            title: self.title,
            topic: self.topic,
            rationale: self.rationale,
            priority: self.priority,
            fields: arguments::fields(&self.field)?,
            unset: self.unset,
            evidence: self.evidence.map(|typed| arguments::citations(context, &typed)).transpose()?,
            scope: self.scope,
            forbid: self.forbid,
            forbid_command: self.forbid_command,
            kind: self.kind,
            source: self.source,
            date: self.date,
            clear: self.clear,
            valid_from: self.valid_from,
            valid_until: self.valid_until,
            saw: Seen::new(),
        };
        submit(context, request)
    }
}
