//! Identifiers and hashes. Each has its own type, checked once on entry.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest as _, Sha256};

/// Text that is not the identifier that it was read as.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("not a valid {0}")]
pub struct MalformedIdError(&'static str);

macro_rules! serde_as_text {
    ($name:ident) => {
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(ParseVisitor(std::marker::PhantomData))
            }
        }

        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

struct ParseVisitor<T>(std::marker::PhantomData<T>);

impl<T: FromStr<Err = MalformedIdError>> serde::de::Visitor<'_> for ParseVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an identifier")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

macro_rules! hex_bytes {
    ($(#[$meta:meta])* $name:ident, $len:literal, $what:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub [u8; $len]);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut digits = [0; $len * 2];
                hex::encode_to_slice(self.0, &mut digits).map_err(|_| fmt::Error)?;
                f.pad(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
            }
        }

        impl FromStr for $name {
            type Err = MalformedIdError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let mut bytes = [0; $len];
                hex::decode_to_slice(text, &mut bytes).map_err(|_| MalformedIdError($what))?;
                Ok(Self(bytes))
            }
        }

        serde_as_text!($name);
    };
}

hex_bytes!(
    /// A SHA-256 hash.
    Digest, 32, "SHA-256 hash"
);
hex_bytes!(
    /// The start of an event's hash.
    #[derive(Default)]
    EventId, 6, "event ID"
);
hex_bytes!(
    /// Random bytes that name a ledger or a proposal, or salt a blob.
    Nonce, 16, "random ID"
);
hex_bytes!(
    /// Groups the events of one import, or of one branch.
    GroupId, 5, "import or branch ID"
);
hex_bytes!(
    /// An Ed25519 public key.
    PublicKey, 32, "public key"
);
hex_bytes!(
    /// An Ed25519 signature.
    Signature, 64, "signature"
);

impl Digest {
    /// The hash of the parts, one after another.
    pub fn of(parts: &[&[u8]]) -> Self {
        Self(parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part)).finalize().into())
    }

    /// Its first `N` bytes.
    pub fn prefix<const N: usize>(&self) -> [u8; N] {
        std::array::from_fn(|i| self.0[i])
    }
}

impl Nonce {
    /// The `index`th of a series that reveals neither this nonce nor the others in the series.
    pub fn derive(&self, index: u64) -> Self {
        Self(Digest::of(&[&self.0, &index.to_be_bytes()]).prefix())
    }
}

/// Crockford's base 32, which leaves out the letters that are mistaken for digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// Names a card for its whole life.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CardId([u8; 10]);

impl CardId {
    /// The ID that a proposal's new card gets, so that a sender knows it before the ruling.
    pub fn of_proposal(proposal: &Nonce) -> Self {
        let mut letters =
            Digest::of(&[b"card", &proposal.0]).prefix().map(|byte| ALPHABET[usize::from(byte % 32)]);
        // A leading letter past `f` keeps it from being read as a number or an event ID.
        letters[0] = ALPHABET[16 + usize::from(proposal.0[0] % 16)];
        Self(letters)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for CardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for CardId {
    type Err = MalformedIdError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let letters: Option<[u8; 10]> = text.as_bytes().try_into().ok();
        letters
            .filter(|id| id.iter().all(|c| ALPHABET.contains(c)))
            .map(Self)
            .ok_or(MalformedIdError("card ID"))
    }
}

serde_as_text!(CardId);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn card_ids_round_trip_and_never_read_as_event_ids() {
        for n in 0..200 {
            let id = CardId::of_proposal(&Nonce([7; 16]).derive(n));
            assert_eq!(id.as_str().parse(), Ok(id));
            assert!(!id.as_str().starts_with(|c: char| c.is_ascii_hexdigit()));
        }
    }

    #[test]
    fn malformed_ids_are_refused() {
        assert!("../../../x".parse::<CardId>().is_err());
        assert!("short".parse::<CardId>().is_err());
        assert!("abc".parse::<Digest>().is_err());
    }
}
