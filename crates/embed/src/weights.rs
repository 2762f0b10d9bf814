//! Tensors from a safetensors file. The word table is most of the file, so only the rows that a text needs are read.

use std::path::Path;

use candle_core::{DType, Device, Tensor};
use memmap2::Mmap;
use safetensors::SafeTensors;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::ModelError;
use crate::files::{WEIGHTS, map};

/// A model with a head keeps the encoder's tensors under one of these.
const PREFIXES: [&str; 3] = ["", "bert.", "roberta."];

pub(crate) struct Weights {
    file: Mmap,
    data_start: usize,
    index: Metadata,
}

impl Weights {
    pub(crate) fn open(folder: &Path) -> Result<Self, ModelError> {
        let file = map(folder, WEIGHTS)?;
        if file.starts_with(b"version https://git-lfs") {
            return Err(ModelError::damaged(
                WEIGHTS,
                "it is a Git LFS pointer, which `git lfs pull` fills in",
            ));
        }
        let (header_size, index) =
            SafeTensors::read_metadata(&file).map_err(|error| ModelError::damaged(WEIGHTS, error))?;
        Ok(Self { file, data_start: size_of::<u64>() + header_size, index })
    }

    /// Each tensor whose name begins with `start`, under its name without a prefix.
    pub(crate) fn names(&self, start: &str) -> Vec<String> {
        let names = self.index.offset_keys().into_iter();
        names
            .filter_map(|name| {
                PREFIXES
                    .iter()
                    .find_map(|prefix| name.strip_prefix(prefix).filter(|rest| rest.starts_with(start)))
                    .map(str::to_owned)
            })
            .collect()
    }

    pub(crate) fn shape(&self, name: &str) -> Result<&[usize], ModelError> {
        Ok(&self.find(name)?.0.shape)
    }

    pub(crate) fn tensor(&self, name: &str) -> Result<Tensor, ModelError> {
        let (info, bytes) = self.find(name)?;
        floats(bytes, info, &info.shape)
    }

    /// Some rows of a table.
    pub(crate) fn rows(&self, name: &str, rows: &[u32]) -> Result<Tensor, ModelError> {
        let (info, bytes) = self.find(name)?;
        let width = info.shape.last().copied().unwrap_or_default();
        let size = width * info.dtype.bitsize() / 8;
        let picked: Option<Vec<&[u8]>> =
            rows.iter().map(|row| bytes.get(*row as usize * size..)?.get(..size)).collect();
        let picked =
            picked.ok_or_else(|| ModelError::damaged(WEIGHTS, format!("{name} has too few rows")))?;
        floats(&picked.concat(), info, &[rows.len(), width])
    }

    fn find(&self, name: &str) -> Result<(&TensorInfo, &[u8]), ModelError> {
        let info = PREFIXES.iter().find_map(|prefix| self.index.info(&format!("{prefix}{name}")));
        let info = info.ok_or_else(|| ModelError::Unsupported(format!("its tensor {name} is missing")))?;
        // `read_metadata` has checked the offsets against the shape and the file's length.
        Ok((info, &self.file[self.data_start + info.data_offsets.0..self.data_start + info.data_offsets.1]))
    }
}

fn floats(bytes: &[u8], info: &TensorInfo, shape: &[usize]) -> Result<Tensor, ModelError> {
    Ok(Tensor::from_raw_buffer(bytes, DType::try_from(info.dtype)?, shape, &Device::Cpu)?
        .to_dtype(DType::F32)?)
}
