//! Current records that a later one seems to reverse, for a person to look at.

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Card, CardView, Cards, Lookup, State};
use memcourt_search::reversal;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{ReadView, Result, ScanCache};

/// A suggestion only: both records stay current until a person links them.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reversal {
    pub later: CardView,
    pub earlier: CardView,
    /// The later record's sentence that suggests it.
    pub sentence: String,
}

impl ReadView<'_> {
    pub(super) fn reversals(&self, cache: &mut ScanCache) -> Result<Vec<Reversal>> {
        cache.catch_up(self)?;
        if cache.reversals.is_none() {
            let ids = self.snapshot.ids(Some(&Lookup::IsRecord), &[State::Current], None, NO_LIMIT)?;
            let records = ids.into_iter().map(|id| self.require(id)).collect::<Result<Vec<Card>, _>>()?;
            cache.reversals = Some(reversal::suspicions(&records));
        }
        let brief = |id| CardView::brief(&self.require(id)?, self);
        let found = cache.reversals.iter().flatten().cloned();
        found
            .map(|found| {
                Ok(Reversal {
                    later: brief(found.later)?,
                    earlier: brief(found.earlier)?,
                    sentence: found.sentence,
                })
            })
            .collect()
    }
}
