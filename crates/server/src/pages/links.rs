//! Each next step as a link, where a page offers it.

use memcourt_core::NextStep;

use super::language::t;
use crate::caller::Caller;
use crate::carried::address;

/// The link's label and address.
pub fn as_link(step: &NextStep, caller: &Caller) -> Option<(&'static str, String)> {
    Some(match step {
        NextStep::Adopt { card }
        | NextStep::Reject { card }
        | NextStep::Reopen { card }
        | NextStep::ShowCard { card }
        | NextStep::ShowHistory { card }
        | NextStep::BothHold { card, .. }
        | NextStep::AffirmWithEvidence { card }
        | NextStep::Supersede { winner: card, .. } => (t("Open the card"), format!("/cards/{card}")),
        NextStep::Forget { card } => (t("Forget the card"), format!("/cards/{card}/forget")),
        NextStep::Review => (t("Go to Review"), "/review".into()),
        NextStep::Search | NextStep::ListCards => (t("Look through the cards"), "/cards".into()),
        NextStep::ListBranches => (t("See the branches"), "/branches".into()),
        NextStep::ShowBranch { branch } | NextStep::OnBranch { branch, .. } => {
            (t("See the branch"), address("/branches", &[("branch", branch)]))
        }
        NextStep::Import { .. } => (t("Import the file again"), "/transfer".into()),
        NextStep::Verify | NextStep::Diagnose => (t("Check the ledger"), "/ledger?verify=yes".into()),
        NextStep::ListTokens | NextStep::CreateToken => (t("See the tokens"), "/tokens".into()),
        NextStep::ListDebt => (t("See the agents’ work"), "/agents".into()),
        NextStep::ListMemories if caller.is_owner => (t("See the memories"), "/memories".into()),
        NextStep::Restore | NextStep::Repair if caller.is_owner => {
            (t("Restore or repair the memory"), "/backup".into())
        }
        _ => return None,
    })
}
