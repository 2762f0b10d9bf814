//! The small JSON files in which a laptop keeps its state.

use std::path::Path;

use memcourt_core::NextStep;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result, files};

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::failed(error.to_string()))
}

pub(super) fn decode<T: DeserializeOwned>(path: &Path, remedy: NextStep) -> Result<Option<T>> {
    let read = files::read_if_present(path)?.map(|content| serde_json::from_slice(&content));
    read.transpose().map_err(|_| Error::invalid(format!("{} is damaged", path.display())).then(remedy))
}
