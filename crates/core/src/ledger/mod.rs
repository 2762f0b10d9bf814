//! The permanent format: signed events, and the checks on a chain of them.
//!
//! `docs/ledger-format.md` specifies it. Whatever an earlier release wrote must stay readable.

mod chain;
mod envelope;
mod event;
mod line;
mod signing;

pub use chain::{Chain, ChainError, Summary, Takeover};
pub use envelope::{
    Act, BlobEntry, BlobRef, Change, Envelope, EventRef, FORMAT, GuardEntry, Origin, Validation,
};
pub use event::{Blob, Entry, Event, Head, Note, SealError, Stamp};
pub use line::{CopyLine, LineMarks, read_line, write_line};
pub use signing::{Signer, Verifier, canonical};
