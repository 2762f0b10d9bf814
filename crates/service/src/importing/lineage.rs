//! Which card an exported note belongs to, and which of the two is ahead.

use std::collections::{HashMap, HashSet};

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Body, Card, CardId, Cards, Link, Lookup, State};
use memcourt_formats::vault::{Content, Note, Version};
use memcourt_store::Snapshot;

use super::undo;
use crate::Result;

/// Ends the reason of an event that took a note in, so that the note's next edit is not a conflict.
const TAKEN_FROM: &str = " (note version ";
const EDITED_FROM: &str = ", edited from ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoteRelation {
    Same,
    /// The note was imported as it is, and the guard changed what it asked for.
    Repaired,
    CardAhead,
    NoteAhead,
    BothChanged,
}

/// The cards that have another ID in the notes, as when two people imported one record themselves.
#[derive(Default)]
pub struct Aliases {
    here: HashMap<CardId, CardId>,
    there: HashMap<CardId, CardId>,
}

impl Aliases {
    pub fn of(notes: &[(String, Note)], snapshot: &Snapshot) -> Result<Self> {
        let (mut aliases, ids) =
            (Self::default(), notes.iter().map(|(_, note)| note.id).collect::<HashSet<_>>());
        for (_, note) in notes {
            let own = match (snapshot.card(note.id)?, &note.details.key) {
                // The note waited as a request, and adopting that made its card.
                (Some(card), _) if card.body.motion.is_some() && card.state == State::Retired => {
                    snapshot.event(card.version.seq)?.envelope.subject()
                }
                (None, Some(key)) => {
                    let imported = note.details.imported.clone();
                    let name = Body { key: Some(key.clone()), imported, ..Body::default() }.source_name();
                    let with_same_file_name =
                        snapshot.load(&Lookup::Key(key.clone()), State::ALL, NO_LIMIT)?;
                    let is_its_own = |card: &&Card| name.is_none() || card.body.source_name() == name;
                    let living = with_same_file_name.iter().find(is_its_own).map(|card| card.id);
                    living.or(snapshot.forgotten_as(name.as_ref().unwrap_or(key))?)
                }
                _ => None,
            };
            if let Some(own) = own.filter(|own| !ids.contains(own) && !aliases.there.contains_key(own)) {
                aliases.here.insert(note.id, own);
                aliases.there.insert(own, note.id);
            }
        }
        Ok(aliases)
    }

    pub fn in_memory(&self, id: CardId) -> CardId {
        self.here.get(&id).copied().unwrap_or(id)
    }

    pub fn in_notes(&self, id: CardId) -> CardId {
        self.there.get(&id).copied().unwrap_or(id)
    }
}

/// Sees cards as their notes would show them.
pub struct Lineage<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub aliases: &'a Aliases,
}

