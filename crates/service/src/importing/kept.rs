//! What was decided in the memory, and so outlasts a change to the card's record.

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::record::CATEGORY_FIELD;
use memcourt_core::{Body, Card, CardPart, Cards, Draft, FieldValue, Link, LinkType, Lookup, State};
use memcourt_store::Snapshot;

use super::reconcile::Import;
use crate::Result;

impl Import<'_> {
    /// Mending a typo in a file must not undo a rejection, a link or a scope that was set here.
    pub fn keep_what_was_decided_here(
        &self,
        card: &Card,
        draft: &mut Draft,
        snapshot: &Snapshot,
    ) -> Result<()> {
        let last = card.body.imported.as_ref();
        // What only an agent vouched for is replaced whole by a person's import.
        if draft.authority.is_some_and(|authority| authority > card.standing) {
            return Ok(());
        }
        if last.is_some_and(|last| last.state == draft.state) {
            draft.state = card.state;
        }
        if draft.state == State::Current && self.is_still_superseded(card, snapshot)? {
            draft.state = State::Superseded;
        }
        // An upload comes without the files around it, so a link that it lacks may only be out of its sight.
        let is_kept = |link: &&Link| self.is_uploaded || last.is_none_or(|last| !last.links.contains(link));
        let kept =
            Vec::from_iter(card.links.iter().filter(is_kept).filter(|link| !draft.links.contains(link)));
        draft.links.extend(kept);
        draft.priority = card.priority;
        let (body, old) = (&mut draft.body, &card.body);
        let category = body.fields.get(CATEGORY_FIELD);
        let old_topic = old.topic.clone().filter(|topic| category != Some(&FieldValue::Text(topic.clone())));
        body.topic = body.topic.take().or(old_topic);
        // A first day that came from the record's own date moves with that date.
        let first_day = old.valid_from.filter(|from| old.date != Some(*from) || old.date == body.date);
        (body.valid_from, body.valid_until) =
            (body.valid_from.or(first_day), body.valid_until.or(old.valid_until));
        // What a file gave follows the file, and what was set here stays.
        let set_here = set_here(card, snapshot)?;
        for (part, new, now) in [
            (CardPart::Scope, &mut body.scope, &old.scope),
            (CardPart::Forbid, &mut body.forbid, &old.forbid),
            (CardPart::ForbidCommand, &mut body.forbid_command, &old.forbid_command),
        ] {
            if set_here.contains(&part) {
                new.clone_from(now);
            }
        }
        Ok(())
    }

    /// Whether a card supersedes this one, and will still do so when the import is over.
    fn is_still_superseded(&self, card: &Card, snapshot: &Snapshot) -> Result<bool> {
        let link = Link { to: card.id, kind: LinkType::Supersedes };
        let successors = snapshot.load(
            &Lookup::LinksTo(link.kind, card.id),
            &[State::Current, State::Superseded],
            NO_LIMIT,
        )?;
        Ok(successors.iter().any(|successor| {
            let was_stated = successor.body.imported.as_ref().is_some_and(|last| last.links.contains(&link));
            let key = successor.body.key.as_deref().filter(|_| was_stated && !self.is_uploaded);
            let record = key.and_then(|key| self.by_key.get(key));
            if record.is_none() && key.is_some_and(|key| self.overflows.iter().any(|rows| rows.has_key(key)))
            {
                return false;
            }
            let names_it =
                |(kind, key): &(LinkType, String)| *kind == link.kind && Some(key) == card.body.key.as_ref();
            record.is_none_or(|record| {
                matches!(record.state, State::Current | State::Superseded)
                    && record.links.iter().any(names_it)
            })
        }))
    }
}

/// Which of the card's scope and patterns were last changed by something other than its record.
fn set_here(card: &Card, snapshot: &Snapshot) -> Result<Vec<CardPart>> {
    let parts = |body: &Body| {
        [
            (CardPart::Scope, body.scope.clone()),
            (CardPart::Forbid, body.forbid.clone()),
            (CardPart::ForbidCommand, body.forbid_command.clone()),
        ]
    };
    let digest = |card: &Card| card.body.imported.as_ref().map(|last| last.digest);
    let (mut later, mut found) = (card.clone(), Vec::new());
    while let Some(earlier) = later.version.previous.map(|seq| snapshot.version(card.id, seq)).transpose()? {
        let changed =
            parts(&earlier.body).into_iter().zip(parts(&later.body)).filter(|(then, now)| then != now);
        found.extend(changed.map(|((part, _), _)| part).filter(|_| digest(&earlier) == digest(&later)));
        later = earlier;
    }
    // It may have been written here first, and matched with a record afterwards.
    let own = parts(&later.body)
        .into_iter()
        .filter(|(_, items)| !items.is_empty() && !later.body.is_from_a_record());
    Ok(found.into_iter().chain(own.map(|(part, _)| part)).collect())
}

/// The card's text as it was last imported, if a person has corrected it since.
pub fn text_before_correction(card: &Card, snapshot: &Snapshot) -> Result<Option<String>> {
    let (mut imported, mut by_person) = (card.clone(), false);
    while let Some(previous) = imported.version.previous.filter(|_| card.body.imported.is_some()) {
        let earlier = snapshot.version(card.id, previous)?;
        if earlier.body.imported != imported.body.imported {
            break;
        }
        by_person |= earlier.body.text != imported.body.text
            && snapshot.event(imported.version.seq)?.envelope.actor.is_person();
        imported = earlier;
    }
    Ok((by_person && imported.body.text != card.body.text).then(|| imported.body.text.clone()))
}
