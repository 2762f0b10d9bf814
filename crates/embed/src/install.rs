//! Installs a model. Its manifest is replaced last and by renaming, so a reader never meets half a model.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::files::{self, TOKENIZER, for_each_block, sha256};
use crate::manifest::{ID_BYTES, Manifest, Settings};
use crate::{CrossEncoder, EmbeddingModel, Installed, ModelError, Purpose, installed, unigram};

const STAGING: &str = ".memcourt-partial";
const LOCK: &str = ".memcourt-lock";

/// An installation under way. Only one runs at a time, and dropping it discards its files.
pub(crate) struct Staging<'a> {
    models_dir: &'a Path,
    pub(crate) folder: PathBuf,
    _lock: File,
}

impl<'a> Staging<'a> {
    pub(crate) fn begin(models_dir: &'a Path) -> Result<Self, ModelError> {
        fs::create_dir_all(models_dir).map_err(ModelError::at(models_dir))?;
        let lock = File::create(models_dir.join(LOCK)).and_then(|file| file.lock().map(|()| file));
        let lock = lock.map_err(ModelError::at(models_dir))?;
        let folder = models_dir.join(STAGING);
        // A killed installation may have left another model's files.
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&folder).map_err(ModelError::at(&folder))?;
        Ok(Self { models_dir, folder, _lock: lock })
    }

    /// Writes one staged file durably. An error from `source` is left for the caller to describe.
    pub(crate) fn write(&self, name: &str, source: impl Read) -> Result<io::Result<()>, ModelError> {
        let path = self.folder.join(name);
        let mut file = File::create(&path).map_err(ModelError::at(&path))?;
        let mut written = Ok(());
        let read = for_each_block(source, |block| {
            written = file.write_all(block);
            written.is_ok()
        });
        written.and_then(|()| file.sync_all()).map_err(ModelError::at(&path))?;
        Ok(read)
    }

    /// Checks that the staged files load, and makes them the model in use.
    pub(crate) fn commit(
        self,
        name: &str,
        purpose: Purpose,
        settings: Settings,
    ) -> Result<Installed, ModelError> {
        let mut files = files::of_model(&self.folder).to_vec();
        let digests =
            files.iter().map(|file| sha256(&self.folder.join(file))).collect::<Result<Vec<_>, _>>()?;
        let id = hex::encode(&Sha256::digest(serde_json::json!([digests, settings]).to_string())[..ID_BYTES]);
        if files.contains(&TOKENIZER) {
            for (file, content) in unigram::prepare(&self.folder)? {
                self.write_bytes(file, &content)?;
                files.push(file);
            }
        }
        let unrelated_cosine = match purpose {
            Purpose::Embedder => EmbeddingModel::open(&self.folder, &settings)?.measure_unrelated_cosine()?,
            Purpose::CrossEncoder => CrossEncoder::open(&self.folder).map(|_| 0.0)?,
        };

        let folder = self.models_dir.join(&id);
        fs::create_dir_all(&folder).map_err(ModelError::at(&folder))?;
        for file in files {
            // An intact file stays, since Windows cannot replace one that is mapped.
            if sha256(&folder.join(file)).ok() != Some(sha256(&self.folder.join(file))?) {
                self.publish(file, &folder)?;
            }
        }
        let previous = installed(self.models_dir, purpose);
        let mut earlier: Vec<Installed> = previous
            .iter()
            .flat_map(|model| [Some(model.clone()), model.former()])
            .flatten()
            .filter(|model| model.id() != id)
            .collect();
        let former =
            (!earlier.is_empty()).then(|| Box::new(Manifest { former: None, ..earlier.remove(0).manifest }));
        let manifest = Manifest { id, name: name.into(), settings, unrelated_cosine, former };
        self.write_bytes(purpose.manifest(), serde_json::json!(manifest).to_string().as_bytes())?;
        self.publish(purpose.manifest(), self.models_dir)?;
        for model in earlier {
            // If this fails, the old model only takes up space.
            fs::remove_dir_all(model.folder).ok();
        }
        Ok(Installed { folder, manifest })
    }

    fn write_bytes(&self, name: &str, content: &[u8]) -> Result<(), ModelError> {
        self.write(name, content)?.map_err(ModelError::at(self.models_dir))
    }

    fn publish(&self, file: &str, folder: &Path) -> Result<(), ModelError> {
        let path = folder.join(file);
        fs::rename(self.folder.join(file), &path).map_err(ModelError::at(&path))
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // Whatever is left behind, the next installation overwrites.
        let _ = fs::remove_dir_all(&self.folder);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{VOCABULARY, WEIGHTS};
    use crate::testing::Fixture;

    #[test]
    fn the_id_follows_the_model_and_one_former_model_is_kept() {
        let fixture = Fixture::new();
        assert_eq!(installed(&fixture.models, Purpose::Embedder), None);
        let first = fixture.install().unwrap();
        assert_eq!(fixture.install().unwrap(), first);
        fixture.edit(VOCABULARY, "red", "pink");
        let second = fixture.install().unwrap();
        assert_ne!(second.id(), first.id());
        assert_eq!(second.former().as_ref(), Some(&first));
        assert_eq!(fixture.install().unwrap(), second);
        assert_eq!(installed(&fixture.models, Purpose::Embedder), Some(second));
        fixture.edit(VOCABULARY, "pink", "rose");
        fixture.install().unwrap();
        assert!(!first.folder.exists() && !fixture.models.join(STAGING).exists());
    }

    #[test]
    fn installing_again_repairs_a_damaged_model() {
        let fixture = Fixture::new();
        let model = fixture.install().unwrap();
        fs::write(model.folder.join(WEIGHTS), "cut").unwrap();
        assert!(matches!(EmbeddingModel::load(&model), Err(ModelError::Damaged { file: WEIGHTS, .. })));
        fixture.install().unwrap();
        assert!(EmbeddingModel::load(&model).is_ok());
    }

    #[test]
    fn a_manifest_cannot_point_outside_the_models_folder() {
        let fixture = Fixture::new();
        let mut manifest = fixture.install().unwrap().manifest;
        manifest.id = "../source".into();
        fs::write(fixture.models.join(Purpose::Embedder.manifest()), serde_json::to_vec(&manifest).unwrap())
            .unwrap();
        assert_eq!(installed(&fixture.models, Purpose::Embedder), None);
        fixture.install().unwrap();
        assert!(fixture.source.join(WEIGHTS).exists());
    }
}
