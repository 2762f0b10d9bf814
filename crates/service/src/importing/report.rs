//! What an import did, card by card.

use std::collections::BTreeMap;

use memcourt_core::ledger::Entry;
use memcourt_core::{Card, CardId, GroupId, Message, State, Verdict, history, text};
use memcourt_formats::Skipped;
use schemars::JsonSchema;
use serde::Serialize;

use super::reconcile::Import;
use crate::{Error, Verification};

/// Past this many added cards, the rest are only counted.
const MOST_NAMED: usize = 10_000;
const WORDS_BYTES: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ImportReport {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<Message>,
    /// Names this import, if it stored anything.
    pub import: Option<GroupId>,
    /// The added cards, by state.
    pub states: BTreeMap<State, usize>,
    /// Records that state no status, and so were read as current.
    pub without_status: usize,
    /// Records that the guard turned into proposals, for a person to review.
    pub held: usize,
    /// The added cards, up to 10,000.
    pub cards: Vec<ImportedCard>,
    /// What changed in each updated card.
    pub changes: Vec<ImportChange>,
    pub dry_run: bool,
    /// Whether any file gave a record, new or not.
    #[serde(skip)]
    pub(super) has_read: bool,
    /// When the file was an exported ledger: whose it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored: Option<Verification>,
}

impl ImportReport {
    /// The error to end with if nothing at all could be read.
    pub fn failure(&self) -> Option<Error> {
        let cause = match self.skipped.as_slice() {
            _ if self.has_read || self.restored.is_some() => return None,
            [] => "no file there holds a record; name records, notes, a table or an exported ledger".into(),
            [first, rest @ ..] => first.reason.clone().reworded(|reason| match rest.len() {
                0 => format!("{}: {reason}", first.path),
                more => format!("{}: {reason} (and {more} more)", first.path),
            }),
        };
        Some(Error::invalid(cause).reworded(|cause| format!("nothing was imported: {cause}")))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ImportChange {
    pub card: CardId,
    pub key: Option<String>,
    /// Such as "text" or "state: current → superseded".
    pub changed: Vec<String>,
    /// What it said, and what it says now.
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ImportedCard {
    /// A dry run gives it no ID.
    pub card: Option<CardId>,
    pub key: Option<String>,
    pub state: State,
    /// The start of what it says.
    pub text: String,
}

impl Import<'_> {
    /// `stated` is the state that the source gave.
    pub fn count(&mut self, name: String, stated: State, before: Option<&Card>, entry: Entry) {
        let verdict = entry.guard.as_ref().map(|guard| guard.verdict);
        let message = entry.note.invalid.or(entry.note.ruling).unwrap_or_default();
        if !matches!(verdict, Some(Verdict::Commit | Verdict::Repair)) {
            return self.report.skipped.push(Skipped::new(name, message));
        }
        let Some(after) = entry.cards.first() else {
            // The same request may be waiting already.
            let is_waiting = entry.guard.is_some_and(|guard| !guard.stands.is_empty());
            return *(if is_waiting { &mut self.report.held } else { &mut self.report.unchanged }) += 1;
        };
        let is_held = after.body.motion.is_some()
            || (verdict == Some(Verdict::Repair)
                && after.state == State::Proposed
                && stated != State::Proposed);
        if is_held {
            self.report.held += 1;
        } else if verdict == Some(Verdict::Repair) {
            self.report.warnings.push(format!("{name}: {message}").into());
        }
        match before.filter(|before| !before.is_withdrawn()) {
            _ if after.body.motion.is_some() => {}
            None => {
                self.report.added += 1;
                *self.report.states.entry(after.state).or_default() += 1;
                if self.report.cards.len() < MOST_NAMED {
                    let (card, text) = (
                        (!self.report.dry_run).then_some(after.id),
                        text::excerpt(&after.body.headline(), WORDS_BYTES).to_owned(),
                    );
                    self.report.cards.push(ImportedCard {
                        card,
                        key: after.body.key.clone(),
                        state: after.state,
                        text,
                    });
                }
            }
            // It was only read by a later release.
            Some(before)
                if before.body.key == after.body.key && history::differences(before, after).is_empty() =>
            {
                self.report.unchanged += 1
            }
            Some(before) => {
                self.report.updated += 1;
                self.note_change(before, after);
            }
        }
        let batch = self.batch;
        for superseded in entry.cards.iter().skip(1).filter(|other| other.body.import() == Some(batch)) {
            self.restate(superseded);
        }
        for superseded in entry.cards.iter().skip(1).filter(|other| other.body.import() != Some(batch)) {
            self.note_change(&Card { state: State::Current, ..superseded.clone() }, superseded);
        }
    }

    /// A card that this import added has been superseded by another that it added.
    fn restate(&mut self, card: &Card) {
        let is_it = |named: &&mut ImportedCard| {
            named.key.is_some() && named.key == card.body.key && named.state != card.state
        };
        if let Some(named) = self.report.cards.iter_mut().rev().find(is_it) {
            let was = std::mem::replace(&mut named.state, card.state);
            self.report.states.entry(was).and_modify(|count| *count -= 1);
            self.report.states.retain(|_, count| *count > 0);
            *self.report.states.entry(card.state).or_default() += 1;
        }
    }

    fn note_change(&mut self, before: &Card, after: &Card) {
        let differences = history::differences(before, after)
            .into_iter()
            .filter(|difference| difference.name != "evidence");
        let described =
            differences.map(|difference| match (difference.before.as_str(), difference.after.as_str()) {
                (Some(old), Some(new))
                    if matches!(difference.name.as_str(), "state" | "authority" | "kind") =>
                {
                    format!("{}: {old} → {new}", difference.name)
                }
                _ => difference.name,
            });
        let moved = (before.body.key != after.body.key).then(|| "key".to_owned());
        let [old, new] = words_of(before, after);
        self.report.changes.push(ImportChange {
            before: old,
            after: new,
            card: after.id,
            key: after.body.key.clone(),
            changed: moved.into_iter().chain(described).collect(),
        });
    }
}

/// What the two versions say: the first lines that differ, if they state the decision alike.
fn words_of(before: &Card, after: &Card) -> [String; 2] {
    let (mut old, mut new) = (before.body.headline(), after.body.headline());
    if old == new && before.body.text != after.body.text {
        let only_in = |one: &Card, other: &Card| {
            let theirs: std::collections::HashSet<&str> = other.body.text.lines().collect();
            one.body.text.lines().find(|line| !theirs.contains(line)).unwrap_or_default().to_owned()
        };
        (old, new) = (only_in(before, after), only_in(after, before));
    }
    // A long statement may differ only near its end.
    let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let from = if old == new || same < WORDS_BYTES / 2 {
        0
    } else {
        old.floor_char_boundary(same - WORDS_BYTES / 4)
    };
    [old, new].map(|words| {
        format!("{}{}", if from > 0 { "…" } else { "" }, text::excerpt(words.split_at(from).1, WORDS_BYTES))
    })
}
