//! Stage 7: fits the cards into the budget, most needed first, and counts what is left out.

use std::collections::BTreeMap;

use super::candidates::{Candidate, Disposition, Role};
use super::settle::Settlement;
use super::{Candidates, Coverage, Packet, StageName, Status};
use crate::{CardId, CardView, LinkType, text};

/// For the packet's own keys, and a stop's explanation.
const FRAME_BYTES: usize = 400;
/// A card that must be given is cut no shorter than this.
const LEAST_TEXT_BYTES: usize = 120;
const MOST_RELATED: usize = 3;
const MOST_ALTERNATIVES: usize = 5;

pub(super) fn build(candidates: &mut Candidates, finding: &Settlement, budget: usize) -> Packet {
    let mut suppressed: Vec<&Candidate> =
        candidates.entries.iter().filter(|entry| matches!(entry.fate, Disposition::Suppressed(_))).collect();
    suppressed.sort_by(|a, b| {
        b.own_score.total_cmp(&a.own_score).then(b.card.version.seq.cmp(&a.card.version.seq))
    });
    if finding.status == Status::NotCurrent {
        // The first one is what the stop is about.
        suppressed.sort_by_key(|entry| (entry.role != Role::Candidate, entry.claim.tier));
    }
    let pending: Vec<CardId> = suppressed
        .iter()
        .filter(|entry| entry.card.state.is_pending())
        .map(|entry| entry.card.id)
        .take(2)
        .collect();
    let suppressed: Vec<CardId> = suppressed.iter().map(|entry| entry.card.id).collect();
    let mut related: Vec<&Candidate> = candidates
        .entries
        .iter()
        .filter(|entry| match entry.fate {
            Disposition::Related(_) => !finding.later.contains(&entry.card.id),
            Disposition::Distant(_) => finding.status == Status::Unknown,
            _ => false,
        })
        .collect();
    related.sort_by(|a, b| b.claim.score.total_cmp(&a.claim.score));
    let related: Vec<CardId> = related.iter().map(|entry| entry.card.id).take(MOST_RELATED).collect();

    let essential: Vec<CardId> = match finding.status {
        Status::Answered => finding
            .selected
            .first()
            .map(|first| with_amendments(candidates, *first, finding))
            .unwrap_or_default()
            .into_iter()
            .chain(finding.later.first().copied())
            .collect(),
        Status::Conflict => finding.conflicts.iter().take(1).flatten().take(2).copied().collect(),
        Status::NotCurrent => suppressed.iter().take(1).copied().collect(),
        Status::Unknown => Vec::new(),
    };
    let mut fitting =
        Fitting { candidates, finding, room: budget.saturating_sub(FRAME_BYTES), views: BTreeMap::new() };
    fitting.take_abridged(&essential);
    let singly = |ids: &[CardId]| ids.iter().map(|id| vec![*id]).collect::<Vec<_>>();
    let with_what_binds =
        |ids: &[CardId]| ids.iter().map(|id| with_amendments(candidates, *id, finding)).collect::<Vec<_>>();
    // Two sides go in together, so a conflict is never cut to one.
    let sides = finding
        .conflicts
        .iter()
        .flat_map(|group| (1..group.len()).map(|other| vec![group[0], group[other]]))
        .collect();
    let wanted = [
        with_what_binds(&finding.principles),
        sides,
        singly(&finding.later),
        singly(&pending),
        with_what_binds(&finding.selected),
        singly(&suppressed),
        singly(&related),
    ];
    wanted.iter().flatten().for_each(|unit| fitting.offer(unit));

    let mut views = fitting.views;
    let mut omitted = candidates.omitted;
    let bearing = finding
        .selected
        .iter()
        .chain(&finding.principles)
        .chain(finding.conflicts.iter().flatten())
        .chain(&suppressed);
    for id in bearing {
        if views.contains_key(id) {
            candidates.keep(StageName::Bound, *id, "fits");
        } else {
            omitted += 1;
            candidates.drop(StageName::Bound, *id, format!("does not fit in {budget} bytes"));
        }
    }
    let mut take = |ids: &[CardId]| ids.iter().filter_map(|id| views.remove(id)).collect::<Vec<_>>();
    Packet {
        stated: Vec::new(),
        status: finding.status,
        answer: String::new(),
        selected: take(&finding.selected),
        later: take(&finding.later),
        principles: take(&finding.principles),
        suppressed: take(&suppressed),
        conflicts: finding
            .conflicts
            .iter()
            .map(|group| take(group))
            .filter(|group| !group.is_empty())
            .collect(),
        related: take(&related),
        coverage: Coverage { complete: omitted == 0, omitted, ..Coverage::default() },
        stages: None,
    }
}

