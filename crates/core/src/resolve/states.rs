//! Stage 4: looks at each card on the asked date, and marks those that have gone stale.

use super::docket::Fate;
use super::{Docket, Library, StageName};
use crate::{CardView, Read, State};

pub(super) fn apply(docket: &mut Docket, library: &dyn Library) -> Read<()> {
    let today = library.today();
    for at in 0..docket.entries.len() {
        let entry = &mut docket.entries[at];
        if entry.fate == Fate::Dropped {
            continue;
        }
        let view = CardView::brief(&entry.card, library)?;
        let (id, in_play) = (view.id, entry.fate == Fate::InPlay);
        let out_of_date = match (view.valid_from, view.valid_until) {
            _ if view.state != State::Current => None,
            (_, Some(until)) if until < today => Some(format!("expired after {until}")),
            (Some(from), _) if today < from => Some(format!("does not hold until {from}")),
            _ => None,
        };
        let finding = match view.cautions.first().filter(|_| view.stale) {
            Some(caution) => format!("{}, but stale: {caution}", view.state),
            None => view.state.to_string(),
        };
        entry.view = Some(view);
        match out_of_date {
            Some(reason) => docket.set_aside(
                StageName::ApplyState,
                id,
                if in_play { Fate::Suppressed(reason) } else { Fate::Dropped },
            ),
            None if in_play => docket.keep(StageName::ApplyState, id, finding),
            None => {}
        }
    }
    Ok(())
}
