//! The cards that a new one may replace, for its writer to look at.

use std::collections::BTreeSet;

use memcourt_core::resolve::Likelihood;
use memcourt_core::view::ViewContext;
use memcourt_core::{Action, Actor, Card, CardId, CardView, Cards, Draft, Read, State, Tier, rivalry};
use memcourt_search::CLOSEST;
use schemars::JsonSchema;
use serde::Serialize;

use crate::writing::transaction::judge;
use crate::{Operation, ReadView, Result, Service, Work};

/// A card that a new one may replace.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NearCard {
    #[serde(flatten)]
    pub card: CardView,
    /// The new card probably replaces it.
    pub likely: bool,
    #[serde(skip)]
    likelihood: Likelihood,
}

impl NearCard {
    fn of(card: CardView, likelihood: Likelihood) -> Self {
        Self { card, likely: likelihood == Likelihood::Likely, likelihood }
    }

    /// Any card is among the nearest in a small memory, and a person learns to skip a list of unrelated ones.
    pub fn is_worth_showing(&self) -> bool {
        self.likelihood >= Likelihood::Possible
    }

    /// Left unsettled, the pair would stop a question that both answer.
    pub fn is_worth_asking_about(&self) -> bool {
        self.likelihood >= Likelihood::Plausible
    }
}

impl ReadView<'_> {
    pub(crate) fn near(&self, card: &Card) -> Read<Vec<NearCard>> {
        let rivals = rivalry::rivals(self, card)?.into_iter().map(|rival| (rival, Likelihood::Likely));
        let mut seen = BTreeSet::new();
        let nearest =
            rivals.chain(self.nearest(card, &Tier::ALL, &[])?).filter(|(other, _)| seen.insert(other.id));
        let shown = |(other, likelihood): (Card, Likelihood)| {
            Ok(NearCard::of(CardView::brief(&other, self)?, likelihood))
        };
        nearest.take(CLOSEST).map(shown).collect()
    }
}

/// The `near` of a card's ruling, as it would be now.
pub struct ShowNear(pub CardId);

impl Operation for ShowNear {
    type Response = Vec<NearCard>;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<Vec<NearCard>> {
        let view = service.view()?;
        Ok(view.near(&view.require(self.0)?)?)
    }
}

/// The current card that a new one would probably contest.
pub struct ShowReplaced(pub Draft);

impl Operation for ShowReplaced {
    type Response = Option<NearCard>;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, actor: &Actor) -> Result<Option<NearCard>> {
        let view = service.view()?;
        // As a proposal it is judged as it stands, whatever it contests.
        let action = Action::Remember { draft: Draft { state: State::Proposed, ..self.0 } };
        let entry = judge(
            service.propose(action, None)?,
            actor,
            &view.snapshot.policy()?,
            &view.snapshot,
            view.today(),
        )?;
        let Some(card) = entry.cards.into_iter().next().map(|card| Card { state: State::Current, ..card })
        else {
            return Ok(None);
        };
        let rivals = rivalry::rivals(&view, &card)?.into_iter().map(|rival| (rival, Likelihood::Likely));
        let is_replaced =
            |(old, likelihood): &(Card, Likelihood)| *likelihood >= Likelihood::Plausible && !old.is_global;
        let replaced = rivals.chain(view.nearest(&card, &Tier::ALL, &[])?).find(is_replaced);
        replaced
            .map(|(old, likelihood)| Ok(NearCard::of(CardView::brief(&old, &view)?, likelihood)))
            .transpose()
    }
}
