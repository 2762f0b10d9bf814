//! Compares a question with cards by their meaning.

use memcourt_core::{Card, Read, Tier};
use memcourt_embed::{Embedding, EmbeddingModel, similarity};

use crate::constants::COMPARED_IN_FULL;
use crate::models::failed;
use crate::sketch;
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
    /// 1 for the same text, and about 0 for an unrelated one. `None` for a card that has no vector.
    pub(crate) fn similarity(&self, index: &dyn Index, doc: Doc) -> Read<Option<f32>> {
        let floor = self.embedder.installed.unrelated_cosine();
        let stored = index.vector_of(self.embedder.id(), doc)?;
        Ok(stored.map(|stored| (similarity(&self.vector, &stored) - floor) / (1.0 - floor)))
    }

    /// The `count` nearest that `passes` lets through, among those whose sketches look nearest.
    pub(crate) fn nearest(
        &self,
        index: &dyn Index,
        tiers: &[Tier],
        count: usize,
        passes: &dyn Fn(Doc) -> bool,
    ) -> Read<Vec<(Doc, f32)>> {
        let (values, most) = (self.vector.values(), COMPARED_IN_FULL.max(count));
        let (mut likely, mut least) = (Vec::new(), f32::MIN);
        for tier in tiers {
            index.each_sketch(self.embedder.id(), *tier, &mut |first, sketch| {
                sketch::estimate(&values, first, sketch, |doc, estimate| {
                    likely.extend((estimate > least && passes(doc)).then_some((doc, estimate)))
                });
                if likely.len() > 2 * most {
                    least = keep_highest(&mut likely, most);
                }
            })?;
        }
        keep_highest(&mut likely, most);
        likely.sort_unstable_by_key(|(doc, _)| *doc);
        let mut nearest = Vec::new();
        for (doc, _) in likely {
            nearest.extend(self.similarity(index, doc)?.map(|similarity| (doc, similarity)));
        }
        keep_highest(&mut nearest, count);
        Ok(nearest)
    }
}

/// Gives the highest that was dropped.
fn keep_highest(scored: &mut Vec<(Doc, f32)>, count: usize) -> f32 {
    let dropped =
        (scored.len() > count).then(|| scored.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1)).1.1);
    scored.truncate(count);
    dropped.unwrap_or(f32::MIN)
}

fn embedded_text(card: &Card) -> String {
    let body = &card.body;
    let topic = body.topic.as_ref().map(|topic| topic.replace(['/', '-', '_'], " "));
    let names = topic.iter().chain(&body.title).map(String::as_str);
    names.chain([body.statement()]).collect::<Vec<_>>().join(". ")
}
