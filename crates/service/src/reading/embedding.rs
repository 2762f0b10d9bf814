//! Keeps cards' vectors up to date.

use memcourt_core::{Card, Cards, Read};
use memcourt_search::{Embedder, Meaning, Models};

use crate::{ReadView, Result, Service};

/// Cards that are embedded, and then stored, at a time. An interrupted run loses one batch at most.
const BATCH: usize = 128;
/// A question or a write embeds the cards that are still waiting, if they are this few.
const CAUGHT_UP_ON_THE_SPOT: usize = 32;
/// The same, for a hook.
const CAUGHT_UP_IN_A_HURRY: usize = 2;

impl Service {
    pub fn models(&self) -> Option<&Models> {
        self.models.as_ref()
    }

    /// How many cards still need a vector. `None` without a model.
    pub fn unembedded(&self) -> Result<Option<usize>> {
        self.models().map(|models| self.store.read()?.count_unembedded(models.embedder().id())).transpose()
    }

    /// Embeds the cards that need it, and says how many. After each batch `go_on` is told the count
    /// so far, and may stop the run. No lock is held while the model works.
    pub fn embed(&self, mut go_on: impl FnMut(usize) -> bool) -> Result<usize> {
        let Some(embedder) = self.models().map(Models::embedder) else { return Ok(0) };
        let (mut after, mut done) = (self.store.read()?.embedded_up_to(embedder.id())?, 0);
        loop {
            let snapshot = self.store.read()?;
            let waiting = snapshot.unembedded(embedder.id(), after, BATCH)?;
            let cards =
                waiting.iter().map(|(_, id)| snapshot.require(*id)).collect::<Result<Vec<Card>, _>>()?;
            drop(snapshot);
            if let Some((last, _)) = waiting.last() {
                self.store.put_vectors(
                    embedder.id(),
                    &cards.iter().zip(embedder.embed(&cards)?).collect::<Vec<_>>(),
                )?;
                (after, done) = (*last, done + cards.len());
            }
            if waiting.len() < BATCH {
                return self.store.drop_vectors_of_other_models(embedder.id()).map(|()| done);
            }
            if !go_on(done) {
                return Ok(done);
            }
        }
    }

    /// Embeds the last few cards. A store that is locked or read-only is searched as it is, and coverage says so.
    pub(crate) fn catch_up_on_vectors(&self) -> Result<()> {
        for service in self.ledgers() {
            let most = if service.models().is_some_and(Models::is_hurried) {
                CAUGHT_UP_IN_A_HURRY
            } else {
                CAUGHT_UP_ON_THE_SPOT
            };
            if service.unembedded()?.is_some_and(|waiting| (1..=most).contains(&waiting)) {
                service.store.without_waiting(|| service.embed(|_| false)).ok();
            }
        }
        Ok(())
    }
}

impl<'a> ReadView<'a> {
    /// The embedder that has the most of this ledger's cards, and how many it lacks.
    pub(crate) fn embedder(&self) -> Read<Option<(&'a Embedder, usize)>> {
        let Some(models) = self.service.models().filter(|models| models.is_in_time()) else {
            return Ok(None);
        };
        if let Some(chosen) = self.chosen_embedder.get() {
            return Ok(Some(*chosen));
        }
        let lacking = |embedder: &'a Embedder| {
            self.snapshot.count_unembedded(embedder.id()).map(|count| (embedder, count))
        };
        let new = lacking(models.embedder())?;
        let former = models.former_embedder().filter(|_| new.1 > 0).map(lacking).transpose()?;
        Ok(Some(
            *self.chosen_embedder.get_or_init(|| former.filter(|former| former.1 < new.1).unwrap_or(new)),
        ))
    }

    pub(crate) fn meaning_of_card(&self, card: &Card) -> Read<Option<Meaning<'a>>> {
        let Some((embedder, _)) = self.embedder()? else { return Ok(None) };
        embedder.meaning_of_card(card, self.snapshot.vector(embedder.id(), card.id)?.as_deref())
    }

    /// Embeds the question, and says how many cards have no vector to compare it with.
    pub(crate) fn embed_question(&mut self, question: &str) -> Read<usize> {
        let beside =
            self.beside.iter_mut().map(|other| other.embed_question(question)).sum::<Read<usize>>()?;
        let Some((embedder, lacking)) = self.embedder()? else { return Ok(beside) };
        self.meaning = embedder.meaning_of(question)?;
        Ok(beside + lacking.saturating_sub(self.pulled.len()))
    }
}
