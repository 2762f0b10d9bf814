//! The models folder. A model's files sit in a subfolder named by its id, and a manifest names the one in
//! use. The manifest is replaced last and by renaming, so a reader never meets half a model.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Model, ModelError};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const VOCABULARY: &str = "vocab.txt";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const FILES: [&str; 3] = [CONFIG, VOCABULARY, WEIGHTS];
const MANIFEST: &str = "memcourt-model.json";
const STAGING: &str = ".memcourt-partial";
const LOCK: &str = ".memcourt-lock";
const ID_BYTES: usize = 8;

/// The model that a models folder holds, not yet loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct Installed {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
}

impl Installed {
    /// A digest of all that shapes a vector. Vectors made under different ids cannot be compared.
    pub fn id(&self) -> &str {
        &self.manifest.id
    }

    /// The repository or folder that the model came from.
    pub fn name(&self) -> &str {
        &self.manifest.name
    }
}

/// The model in `models_dir`, if there is one. Reads one small file.
pub fn installed(models_dir: &Path) -> Option<Installed> {
    let manifest: Manifest = read_json(models_dir, MANIFEST).ok()?;
    // The id becomes a path, which a later installation deletes.
    let well_formed = hex::decode(&manifest.id).is_ok_and(|id| id.len() == ID_BYTES);
    let folder = models_dir.join(&manifest.id);
    (well_formed && folder.is_dir()).then_some(Installed { folder, manifest })
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    id: String,
    name: String,
    pub(crate) settings: Settings,
}

/// How texts go into a model and vectors come out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) lowercase: bool,
    pub(crate) strip_accents: bool,
    pub(crate) pooling: Pooling,
    pub(crate) query_prefix: String,
    pub(crate) document_prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pooling {
    Mean,
    FirstToken,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lowercase: true,
            strip_accents: true,
            pooling: Pooling::Mean,
            query_prefix: String::new(),
            document_prefix: String::new(),
        }
    }
}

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
    pub(crate) fn commit(self, name: &str, settings: Settings) -> Result<Installed, ModelError> {
        Model::open(&self.folder, &settings)?;
        let digests =
            FILES.iter().map(|file| sha256(&self.folder.join(file))).collect::<Result<Vec<_>, _>>()?;
        let identity = serde_json::json!([digests, settings]).to_string();
        let id = hex::encode(&Sha256::digest(identity)[..ID_BYTES]);
        let folder = self.models_dir.join(&id);
        let previous = installed(self.models_dir);
        fs::create_dir_all(&folder).map_err(ModelError::at(&folder))?;
        for (file, digest) in FILES.into_iter().zip(digests) {
            // An intact file stays, since Windows cannot replace one that is mapped.
            if !sha256(&folder.join(file)).is_ok_and(|found| found == digest) {
                self.publish(file, &folder)?;
            }
        }
        let manifest = Manifest { id, name: name.into(), settings };
        let json = serde_json::json!(manifest).to_string();
        self.write(MANIFEST, json.as_bytes())?.map_err(ModelError::at(self.models_dir))?;
        self.publish(MANIFEST, self.models_dir)?;
        if let Some(previous) = previous.filter(|previous| previous.folder != folder) {
            // If this fails, the old model only takes up space.
            let _ = fs::remove_dir_all(previous.folder);
        }
        Ok(Installed { folder, manifest })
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
fn for_each_block(mut source: impl Read, mut accept: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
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
    let text = fs::read_to_string(&path).map_err(ModelError::at(&path))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn read_json<T: DeserializeOwned>(folder: &Path, file: &'static str) -> Result<T, ModelError> {
    serde_json::from_str(&read_text(folder, file)?).map_err(|error| ModelError::damaged(file, error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn the_id_follows_the_model_and_the_old_one_is_removed() {
        let fixture = Fixture::new();
        assert_eq!(installed(&fixture.models), None);
        let first = fixture.install().unwrap();
        assert_eq!(fixture.install().unwrap(), first);
        fixture.edit(VOCABULARY, "red", "pink");
        let second = fixture.install().unwrap();
        assert_ne!(second.id(), first.id());
        assert_eq!(installed(&fixture.models), Some(second));
        assert!(!first.folder.exists() && !fixture.models.join(STAGING).exists());
    }

    #[test]
    fn installing_again_repairs_a_damaged_model() {
        let fixture = Fixture::new();
        let model = fixture.install().unwrap();
        fs::write(model.folder.join(WEIGHTS), "cut").unwrap();
        assert!(matches!(Model::load(&model), Err(ModelError::Damaged { file: WEIGHTS, .. })));
        fixture.install().unwrap();
        assert!(Model::load(&model).is_ok());
    }

    #[test]
    fn a_manifest_cannot_point_outside_the_models_folder() {
        let fixture = Fixture::new();
        let mut manifest = fixture.install().unwrap().manifest;
        manifest.id = "../source".into();
        fs::write(fixture.models.join(MANIFEST), serde_json::to_vec(&manifest).unwrap()).unwrap();
        assert_eq!(installed(&fixture.models), None);
        fixture.install().unwrap();
        assert!(fixture.source.join(WEIGHTS).exists());
    }
}
