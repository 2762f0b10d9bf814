//! The checks on a request that need no stored card.

use super::{NotJudged, invalid, redact};
use crate::ledger::Act;
use crate::policy::Policy;
use crate::{Action, Card, Draft, FieldValue, Fields, Patch, Proposal, State, hard_rule, limits, text};

/// Comes before all else, so that an oversized request costs nothing and is not recorded.
pub(super) fn size(proposal: &mut Proposal) -> Result<(), String> {
    let (mut problem, mut detail) = (None, 0);
    redact::each_text(proposal, &mut |what, limit, text| {
        detail += if limit == limits::TEXT_BYTES { 0 } else { text.len() + 1 };
        if text.len() > limit {
            problem = Some(format!(
                "the {what} has {} bytes, and the limit is {limit}; shorten or split it",
                text.len()
            ));
        }
    });
    if detail > limits::DETAIL_BYTES {
        problem.get_or_insert(format!(
            "the details beside the text exceed {} bytes; shorten them",
            limits::DETAIL_BYTES
        ));
    }
    if proposal.action.links().len() > limits::ITEMS {
        problem.get_or_insert(format!("a request may name at most {} links; split it", limits::ITEMS));
    }
    // JSON has no form for these, so not even the refused request could be recorded.
    let is_unwritable = |value: &FieldValue| matches!(value, FieldValue::Number(n) if !n.is_finite());
    if proposal.action.requested_fields().is_some_and(|fields| fields.values().any(is_unwritable)) {
        problem.get_or_insert("a field holds a number that is not finite; store it as text".into());
    }
    problem.map_or(Ok(()), Err)
}

pub(super) fn form(proposal: &Proposal, policy: &Policy) -> Result<(), NotJudged> {
    let action = &proposal.action;
    let has_reason = proposal.reason.as_deref().is_some_and(|reason| !is_blank(reason));
    // Nobody should have to restate a secret in order to erase it.
    if action.target().is_some() && action.draft().is_none() && action.act() != Act::Forget && !has_reason {
        return invalid(format!("`{}` needs a reason; say why", action.act()));
    }
    match action {
        Action::Remember { draft } => new_card(draft)?,
        Action::Import { draft, .. } if draft.state == State::Forgotten => {
            return invalid("a card cannot be imported as forgotten");
        }
        Action::Amend { patch, .. } if *patch == Patch::default() => {
            return invalid("the amendment is empty; give new text or a field");
        }
        _ => {}
    }
    patterns(action).try_for_each(|pattern| hard_rule::check(pattern)).or_else(invalid)?;
    action.requested_fields().map_or(Ok(()), |requested| fields(requested, policy))
}

fn patterns(action: &Action) -> impl Iterator<Item = &String> {
    let lists = match action {
        Action::Amend { patch, .. } => [patch.forbid.as_ref(), patch.forbid_command.as_ref()],
        _ => action
            .draft()
            .map_or([None; 2], |draft| [Some(&draft.body.forbid), Some(&draft.body.forbid_command)]),
    };
    lists.into_iter().flatten().flatten()
}

fn new_card(draft: &Draft) -> Result<(), NotJudged> {
    if !matches!(draft.state, State::Current | State::Proposed | State::Rejected) {
        return invalid(format!("a new card is current, proposed or rejected, not {}", draft.state));
    }
    if draft.body.key.is_some() || draft.body.imported.is_some() {
        return invalid("only an import gives a card a key");
    }
    if draft.replace && draft.body.topic.is_none() {
        return invalid("replacing needs a topic; give one, or name the card that this supersedes");
    }
    Ok(())
}

fn fields(requested: &Fields, policy: &Policy) -> Result<(), NotJudged> {
    for (name, value) in requested {
        if is_blank(name) || name.contains(char::is_control) {
            return invalid(format!("{name:?} is not a usable field name"));
        }
        if !value.is_exact() {
            return invalid(format!("the number in `{name}` is too large to keep exactly; store it as text"));
        }
    }
    policy.validate(requested).map_err(|problem| NotJudged::Invalid(problem.into()))
}

/// What must hold for every card that a write leaves.
pub(super) fn card(card: &Card) -> Result<(), NotJudged> {
    let body = &card.body;
    if is_blank(&body.text) {
        return invalid("the text is empty; say what to remember");
    }
    if body.topic.as_deref().is_some_and(is_blank) {
        return invalid("the topic is empty; name one or leave it out");
    }
    if card.priority.unsigned_abs() > limits::PRIORITY.unsigned_abs() {
        return invalid(format!("a priority lies between -{0} and {0}", limits::PRIORITY));
    }
    if let Some((from, until)) = body.valid_from.zip(body.valid_until).filter(|(from, until)| from > until) {
        return invalid(format!("it would end on {until}, before it begins on {from}; check the dates"));
    }
    let counts = [
        ("fields", body.fields.len()),
        ("pieces of evidence", body.evidence.len()),
        ("scopes", body.scope.len()),
        ("patterns", body.forbid.len() + body.forbid_command.len()),
        ("alternatives", body.alternatives.len()),
    ];
    match counts.iter().find(|(_, count)| *count > limits::ITEMS) {
        Some((what, _)) => invalid(format!("a card holds at most {} {what}; split it", limits::ITEMS)),
        None => Ok(()),
    }
}

fn is_blank(words: &str) -> bool {
    !words.contains(char::is_alphanumeric) && text::fold(words).trim().is_empty()
}
