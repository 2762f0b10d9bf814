//! Finds and counts cards in the projection, without loading them.

use std::collections::{BTreeMap, HashSet};

use memcourt_core::{Card, CardId, Kind, Lookup, State, Tier};
use rusqlite::OptionalExtension;

use crate::projection::{Group, lookup_key, lookup_rows};
use crate::{Error, Result, Snapshot};

/// Current cards that share a topic or a subject, and so could be at odds.
pub struct ComparableGroup {
    /// The same whichever cards it holds.
    pub key: i64,
    /// Orders the groups: topics first, and then by their oldest cards.
    pub place: (bool, i64),
    pub cards: Vec<CardId>,
}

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
        let (beyond, end, order) = if newest_first { ('<', i64::MAX, "DESC") } else { ('>', 0, "ASC") };
        let mut doc_of = self.db().prepare_cached("SELECT doc, id FROM cards WHERE id = ?")?;
        let mut placed =
            |id: &CardId| doc_of.query_row([id.as_str()], |row| <(i64, String)>::try_from(row)).optional();
        let start = after.as_ref().map(&mut placed).transpose()?.flatten().map_or(end, |(doc, _)| doc);
        let keys: Vec<i64> = match among {
            Some(lookup) => vec![lookup_key(lookup)],
            // Most cards are current, so a scan soon has enough. No lookup finds a forgotten one.
            None if states.contains(&State::Current) || states.contains(&State::Forgotten) => Vec::new(),
            None => Kind::ALL.iter().map(|kind| lookup_key(&Lookup::Kind(*kind))).collect(),
        };
        let mut found: Vec<(i64, String)> = Vec::new();
        if keys.is_empty() {
            let mut statement = self.db().prepare_cached(&format!(
                "SELECT doc, id FROM cards WHERE doc {beyond} ? AND instr(?, state) ORDER BY doc {order} LIMIT ?"
            ))?;
            let rows =
                statement.query_map((start, spelled(states), sql_limit(limit)), |row| row.try_into())?;
            found = rows.collect::<rusqlite::Result<_>>()?;
        }
        let mut statement = self.db().prepare_cached(&format!(
            "SELECT doc, id FROM lookups JOIN cards USING (doc)
             WHERE (key, lookups.state, lookups.tier) = (?, ?, ?) AND lookups.doc {beyond} ?
             ORDER BY lookups.doc {order} LIMIT ?"
        ))?;
        for (key, state) in keys.iter().flat_map(|key| states.iter().map(move |state| (key, state))) {
            for tier in Tier::ALL {
                let range = (key, *state as i64, tier as i64, start, sql_limit(limit));
                for row in statement.query_map(range, |row| row.try_into())? {
                    found.push(row?);
                }
            }
        }
        for id in also {
            found.extend(
                placed(id)?.filter(|(doc, _)| if newest_first { *doc < start } else { *doc > start }),
            );
        }
        found.sort_unstable_by_key(|(doc, _)| if newest_first { -doc } else { *doc });
        found.dedup();
        found.iter().take(limit).map(|(_, id)| card_id(id)).collect()
    }

    /// The searched cards of one tier that are dated within `days`, newest first.
    pub fn dated(
        &self,
        days: std::ops::RangeInclusive<jiff::civil::Date>,
        tier: Tier,
        limit: usize,
    ) -> Result<Vec<CardId>> {
        let mut statement = self.db().prepare_cached("SELECT id FROM cards WHERE date BETWEEN ? AND ? AND tier = ? ORDER BY date DESC, doc DESC LIMIT ?")?;
        let parameters = (days.start().to_string(), days.end().to_string(), tier as i64, sql_limit(limit));
        statement.query_map(parameters, |row| row.get::<_, String>(0))?.map(|id| card_id(&id?)).collect()
    }

    /// How many cards are in each state that has any.
    pub fn counts(&self) -> Result<BTreeMap<State, usize>> {
        let mut statement = self.db().prepare_cached("SELECT state, cards FROM states WHERE cards > 0")?;
        let rows = statement.query_map([], |row| <(String, usize)>::try_from(row))?;
        rows.map(|row| {
            let (state, count) = row?;
            Ok((state.parse().map_err(Error::damaged)?, count))
        })
        .collect()
    }

    pub fn count(&self, states: &[State]) -> Result<usize> {
        Ok(self.counts()?.iter().filter(|(state, _)| states.contains(state)).map(|(_, count)| count).sum())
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

    /// Every set of current cards that share a topic or a subject.
    pub fn comparable_groups(&self) -> Result<Vec<ComparableGroup>> {
        let mut statement = self.db().prepare_cached(
            "SELECT key FROM lookups WHERE key BETWEEN ? AND ? AND state = ? GROUP BY key HAVING count(*) > 1",
        )?;
        let range = (Group::Topic.keys().0, Group::Subject.keys().1, State::Current as i64);
        statement.query_map(range, |row| row.get(0))?.map(|key| self.comparable_group(key?)).collect()
    }

    /// The sets that this version of a card belongs to, or would if it were current. They may be empty.
    pub fn comparable_groups_of(&self, card: &Card) -> Result<Vec<ComparableGroup>> {
        let keys = lookup_rows(card).into_iter().map(|(key, ..)| key);
        keys.filter(|key| *key >= Group::Topic.keys().0).map(|key| self.comparable_group(key)).collect()
    }

    fn comparable_group(&self, key: i64) -> Result<ComparableGroup> {
        let mut statement = self.db().prepare_cached(
            "SELECT doc, id FROM lookups JOIN cards USING (doc) WHERE key = ? AND lookups.state = ? ORDER BY doc",
        )?;
        let rows = statement.query_map((key, State::Current as i64), |row| row.try_into())?;
        let rows: Vec<(i64, String)> = rows.collect::<rusqlite::Result<_>>()?;
        Ok(ComparableGroup {
            key,
            place: (key > Group::Topic.keys().1, rows.first().map_or(0, |(doc, _)| *doc)),
            cards: rows.iter().map(|(_, id)| card_id(id)).collect::<Result<_>>()?,
        })
    }

    /// The newest card of each of the latest `limit` topics.
    pub fn latest_topics(&self, limit: usize) -> Result<Vec<CardId>> {
        let mut statement = self
            .db()
            .prepare_cached("SELECT id, topic FROM cards WHERE topic IS NOT NULL ORDER BY doc DESC")?;
        let (mut rows, mut topics, mut cards) = (statement.query([])?, HashSet::<String>::new(), Vec::new());
        while cards.len() < limit
            && let Some(row) = rows.next()?
        {
            if topics.insert(row.get(1)?) {
                cards.push(card_id(&row.get::<_, String>(0)?)?);
            }
        }
        Ok(cards)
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

pub(crate) fn spelled(states: &[State]) -> String {
    states.iter().map(|state| state.as_str()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn sql_limit(limit: usize) -> i64 {
    i64::try_from(limit).unwrap_or(-1)
}
