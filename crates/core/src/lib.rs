//! The rules of Memcourt: cards, events, the guard and the resolver.
//!
//! Nothing here touches a file, a clock or a source of randomness. Callers pass those in, so
//! every ruling and every answer can be reproduced from its inputs.

pub mod field;
pub mod policy;
pub mod record;
pub mod secrets;
pub mod statement;
pub mod text;
pub mod vocabulary;

pub use field::{FieldValue, Fields};
pub use vocabulary::{Authority, Kind, LinkType, State, Verdict};
