//! Finds what is wrong with a workspace's files, key and clock.

use super::clock::set_back;
use jiff::Timestamp;
use memcourt_core::Actor;
use memcourt_core::Message;
use memcourt_core::NextStep;
use memcourt_core::ledger::Signer;
use memcourt_store::Location;

use crate::recovery::restore::sound;
use crate::{ErrorKind, Result, Workspace, keys};

/// How many events back a later time is looked for.
const RECENT_EVENTS: u64 = 1_000;

/// Something that a person should know about a memory, with the way forward.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HealthFinding {
    /// Otherwise it stands in the way of nothing.
    pub is_problem: bool,
    /// A fixed word for scripts.
    pub code: &'static str,
    pub message: Message,
}

impl Workspace {
    /// Verifies each ledger that `actor` may read. It changes none.
    pub fn examine(&self, actor: &Actor) -> Vec<HealthFinding> {
        let key = keys::load(&self.home.signing_key());
        let mut found = Vec::new();
        if let Err(error) = &key {
            found.push(problem(
                "no_key",
                error.message().clone().reworded(|cause| format!("Nothing can be written: {cause}.")),
            ));
        }
        let private = self.private_ledger().filter(|_| actor.is_person());
        let ledgers = [("Shared", self.home.location(self.id))].into_iter();
        for (name, location) in ledgers.chain(private.map(|location| ("Private", location))) {
            let first = found.len();
            if let Err(error) = examine_ledger(&location, key.as_ref().ok(), &mut found) {
                found.push(problem(error.kind().as_str(), error.message().clone()));
            }
            found.extend(location.set_aside().iter().map(|folder| {
                let message = format!(
                    "{} keeps an earlier database, perhaps with words that were forgotten. Delete it when you no longer need it.",
                    folder.display()
                );
                note("set_aside", message)
            }));
            found[first..]
                .iter_mut()
                .for_each(|finding| finding.message.text.insert_str(0, &format!("{name} ledger: ")));
        }
        found
    }
}

fn examine_ledger(location: &Location, key: Option<&Signer>, found: &mut Vec<HealthFinding>) -> Result<()> {
    let (service, _) = sound(location)?;
    if service.store.is_purge_due()? {
        let message =
            "a `forget` was interrupted, so its words may remain in the files. The next write finishes it.";
        found.push(problem("unfinished_forget", Message::new(message).then(NextStep::Repair)));
    }
    if let Some(Err(error)) =
        key.map(|key| service.store.without_waiting(|| service.store.dry_write(key).map(drop)))
        && error.kind() != ErrorKind::Busy
    {
        found.push(note(error.kind().as_str(), error.message().clone()));
    }
    let is_replica = service.store.is_replica()?;
    let snapshot = service.store.read()?;
    let head = snapshot.head();
    if !is_replica && key.is_some_and(|key| key.public() != head.signer) {
        let message = format!(
            "it was last signed by {}, which is not your key, so the next write records a takeover. If you have that key, put it back first.",
            head.signer
        );
        found.push(note("other_key", message));
    }
    let mut latest = Timestamp::MIN;
    for seq in head.seq.saturating_sub(RECENT_EVENTS) + 1..=head.seq {
        latest = latest.max(snapshot.event(seq)?.envelope.recorded);
    }
    found.extend(set_back(service.now(), latest).map(|warning| note("clock", format!("the {warning}"))));
    Ok(())
}

fn problem(code: &'static str, message: impl Into<Message>) -> HealthFinding {
    HealthFinding { is_problem: true, code, message: message.into() }
}

fn note(code: &'static str, message: impl Into<Message>) -> HealthFinding {
    HealthFinding { is_problem: false, code, message: message.into() }
}