/// A card and all that amends it, which are given together or not at all.
fn with_amendments(candidates: &Candidates, id: CardId, finding: &Settlement) -> Vec<CardId> {
    let mut unit = vec![id];
    let mut next = 0;
    while let Some(&amended) = unit.get(next) {
        let amends = |id: &CardId| {
            candidates
                .get(*id)
                .is_some_and(|entry| entry.card.linked(LinkType::Amends).any(|to| to == amended))
        };
        let found: Vec<CardId> = finding
            .selected
            .iter()
            .chain(&finding.principles)
            .copied()
            .filter(|id| amends(id) && !unit.contains(id))
            .collect();
        unit.extend(found);
        next += 1;
    }
    unit
}

struct Fitting<'a> {
    candidates: &'a Candidates,
    finding: &'a Settlement,
    room: usize,
    views: BTreeMap<CardId, CardView>,
}

impl Fitting<'_> {
    fn view(&self, id: CardId) -> Option<CardView> {
        let entry = self.candidates.get(id).filter(|_| !self.views.contains_key(&id))?;
        let mut view = entry.view.clone()?;
        view.alternatives.truncate(MOST_ALTERNATIVES);
        if let Disposition::Suppressed(reason) | Disposition::Related(reason) | Disposition::Distant(reason) =
            &entry.fate
        {
            view.reason = Some(reason.clone());
            view.alternatives.clear();
        }
        if self.finding.later.contains(&id) {
            view.reason = None;
        }
        Some(view)
    }

    fn size(&self, view: &CardView) -> usize {
        let repeated_in_answer = self.finding.selected.contains(&view.id)
            || self.finding.later.contains(&view.id)
            || self.finding.status != Status::Answered;
        let json = |value: serde_json::Result<String>| value.map_or(usize::MAX / 4, |json| json.len() + 16);
        json(serde_json::to_string(view))
            + if repeated_in_answer { json(serde_json::to_string(&view.headline())) } else { 0 }
    }

    /// Takes all of `unit` if it fits.
    fn offer(&mut self, unit: &[CardId]) {
        let views: Vec<CardView> = unit.iter().filter_map(|id| self.view(*id)).collect();
        if let Some(room) = self.room.checked_sub(views.iter().map(|view| self.size(view)).sum()) {
            self.room = room;
            self.views.extend(views.into_iter().map(|view| (view.id, view)));
        }
    }

    /// Takes all of `unit`, abridged as far as is needed and useful.
    fn take_abridged(&mut self, unit: &[CardId]) {
        let share = self.room / unit.len().max(1);
        for mut view in unit.iter().filter_map(|id| self.view(*id)).collect::<Vec<_>>() {
            let mut length = share;
            while self.size(&view) > share && length > LEAST_TEXT_BYTES {
                length = (length * 2 / 3).max(LEAST_TEXT_BYTES);
                abridge(&mut view, length);
            }
            self.room = self.room.saturating_sub(self.size(&view));
            self.views.insert(view.id, view);
        }
    }
}

fn abridge(view: &mut CardView, bytes: usize) {
    let cut = |words: &mut String| *words = text::excerpt(words, bytes).to_owned();
    view.abridged |= view.text.len() > bytes;
    view.alternatives.clear();
    view.rationale.iter_mut().chain(&mut view.state_reason).chain([&mut view.text]).for_each(cut);
}
