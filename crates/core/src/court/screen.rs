//! What must happen to a proposal before it is kept or sent anywhere, ahead of its ruling.

use super::{redact, validate};
use crate::Proposal;

/// Refuses an oversized proposal, and redacts credentials. Gives the kinds that were found.
pub fn screen(proposal: &mut Proposal) -> Result<Vec<&'static str>, String> {
    validate::size(proposal).map(|()| redact::redact(proposal))
}