impl Lineage<'_> {
    pub fn content(&self, card: &Card) -> Result<Content> {
        let links = card.links.iter().map(|link| Link { to: self.aliases.in_notes(link.to), ..*link });
        Ok(Content::of(card, self.lasting(links)?))
    }

    /// The links, short of those to forgotten cards, which no note shows.
    pub fn lasting(&self, links: impl Iterator<Item = Link>) -> Result<Vec<Link>> {
        let mut lasting = Vec::new();
        for link in links {
            let target = self.snapshot.card(self.aliases.in_memory(link.to))?;
            lasting.extend(target.is_none_or(|target| target.state != State::Forgotten).then_some(link));
        }
        Ok(lasting)
    }

    /// What the card has said, newest first, short of what was undone. Also the event that made it.
    pub fn versions(&self, card: &Card) -> Result<(Vec<Version>, u64)> {
        let (mut versions, mut card, mut restored) = (Vec::new(), card.clone(), None);
        loop {
            let version = Version::of(&self.content(&card)?);
            if restored.is_none_or(|restored| restored == version) {
                restored =
                    self.reason(&card)?.is_some_and(|reason| undo::is_undoing(&reason)).then_some(version);
                versions.extend((versions.last() != Some(&version)).then_some(version));
            }
            let Some(previous) = card.version.previous else { return Ok((versions, card.version.seq)) };
            card = self.snapshot.version(card.id, previous)?;
        }
    }

    /// The reason for the card's last change, as a person gave it. For a rejected card, it is that of its rejection.
    pub fn last_change(&self, card: &Card) -> Result<Option<String>> {
        let mut card = card.clone();
        while let Some(previous) = card.version.previous.filter(|_| card.state == State::Rejected) {
            let earlier = self.snapshot.version(card.id, previous)?;
            if earlier.state != State::Rejected {
                break;
            }
            card = earlier;
        }
        Ok(self.reason(&card)?.filter(|_| card.version.previous.is_some()).map(as_given))
    }

    fn reason(&self, card: &Card) -> Result<Option<String>> {
        Ok(self.snapshot.note(&*self.snapshot.event(card.version.seq)?)?.reason)
    }

    pub fn standing(&self, card: &Card, note: &Note) -> Result<NoteRelation> {
        let content = note.content.clone().with_links(self.lasting(note.content.links.iter().copied())?);
        let (ours, theirs) = (Version::of(&self.content(card)?), Version::of(&content));
        if ours.holds(theirs) {
            return Ok(NoteRelation::Same);
        }
        if card.is_withdrawn() {
            return Ok(NoteRelation::NoteAhead);
        }
        let in_card = self.versions(card)?.0;
        let mut in_note: Vec<Version> =
            [Version::of(&note.content)].into_iter().chain(note.versions.iter().copied()).collect();
        in_note.dedup();
        let card_has_seen = in_card.iter().any(|version| version.holds(theirs));
        let reason = self.reason(card)?.unwrap_or_default();
        if let Some((taken, base)) =
            taken_from(&reason).filter(|(_, base)| note.versions.first() == Some(base))
        {
            return Ok(match taken == in_note[0] {
                // A link's target has arrived since.
                true if self.content(card)?.links != content.links => NoteRelation::NoteAhead,
                true => NoteRelation::Repaired,
                // The edit was taken back, or this is an old copy.
                false if base == in_note[0] => NoteRelation::BothChanged,
                false => NoteRelation::NoteAhead,
            });
        }
        Ok(match (in_note.iter().any(|version| ours.holds(*version)), card_has_seen) {
            (true, false) => NoteRelation::NoteAhead,
            (false, true) => NoteRelation::CardAhead,
            (false, false) => NoteRelation::BothChanged,
            // One side went back to what it said before. It has been between the two more often.
            (true, true) => {
                let in_card =
                    in_card.iter().filter(|version| **version == ours || version.holds(theirs)).count();
                let in_note =
                    in_note.iter().filter(|version| **version == theirs || ours.holds(**version)).count();
                match in_note.cmp(&in_card) {
                    std::cmp::Ordering::Greater => NoteRelation::NoteAhead,
                    std::cmp::Ordering::Less => NoteRelation::CardAhead,
                    std::cmp::Ordering::Equal => NoteRelation::BothChanged,
                }
            }
        })
    }
}

/// A reason without the versions that [`reason_for`] adds.
pub fn as_given(reason: String) -> String {
    reason.rsplit_once(TAKEN_FROM).map(|(given, _)| given.to_owned()).unwrap_or(reason)
}

/// The reason for taking `note` in.
pub fn reason_for(note: &Note, given: &str) -> String {
    let version = Version::of(&note.content);
    let base = note.versions.first().filter(|base| **base != version);
    format!(
        "{given}{TAKEN_FROM}{version}{})",
        base.map(|base| format!("{EDITED_FROM}{base}")).unwrap_or_default()
    )
}

/// The version that was taken in, and the one that had been exported.
fn taken_from(reason: &str) -> Option<(Version, Version)> {
    let versions = reason.rsplit_once(TAKEN_FROM)?.1.strip_suffix(')')?;
    let (taken, base) = versions.split_once(EDITED_FROM).unwrap_or((versions, versions));
    taken.parse().ok().zip(base.parse().ok())
}
