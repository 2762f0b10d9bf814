//! The ledger in SQLite, and all that is derived from it: the projection and the search index.
//!
//! The store appends what it is given and decides nothing. It serves no card that it has not
//! checked against a signed event.

mod audit;
mod comparisons;
mod erasure;
mod error;
pub mod files;
mod filtering;
mod follow;
mod hearings;
mod index;
mod indexer;
pub mod keys;
mod listing;
mod local_disk;
mod past;
mod postings;
mod projection;
mod recovery;
mod replace;
mod retention;
mod schema;
mod scope_cache;
mod scratch;
mod snapshot;
mod store;
#[cfg(test)]
mod tests;
mod trust;
mod upstream;
mod vectors;
mod verified_hashes;
mod writer;

pub use comparisons::ComparedPair;
pub use erasure::fingerprints::{read_salts, write_salts};
pub use erasure::{Erasure, Traces};
pub use error::{Error, Result};
pub use filtering::{Filter, Passed};
pub use follow::{Feed, Page};
pub use hearings::{HEARING_TABLES, HEARINGS_FILE};
pub use listing::ComparableGroup;
pub use local_disk::require_local_disk;
pub use memcourt_core::ErrorKind;
use memcourt_search::Doc;
pub use past::{FormerWords, PastState};
pub use recovery::{Losses, Recovered, Recovery, Replacement, Role};
pub use scope_cache::{SCOPE_TABLES, SESSIONS_FILE};
pub use scratch::ScratchStore;
pub use snapshot::Snapshot;
pub use store::{Location, Store};
pub use upstream::{Upstream, UpstreamWrite};
pub use writer::Writer;
