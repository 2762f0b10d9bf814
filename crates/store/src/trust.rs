//! What is kept outside the database, so that the database cannot vouch for itself: which ledger
//! it is, which keys may sign it, and how far it had got.

use std::cell::RefCell;
use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;

use memcourt_core::ledger::{Head, Signer, Verifier, canonical};
use memcourt_core::{Nonce, PublicKey, Signature};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, files};

/// The head file is padded to one disk sector and overwritten in place: that is atomic across a
/// power cut, and several times cheaper than a rename on every write.
const HEAD_BYTES: usize = 512;

pub enum Trust {
    Folder(PathBuf),
    /// For a store that lives no longer than the process.
    Transient(RefCell<Vec<PublicKey>>),
}

#[derive(Serialize, Deserialize)]
struct TrustedKeys {
    signers: Vec<PublicKey>,
}

#[derive(Serialize, Deserialize)]
pub struct SignedHead {
    head: Head,
    signature: Signature,
}

impl SignedHead {
    pub fn verified(&self, signers: &[Verifier]) -> Result<Head> {
        let signed = canonical(&self.head).map_err(Error::damaged)?;
        let holds = signers.iter().rev().any(|signer| signer.accepts(signed.as_bytes(), &self.signature));
        if holds {
            Ok(self.head)
        } else {
            Err(Error::damaged("the recorded head does not match its signature"))
        }
    }
}

impl Trust {
    /// The keys that may sign `ledger`.
    pub fn signers(&self, ledger: Nonce) -> Result<Vec<PublicKey>> {
        match self {
            Self::Transient(signers) => Ok(signers.borrow().clone()),
            Self::Folder(folder) => {
                let path = folder.join(format!("{ledger}.json"));
                let content = files::read_if_present(&path)?.ok_or_else(|| {
                    Error::damaged(format!(
                        "the database holds ledger {ledger}, which is not this workspace's"
                    ))
                })?;
                let pin: TrustedKeys = serde_json::from_slice(&content)
                    .map_err(|error| Error::damaged(format!("{}: {error}", path.display())))?;
                Ok(pin.signers)
            }
        }
    }

    /// The ledgers that have a pin.
    pub fn ledgers(&self) -> Vec<Nonce> {
        let Self::Folder(folder) = self else { return Vec::new() };
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()).collect()
    }

    pub fn pin(&self, ledger: Nonce, signers: Vec<PublicKey>) -> Result<()> {
        match self {
            Self::Transient(pinned) => *pinned.borrow_mut() = signers,
            Self::Folder(folder) => {
                files::create_private_folder(folder)?;
                let content = serde_json::to_vec(&TrustedKeys { signers })
                    .map_err(|error| Error::failed(error.to_string()))?;
                files::replace(&folder.join(format!("{ledger}.json")), &content)?;
            }
        }
        Ok(())
    }

    /// Stops trusting a ledger that another has replaced.
    pub fn unpin(&self, ledger: Nonce) {
        if let Self::Folder(folder) = self {
            // A pin that stays behind trusts only what the user's own key signed.
            std::fs::remove_file(folder.join(format!("{ledger}.json"))).ok();
        }
    }

    /// The furthest that the ledger is known to have got.
    pub fn head(&self) -> Result<Option<SignedHead>> {
        let Self::Folder(folder) = self else { return Ok(None) };
        let path = folder.join("head");
        let mut file = match File::open(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(Error::io("read", &path))?,
        };
        let mut content = Vec::with_capacity(HEAD_BYTES + 1);
        // Where the file system has no locks, a torn read is reported rather than believed.
        file.lock_shared().ok();
        file.read_to_end(&mut content).map_err(Error::io("read", &path))?;
        if content.is_empty() {
            return Ok(None);
        }
        serde_json::from_slice(&content)
            .map(Some)
            .map_err(|_| Error::damaged(format!("{} is not a signed head", path.display())))
    }

    /// Called after a commit, so the head is only ever a lower bound.
    pub fn record_head(&self, head: Head, signer: &Signer) -> Result<()> {
        let Self::Folder(folder) = self else { return Ok(()) };
        let unwritable = |error: serde_json::Error| Error::failed(error.to_string());
        let signature = signer.sign(canonical(&head).map_err(unwritable)?.as_bytes());
        let content = format!(
            "{:<HEAD_BYTES$}",
            serde_json::to_string(&SignedHead { head, signature }).map_err(unwritable)?
        );
        let path = folder.join("head");
        let mut file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(Error::io("write", &path))?;
        file.lock().ok();
        file.write_all(content.as_bytes()).map_err(Error::io("write", &path))
    }

    /// Gives up the lower bound, before the ledger is replaced on purpose.
    pub fn clear_head(&self) -> Result<()> {
        let Self::Folder(folder) = self else { return Ok(()) };
        let path = folder.join("head");
        if path.exists() { std::fs::remove_file(&path).map_err(Error::io("remove", &path)) } else { Ok(()) }
    }
}
