//! Names what a card or a note says, in the same way in every memory.

use std::fmt;
use std::str::FromStr;

use memcourt_core::{Authority, Digest};

use super::Content;

/// Authority is kept apart from the hash, because a memory may hold a note's words at a lower one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Version {
    words: u32,
    pub authority: Authority,
}

impl Version {
    pub fn of(content: &Content) -> Self {
        let digest = Digest::of(&[&serde_json::to_vec(content).unwrap_or_default()]);
        Self { words: u32::from_be_bytes(digest.prefix()), authority: content.authority }
    }

    /// Whether a card of this version holds all that it could take from a note of that one.
    pub fn holds(self, note: Self) -> bool {
        self.words == note.words && self.authority <= note.authority
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}{:.1}", self.words, self.authority)
    }
}

impl FromStr for Version {
    type Err = ();

    fn from_str(written: &str) -> Result<Self, ()> {
        let (words, letter) = written.split_at_checked(8).filter(|_| written.len() == 9).ok_or(())?;
        let authority =
            *Authority::ALL.iter().find(|authority| authority.as_str().starts_with(letter)).ok_or(())?;
        Ok(Self { words: u32::from_str_radix(words, 16).map_err(drop)?, authority })
    }
}
