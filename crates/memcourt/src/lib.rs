//! A memory that knows what was decided: what is current, on whose authority and why.
//!
//! This library works on the same memories as the `memcourt` command, under the same guard. Start at
//! [`Memory`].
//!
//! ```
//! use memcourt::{Home, Memory, NewCard, Status};
//!
//! # let (data, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let (data, project) = (data.path(), project.path());
//! let memory = Memory::open_or_create(&Home::at(data)?, project)?;
//! let card = NewCard::new("Orders are stored in PostgreSQL").topic("database").why("We need transactions");
//! assert!(memory.remember(card)?.is_accepted());
//!
//! let packet = memory.ask("Where are orders stored?")?;
//! assert_eq!(packet.status, Status::Answered);
//! assert_eq!(packet.selected[0].text, "Orders are stored in PostgreSQL");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `memcourt-*` crates behind this one are internal, and may change in any release.

#![deny(missing_docs, missing_debug_implementations)]

mod library {
    pub mod card;
    pub mod error;
    pub mod home;
    pub mod memory;
    pub mod reports;
    pub mod requests;
    pub mod words;
}

pub use library::card::{Card, FieldValue};
pub use library::error::{Error, ErrorKind, Result};
pub use library::home::Home;
pub use library::memory::Memory;
pub use library::reports::{Event, ImportReport, Near, Packet, Ruling, Skipped, Verification};
pub use library::requests::{Amendment, Filter, NewCard};
pub use library::words::{Authority, Kind, LinkType, State, Status, Verdict};
