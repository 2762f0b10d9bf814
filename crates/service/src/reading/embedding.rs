//! Keeps cards' vectors up to date.

use memcourt_core::{Card, Cards};
use memcourt_search::{Embedder, Meaning};

use crate::{Result, Service};

/// Cards that are embedded, and then stored, at a time. An interrupted run loses one batch at most.
const BATCH: usize = 64;
/// A question embeds the cards that are still waiting, if they are this few.
const CAUGHT_UP_BY_A_QUESTION: usize = 8;

impl Service {
    pub fn embedder(&self) -> Option<&Embedder> {
        self.embedder.as_ref()
    }

    /// How many cards still need a vector. `None` without a model.
    pub fn unembedded(&self) -> Result<Option<usize>> {
        self.embedder.as_ref().map(|embedder| self.store.read()?.count_unembedded(embedder.id())).transpose()
    }

    /// Embeds the cards that need it, and says how many. After each batch `go_on` is told the count
    /// so far, and may stop the run. No lock is held while the model works.
    pub fn embed(&self, mut go_on: impl FnMut(usize) -> bool) -> Result<usize> {
        let Some(embedder) = &self.embedder else { return Ok(0) };
        let (mut after, mut done) = (0, 0);
        loop {
            let snapshot = self.store.read()?;
            let waiting = snapshot.unembedded(embedder.id(), after, BATCH)?;
            let Some((last, _)) = waiting.last() else { return Ok(done) };
            let cards =
                waiting.iter().map(|(_, id)| snapshot.require(*id)).collect::<Result<Vec<Card>, _>>()?;
            drop(snapshot);
            self.store
                .put_vectors(embedder.id(), &cards.iter().zip(embedder.embed(&cards)?).collect::<Vec<_>>())?;
            (after, done) = (*last, done + cards.len());
            if !go_on(done) {
                return Ok(done);
            }
        }
    }

    /// The question's vector, if a model can read it, and how many cards have none to compare it with.
    pub(crate) fn meaning_of(&self, question: &str) -> Result<(Option<Meaning<'_>>, Option<usize>)> {
        let Some((embedder, mut waiting)) = self.embedder.as_ref().zip(self.unembedded()?) else {
            return Ok((None, None));
        };
        // A store that is locked or read-only is searched as it is, and coverage says so.
        if (1..=CAUGHT_UP_BY_A_QUESTION).contains(&waiting)
            && self.store.without_waiting(|| self.embed(|_| false)).is_ok()
        {
            waiting = self.unembedded()?.unwrap_or_default();
        }
        Ok((embedder.meaning_of(question)?, (waiting > 0).then_some(waiting)))
    }
}
