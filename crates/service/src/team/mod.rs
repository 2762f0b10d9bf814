//! A memory that is shared: the server that rules, and the laptop that keeps a replica of it.
//!
//! A laptop reads its own copy, and sends what it would write as a [`ProposalBatch`]. The ruling comes back
//! as a signed event like any other.

mod client;
mod drift;
mod join;
mod json_file;
mod outbox;
mod refusals;
mod relay;
mod remote;
mod serving;
mod sync;
#[cfg(test)]
mod tests;
mod wire;

pub use drift::{DriftReport, ReportedDrift};
pub use join::{JoinTeam, LeaveTeam};
pub use outbox::Waiting;
pub use refusals::{Refusal, has_unseen_refusals};
pub(crate) use relay::Relay;
pub use remote::Remote;
pub(crate) use remote::{follows_a_server, servers_events};
pub use serving::{FetchEvents, Projection, RotateKey};
pub use sync::{Refreshing, Synced, keep_fresh};
pub use wire::{
    Claim, ClaimAnswer, ClaimRequest, ProposalBatch, Receipt, USUAL_CLAIM_SECONDS, WirePage, ZONE_HEADER,
};
