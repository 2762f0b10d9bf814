//! The default models, pinned by checksum. Both are under the Apache 2.0 licence.

use std::path::Path;

use crate::files::{CONFIG, TOKENIZER, WEIGHTS, sha256};
use crate::manifest::Pooling;
use crate::{Purpose, installed};

pub(crate) const EMBEDDER: Release = Release {
    repository: "ibm-granite/granite-embedding-107m-multilingual",
    revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    purpose: Purpose::Embedder,
    pooling: Pooling::FirstToken,
    files: [
        Pinned {
            name: CONFIG,
            size: 697,
            sha256: "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
        },
        Pinned {
            name: TOKENIZER,
            size: 9_081_382,
            sha256: "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
        },
        Pinned {
            name: WEIGHTS,
            size: 214_000_232,
            sha256: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
        },
    ],
};

pub(crate) const CROSS_ENCODER: Release = Release {
    repository: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision: "1427fd652930e4ba29e8149678df786c240d8825",
    purpose: Purpose::CrossEncoder,
    pooling: Pooling::Mean,
    files: [
        Pinned {
            name: CONFIG,
            size: 891,
            sha256: "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
        },
        Pinned {
            name: TOKENIZER,
            size: 17_082_660,
            sha256: "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
        },
        Pinned {
            name: WEIGHTS,
            size: 470_592_698,
            sha256: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
        },
    ],
};

pub(crate) const DEFAULTS: [Release; 2] = [EMBEDDER, CROSS_ENCODER];

pub(crate) struct Release<'a> {
    pub repository: &'a str,
    pub revision: &'a str,
    pub purpose: Purpose,
    pub pooling: Pooling,
    pub files: [Pinned<'a>; 3],
}

pub(crate) struct Pinned<'a> {
    pub name: &'a str,
    pub size: u64,
    pub sha256: &'a str,
}

impl Release<'_> {
    pub(crate) fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    pub(crate) fn is_in(&self, folder: &Path) -> bool {
        self.files.iter().all(|file| file.is_in(folder))
    }
}

impl Pinned<'_> {
    pub(crate) fn is_in(&self, folder: &Path) -> bool {
        sha256(&folder.join(self.name)).is_ok_and(|found| found == self.sha256)
    }
}

/// The size of both default models.
pub fn download_bytes() -> u64 {
    DEFAULTS.iter().map(Release::bytes).sum()
}

/// Whether there is a model for each purpose, be it the default or the user's own.
pub fn has_both_models(models_dir: &Path) -> bool {
    DEFAULTS.iter().all(|release| installed(models_dir, release.purpose).is_some())
}
