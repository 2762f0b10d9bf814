//! Takes exported notes back in: a new one as a card with the same ID, an edit as a correction.

use memcourt_core::card::Imported;
use memcourt_core::{Action, Card, CardId, Cards, Draft, EventId, Link, Message, NextStep, Proposal, State};
use memcourt_formats::Skipped;
use memcourt_formats::vault::Note;

use super::lineage::{Aliases, Lineage, NoteRelation, reason_for};
use super::order;
use super::reconcile::Import;
use crate::writing::transaction::WriteTransaction;
use crate::{Result, exporting::copies};

impl Import<'_> {
    pub fn take_notes(
        &mut self,
        mut notes: Vec<(String, Note)>,
        transaction: &mut WriteTransaction,
        progress: &dyn Fn(usize),
    ) -> Result<()> {
        // As they most likely came about: a person's card may outrank an agent's, and not the reverse.
        notes.sort_by_key(|(_, note)| (note.content.authority, note.content.date));
        let aliases = Aliases::of(&notes, transaction.snapshot())?;
        if !notes.is_empty() {
            let erased = copies::erased_in(transaction.snapshot())?;
            for (_, note) in &mut notes {
                copies::without_erased_topic(note, &erased, aliases.in_memory(note.id));
            }
        }
        let ordered = order::targets_first(
            &notes,
            |(_, note)| Some(note.id),
            |(_, note)| note.content.links.iter().map(|link| link.to),
        );
        let mut incomplete = Vec::new();
        for (done, (path, note)) in ordered.into_iter().enumerate() {
            let (links, missing) = links_of(note, &aliases, transaction)?;
            self.take_note(path, note, links, &aliases, transaction)?;
            incomplete.extend((!missing.is_empty() || !note.loose_links.is_empty()).then_some((
                path,
                note,
                missing.len(),
            )));
            progress(done + 1);
        }
        // Notes that name each other can be linked only once both have cards.
        for (path, note, were_missing) in incomplete {
            let (links, missing) = links_of(note, &aliases, transaction)?;
            let card = transaction.snapshot().card(aliases.in_memory(note.id))?;
            let is_ours = |card: &Card| card.body.motion.is_none() && card.body.import() == Some(self.batch);
            if let Some(card) = card.filter(|card| missing.len() < were_missing && is_ours(card)) {
                let action =
                    Action::Import { card: Some(card.id), draft: Draft { links, ..Draft::of(&card) } };
                transaction.submit(self.actor, self.proposal(action, path, note)?)?;
            }
            let named = missing.iter().map(|link| (link.kind, link.to.to_string()));
            for (kind, name) in named.chain(note.loose_links.iter().cloned()) {
                self.report.warnings.push(format!("{path}: it {kind} `{name}`, which is no exported card that is in the memory; the link is left out").into());
            }
        }
        Ok(())
    }

    fn take_note(
        &mut self,
        path: &str,
        note: &Note,
        links: Vec<Link>,
        aliases: &Aliases,
        transaction: &mut WriteTransaction,
    ) -> Result<()> {
        let snapshot = transaction.snapshot();
        let card = snapshot.card(aliases.in_memory(note.id))?;
        if self.is_settled(path, note, card.as_ref()) {
            return Ok(());
        }
        let standing =
            card.as_ref().map(|card| Lineage { snapshot, aliases }.standing(card, note)).transpose()?;
        let before = card.as_ref().filter(|card| !card.is_withdrawn());
        if let Some(card) =
            before.filter(|card| card.authority < note.content.authority && self.actor.is_person())
        {
            let (id, ours) = (card.id, card.authority);
            self.report.warnings.push(
                Message::new(format!("{path}: a file cannot raise a card's authority, so it stays `{ours}`"))
                    .then(NextStep::ShowCard { card: id }),
            );
        }
        let mut draft = note.draft(card.as_ref().map(|card| &*card.body));
        let is_as_it_was = standing == Some(NoteRelation::NoteAhead)
            && card.as_ref().is_some_and(|card| {
                says_the_same(card, &draft, &links) && card.authority <= note.content.authority
            });
        if is_as_it_was
            || matches!(standing, Some(NoteRelation::Same | NoteRelation::Repaired | NoteRelation::CardAhead))
        {
            self.report.unchanged += 1;
            return Ok(());
        }
        draft.links = links;
        let ceiling =
            before.map_or(self.actor.authority(), |card| card.authority.min(self.actor.authority()));
        draft.authority = Some(note.content.authority.min(ceiling));
        // A card that came from a record keeps what that said, so importing the record again undoes nothing.
        let of_note = || Imported {
            batch: self.batch,
            digest: Imported::of_a_note(),
            state: draft.state,
            links: draft.links.clone(),
            file: None,
        };
        let last = before.map_or(&note.details.imported, |card| &card.body.imported);
        let last = last.clone().filter(|_| draft.body.key.is_some());
        draft.body.imported = Some(Imported { batch: self.batch, ..last.unwrap_or_else(of_note) });

        let target = match &card {
            None if draft.state == State::Rejected => self.propose_first(path, note, &draft, transaction)?,
            card => card.as_ref().map(|card| card.id),
        };
        let stated = draft.state;
        let mut proposal = self.proposal(Action::Import { card: target, draft }, path, note)?;
        proposal.id = note.seed.filter(|_| target.is_none()).unwrap_or(proposal.id);
        if let Some(id) = target.filter(|_| standing == Some(NoteRelation::BothChanged)) {
            // Whatever version its writer saw, it is not the one in force, so the guard holds it.
            (proposal.saw, proposal.is_deferred) = ([(id, EventId::default())].into(), true);
            self.report.warnings.push(
                Message::new(format!("{path}: both it and card {id} have changed, so choose between them"))
                    .then(NextStep::Review),
            );
        }
        let (entry, _) = transaction.submit(self.actor, proposal)?;
        self.count(path.to_owned(), stated, card.as_ref(), entry);
        Ok(())
    }

    /// What was rejected had been proposed, and only a proposal may name a card that outranks it.
    fn propose_first(
        &self,
        path: &str,
        note: &Note,
        draft: &Draft,
        transaction: &mut WriteTransaction,
    ) -> Result<Option<CardId>> {
        let Some(seed) = note.seed.filter(|_| self.actor.is_person()) else { return Ok(None) };
        let action = Action::Import { card: None, draft: Draft { state: State::Proposed, ..draft.clone() } };
        let (entry, _) =
            transaction.submit(self.actor, Proposal { id: seed, ..self.proposal(action, path, note)? })?;
        Ok(entry.cards.first().map(|card| card.id))
    }

    /// Deals with a note whose card is forgotten, here or there, or is only a request.
    fn is_settled(&mut self, path: &str, note: &Note, card: Option<&Card>) -> bool {
        let is_tombstone = note.content.state == State::Forgotten;
        let mut skip = |reason: Message| self.report.skipped.push(Skipped::new(path, reason));
        match card {
            None if !is_tombstone => return false,
            None => skip("its card was forgotten".into()),
            Some(card) if card.state == State::Forgotten && is_tombstone => self.report.unchanged += 1,
            Some(card) if card.state == State::Forgotten => {
                skip("its card was forgotten; export again to remove its words".into());
            }
            Some(card) if is_tombstone => skip(
                Message::new("its card was forgotten where it was exported")
                    .then(NextStep::Forget { card: card.id }),
            ),
            Some(card) if card.body.motion.is_none() => return false,
            Some(card) if card.state.is_pending() => self.report.held += 1,
            Some(card) => skip(format!("it was turned down as proposal {}", card.id).into()),
        }
        true
    }

    fn proposal(&self, action: Action, path: &str, note: &Note) -> Result<Proposal> {
        let given = match note.is_edited() {
            true => {
                note.reason.as_deref().or(self.why).map_or_else(|| format!("Edited in {path}"), str::to_owned)
            }
            false => note.last_change.clone().unwrap_or_else(|| format!("Imported from {path}")),
        };
        Ok(Proposal {
            batch: Some(self.batch),
            ..self.service.propose(action, Some(&reason_for(note, &given)))?
        })
    }
}

/// The note's links as this memory can hold them, and those whose cards it lacks.
fn links_of(
    note: &Note,
    aliases: &Aliases,
    transaction: &WriteTransaction,
) -> Result<(Vec<Link>, Vec<Link>)> {
    let (mut links, mut missing) = (Vec::new(), Vec::new());
    for link in &note.content.links {
        match transaction.snapshot().card(aliases.in_memory(link.to))? {
            Some(target) if target.state == State::Forgotten => {}
            Some(target) if target.body.motion.is_none() => links.push(Link { to: target.id, ..*link }),
            _ => missing.push(*link),
        }
    }
    Ok((links, missing))
}

/// True when all that the note adds is links to cards that are still missing.
fn says_the_same(card: &Card, draft: &Draft, links: &[Link]) -> bool {
    (card.kind, card.state, card.priority, &*card.body)
        == (draft.kind, draft.state, draft.priority, &draft.body)
        && card.links.len() == links.len()
        && links.iter().all(|link| card.links.contains(link))
}
