//! Each next step as a request to send, or else as a command for whoever runs the server.

use memcourt_core::NextStep;
use memcourt_service::commands::{as_command, command_for};

use super::PREFIX;

pub fn as_route(step: &NextStep) -> String {
    if let Some(field) = upload_field_for(step) {
        return format!("{} the field {field}", command_for(step).0);
    }
    request_for(step).map_or_else(
        || as_command(step),
        |(method, path)| format!("{}: {method} {PREFIX}{path}", command_for(step).0),
    )
}

fn request_for(step: &NextStep) -> Option<(&'static str, String)> {
    Some(match step {
        NextStep::Adopt { card } => ("POST", format!("/cards/{card}/adopt")),
        NextStep::Reject { card } => ("POST", format!("/cards/{card}/reject")),
        NextStep::Reopen { card } => ("POST", format!("/cards/{card}/reopen")),
        NextStep::Forget { card } => ("POST", format!("/cards/{card}/forget")),
        NextStep::AffirmWithEvidence { card } => ("POST", format!("/cards/{card}/affirm")),
        NextStep::Supersede { winner, .. } | NextStep::BothHold { card: winner, .. } => {
            ("POST", format!("/cards/{winner}/link"))
        }
        NextStep::ShowCard { card } => ("GET", format!("/cards/{card}")),
        NextStep::ShowHistory { card } => ("GET", format!("/cards/{card}/history")),
        NextStep::Undo { .. } => ("POST", "/undo".into()),
        NextStep::Review => ("GET", "/review".into()),
        NextStep::Search => ("GET", "/search".into()),
        NextStep::ListCards => ("GET", "/cards".into()),
        NextStep::ListBranches => ("GET", "/branches".into()),
        NextStep::ShowBranch { branch } => ("GET", format!("/branches/{branch}")),
        NextStep::OnBranch { branch, then } => {
            request_for(then).map(|(method, path)| (method, format!("{path}?branch={branch}")))?
        }
        NextStep::ListDebt => ("GET", "/debt".into()),
        NextStep::ListTokens => ("GET", "/tokens".into()),
        _ => return None,
    })
}

fn upload_field_for(step: &NextStep) -> Option<&'static str> {
    match step {
        NextStep::NameColumn => Some("`map`, with `text=COLUMN`"),
        NextStep::ChooseDateOrder => Some("`dates`, with `day-first` or `month-first`"),
        NextStep::IncludeForgotten => Some("`include_forgotten`"),
        _ => None,
    }
}
