//! Turns a text into a model's tokens. A marker such as `[SEP]` inside a text is read as ordinary text.

use std::path::Path;

use serde_json::{Map, Value, json};
use tokenizers::EncodeOptions;

use crate::ModelError;
use crate::files::{self, TOKENIZER, VOCABULARY, read_text};
use crate::manifest::Settings;
use crate::unigram::{self, Unigram};

/// No more of a text could fit in the tokens that a model reads.
const MOST_BYTES_PER_TOKEN: usize = 16;

pub(crate) struct Tokenizer {
    pieces: Pieces,
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// Whether the vocabulary goes beyond the Latin script.
    is_multilingual: bool,
}

enum Pieces {
    WordPiece(Box<tokenizers::Tokenizer>),
    Unigram(Unigram),
}

impl Tokenizer {
    pub(crate) fn open(folder: &Path, settings: &Settings, most_pieces: usize) -> Result<Self, ModelError> {
        if files::of_model(folder).contains(&TOKENIZER) {
            let [start, end] = unigram::MARKERS;
            return Ok(Self {
                pieces: Pieces::Unigram(Unigram::open(folder)?),
                start,
                end,
                is_multilingual: true,
            });
        }
        let listed = read_text(folder, VOCABULARY)?;
        if listed.lines().count() > most_pieces {
            return Err(ModelError::damaged(VOCABULARY, "it lists more tokens than the weights hold"));
        }
        let ids: Map<String, Value> =
            listed.lines().zip(0_u32..).map(|(piece, id)| (piece.to_owned(), id.into())).collect();
        let marker = |name: &str| {
            ids.get(name)
                .and_then(Value::as_u64)
                .map(|id| id as u32)
                .ok_or_else(|| ModelError::Unsupported(format!("its {VOCABULARY} has no {name} token")))
        };
        let (start, end, _) = (marker("[CLS]")?, marker("[SEP]")?, marker("[UNK]")?);
        let is_multilingual = ids.keys().filter(|piece| !piece.is_ascii()).count() * 5 > ids.len();
        let normalizer = json!({ "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": settings.strip_accents, "lowercase": settings.lowercase });
        let model = json!({ "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": ids });
        let file = json!({ "version": "1.0", "added_tokens": [], "normalizer": normalizer, "pre_tokenizer": { "type": "BertPreTokenizer" }, "model": model });
        let pieces = tokenizers::from_str(&file.to_string())
            .map_err(|error| ModelError::damaged(VOCABULARY, error))?;
        Ok(Self { pieces: Pieces::WordPiece(pieces.into()), start, end, is_multilingual })
    }

    /// The first `limit` tokens, with no markers.
    pub(crate) fn tokens(&self, text: &str, limit: usize) -> Result<Vec<u32>, ModelError> {
        let text = text.split_at(text.floor_char_boundary(limit * MOST_BYTES_PER_TOKEN)).0;
        let mut tokens = match &self.pieces {
            Pieces::Unigram(pieces) => pieces.tokens(text)?,
            Pieces::WordPiece(pieces) => {
                let encoded = pieces
                    .encode(text, &EncodeOptions::no_specials())
                    .wait()
                    .map_err(|error| ModelError::damaged(VOCABULARY, error))?;
                encoded.iter().flat_map(|one| one.ids()).copied().collect()
            }
        };
        tokens.truncate(limit);
        Ok(tokens)
    }

    /// Whether the model knows the script that `text` mostly uses.
    pub(crate) fn can_read(&self, text: &str) -> bool {
        let letters = || text.chars().filter(|c| c.is_alphabetic());
        letters().filter(|c| self.is_multilingual || c.is_ascii()).count() * 2 > letters().count()
    }
}
