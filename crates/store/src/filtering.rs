//! Goes through the cards that pass a filter, newest first, without loading them.

use std::ops::ControlFlow;

use memcourt_core::{CardId, Kind, State};
use memcourt_search::Doc;

use crate::listing::{card_id, spelled};
use crate::{Error, Result, Snapshot};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub states: Vec<State>,
    /// These pass whatever their states.
    pub also: Vec<CardId>,
    /// With none, any kind passes.
    pub kinds: Vec<Kind>,
    /// A part of the folded topic.
    pub topic: Option<String>,
    /// Leaves out what only agents vouch for, and requests about other cards.
    pub only_confirmed: bool,
}

/// A card that has passed a filter.
pub struct Passed<'a> {
    pub doc: Doc,
    id: &'a str,
    /// Folded, and empty if it has none.
    pub topic: &'a str,
}

impl Passed<'_> {
    pub fn id(&self) -> Result<CardId> {
        card_id(self.id)
    }
}

impl Snapshot<'_> {
    pub fn each_passing(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(Passed) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        if filter.also.is_empty() && self.count(&filter.states)? == 0 {
            return Ok(());
        }
        let mut statement = self.db().prepare_cached(
            "SELECT doc, id, coalesce(topic, '') FROM cards
             WHERE (instr(?1, state) OR (?2 <> '' AND instr(?2, id))) AND (?3 = 0 OR ?3 & (1 << kind))
               AND (?4 IS NULL OR instr(topic, ?4)) AND (NOT ?5 OR tier = 0)
             ORDER BY doc DESC",
        )?;
        let also = Vec::from_iter(filter.also.iter().map(CardId::as_str)).join(" ");
        let kinds = filter.kinds.iter().fold(0, |bits, kind| bits | 1_i64 << *kind as i64);
        let mut rows =
            statement.query((spelled(&filter.states), also, kinds, &filter.topic, filter.only_confirmed))?;
        while let Some(row) = rows.next()? {
            let text = |at: usize| row.get_ref(at)?.as_str().map_err(Error::damaged);
            if visit(Passed { doc: row.get(0)?, id: text(1)?, topic: text(2)? })?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The newest `limit` cards that pass.
    pub fn passing(&self, filter: &Filter, limit: usize) -> Result<Vec<CardId>> {
        let mut found = Vec::new();
        self.each_passing(filter, |card| {
            found.push(card.id()?);
            Ok(if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(found)
    }
}
