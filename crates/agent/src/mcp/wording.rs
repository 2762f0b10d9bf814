//! Each next step as a tool to call, or else as something to ask of the user.

use memcourt_core::{CardId, NextStep};
use memcourt_service::commands::command_for;

/// `can_confirm` says that the `confirm` tool would reach a person.
pub(super) fn as_tool(step: &NextStep, can_confirm: bool) -> String {
    let (purpose, command) = command_for(step);
    let call = match step {
        NextStep::Adopt { card } if can_confirm => {
            return format!("If the user has decided this, call `confirm` with id {card} to ask them now");
        }
        NextStep::Reject { card } => format!("`revise` with id {card} and action reject"),
        NextStep::Reopen { card } => format!("`revise` with id {card} and action reopen"),
        NextStep::ShowCard { card } | NextStep::ShowHistory { card } => format!("`show` with id {card}"),
        NextStep::Supersede { winner, losers } => {
            let losers = Vec::from_iter(losers.iter().map(CardId::as_str)).join(", ");
            format!("`link` with id {winner}, type supersedes and to [{losers}]")
        }
        NextStep::BothHold { card, others } => {
            let others = Vec::from_iter(others.iter().map(CardId::as_str)).join(", ");
            format!("`link` with id {card}, type compatible and to [{others}]")
        }
        NextStep::AffirmWithEvidence { card } => format!("`affirm` with id {card} and `evidence`"),
        NextStep::Search => "`search`".into(),
        NextStep::ListCards => "`list`".into(),
        NextStep::UseMcpTools => return "Tell the user".into(),
        _ => return format!("{purpose}, the user can run `{command}`"),
    };
    format!("{purpose}, call {call}")
}
