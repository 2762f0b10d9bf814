//! Tensors read in place from a safetensors file, so that loading copies nothing.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use crate::ModelError;
use crate::install::WEIGHTS;

pub(crate) struct Weights {
    file: Mmap,
    data_start: usize,
    index: Metadata,
}

pub(crate) enum Tensor {
    Mapped(Range<usize>),
    /// Older writers did not align their data.
    Copied(Vec<f32>),
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self, ModelError> {
        let file = map(path).map_err(ModelError::at(path))?;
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

    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, ModelError> {
        let unsupported = |problem: String| ModelError::Unsupported(format!("its tensor {name} {problem}"));
        let info = self.index.info(name).or_else(|| self.index.info(&format!("bert.{name}")));
        let info = info.ok_or_else(|| unsupported("is missing".into()))?;
        if info.dtype != Dtype::F32 {
            return Err(unsupported(format!("holds {:?} numbers", info.dtype)));
        }
        if info.shape != shape {
            return Err(unsupported(format!(
                "has shape {:?} where config.json implies {shape:?}",
                info.shape
            )));
        }
        // `read_metadata` has checked the offsets against the shape and the file's length.
        let range = self.data_start + info.data_offsets.0..self.data_start + info.data_offsets.1;
        let bytes = &self.file[range.clone()];
        if cfg!(target_endian = "little") && bytemuck::try_cast_slice::<u8, f32>(bytes).is_ok() {
            return Ok(Tensor::Mapped(range));
        }
        Ok(Tensor::Copied(bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect()))
    }

    pub(crate) fn values<'a>(&'a self, tensor: &'a Tensor) -> &'a [f32] {
        match tensor {
            Tensor::Mapped(range) => bytemuck::cast_slice(&self.file[range.clone()]),
            Tensor::Copied(values) => values,
        }
    }
}

#[expect(unsafe_code, reason = "reading the weights instead would dominate a cold start")]
fn map(path: &Path) -> std::io::Result<Mmap> {
    // SAFETY: only our own copies are mapped, and those are replaced by renaming, never rewritten.
    unsafe { Mmap::map(&File::open(path)?) }
}
