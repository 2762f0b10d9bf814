//! The cards that a new one may replace, for its writer to look at.

use std::collections::BTreeSet;

use memcourt_core::resolve::Likelihood;
use memcourt_core::{Actor, Card, CardId, CardView, Cards, Read, Tier, rivalry};
use memcourt_search::CLOSEST;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Operation, ReadView, Result, Service, Work};

/// A card that a new one may replace.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NearCard {
    #[serde(flatten)]
    pub card: CardView,
    /// The new card probably replaces it.
    pub likely: bool,
}

impl ReadView<'_> {
    pub(crate) fn near(&self, card: &Card) -> Read<Vec<NearCard>> {
        let rivals = rivalry::rivals(self, card)?.into_iter().map(|rival| (rival, Likelihood::Likely));
        let mut seen = BTreeSet::new();
        let nearest =
            rivals.chain(self.nearest(card, &Tier::ALL, &[])?).filter(|(other, _)| seen.insert(other.id));
        let shown = |(other, likelihood): (Card, Likelihood)| {
            Ok(NearCard { card: CardView::brief(&other, self)?, likely: likelihood == Likelihood::Likely })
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
