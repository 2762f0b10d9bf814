//! Works out what an export does to a folder of notes.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::LeftOut;
use memcourt_core::ledger::Act;
use memcourt_core::{Card, CardId, Kind, LinkType, Message, NextStep, State};
use memcourt_formats::vault::{self, Content, Details, Note, Successors, Version};
use memcourt_formats::{Reading, Skipped};

use crate::importing::lineage::{Aliases, Lineage, NoteRelation};
use crate::{Error, ReadView, Result};

/// How many versions a note lists. A teammate who is further behind reviews the change.
const VERSIONS_KEPT: usize = 12;

#[derive(Default)]
pub struct NotesPlan {
    /// Each note's path and text.
    pub notes: Vec<(String, String)>,
    pub index: String,
    pub kept: Vec<Skipped>,
}

/// `found` is what the folder holds. With `force`, every card replaces its note.
pub fn plan(view: &ReadView, found: &Reading, force: bool, without: &[LeftOut]) -> Result<NotesPlan> {
    let aliases = Aliases::of(&found.notes, &view.snapshot)?;
    let lineage = Lineage { snapshot: &view.snapshot, aliases: &aliases };
    let mut folder: BTreeMap<CardId, (String, Note)> =
        found.notes.iter().map(|entry| (entry.1.id, entry.clone())).collect();
    let unusable: HashMap<CardId, &Skipped> = found
        .skipped
        .iter()
        .filter_map(|file| Some((vault::id_in(vault::stem_of(&file.path))?, file)))
        .collect();
    let (mut plan, mut written) = (NotesPlan::default(), Vec::new());
    // Notes are committed, so they say what holds on this Git branch.
    let (mut cards, unmerged) = (view.exported(None)?, view.unmerged()?);
    cards.retain(|card| !unmerged.absent.contains(&card.id));
    let cards =
        Vec::from_iter(cards.into_iter().map(|card| unmerged.cards.get(&card.id).cloned().unwrap_or(card)));
    let left_out = left_out(&cards, without, view)?;
    for card in cards {
        let id = aliases.in_notes(card.id);
        if left_out.contains(&card.id) && !folder.contains_key(&id) {
            continue;
        }
        let (old, broken) = (folder.get(&id), unusable.get(&id));
        let path = old.map(|(path, _)| path).or(broken.map(|file| &file.path)).cloned();
        let mut old = old.map(|(_, note)| note);
        let standing = old.map(|old| lineage.standing(&card, old)).transpose()?;
        if card.state == State::Forgotten {
            // All that is left of it in the folder by now is a tombstone.
            old = None;
        } else if let Some(path) = path.as_ref().filter(|_| !force) {
            let reason = match old.zip(standing) {
                Some((old, standing)) => reason_to_keep(&card, old, standing),
                None => broken.map(|file| file.reason.clone()),
            };
            if let Some(reason) = reason {
                plan.kept.push(Skipped::new(path, reason));
                continue;
            }
        }
        let mut note = match old {
            // Teammates' memories differ in details, and their exports should not.
            Some(old) if standing == Some(NoteRelation::Same) && !old.is_edited() => {
                refreshed(old, &lineage)?
            }
            _ => note_for(&card, id, old, &lineage)?,
        };
        note.is_private = view.service.is_private;
        folder.insert(id, (path.unwrap_or_else(|| format!("{}.md", note.stem())), note));
        written.push(id);
    }
    let successors = successors_in(&folder);
    let superseded_from = |id| successors.get(id).and_then(|successors| successors.from);
    plan.index = vault::index(
        folder.iter().map(|(id, (path, note))| (path.as_str(), &note.content, superseded_from(id))),
        view.service.is_private,
    );
    plan.notes = render(&folder, &successors, &written);
    Ok(plan)
}

/// A card that another note links to stays in, or a teammate would lose the link.
fn left_out(cards: &[Card], without: &[LeftOut], view: &ReadView) -> Result<HashSet<CardId>> {
    let mut left_out = HashSet::new();
    for card in cards.iter().filter(|_| !without.is_empty()) {
        let is_copy = card.body.is_from_a_record()
            && !card.body.evidence.is_empty()
            && view.snapshot.event(card.version.seq)?.envelope.act == Act::Import;
        let sort = if card.kind == Kind::Handoff {
            Some(LeftOut::Handoffs)
        } else {
            is_copy.then_some(LeftOut::Copies)
        };
        left_out.extend(sort.filter(|sort| without.contains(sort)).map(|_| card.id));
    }
    let linked =
        Vec::from_iter(cards.iter().filter(|card| !left_out.contains(&card.id)).flat_map(|card| &card.links));
    left_out.retain(|id| linked.iter().all(|link| link.to != *id));
    Ok(left_out)
}

