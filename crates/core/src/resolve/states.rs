//! Stage 4: looks at each card on the asked date, and marks those that have gone stale.

use super::candidates::Disposition;
use super::{Candidates, Retriever, StageName};
use crate::{CardView, Read, State};

pub(super) fn apply(candidates: &mut Candidates, retriever: &dyn Retriever) -> Read<()> {
    let today = retriever.today();
    for at in 0..candidates.entries.len() {
        let entry = &mut candidates.entries[at];
        if entry.fate == Disposition::Dropped {
            continue;
        }
        let mut view = CardView::brief(&entry.card, retriever)?;
        if let Some(passage) = candidates.passages.remove(&view.id) {
            (view.text, view.abridged) = (passage, true);
        }
        let (id, in_play) = (view.id, entry.fate == Disposition::InPlay);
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
            Some(reason) => candidates.set_aside(
                StageName::ApplyState,
                id,
                if in_play { Disposition::Suppressed(reason) } else { Disposition::Dropped },
            ),
            None if in_play => candidates.keep(StageName::ApplyState, id, finding),
            None => {}
        }
    }
    Ok(())
}
