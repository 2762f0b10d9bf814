//! Ed25519 over canonical JSON.

use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};
use serde::Serialize;

use crate::{PublicKey, Signature};

/// A value as RFC 8785 spells it.
pub fn canonical(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json_canonicalizer::to_string(value)
}

/// A private key.
#[derive(Clone)]
pub struct Signer(SigningKey);

impl Signer {
    pub fn from_secret(secret: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(secret))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub fn sign(&self, message: &[u8]) -> Signature {
        Signature(self.0.sign(message).to_bytes())
    }
}

/// A public key that is ready to check signatures.
#[derive(Debug, Clone, Copy)]
pub struct Verifier(VerifyingKey);

impl Verifier {
    /// `None` for bytes that are no key, or a weak key under which anyone could sign.
    pub fn new(key: PublicKey) -> Option<Self> {
        VerifyingKey::from_bytes(&key.0).ok().filter(|key| !key.is_weak()).map(Self)
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.to_bytes())
    }

    pub fn accepts(&self, message: &[u8], signature: &Signature) -> bool {
        self.0.verify_strict(message, &ed25519_dalek::Signature::from_bytes(&signature.0)).is_ok()
    }

    /// The position of the first signature that does not hold.
    ///
    /// Checking a batch is three times as fast. It is laxer than [`Self::accepts`] only towards
    /// odd signatures that the key's own holder could craft, so it shows tampering just as well.
    pub fn first_refused(&self, signed: &[(&[u8], Signature)]) -> Option<usize> {
        let messages: Vec<&[u8]> = signed.iter().map(|(message, _)| *message).collect();
        let signatures: Vec<_> =
            signed.iter().map(|(_, s)| ed25519_dalek::Signature::from_bytes(&s.0)).collect();
        if ed25519_dalek::verify_batch(&messages, &signatures, &vec![self.0; signed.len()]).is_ok() {
            return None;
        }
        signed.iter().position(|(message, signature)| !self.accepts(message, signature))
    }
}
