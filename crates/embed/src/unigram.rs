//! XLM-R's vocabulary of 250,000 pieces, in a form that is mapped and not parsed.
//!
//! `tokenizers` builds a tree of all the pieces in each process, which alone takes longer than a cold question may.
//! So it only normalises here, and a test holds the result to the library's own.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use memmap2::Mmap;
use serde::Deserialize;
use serde_json::Value;
use tokenizers::normalizers::PrecompiledNormalizer;
use tokenizers::pipeline::Normalize;

use crate::ModelError;
use crate::files::{TOKENIZER, map, read_json};

/// From each piece to its id, in the high half, and its score.
const PIECES: &str = "pieces.fst";
const CHARACTER_MAP: &str = "charsmap.bin";
/// `<s>`, `</s>` and `<unk>`.
pub(crate) const MARKERS: [u32; 2] = [0, 2];
const UNKNOWN: u32 = 3;
/// Worse than any piece.
const UNKNOWN_SCORE: f64 = -100.0;

pub(crate) struct Unigram {
    normalizer: PrecompiledNormalizer,
    pieces: fst::raw::Fst<Mmap>,
}

#[derive(Deserialize)]
struct TokenizerFile {
    normalizer: Value,
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: Vec<(String, f32)>,
    unk_id: u32,
}

/// The files that [`Unigram::open`] needs, made from the folder's `tokenizer.json`.
pub(crate) fn prepare(folder: &Path) -> Result<[(&'static str, Vec<u8>); 2], ModelError> {
    let unsupported =
        || ModelError::Unsupported(format!("its {TOKENIZER} is not XLM-R's, and it has no vocab.txt"));
    let TokenizerFile { normalizer, model } = read_json(folder, TOKENIZER).map_err(|_| unsupported())?;
    let written = ["/precompiled_charsmap", "/normalizers/0/precompiled_charsmap"]
        .iter()
        .find_map(|at| normalizer.pointer(at)?.as_str());
    let characters = written
        .and_then(|written| BASE64_STANDARD.decode(written).ok())
        .filter(|_| model.unk_id == UNKNOWN)
        .ok_or_else(unsupported)?;
    // Without the markers, `</s>` in a text is only text.
    let pieces = model
        .vocab
        .iter()
        .zip(0_u64..)
        .skip(UNKNOWN as usize + 1)
        .filter(|((piece, _), _)| piece != "<mask>");
    let mut pieces: Vec<(&String, u64)> =
        pieces.map(|((piece, score), id)| (piece, id << 32 | u64::from(score.to_bits()))).collect();
    pieces.sort_unstable();
    let index = fst::Map::from_iter(pieces).map_err(|error| ModelError::damaged(TOKENIZER, error))?;
    Ok([(PIECES, index.into_fst().into_inner()), (CHARACTER_MAP, characters)])
}

impl Unigram {
    pub(crate) fn open(folder: &Path) -> Result<Self, ModelError> {
        let pieces =
            fst::raw::Fst::new(map(folder, PIECES)?).and_then(|pieces| pieces.verify().map(|()| pieces));
        let normalizer = PrecompiledNormalizer::from_charsmap(&map(folder, CHARACTER_MAP)?);
        Ok(Self {
            pieces: pieces.map_err(|error| ModelError::damaged(PIECES, error))?,
            normalizer: normalizer.map_err(|error| ModelError::damaged(CHARACTER_MAP, error))?,
        })
    }

    pub(crate) fn tokens(&self, text: &str) -> Result<Vec<u32>, ModelError> {
        let text =
            self.normalizer.normalize(text).map_err(|error| ModelError::damaged(CHARACTER_MAP, error))?;
        Ok(text.split_whitespace().flat_map(|word| self.likeliest_pieces(&format!("▁{word}"))).collect())
    }

    fn likeliest_pieces(&self, word: &str) -> Vec<u32> {
        // For each end: the best score so far, and the last piece's start and id.
        let mut best = vec![(f64::NEG_INFINITY, 0, UNKNOWN); word.len() + 1];
        best[0].0 = 0.0;
        for (start, character) in word.char_indices() {
            let mut offer = |end: usize, id: u32, score: f64| {
                let total = best[start].0 + score;
                if total > best[end].0 {
                    best[end] = (total, start, id);
                }
            };
            offer(start + character.len_utf8(), UNKNOWN, UNKNOWN_SCORE);
            let (mut node, mut sum) = (self.pieces.root(), 0);
            for (end, byte) in (start + 1..).zip(&word.as_bytes()[start..]) {
                let Some(step) = node.find_input(*byte).map(|at| node.transition(at)) else { break };
                (node, sum) = (self.pieces.node(step.addr), sum + step.out.value());
                if node.is_final() {
                    let value = sum + node.final_output().value();
                    offer(end, (value >> 32) as u32, f32::from_bits(value as u32).into());
                }
            }
        }
        let ends =
            std::iter::successors(Some(word.len()), |end| Some(best[*end].1).filter(|start| *start > 0));
        let mut ids: Vec<u32> = ends.map(|end| best[end].2).collect();
        ids.dedup_by(|a, b| (*a, *b) == (UNKNOWN, UNKNOWN));
        ids.reverse();
        ids
    }
}