fn reason_to_keep(card: &Card, note: &Note, standing: NoteRelation) -> Option<Message> {
    match standing {
        _ if note.content.state == State::Forgotten => {
            Some("its card was forgotten elsewhere; forget it here too".into())
        }
        _ if !note.loose_links.is_empty() => {
            Some("it has a link that no card matches; mend or remove the link".into())
        }
        NoteRelation::NoteAhead => Some("it has changes that the memory lacks; import it first".into()),
        NoteRelation::BothChanged => {
            Some(Message::new("both it and its card have changed; import it").then(NextStep::Review))
        }
        NoteRelation::Repaired if card.state.is_pending() && !note.content.state.is_pending() => {
            Some(Message::new("its card waits for a person").then(NextStep::Review))
        }
        NoteRelation::Same | NoteRelation::Repaired | NoteRelation::CardAhead => None,
    }
}

/// The same note, short of its links to cards that have been forgotten since.
fn refreshed(old: &Note, lineage: &Lineage) -> Result<Note> {
    let mut note = old.clone();
    note.content.links = lineage.lasting(old.content.links.iter().copied())?;
    note.versions = recent([Version::of(&note.content)].into_iter().chain(old.versions.iter().copied()));
    Ok(note)
}

fn note_for(card: &Card, id: CardId, old: Option<&Note>, lineage: &Lineage) -> Result<Note> {
    let mut note = Note {
        id,
        seed: None,
        versions: Vec::new(),
        content: Content::of(card, []),
        details: Details::of(&card.body),
        last_change: None,
        reason: None,
        loose_links: Vec::new(),
        is_private: false,
    };
    if card.state == State::Forgotten {
        return Ok(note);
    }
    let (mut versions, first) = lineage.versions(card)?;
    if let Some(old) = old {
        // The note knows versions that this memory never held.
        let edited = Version::of(&old.content);
        let since = versions.iter().position(|version| version.holds(edited)).unwrap_or(1).max(1);
        versions.truncate(since);
        versions.extend(old.seed.map(|_| edited).into_iter().chain(old.versions.iter().copied()));
    }
    let made_by = lineage.snapshot.event(first)?.envelope.proposal.as_ref().map(|origin| origin.id);
    let seed = old.and_then(|old| old.seed).or(made_by).filter(|seed| CardId::of_proposal(seed) == id);
    note.seed =
        Some(seed.ok_or_else(|| {
            Error::failed(format!("card {id} was made by no proposal")).then(NextStep::Verify)
        })?);
    (note.content, note.last_change) = (lineage.content(card)?, lineage.last_change(card)?);
    note.versions = recent(versions);
    Ok(note)
}

fn recent(versions: impl IntoIterator<Item = Version>) -> Vec<Version> {
    let mut versions = Vec::from_iter(versions);
    versions.dedup();
    versions.truncate(VERSIONS_KEPT);
    versions
}

fn successors_in(folder: &BTreeMap<CardId, (String, Note)>) -> HashMap<CardId, Successors> {
    let mut all = HashMap::new();
    for (id, (_, Note { content, .. })) in folder {
        let in_force = !content.state.is_pending() && content.state != State::Rejected;
        for older in content.links.iter().filter(|link| in_force && link.kind == LinkType::Supersedes) {
            let known =
                all.entry(older.to).or_insert(Successors { cards: Vec::new(), from: content.valid_from });
            known.cards.push(*id);
            known.from = known.from.min(content.valid_from);
        }
    }
    all
}

fn render(
    folder: &BTreeMap<CardId, (String, Note)>,
    successors: &HashMap<CardId, Successors>,
    written: &[CardId],
) -> Vec<(String, String)> {
    let stem = |id: CardId| {
        folder.get(&id).map_or_else(|| id.to_string(), |(path, _)| vault::stem_of(path).to_owned())
    };
    let text = |id: &CardId| {
        let (path, note) = folder.get(id)?;
        Some((path.clone(), vault::render(note, successors.get(id).unwrap_or(&Successors::default()), &stem)))
    };
    written.iter().filter_map(text).collect()
}
