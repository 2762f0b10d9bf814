//! What can be said of cards on an earlier day without loading them, and a search of the words that they had then.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;
use memcourt_core::{Card, CardId, FastMap, FastSet, LinkType, Lookup, Read, State, Tier};
use memcourt_search::rank::{Corpus, TermCounts, encode_length};
use memcourt_search::terms::Analyzer;
use memcourt_search::{Doc, Index, Placement, Posting};

use crate::listing::card_id;
use crate::projection::{EventKey, lookup_key};
use crate::{Error, Result, Snapshot};

const HOUR_MILLIS: i64 = 60 * 60 * 1_000;

/// When a version took effect, in milliseconds. A backdated one is stored as midnight, and is that day in every zone.
pub(crate) fn took_effect(effective: Timestamp) -> RangeInclusive<i64> {
    match effective.as_millisecond() {
        midnight if midnight % (24 * HOUR_MILLIS) == 0 => {
            midnight - 14 * HOUR_MILLIS..=midnight + 36 * HOUR_MILLIS
        }
        moment => moment..=moment,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PastState {
    /// It has not changed since.
    Recorded(State),
    /// Only its versions can tell.
    Unknown,
}

impl Snapshot<'_> {
    /// The cards that `lookup` finds now and that may have existed before `end`, in the order of [`Snapshot::found`].
    pub fn found_before(&self, lookup: &Lookup, end: Timestamp) -> Result<Vec<(CardId, PastState)>> {
        let mut statement = self.db().prepare_cached(
            "SELECT id, cards.state, changed < ?2 FROM lookups JOIN cards USING (doc)
             WHERE key = ?1 AND begun < ?2 ORDER BY lookups.tier, doc DESC",
        )?;
        let rows = statement.query_map((lookup_key(lookup), end.as_millisecond()), |row| row.try_into())?;
        let read = |(id, state, is_unchanged): (String, String, bool)| {
            let state = state.parse().map_err(Error::damaged)?;
            Ok((card_id(&id)?, if is_unchanged { PastState::Recorded(state) } else { PastState::Unknown }))
        };
        rows.map(|row| read(row?)).collect()
    }

    /// Whether a card that replaces this one is sure to have begun by `day`, which is over at `end`.
    pub fn had_successor(&self, card: CardId, day: Date, end: Timestamp) -> Result<bool> {
        let mut statement = self.db().prepare_cached(
            "SELECT 1 FROM lookups JOIN cards USING (doc)
             WHERE key = ?1 AND cards.state IN ('current', 'superseded') AND changed < ?2 AND coalesce(valid_from, '') <= ?3",
        )?;
        let key = lookup_key(&Lookup::LinksTo(LinkType::Supersedes, card));
        Ok(statement.exists((key, end.as_millisecond(), day.to_string()))?)
    }

    /// The cards that may have been given other words or links from `start` on.
    pub fn revised_since(&self, start: Timestamp) -> Result<BTreeSet<CardId>> {
        let mut cards = BTreeSet::new();
        for seq in self.mentions(EventKey::Revision)?.into_iter().rev() {
            let envelope = &self.event(seq)?.envelope;
            if *took_effect(envelope.recorded).end() < start.as_millisecond() {
                break;
            }
            cards.extend(
                envelope.changes.iter().filter(|change| change.before.is_some()).map(|change| change.card),
            );
        }
        Ok(cards)
    }
}

/// Some cards' earlier words, to be searched in place of their present ones.
#[derive(Default)]
pub struct FormerWords {
    docs: FastSet<Doc>,
    postings: FastMap<(Tier, String), BTreeMap<Doc, Posting>>,
}

impl FormerWords {
    pub fn add(&mut self, snapshot: &Snapshot, then: &Card, now: &Card) -> Result<()> {
        let Some(terms) = TermCounts::of(then, &mut Analyzer::default()) else { return Ok(()) };
        let mut statement = snapshot.db().prepare_cached("SELECT doc FROM cards WHERE id = ?")?;
        let doc = statement.query_row([then.id.as_str()], |row| row.get(0))?;
        self.docs.insert(doc);
        for (term, counts) in terms.counts {
            let posting = Posting { doc, counts, lengths: terms.lengths.map(encode_length) };
            self.postings.entry((Tier::of(now), term)).or_default().insert(doc, posting);
        }
        Ok(())
    }

    pub fn over<'a>(&'a self, present: &'a dyn Index) -> impl Index + 'a {
        PastIndex { former: self, present }
    }

    fn of(&self, tier: Tier, term: &str) -> impl Iterator<Item = Posting> {
        let found = (!self.docs.is_empty()).then(|| self.postings.get(&(tier, term.to_owned()))).flatten();
        found.into_iter().flat_map(|postings| postings.values().copied())
    }
}

struct PastIndex<'a> {
    former: &'a FormerWords,
    present: &'a dyn Index,
}

impl PastIndex<'_> {
    fn unless_reworded(&self, visit: &mut dyn FnMut(Posting)) -> impl FnMut(Posting) {
        move |posting| {
            if !self.former.docs.contains(&posting.doc) {
                visit(posting)
            }
        }
    }
}

impl Index for PastIndex<'_> {
    fn corpus(&self, tiers: &[Tier]) -> Read<Corpus> {
        self.present.corpus(tiers)
    }

    /// Like the totals, it is only near enough for the day in question.
    fn holders(&self, tier: Tier, term: &str) -> Read<Option<i64>> {
        let former = Some(self.former.of(tier, term).count() as i64).filter(|count| *count > 0);
        Ok(self.present.holders(tier, term)?.max(former))
    }

    fn terms_starting_with(&self, tier: Tier, start: &str, limit: usize) -> Read<Vec<String>> {
        self.present.terms_starting_with(tier, start, limit)
    }

    fn each_posting(&self, tier: Tier, term: &str, most: i64, visit: &mut dyn FnMut(Posting)) -> Read<()> {
        self.former.of(tier, term).for_each(&mut *visit);
        self.present.each_posting(tier, term, most, &mut self.unless_reworded(visit))
    }

    fn postings_of(&self, tier: Tier, term: &str, docs: &[Doc], visit: &mut dyn FnMut(Posting)) -> Read<()> {
        self.former
            .of(tier, term)
            .filter(|posting| docs.binary_search(&posting.doc).is_ok())
            .for_each(&mut *visit);
        self.present.postings_of(tier, term, docs, &mut self.unless_reworded(visit))
    }

    fn placement(&self, doc: Doc) -> Read<Option<Placement>> {
        self.present.placement(doc)
    }

    fn each_sketch(&self, model: &str, tier: Tier, visit: &mut dyn FnMut(Doc, &[u8])) -> Read<()> {
        self.present.each_sketch(model, tier, visit)
    }

    /// Only today's words have a vector. It finds the card, and the words of that day then decide whether it answers.
    fn vector_of(&self, model: &str, doc: Doc) -> Read<Option<Vec<u8>>> {
        self.present.vector_of(model, doc)
    }
}
