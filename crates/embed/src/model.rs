//! Turns texts into vectors.

use std::path::Path;

use rayon::prelude::*;

use crate::encoder::Encoder;
use crate::manifest::{Pooling, Settings};
use crate::tokenizer::Tokenizer;
use crate::{Embedding, Installed, ModelError, similarity};

/// The length that small sentence models are trained to read; attention's cost grows with its square.
const MOST_TOKENS: usize = 256;
/// Enough rows to repay packing each weight matrix, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 384;
/// Models differ widely in how alike they find these, so a cosine means little until that is known.
const UNRELATED: [&str; 6] = [
    "The invoice is due on the first of the month.",
    "Her brother keeps bees behind the barn.",
    "Which compiler flag turns on warnings?",
    "The ferry does not sail in winter.",
    "How much salt goes into the dough?",
    "We painted the hall pale green.",
];

/// A loaded embedder, which threads can share. It reads the first 256 tokens of a text.
pub struct EmbeddingModel {
    encoder: Encoder,
    tokenizer: Tokenizer,
    settings: Settings,
}

impl EmbeddingModel {
    pub fn load(installed: &Installed) -> Result<Self, ModelError> {
        Self::open(&installed.folder, &installed.manifest.settings)
    }

    pub(crate) fn open(folder: &Path, settings: &Settings) -> Result<Self, ModelError> {
        let encoder = Encoder::open(folder, |_, tensor| Ok(tensor))?;
        Ok(Self {
            tokenizer: Tokenizer::open(folder, settings, encoder.vocabulary_size)?,
            encoder,
            settings: settings.clone(),
        })
    }

    /// Texts in a script that the model does not know all look alike to it, so their similarities mean nothing.
    pub fn can_read(&self, text: &str) -> bool {
        self.tokenizer.can_read(text)
    }

    pub fn embed_query(&self, question: &str) -> Result<Embedding, ModelError> {
        Ok(self.embed_batch(&[&self.tokens(&self.settings.query_prefix, question)?])?.remove(0))
    }

    /// One embedding for each text, in order, computed on every core.
    pub fn embed_documents(&self, texts: &[&str]) -> Result<Vec<Embedding>, ModelError> {
        let tokens: Vec<Vec<u32>> = texts
            .iter()
            .map(|text| self.tokens(&self.settings.document_prefix, text))
            .collect::<Result<_, _>>()?;
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|at| tokens[*at].len());
        let mut taken = 0;
        let batches = order.chunk_by(|_, next| {
            taken += 1;
            taken *= usize::from((taken + 1) * tokens[*next].len() <= BATCH_TOKENS);
            taken > 0
        });
        let embed = |batch: &[usize]| {
            self.embed_batch(&Vec::from_iter(batch.iter().map(|at| tokens[*at].as_slice())))
        };
        let embedded: Vec<Vec<Embedding>> =
            Vec::from_iter(batches).into_par_iter().map(embed).collect::<Result<_, _>>()?;
        let mut placed: Vec<_> = order.into_iter().zip(embedded.into_iter().flatten()).collect();
        placed.sort_by_key(|(at, _)| *at);
        Ok(placed.into_iter().map(|(_, embedding)| embedding).collect())
    }

    pub(crate) fn measure_unrelated_cosine(&self) -> Result<f32, ModelError> {
        let vectors = self.embed_documents(&UNRELATED)?;
        let cosines = vectors
            .iter()
            .enumerate()
            .flat_map(|(at, one)| vectors[..at].iter().map(|other| similarity(one, &other.to_bytes())));
        let cosines: Vec<f32> = cosines.collect();
        Ok((cosines.iter().sum::<f32>() / cosines.len() as f32).clamp(0.0, 0.9))
    }

    fn tokens(&self, prefix: &str, text: &str) -> Result<Vec<u32>, ModelError> {
        let tokens =
            self.tokenizer.tokens(&[prefix, text].concat(), MOST_TOKENS.min(self.encoder.most_tokens) - 2)?;
        Ok([&[self.tokenizer.start], tokens.as_slice(), &[self.tokenizer.end]].concat())
    }

    fn embed_batch(&self, texts: &[&[u32]]) -> Result<Vec<Embedding>, ModelError> {
        let pooled = self.encoder.encode(texts)?.into_iter().map(|states| {
            let vector = match self.settings.pooling {
                Pooling::Mean => states.sum(0)?,
                Pooling::FirstToken => states.get(0)?,
            };
            Ok(Embedding::quantised(&vector.to_vec1()?))
        });
        pooled.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Fixture, POSITIONS};

    #[test]
    fn a_text_embeds_the_same_alone_and_in_any_batch() {
        let model = Fixture::new().load();
        let texts: Vec<_> = (0..300).map(|n| "red ".repeat(n % 7) + &"blue green ".repeat(n % 4)).collect();
        let together = model.embed_documents(&texts.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
        assert_eq!(together.len(), texts.len());
        for (text, embedding) in texts.iter().zip(&together) {
            assert!(
                similarity(&model.embed_query(text).unwrap(), &embedding.to_bytes()) > 0.9999,
                "{text:?}"
            );
        }
        assert!(similarity(&together[0], &together[1].to_bytes()) < 0.999);
        assert_eq!(model.embed_documents(&[]).unwrap(), []);
    }

    #[test]
    fn a_long_text_is_cut_to_the_positions_the_model_has() {
        let model = Fixture::new().load();
        let full = "red ".repeat(POSITIONS - 2);
        assert_eq!(model.embed_query(&format!("{full} blue")).unwrap(), model.embed_query(&full).unwrap());
        assert_ne!(
            model.embed_query(&"red ".repeat(POSITIONS - 3)).unwrap(),
            model.embed_query(&full).unwrap()
        );
    }

    #[test]
    fn unaligned_weights_give_the_same_vectors() {
        let fixture = Fixture::new();
        let aligned = fixture.load().embed_query("red blue").unwrap();
        fixture.write_weights(1);
        assert_eq!(fixture.load().embed_query("red blue").unwrap(), aligned);
    }
}
