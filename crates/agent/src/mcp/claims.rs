//! Where the `handoff` tool takes and ends claims on tasks.

use memcourt_service::team::ClaimAnswer;
use memcourt_service::{Error, Result, Service};

/// The keeper of one caller's claims. Its methods may block.
pub trait Claims: Send {
    fn take(&self, service: &Service, task: &str, session: Option<String>) -> Result<ClaimAnswer>;

    /// Called once the session's handoff is on record.
    fn end(&self, session: &str) -> Result<()>;
}

/// On a laptop, the team's server keeps them.
pub(super) struct AtRemote;

impl Claims for AtRemote {
    fn take(&self, service: &Service, task: &str, session: Option<String>) -> Result<ClaimAnswer> {
        let alone = || {
            Error::invalid("this memory is not a team's, so nothing is claimed; call again without `claim`")
        };
        service.remote()?.ok_or_else(alone)?.claim(task, memcourt_service::team::USUAL_CLAIM_SECONDS, session)
    }

    /// The server ends them when the handoff reaches it.
    fn end(&self, _session: &str) -> Result<()> {
        Ok(())
    }
}
