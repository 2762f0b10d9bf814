//! What a session starts with: the latest handoffs, the principles, what waits for a person, unclosed work and drift.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::ViewContext;
use memcourt_core::{CardId, CardView, Cards, Kind, Lookup, State};
use memcourt_service::{Error, ReadView, Result, Service};

use super::{Item, Selection};
use crate::SessionDebt;

const LATEST_HANDOFFS: usize = 3;
const LATEST_DEBTS: usize = 3;
const LATEST_WAITING: usize = 3;
/// How many cards are checked for drift, and for how long. `memcourt check` does them all.
const MOST_CHECKED: usize = 500;
const CHECKING_TIME: Duration = Duration::from_millis(400);

/// `trouble` is anything else that could not be read.
pub(crate) fn opening(
    service: &Service,
    debts: Result<Vec<SessionDebt>>,
    trouble: Option<Error>,
    budget: usize,
) -> Result<Selection> {
    let view = service.view_with_pulled()?;
    let current = |lookup| view.find(&lookup, &[State::Current], NO_LIMIT);
    let mut selection = Selection::of("the start of a session");
    selection.cause = debts.as_ref().err().cloned().or(trouble);
    match service.replica() {
        Ok(Some(replica)) => {
            selection.sections.push(vec![Item::notice("replica", &replica.described())]);
            selection.cause = selection.cause.or(replica.problem.map(Error::failed));
        }
        other => selection.cause = selection.cause.or(other.err()),
    }

    // A principle with a scope waits until one of its files is touched.
    let mut principles = current(Lookup::Kind(Kind::Principle))?;
    if !principles.is_empty() {
        let scoped: HashSet<CardId> = current(Lookup::HasScope)?.into_iter().collect();
        principles.retain(|id| !scoped.contains(id));
    }
    selection.add(&principles, NO_LIMIT, budget, |id| Item::in_force(&view, &view.require(*id)?, budget))?;

    let (requests, pulled) = (view.waiting()?, view.pulled());
    for waiting in [&requests, &pulled] {
        selection.add(waiting, LATEST_WAITING, budget, |id| {
            Ok(Some(Item::waiting(&view.proposed(*id)?, budget)))
        })?;
    }
    selection.for_person = what_waits(requests.len(), pulled.len());
    let handoffs = view.newest(&Lookup::Kind(Kind::Handoff))?;
    selection.add(&handoffs, LATEST_HANDOFFS, budget, |id| {
        Ok(Some(Item::card(&CardView::live(&view.require(*id)?, &view)?, Vec::new(), budget)))
    })?;
    selection
        .add(&debts.unwrap_or_default(), LATEST_DEBTS, budget, |debt| Ok(Some(Item::debt(debt, budget))))?;

    let mut counted: HashSet<CardId> = principles.into_iter().chain(handoffs).chain(pulled).collect();
    let mut cited = [current(Lookup::HasEvidence)?, current(Lookup::IsDerived)?].concat();
    cited.retain(|id| counted.insert(*id));
    let drifted = selection.find_drift(&view, &cited)?;
    selection.add(&drifted, NO_LIMIT, budget, |card| Ok(Some(Item::card(card, Vec::new(), budget))))?;
    Ok(selection)
}

fn what_waits(requests: usize, pulled: usize) -> Option<String> {
    let counted =
        |count, one, many| (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }));
    let parts = [
        counted(requests, "proposal waits", "proposals wait")
            .map(|what| format!("{what} for you: `memcourt review`.")),
        counted(pulled, "record has", "records have")
            .map(|what| format!("{what} come with Git, unconfirmed: `memcourt import`.")),
    ];
    let said = Vec::from_iter(parts.into_iter().flatten());
    (!said.is_empty()).then(|| format!("Memcourt: {}", said.join(" ")))
}

impl Selection {
    /// Adds a section of up to `most` items, and no more than could fit. The other sources count as left out.
    pub(super) fn add<T>(
        &mut self,
        sources: &[T],
        most: usize,
        budget: usize,
        item: impl Fn(&T) -> Result<Option<Item>>,
    ) -> Result<()> {
        let (mut items, mut sources) = (Vec::new(), sources.iter());
        while items.len() < most
            && items.iter().map(|item: &Item| item.line.len()).sum::<usize>() < budget
            && let Some(source) = sources.next()
        {
            items.extend(item(source)?);
        }
        self.omitted += sources.len();
        self.sections.push(items);
        Ok(())
    }

    fn find_drift(&mut self, view: &ReadView, cited: &[CardId]) -> Result<Vec<CardView>> {
        let (began, mut drifted) = (Instant::now(), Vec::new());
        self.unchecked = cited.len();
        for id in cited.iter().take(MOST_CHECKED).take_while(|_| began.elapsed() < CHECKING_TIME) {
            let card = view.require(*id)?;
            let brief = CardView::brief(&card, view)?;
            drifted.extend((brief.stale && card.holds_on(view.today())).then_some(brief));
            self.unchecked -= 1;
        }
        Ok(drifted)
    }
}
