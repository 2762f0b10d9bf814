//! Retires the cards that a file's other cards have taken the place of.

use std::collections::HashSet;

use memcourt_core::card::Imported;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Action, Card, Cards, Draft, Lookup, Proposal, State};

use super::origins::{file_of, is_named_after};
use super::reconcile::Import;
use crate::writing::transaction::WriteTransaction;
use crate::{Result, evidence};

impl Import<'_> {
    /// A rule that was reworded has another key, and its old wording must not stay in force.
    pub fn retire_removed_rules(&mut self, file: &str, transaction: &mut WriteTransaction) -> Result<()> {
        let cards = self.no_longer_stated(file, transaction)?;
        self.retire(cards, file, "Its file no longer states it.", transaction)
    }

    /// A stored card may hold a whole log, or a whole list, that is now read entry by entry. An entry that has been taken out of
    /// a log is another matter: it is stale, and waits for a person.
    pub fn retire_what_was_split(&mut self, file: &str, transaction: &mut WriteTransaction) -> Result<()> {
        let (mut cards, files) = (self.no_longer_stated(file, transaction)?, evidence::Files::default());
        let is_still_there = |card: &Card| {
            let cited = self.service.root().zip(card.body.evidence.first());
            card.body.key.as_deref() == Some(file)
                || cited.is_some_and(|(root, cited)| {
                    cited.lines.is_none() || !files.check(root, cited, false).has_drifted()
                })
        };
        cards.retain(is_still_there);
        self.retire(cards, file, "Its file is now read entry by entry.", transaction)
    }

    fn no_longer_stated(&self, file: &str, transaction: &WriteTransaction) -> Result<Vec<Card>> {
        let former = self.moved_from.get(file).map_or(file, String::as_str);
        let mut cards = Vec::new();
        for path in HashSet::from([file, former]) {
            cards.extend(transaction.snapshot().load(
                &Lookup::Cites(path.to_owned()),
                &[State::Current],
                NO_LIMIT,
            )?);
        }
        // The note of what stood between a log's entries cites nothing.
        let uncited =
            transaction.snapshot().load(&Lookup::Key(file.to_owned()), &[State::Current], 1)?.into_iter();
        cards.extend(uncited.filter(|card| card.body.evidence.is_empty() && file_of(card).is_none()));
        let is_removed = |key: &str| {
            (is_named_after(key, file) || is_named_after(key, former)) && !self.by_key.contains_key(key)
        };
        cards.retain(|card| {
            card.body.key.as_deref().is_some_and(is_removed)
                && card.body.import() != Some(self.batch)
                && !self.is_behind(card, file)
        });
        Ok(cards)
    }

    fn retire(
        &mut self,
        cards: Vec<Card>,
        file: &str,
        cause: &str,
        transaction: &mut WriteTransaction,
    ) -> Result<()> {
        // Each now rests on the file as it is, which another branch may not have yet.
        let now = self
            .service
            .root()
            .filter(|_| !cards.is_empty())
            .and_then(|root| evidence::cite(root, file).ok());
        for card in cards {
            let mut draft = Draft { state: State::Retired, ..Draft::of(&card) };
            let removed = |last| Imported {
                batch: self.batch,
                digest: Imported::removed(),
                state: State::Retired,
                ..last
            };
            draft.body.imported = draft.body.imported.map(removed);
            (draft.body.evidence, draft.body.git) = (Vec::from_iter(now.clone()), self.git.clone());
            let proposal = self
                .service
                .propose(Action::Import { card: Some(card.id), draft }, Some(self.why.unwrap_or(cause)))?;
            let (entry, _) =
                transaction.submit(self.actor, Proposal { batch: Some(self.batch), ..proposal })?;
            self.count(file.to_owned(), State::Retired, Some(&card), entry);
        }
        Ok(())
    }
}
