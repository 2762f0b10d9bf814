//! Compares a question with cards by their meaning.

use memcourt_core::{Card, Read, Tier};
use memcourt_embed::{Embedding, EmbeddingModel, similarity};

use crate::models::failed;
use crate::{Doc, Embedder, Index};

/// The vector of a question or a card.
pub struct Meaning<'a> {
    embedder: &'a Embedder,
    vector: Embedding,
}

impl Embedder {
    /// A vector for each card, as it is stored.
    pub fn embed(&self, cards: &[Card]) -> Read<Vec<Vec<u8>>> {
        let texts: Vec<String> = cards.iter().map(embedded_text).collect();
        let vectors = self
            .load(EmbeddingModel::load)?
            .embed_documents(&Vec::from_iter(texts.iter().map(String::as_str)));
        Ok(vectors.map_err(failed)?.iter().map(Embedding::to_bytes).collect())
    }

    /// `None` if the model cannot read the question.
    pub fn meaning_of(&self, question: &str) -> Read<Option<Meaning<'_>>> {
        let model = self.load(EmbeddingModel::load)?;
        let vector =
            model.can_read(question).then(|| model.embed_query(question)).transpose().map_err(failed)?;
        Ok(vector.map(|vector| Meaning { embedder: self, vector }))
    }

    /// From the card's `stored` vector, if it has one.
    pub fn meaning_of_card(&self, card: &Card, stored: Option<&[u8]>) -> Read<Option<Meaning<'_>>> {
        match stored.and_then(Embedding::from_bytes) {
            Some(vector) => Ok(Some(Meaning { embedder: self, vector })),
            None => self.meaning_of(&embedded_text(card)),
        }
    }
}

impl Meaning<'_> {
    /// Each embedded card's similarity to it, in `doc` order: 1 for the same text, and about 0 for an unrelated one.
    pub(crate) fn similarities(&self, index: &dyn Index, tiers: &[Tier]) -> Read<Vec<(Doc, f32)>> {
        let (mut all, floor) = (Vec::new(), self.embedder.installed.unrelated_cosine());
        for tier in tiers {
            index.each_vector(self.embedder.id(), *tier, &mut |doc, stored| {
                all.push((doc, (similarity(&self.vector, stored) - floor) / (1.0 - floor)))
            })?;
        }
        all.sort_by_key(|(doc, _)| *doc);
        Ok(all)
    }
}

fn embedded_text(card: &Card) -> String {
    let body = &card.body;
    let topic = body.topic.as_ref().map(|topic| topic.replace(['/', '-', '_'], " "));
    let names = topic.iter().chain(&body.title).map(String::as_str);
    names.chain([body.statement()]).collect::<Vec<_>>().join(". ")
}
