//! Memcourt's hearings: a model investigates under the guard.
//!
//! A [`Hearing`] is plain data, advanced one turn at a time, so it can be stored between turns and
//! continued elsewhere. The [`Model`] and the memory are lent to it for the length of a turn.
//!
//! ```
//! use memcourt_hearing::{Case, Hearing, Status};
//!
//! let mut hearing = Hearing::replay(Case::bundled("lifeboat")?)?;
//! while hearing.is_open() {
//!     hearing.step(None, None)?;
//! }
//! assert_eq!(hearing.status, Status::Finalized);
//! # Ok::<(), memcourt_service::Error>(())
//! ```

mod audit;
mod case;
mod event;
mod exact_json;
mod extract;
mod hearing;
mod model;
mod polish;
mod prompt;
mod reply;
mod ruling;
mod schema;
mod suggest;

pub use audit::{Audit, Verified, is_audit, read_audit, verify_audit};
pub use case::{Case, Record};
pub use event::{Change, Event, Guard, Move, Validation};
pub use extract::{Dropped, Extraction, Found, Notes};
pub use hearing::{Failure, Hearing, MOST_CALLS, MOST_PROPOSALS, Mode, Status};
pub use model::{Model, ModelError, Trouble};
pub use polish::{Polish, polish};
pub use suggest::{Suggestion, Suggestions, require_own_ledger, suggest};
