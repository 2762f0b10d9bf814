//! Finds what is wrong with a workspace's files, key and clock.

use jiff::{SignedDuration, Timestamp};
use memcourt_core::Actor;
use memcourt_core::ledger::{Event, Signer};
use memcourt_store::{Location, Snapshot};

use crate::recovery::restore::sound;
use crate::{ErrorKind, Result, Workspace, keys};

/// Two honest clocks may differ by this much.
const DRIFT: SignedDuration = SignedDuration::from_mins(5);
/// How many events back a later time is looked for.
const RECENT_EVENTS: u64 = 1_000;

/// Something that a person should know about a memory, with the way forward.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HealthFinding {
    /// Otherwise it stands in the way of nothing.
    pub is_problem: bool,
    /// A fixed word for scripts.
    pub code: &'static str,
    pub message: String,
}

impl Workspace {
    /// Verifies each ledger that `actor` may read. It changes none.
    pub fn examine(&self, actor: &Actor) -> Vec<HealthFinding> {
        let key = keys::load(&self.home.signing_key());
        let mut found = Vec::new();
        if let Err(error) = &key {
            found.push(problem("no_key", format!("Nothing can be written: {error}.")));
        }
        let private = self.private_ledger().filter(|_| actor.is_person());
        let ledgers = [("Shared", self.home.location(self.id))].into_iter();
        for (name, location) in ledgers.chain(private.map(|location| ("Private", location))) {
            let first = found.len();
            if let Err(error) = examine_ledger(&location, key.as_ref().ok(), &mut found) {
                found.push(problem(error.kind().as_str(), format!("{error}.")));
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
                .for_each(|symptom| symptom.message.insert_str(0, &format!("{name} ledger: ")));
        }
        found
    }
}

fn examine_ledger(location: &Location, key: Option<&Signer>, found: &mut Vec<HealthFinding>) -> Result<()> {
    let (service, _) = sound(location)?;
    if service.store.is_purge_due()? {
        let message = "a `forget` was interrupted, so its words may remain in the files. The next write finishes it, \
            as does `memcourt doctor --repair`.";
        found.push(problem("unfinished_forget", message.into()));
    }
    if let Some(Err(error)) =
        key.map(|key| service.store.without_waiting(|| service.store.dry_write(key).map(drop)))
        && error.kind() != ErrorKind::Busy
    {
        found.push(note(error.kind().as_str(), format!("{error}.")));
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

/// For the ruling on `event`, if it was recorded well before the event that it follows.
pub(crate) fn clock_notice(snapshot: &Snapshot, event: &Event) -> Result<Option<String>> {
    let before = snapshot.event(event.envelope.seq.saturating_sub(1).max(1))?;
    Ok(set_back(event.envelope.recorded, before.envelope.recorded).map(|warning| format!("The {warning}")))
}

fn set_back(now: Timestamp, earlier_event: Timestamp) -> Option<String> {
    let [shown, then] = [now, earlier_event].map(|time| time.strftime("%F %R UTC"));
    (earlier_event.duration_since(now) > DRIFT).then(|| {
        format!(
            "clock says {shown}, and an earlier event is dated {then}. Events keep their order, but --as-of, validity \
             dates and retention go by the clock; if it is wrong, set it."
        )
    })
}

fn problem(code: &'static str, message: String) -> HealthFinding {
    HealthFinding { is_problem: true, code, message }
}

fn note(code: &'static str, message: String) -> HealthFinding {
    HealthFinding { is_problem: false, code, message }
}
