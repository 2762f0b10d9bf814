//! Compares a question with cards by their meaning.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use memcourt_core::{Card, ErrorKind, Read, ReadError, Tier};
use memcourt_embed::{Embedding, Installed, Model, similarity};

use crate::{Doc, Index};

/// An installed embedding model. It is loaded on first use, and clones share it.
#[derive(Clone)]
pub struct Embedder(Arc<(Installed, OnceLock<Read<Model>>)>);

/// A question's vector.
pub struct Meaning<'a> {
    model: &'a str,
    vector: Embedding,
}

impl Embedder {
    pub fn installed(models: &Path) -> Option<Self> {
        memcourt_embed::installed(models).map(|installed| Self(Arc::new((installed, OnceLock::new()))))
    }

    pub fn name(&self) -> &str {
        self.0.0.name()
    }

    /// Names the vectors that it makes.
    pub fn id(&self) -> &str {
        self.0.0.id()
    }

    /// A vector for each card, as it is stored.
    pub fn embed(&self, cards: &[Card]) -> Read<Vec<Vec<u8>>> {
        let texts: Vec<String> = cards.iter().map(embedded_text).collect();
        let vectors = self.model()?.embed_documents(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        Ok(vectors.iter().map(Embedding::to_bytes).collect())
    }

    /// `None` if the model cannot read the question.
    pub fn meaning_of(&self, question: &str) -> Read<Option<Meaning<'_>>> {
        let model = self.model()?;
        Ok(model
            .can_read(question)
            .then(|| Meaning { model: self.id(), vector: model.embed_query(question) }))
    }

    fn model(&self) -> Read<&Model> {
        let (installed, model) = &*self.0;
        model
            .get_or_init(|| {
                Model::load(installed)
                    .map_err(|error| ReadError::Failed(ErrorKind::Failed, error.to_string().into()))
            })
            .as_ref()
            .map_err(ReadError::clone)
    }
}

impl Meaning<'_> {
    /// Each embedded card's similarity to the question, in `doc` order.
    pub(crate) fn similarities(&self, index: &dyn Index, tiers: &[Tier]) -> Read<Vec<(Doc, f32)>> {
        let mut all = Vec::new();
        for tier in tiers {
            index.each_vector(self.model, *tier, &mut |doc, stored| {
                all.push((doc, similarity(&self.vector, stored)))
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
