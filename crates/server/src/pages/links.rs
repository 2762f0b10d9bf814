//! Each next step as a link, where a page offers it.

use memcourt_core::NextStep;

use super::frame::address;

/// The link's label and address.
pub fn as_link(step: &NextStep) -> Option<(&'static str, String)> {
    Some(match step {
        NextStep::Adopt { card }
        | NextStep::Reject { card }
        | NextStep::Reopen { card }
        | NextStep::ShowCard { card }
        | NextStep::ShowHistory { card }
        | NextStep::BothHold { card, .. }
        | NextStep::AffirmWithEvidence { card }
        | NextStep::Supersede { winner: card, .. } => ("Open the card", format!("/cards/{card}")),
        NextStep::Forget { card } => ("Forget the card", format!("/cards/{card}/forget")),
        NextStep::Review => ("Go to Review", "/review".into()),
        NextStep::Search | NextStep::ListCards => ("Look through the cards", "/cards".into()),
        NextStep::ListBranches => ("See the branches", "/branches".into()),
        NextStep::ShowBranch { branch } | NextStep::OnBranch { branch, .. } => {
            ("See the branch", address("/branches", &[("branch", branch)]))
        }
        NextStep::Import { .. } => ("Import the file again", "/transfer".into()),
        NextStep::Verify | NextStep::Diagnose => ("Check the ledger", "/ledger?verify=yes".into()),
        NextStep::ListTokens | NextStep::CreateToken => ("See the tokens", "/tokens".into()),
        NextStep::ListDebt => ("See the agents’ work", "/agents".into()),
        _ => return None,
    })
}
