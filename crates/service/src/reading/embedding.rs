//! Search by meaning: keeps cards' vectors up to date, and compares a question with them.

use std::sync::{Arc, OnceLock};

use memcourt_core::{Card, Cards, Tier};
use memcourt_embed::{Embedding, Installed, Model, similarity};
use memcourt_store::{Doc, Snapshot};

use crate::{Error, Home, Result, Service};

/// Cards that are embedded, and then stored, at a time. An interrupted run loses one batch at most.
const BATCH: usize = 64;
/// A question embeds the cards that are still waiting, if they are this few.
const CAUGHT_UP_BY_A_QUESTION: usize = 8;

/// An installed embedding model. It is loaded on first use, and clones share it.
#[derive(Clone)]
pub struct Embedder(Arc<(Installed, OnceLock<Result<Model>>)>);

/// A question's vector.
pub(crate) struct Meaning<'a> {
    model: &'a str,
    vector: Embedding,
}

impl Embedder {
    pub fn installed(home: &Home) -> Option<Self> {
        memcourt_embed::installed(home.models()).map(|installed| Self(Arc::new((installed, OnceLock::new()))))
    }

    pub fn name(&self) -> &str {
        self.0.0.name()
    }

    fn id(&self) -> &str {
        self.0.0.id()
    }

    fn model(&self) -> Result<&Model> {
        let (installed, model) = &*self.0;
        model
            .get_or_init(|| Model::load(installed).map_err(|error| Error::failed(error.to_string())))
            .as_ref()
            .map_err(Error::clone)
    }
}

impl Meaning<'_> {
    /// Each embedded card's similarity to the question, in `doc` order.
    pub fn similarities(&self, snapshot: &Snapshot, tiers: &[Tier]) -> Result<Vec<(Doc, f32)>> {
        let mut all = Vec::new();
        for tier in tiers {
            snapshot.each_vector(self.model, *tier, |doc, stored| {
                all.push((doc, similarity(&self.vector, stored)))
            })?;
        }
        all.sort_by_key(|(doc, _)| *doc);
        Ok(all)
    }
}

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
            let texts: Vec<String> = cards.iter().map(embedded_text).collect();
            let vectors =
                embedder.model()?.embed_documents(&texts.iter().map(String::as_str).collect::<Vec<_>>());
            self.store.put_vectors(
                embedder.id(),
                &cards.iter().zip(vectors.iter().map(Embedding::to_bytes)).collect::<Vec<_>>(),
            )?;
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
        let model = embedder.model()?;
        let meaning = model
            .can_read(question)
            .then(|| Meaning { model: embedder.id(), vector: model.embed_query(question) });
        Ok((meaning, (waiting > 0).then_some(waiting)))
    }
}

fn embedded_text(card: &Card) -> String {
    let body = &card.body;
    let topic = body.topic.as_ref().map(|topic| topic.replace(['/', '-', '_'], " "));
    let names = topic.iter().chain(&body.title).map(String::as_str);
    names.chain([body.statement()]).collect::<Vec<_>>().join(". ")
}
