//! The hashes of events that are known to be authentic, so that their signatures need no second check.
//!
//! An event names the hash of the one before it, so checking one event also vouches for that.

use std::cell::RefCell;

use memcourt_core::ledger::Event;
use memcourt_core::{Digest, FastSet};

/// About a megabyte.
const MOST: usize = 28_000;

#[derive(Default)]
pub struct VerifiedHashes(RefCell<FastSet<Digest>>);

impl VerifiedHashes {
    pub fn has(&self, event: &Event) -> bool {
        self.0.borrow().contains(&event.hash)
    }

    pub fn add(&self, event: &Event) {
        let mut hashes = self.0.borrow_mut();
        if hashes.len() >= MOST {
            hashes.clear();
        }
        hashes.insert(event.hash);
        hashes.extend(event.envelope.prev);
    }
}
