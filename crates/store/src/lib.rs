//! The ledger in SQLite, and all that is derived from it: the projection and the search index.
//!
//! The store appends what it is given and decides nothing. It serves no card that it has not
//! checked against a signed event.

mod audit;
mod erasure;
mod error;
pub mod files;
mod follow;
mod index;
mod indexer;
pub mod keys;
mod listing;
mod local_disk;
mod postings;
mod projection;
mod recovery;
mod rehearsal;
mod replace;
mod retention;
mod schema;
mod snapshot;
mod store;
mod trust;
mod upstream;
mod vectors;
mod vouched;
mod writer;

pub use erasure::fingerprints::{read_salts, write_salts};
pub use erasure::purge::SESSIONS_FILE;
pub use erasure::{Erasure, Traces};
pub use error::{Error, Result};
pub use follow::{Feed, Page};
pub use local_disk::require_local_disk;
pub use memcourt_core::ErrorKind;
use memcourt_search::Doc;
pub use recovery::{Losses, Recovered, Recovery, Replacement, Role};
pub use rehearsal::Rehearsal;
pub use snapshot::Snapshot;
pub use store::{Location, Store};
pub use upstream::{Turn, Upstream};
pub use writer::Writer;
