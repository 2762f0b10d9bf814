//! A model's files, and how they are read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use memmap2::Mmap;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::ModelError;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
/// BERT's vocabulary.
pub(crate) const VOCABULARY: &str = "vocab.txt";
/// XLM-R's.
pub(crate) const TOKENIZER: &str = "tokenizer.json";

/// The three files that make the model in `folder`.
pub(crate) fn of_model(folder: &Path) -> [&'static str; 3] {
    let is_unigram = folder.join(TOKENIZER).exists() && !folder.join(VOCABULARY).exists();
    [CONFIG, if is_unigram { TOKENIZER } else { VOCABULARY }, WEIGHTS]
}

#[expect(unsafe_code, reason = "reading the word table instead would dominate a cold start")]
pub(crate) fn map(folder: &Path, file: &str) -> Result<Mmap, ModelError> {
    let path = folder.join(file);
    // SAFETY: only our own copies are mapped, and those are replaced by renaming, never rewritten.
    File::open(&path).and_then(|file| unsafe { Mmap::map(&file) }).map_err(ModelError::at(&path))
}

pub(crate) fn sha256(path: &Path) -> Result<String, ModelError> {
    let mut hasher = Sha256::new();
    let hash = |block: &[u8]| {
        hasher.update(block);
        true
    };
    File::open(path).and_then(|file| for_each_block(file, hash)).map_err(ModelError::at(path))?;
    Ok(hex::encode(hasher.finalize()))
}

/// Feeds `source` to `accept` until it ends or `accept` returns false.
pub(crate) fn for_each_block(mut source: impl Read, mut accept: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
    let mut block = vec![0; 1 << 16];
    loop {
        match source.read(&mut block) {
            Ok(count) if count > 0 && accept(&block[..count]) => {}
            Ok(_) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

pub(crate) fn read_text(folder: &Path, file: &str) -> Result<String, ModelError> {
    let path = folder.join(file);
    let mut text = String::new();
    let read = File::open(&path).and_then(|file| DecodeReaderBytes::new(file).read_to_string(&mut text));
    read.map_err(ModelError::at(&path))?;
    Ok(text)
}

pub(crate) fn read_json<T: DeserializeOwned>(folder: &Path, file: &'static str) -> Result<T, ModelError> {
    serde_json::from_str(&read_text(folder, file)?).map_err(|error| ModelError::damaged(file, error))
}
