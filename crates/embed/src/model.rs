use std::path::Path;
use std::sync::Mutex;
use std::thread;

use crate::bert::Bert;
use crate::install::{Pooling, Settings, VOCABULARY, read_text};
use crate::tokenizer::Tokenizer;
use crate::{Embedding, Installed, ModelError, math};

/// The length that small sentence models are trained to read; attention's cost grows with its square.
const MAX_TOKENS: usize = 256;
/// Enough rows to repay packing each weight matrix, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 512;
/// About as much text as the model reads.
const SAMPLE_CHARS: usize = 1000;

/// A loaded embedding model, which threads can share. It reads the first 256 tokens of a text.
pub struct Model {
    bert: Bert,
    tokenizer: Tokenizer,
    settings: Settings,
}

impl Model {
    pub fn load(installed: &Installed) -> Result<Self, ModelError> {
        Self::open(&installed.folder, &installed.manifest.settings)
    }

    pub(crate) fn open(folder: &Path, settings: &Settings) -> Result<Self, ModelError> {
        let bert = Bert::open(folder)?;
        let vocabulary = read_text(folder, VOCABULARY)?;
        if vocabulary.lines().count() > bert.config.vocab_size {
            return Err(ModelError::damaged(VOCABULARY, "it lists more tokens than the weights hold"));
        }
        Ok(Self { bert, tokenizer: Tokenizer::new(&vocabulary, settings)?, settings: settings.clone() })
    }

    /// Whether the model knows the script that `text` mostly uses. Texts that it cannot read all look alike
    /// to it, so their similarities mean nothing.
    pub fn can_read(&self, text: &str) -> bool {
        self.tokenizer.can_read(text.chars().take(SAMPLE_CHARS))
    }

    pub fn embed_query(&self, question: &str) -> Embedding {
        self.pool(&self.bert.encode(&[self.tokens(&self.settings.query_prefix, question)]))
    }

    /// One embedding for each text, in order, computed on every core.
    pub fn embed_documents(&self, texts: &[&str]) -> Vec<Embedding> {
        let tokens: Vec<_> =
            texts.iter().map(|text| self.tokens(&self.settings.document_prefix, text)).collect();
        let mut batches: Vec<_> = batches(&tokens).map(|batch| (batch, Vec::new())).collect();
        let workers = thread::available_parallelism().map_or(1, usize::from).min(batches.len());
        let queue = Mutex::new(batches.iter_mut());
        let take = || queue.lock().ok()?.next();
        let work = || {
            while let Some((batch, embeddings)) = take() {
                *embeddings = self.embed_batch(batch);
            }
        };
        thread::scope(|scope| {
            for _ in 1..workers {
                // If the system refuses a thread, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        batches.into_iter().flat_map(|(_, embeddings)| embeddings).collect()
    }

    fn tokens(&self, prefix: &str, text: &str) -> Vec<u32> {
        let limit = MAX_TOKENS.min(self.bert.config.max_position_embeddings);
        self.tokenizer.tokens(prefix.chars().chain(text.chars()), limit)
    }

    fn embed_batch(&self, texts: &[Vec<u32>]) -> Vec<Embedding> {
        let states = self.bert.encode(texts);
        let mut rest = states.as_slice();
        let pool_next = |text: &Vec<u32>| {
            let own;
            (own, rest) = rest.split_at(text.len() * self.bert.config.hidden_size);
            self.pool(own)
        };
        texts.iter().map(pool_next).collect()
    }

    fn pool(&self, states: &[f32]) -> Embedding {
        let width = self.bert.config.hidden_size;
        let rows = match self.settings.pooling {
            Pooling::Mean => states,
            Pooling::FirstToken => &states[..width],
        };
        let mut sum = vec![0.0; width];
        rows.chunks_exact(width).for_each(|row| math::add(&mut sum, row));
        Embedding::quantised(&sum)
    }
}

fn batches(texts: &[Vec<u32>]) -> impl Iterator<Item = &[Vec<u32>]> {
    let mut filled = 0;
    texts.chunk_by(move |text, next| {
        filled += text.len();
        let fits = filled + next.len() <= BATCH_TOKENS;
        if !fits {
            filled = 0;
        }
        fits
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::similarity;
    use crate::testing::{Fixture, POSITIONS};

    #[test]
    fn a_text_embeds_the_same_alone_and_in_any_batch() {
        let model = Fixture::new().load();
        let texts: Vec<_> = (0..300).map(|n| "red ".repeat(n % 7) + &"blue green ".repeat(n % 4)).collect();
        let together = model.embed_documents(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(together.len(), texts.len());
        for (text, embedding) in texts.iter().zip(&together) {
            assert!(similarity(&model.embed_query(text), &embedding.to_bytes()) > 0.9999, "{text:?}");
        }
        assert!(similarity(&together[0], &together[1].to_bytes()) < 0.999);
        assert_eq!(model.embed_documents(&[]), []);
    }

    #[test]
    fn a_long_text_is_cut_to_the_positions_the_model_has() {
        let model = Fixture::new().load();
        let full = "red ".repeat(POSITIONS - 2);
        assert_eq!(model.embed_query(&format!("{full} blue")), model.embed_query(&full));
        assert_ne!(model.embed_query(&"red ".repeat(POSITIONS - 3)), model.embed_query(&full));
    }

    #[test]
    fn unaligned_weights_give_the_same_vectors() {
        let fixture = Fixture::new();
        let aligned = fixture.load().embed_query("red blue");
        fixture.write_weights(1);
        assert_eq!(fixture.load().embed_query("red blue"), aligned);
    }

    #[test]
    fn batches_fill_up_to_their_limit() {
        let texts = [256, 256, 200, 200, 200, 2].map(|length| vec![0; length]);
        assert_eq!(batches(&texts).map(<[_]>::len).collect::<Vec<_>>(), [2, 2, 2]);
    }
}
