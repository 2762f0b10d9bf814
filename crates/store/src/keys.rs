//! Signing keys on disk, and the operating system's randomness.

use std::path::Path;

use memcourt_core::NextStep;
use memcourt_core::Nonce;
use memcourt_core::ledger::Signer;

use crate::{Error, Result, files};

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::failed(format!("the system gave no random bytes: {error}")))?;
    Ok(bytes)
}

pub fn nonce() -> Result<Nonce> {
    random().map(Nonce)
}

/// Writes a new key unless the file exists. Says whether it did.
pub fn create(path: &Path) -> Result<bool> {
    Ok(!path.exists()
        && files::create_exclusive(path, format!("{}\n", hex::encode(random::<32>()?)).as_bytes())?)
}

pub fn load(path: &Path) -> Result<Signer> {
    let unusable = |problem: &str| {
        let cause = format!(
            "the signing key {} {problem}. Put it back, or go on without it under a new key",
            path.display()
        );
        Error::failed(cause).then(NextStep::Init)
    };
    let content = files::read_if_present(path)?.ok_or_else(|| unusable("is missing"))?;
    let mut secret = [0; 32];
    hex::decode_to_slice(content.trim_ascii(), &mut secret).map_err(|_| unusable("is not a signing key"))?;
    Ok(Signer::from_secret(&secret))
}
