//! Denies a tool call that would break a hard rule.

use std::collections::HashSet;

use memcourt_core::{Card, CardView};
use memcourt_service::{Result, Service};

use super::tool::ToolUse;
use crate::capsule::{Item, plain};
use crate::shell;

const MOST_NAMED: usize = 3;

/// Why the call may not run, with each card's reason.
pub(super) fn denial(service: &Service, tool: &ToolUse, budget: usize) -> Result<Option<String>> {
    let view = service.view()?;
    let rules = view.hard_rules()?;
    if rules.is_empty() {
        return Ok(None);
    }
    let by_command =
        tool.command.iter().flat_map(|command| rules.broken_by_command(&shell::commands(command)));
    let mut broken: Vec<(&Card, String)> = by_command.map(|card| (card, "This command".to_owned())).collect();
    for edit in &tool.edits {
        let (text, added) = edit.outcome();
        let place = format!("This change to {}", plain(&edit.file, 200));
        broken.extend(
            rules
                .broken_by_lines(&edit.file, &text, &added)
                .into_iter()
                .map(|(card, _)| (card, place.clone())),
        );
    }
    let (mut seen, mut said) = (HashSet::new(), Vec::new());
    for (card, what) in broken.into_iter().filter(|(card, _)| seen.insert(card.id)).take(MOST_NAMED) {
        let line = Item::card(&CardView::brief(card, &view)?, Vec::new(), budget).line;
        said.push(format!("Memcourt: {what} breaks a rule that a person has confirmed.\n{line}"));
    }
    let advice =
        "Do it in a way that keeps the rule. If there is none, ask the user, since only they can lift it.";
    Ok((!said.is_empty()).then(|| format!("{}\n{advice}", said.join("\n"))))
}
