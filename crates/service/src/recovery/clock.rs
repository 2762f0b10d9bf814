//! Notices a clock that has been set back.

use jiff::{SignedDuration, Timestamp};
use memcourt_core::Message;
use memcourt_core::ledger::Event;
use memcourt_store::Snapshot;

use crate::Result;

/// Two honest clocks may differ by this much.
const DRIFT: SignedDuration = SignedDuration::from_mins(5);

/// For the ruling on `event`, if it was recorded well before the event that it follows.
pub(crate) fn clock_notice(snapshot: &Snapshot, event: &Event) -> Result<Option<Message>> {
    let before = snapshot.event(event.envelope.seq.saturating_sub(1).max(1))?;
    Ok(set_back(event.envelope.recorded, before.envelope.recorded)
        .map(|warning| format!("The {warning}").into()))
}

pub fn set_back(now: Timestamp, earlier_event: Timestamp) -> Option<String> {
    let [shown, then] = [now, earlier_event].map(|time| time.strftime("%F %R UTC"));
    (earlier_event.duration_since(now) > DRIFT).then(|| {
        format!(
            "clock says {shown}, and an earlier event is dated {then}. Events keep their order, but questions about a past day, validity \
             dates and retention go by the clock; if it is wrong, set it."
        )
    })
}
