//! The ledger in SQLite, and all that is derived from it: the projection and the search index.
//!
//! The store appends what it is given and decides nothing. It serves no card that it has not
//! checked against a signed event.

mod audit;
mod erasure;
mod erasure_log;
mod error;
pub mod files;
mod follow;
mod indexer;
pub mod keys;
mod listing;
mod postings;
mod projection;
mod purge;
mod recovery;
mod rehearsal;
mod retention;
mod schema;
mod search;
mod snapshot;
mod store;
mod trust;
mod upstream;
mod vectors;
mod vouched;
mod writer;

pub use erasure::Erasure;
pub use error::{Error, ErrorKind, Result};
pub use follow::{Feed, Page};
pub use purge::SESSIONS_FILE;
pub use recovery::{Losses, Recovered, Recovery, Replacement, Role};
pub use rehearsal::Rehearsal;
pub use search::{Doc, Hit, Placement};
pub use snapshot::Snapshot;
pub use store::{Location, Store};
pub use upstream::{Turn, Upstream};
pub use writer::Writer;
