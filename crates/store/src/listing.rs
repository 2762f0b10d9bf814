//! Finds and counts cards in the projection, without loading them.

use std::collections::BTreeMap;

use memcourt_core::{CardId, Lookup, State};

use crate::projection::{Group, lookup_key};
use crate::{Error, Result, Snapshot};

impl Snapshot<'_> {
    /// Up to `limit` cards in `states`, oldest first, starting after `after`: all, or those that a lookup finds.
    pub fn ids(
        &self,
        among: Option<&Lookup>,
        states: &[State],
        after: Option<CardId>,
        limit: usize,
    ) -> Result<Vec<CardId>> {
        self.listed(among, states, &[], after, limit, false)
    }

    /// [`Snapshot::ids`], from either end, and with the cards in `also` whatever their states.
    pub fn listed(
        &self,
        among: Option<&Lookup>,
        states: &[State],
        also: &[CardId],
        after: Option<CardId>,
        limit: usize,
        newest_first: bool,
    ) -> Result<Vec<CardId>> {
        let among_sql =
            if among.is_some() { "doc IN (SELECT doc FROM lookups WHERE key = ?4)" } else { "?4 IS NULL" };
        let (beyond, end, order) = if newest_first { ('<', i64::MAX, "DESC") } else { ('>', 0, "ASC") };
        let mut statement = self.db().prepare_cached(&format!(
            "SELECT id FROM cards WHERE doc {beyond} coalesce((SELECT doc FROM cards WHERE id = ?1), {end})
             AND (instr(?2, state) OR instr(?5, id)) AND {among_sql} ORDER BY doc {order} LIMIT ?3"
        ))?;
        let also = also.iter().map(CardId::as_str).collect::<Vec<_>>().join(" ");
        let parameters = (
            after.as_ref().map(CardId::as_str),
            spelled(states),
            sql_limit(limit),
            among.map(lookup_key),
            also,
        );
        statement.query_map(parameters, |row| row.get::<_, String>(0))?.map(|id| card_id(&id?)).collect()
    }

    /// The searched cards of one tier that are dated within `days`, newest first.
    pub fn dated(
        &self,
        days: std::ops::RangeInclusive<jiff::civil::Date>,
        tier: memcourt_core::Tier,
        limit: usize,
    ) -> Result<Vec<CardId>> {
        let mut statement = self.db().prepare_cached("SELECT id FROM cards WHERE date BETWEEN ? AND ? AND tier = ? ORDER BY date DESC, doc DESC LIMIT ?")?;
        let parameters = (days.start().to_string(), days.end().to_string(), tier as i64, sql_limit(limit));
        statement.query_map(parameters, |row| row.get::<_, String>(0))?.map(|id| card_id(&id?)).collect()
    }

    /// How many cards are in each state that has any.
    pub fn counts(&self) -> Result<BTreeMap<State, usize>> {
        // Grouping sorts its rows, so the current cards, which are most of them, are counted by subtraction.
        let mut others =
            self.db().prepare_cached("SELECT state, count(*) FROM cards WHERE state <> ? GROUP BY state")?;
        let mut counts = BTreeMap::new();
        for row in others.query_map([State::Current.as_str()], |row| <(String, usize)>::try_from(row))? {
            let (state, count) = row?;
            counts.insert(state.parse().map_err(Error::damaged)?, count);
        }
        let all: usize =
            self.db().prepare_cached("SELECT count(*) FROM cards")?.query_row([], |row| row.get(0))?;
        let current = all.saturating_sub(counts.values().sum());
        counts.extend((current > 0).then_some((State::Current, current)));
        Ok(counts)
    }

    pub fn count(&self, states: &[State]) -> Result<usize> {
        let mut statement = self.db().prepare_cached("SELECT count(*) FROM cards WHERE instr(?, state)")?;
        Ok(statement.query_row([spelled(states)], |row| row.get(0))?)
    }

    /// Whether nothing would be lost with it.
    pub(crate) fn is_blank(&self) -> Result<bool> {
        Ok(self.count(State::ALL)? == 0 && self.branch_openings()?.is_empty())
    }

    pub fn ids_starting_with(&self, prefix: &str, limit: usize) -> Result<Vec<CardId>> {
        let mut statement = self
            .db()
            .prepare_cached("SELECT id FROM cards WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT ?2")?;
        statement
            .query_map((prefix, sql_limit(limit)), |row| row.get::<_, String>(0))?
            .map(|id| card_id(&id?))
            .collect()
    }

    /// For each topic, or each subject, that at least `least` cards in `states` share: those cards.
    fn groups(&self, group: Group, states: &[State], least: usize) -> Result<Vec<Vec<CardId>>> {
        let mut statement = self.db().prepare_cached(
            "SELECT group_concat(id, ' ' ORDER BY doc) FROM lookups JOIN cards USING (doc)
             WHERE key IN (SELECT key FROM lookups WHERE key BETWEEN ?1 AND ?2 GROUP BY key HAVING count(*) >= ?4)
             AND instr(?3, cards.state) GROUP BY key HAVING count(*) >= ?4 ORDER BY min(doc)",
        )?;
        let (first, last) = group.keys();
        let rows =
            statement.query_map((first, last, spelled(states), least), |row| row.get::<_, String>(0))?;
        rows.map(|ids| ids?.split(' ').map(card_id).collect()).collect()
    }

    /// The sets of current cards that share a topic or a subject, and so could be at odds.
    pub fn comparable_groups(&self) -> Result<Vec<Vec<CardId>>> {
        Ok([
            self.groups(Group::Topic, &[State::Current], 2)?,
            self.groups(Group::Subject, &[State::Current], 2)?,
        ]
        .concat())
    }

    /// The cards of each topic.
    pub fn topics(&self) -> Result<Vec<Vec<CardId>>> {
        self.groups(Group::Topic, State::ALL, 1)
    }

    pub(crate) fn found(&self, lookup: &Lookup, states: &[State], limit: usize) -> Result<Vec<CardId>> {
        let mut statement = self.db().prepare_cached(
            "SELECT lookups.tier, doc, id FROM lookups JOIN cards USING (doc)
             WHERE key = ? AND lookups.state = ? ORDER BY lookups.tier, lookups.doc DESC LIMIT ?",
        )?;
        let (key, mut found) = (lookup_key(lookup), Vec::new());
        for state in states {
            let mut rows = statement.query((key, *state as i64, sql_limit(limit)))?;
            while let Some(row) = rows.next()? {
                found.push((
                    row.get::<_, i64>(0)?,
                    -row.get::<_, i64>(1)?,
                    card_id(&row.get::<_, String>(2)?)?,
                ));
            }
        }
        found.sort_unstable();
        Ok(found.into_iter().take(limit).map(|(_, _, id)| id).collect())
    }
}

pub(crate) fn card_id(stored: &str) -> Result<CardId> {
    stored.parse().map_err(|_| Error::damaged("a card's ID is malformed"))
}

fn spelled(states: &[State]) -> String {
    states.iter().map(|state| state.as_str()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn sql_limit(limit: usize) -> i64 {
    i64::try_from(limit).unwrap_or(-1)
}
