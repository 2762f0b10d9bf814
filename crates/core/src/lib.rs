//! The rules of Memcourt: cards, events, the guard and the resolver.
//!
//! Nothing here touches a file, a clock or a source of randomness. Callers pass those in, so
//! every ruling and every answer can be reproduced from its inputs.

pub mod card;
pub mod court;
pub mod date;
pub mod field;
pub mod hard_rule;
pub mod history;
pub mod id;
pub mod language;
pub mod ledger;
pub mod limits;
pub mod lookup;
pub mod message;
pub mod policy;
pub mod proposal;
pub mod record;
pub mod resolve;
pub mod retention;
pub mod rivalry;
pub mod schedule;
pub mod schema;
pub mod secrets;
pub mod text;
pub mod view;
pub mod vocabulary;

pub use card::{Body, Card, Evidence, Link};
pub use field::{FieldValue, Fields};
pub use id::{CardId, Digest, EventId, GroupId, Nonce, PublicKey, Signature};
pub use language::Language;
pub use lookup::{Cards, Lookup, Read, ReadError, Tier};
pub use message::{ErrorKind, Message, NextStep};
pub use proposal::{Action, Actor, CardPart, Door, Draft, Patch, Proposal};
pub use view::{CardView, Decider};
pub use vocabulary::{Authority, Kind, LinkType, State, Verdict};

/// For the maps that every word of an import passes through. The hasher is seeded at random, like the standard one.
pub type FastMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
pub type FastSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;
