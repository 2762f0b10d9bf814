//! Removes credentials from a request before any of it is recorded.

use std::borrow::Cow;

use crate::{Action, Body, Evidence, FieldValue, Fields, Nonce, Patch, Proposal, limits, secrets};

const GIT_POSITION: &str = "Git position";

/// The kinds of credential that were found.
pub(super) fn redact(proposal: &mut Proposal) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    each_text(proposal, &mut |_, _, text| {
        let redacted = secrets::redact(text);
        kinds.extend(redacted.found);
        if let Cow::Owned(clean) = redacted.text {
            *text = clean;
        }
    });
    if let Some(fields) = fields_of(&mut proposal.action) {
        for (name, value) in fields {
            if matches!(value, FieldValue::Text(text) if !text.contains("[redacted") && secrets::is_secret_field(name, text))
            {
                *value = FieldValue::Text("[redacted secret]".into());
                kinds.push("secret");
            }
        }
    }
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// All that a request says in its writer's own words.
pub fn written_in(action: &Action) -> Vec<String> {
    let mut proposal = Proposal::new(Nonce([0; 16]), action.clone(), None);
    let mut written = Vec::new();
    each_text(&mut proposal, &mut |what, _, text| {
        written.extend((what != GIT_POSITION).then(|| std::mem::take(text)))
    });
    let numbers = action
        .requested_fields()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !matches!(value, FieldValue::Text(_)));
    written.extend(numbers.map(|(_, value)| value.to_string()));
    written
}

fn fields_of(action: &mut Action) -> Option<&mut Fields> {
    match action {
        Action::Remember { draft } | Action::Import { draft, .. } => Some(&mut draft.body.fields),
        Action::Amend { patch, .. } => Some(&mut patch.fields),
        _ => None,
    }
}

/// Takes what a piece of text is, the most bytes that it may have, and the text.
type Visit<'a> = dyn FnMut(&'static str, usize, &mut String) + 'a;

/// Visits every piece of text in a request. Structs are taken apart whole, so that a new field
/// cannot be forgotten here.
pub(super) fn each_text(proposal: &mut Proposal, visit: &mut Visit) {
    prose("reason", &mut proposal.reason, visit);
    match &mut proposal.action {
        Action::Remember { draft } | Action::Import { draft, .. } => body(&mut draft.body, visit),
        Action::Amend { patch: changes, .. } => patch(changes, visit),
        Action::Affirm { evidence: cited, .. } => evidence(cited, visit),
        Action::Adopt { .. }
        | Action::Reject { .. }
        | Action::Reopen { .. }
        | Action::Retire { .. }
        | Action::Forget { .. }
        | Action::Link { .. }
        | Action::Unlink { .. } => {}
    }
}

fn body(body: &mut Body, visit: &mut Visit) {
    let Body {
        text,
        key,
        topic,
        topic_from,
        title,
        passage,
        rationale,
        alternatives,
        fields: values,
        evidence: cited,
        scope,
        forbid,
        forbid_command,
        source,
        git,
        handoff,
        date: _,
        valid_from: _,
        valid_until: _,
        imported,
        // Only the guard writes a motion or a topic's source; one that comes in a request is dropped.
        motion,
    } = body;
    (*motion, *topic_from) = (None, None);
    names("file name", imported.iter_mut().flat_map(|last| &mut last.file).map(|file| &mut file.path), visit);
    visit("text", limits::TEXT_BYTES, text);
    for (what, name) in [("key", key), ("topic", topic), ("title", title), ("source", source)] {
        names(what, name, visit);
    }
    prose("passage", passage, visit);
    prose("rationale", rationale, visit);
    for alternative in alternatives {
        prose("alternative", [&mut alternative.name].into_iter().chain(&mut alternative.reason), visit);
    }
    fields(values, visit);
    evidence(cited, visit);
    names("scope", scope, visit);
    names("pattern", forbid.iter_mut().chain(forbid_command), visit);
    if let Some(git) = git {
        names(GIT_POSITION, git.branch.iter_mut().chain(&mut git.commit), visit);
    }
    if let Some(handoff) = handoff {
        names("session", &mut handoff.session, visit);
        prose("handoff item", handoff.next.iter_mut().chain(&mut handoff.questions), visit);
    }
}

fn patch(patch: &mut Patch, visit: &mut Visit) {
    let Patch {
        text,
        title,
        topic,
        rationale,
        fields: values,
        unset,
        evidence: cited,
        scope,
        source,
        forbid,
        forbid_command,
        kind: _,
        date: _,
        clear: _,
        priority: _,
        valid_from: _,
        valid_until: _,
    } = patch;
    if let Some(text) = text {
        visit("text", limits::TEXT_BYTES, text);
    }
    names("title", title, visit);
    names("topic", topic, visit);
    prose("rationale", rationale, visit);
    fields(values, visit);
    names("field name", unset, visit);
    evidence(cited.as_deref_mut().unwrap_or_default(), visit);
    names("scope", scope.iter_mut().flatten(), visit);
    names("source", source, visit);
    names("pattern", forbid.iter_mut().chain(forbid_command).flatten(), visit);
}

fn fields(fields: &mut Fields, visit: &mut Visit) {
    for (mut name, mut value) in std::mem::take(fields) {
        visit("field name", limits::NAME_BYTES, &mut name);
        if let FieldValue::Text(text) = &mut value {
            visit("field value", limits::PROSE_BYTES, text);
        }
        fields.insert(name, value.normalized());
    }
}

fn evidence(cited: &mut [Evidence], visit: &mut Visit) {
    names("evidence path", cited.iter_mut().map(|evidence| &mut evidence.path), visit);
}

fn names<'a>(what: &'static str, texts: impl IntoIterator<Item = &'a mut String>, visit: &mut Visit) {
    texts.into_iter().for_each(|text| visit(what, limits::NAME_BYTES, text));
}

fn prose<'a>(what: &'static str, texts: impl IntoIterator<Item = &'a mut String>, visit: &mut Visit) {
    texts.into_iter().for_each(|text| visit(what, limits::PROSE_BYTES, text));
}
