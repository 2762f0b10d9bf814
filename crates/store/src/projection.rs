//! The rows that are derived from events. Writing, rebuilding and verifying all take them from here.

use std::collections::BTreeSet;
use std::sync::Arc;

use memcourt_core::ledger::{Act, Change, Event};
use memcourt_core::{Body, Card, CardId, Digest, GroupId, Lookup, Nonce, Tier};
use memcourt_search::WordRules;
use memcourt_search::word_filter::WordFilter;
use rusqlite::Connection;

use crate::erasure::word_filters;
use crate::indexer::{IndexJob, Indexer};
use crate::{Doc, Error, Result, Snapshot, schema};

/// A transaction that has changed this many cards is an import or a rebuild.
const MANY_CARDS: usize = 100;

/// Lookups whose keys lie together, so that all of one sort can be listed.
#[derive(Clone, Copy)]
pub enum Group {
    Other,
    Topic,
    Subject,
}

impl Group {
    const SHIFT: u32 = 60;

    pub fn keys(self) -> (i64, i64) {
        let first = (self as i64) << Self::SHIFT;
        (first, first + (1 << Self::SHIFT) - 1)
    }

    /// Keys are hashes, so the lookup tables hold no words.
    fn key(self, sort: &str, value: &[u8]) -> i64 {
        let hash = u64::from_be_bytes(Digest::of(&[sort.as_bytes(), b":", value]).prefix());
        self.keys().0 + (hash >> (64 - Self::SHIFT)) as i64
    }
}

pub fn lookup_key(lookup: &Lookup) -> i64 {
    let other = |sort: &str, value: &[u8]| Group::Other.key(sort, value);
    match lookup {
        Lookup::Topic(topic) => Group::Topic.key("topic", topic.as_bytes()),
        Lookup::Subject(subject) => Group::Subject.key("subject", subject.as_bytes()),
        Lookup::Wording(wording) => other("wording", wording.as_bytes()),
        Lookup::Key(key) => other("key", key.as_bytes()),
        Lookup::Number(number) => other("number", &number.to_be_bytes()),
        Lookup::Session(session) => other("session", session.as_bytes()),
        Lookup::Import(batch) => other("import", &batch.0),
        Lookup::LinksTo(kind, card) => other(kind.as_str(), card.as_str().as_bytes()),
        Lookup::TopicFrom(card) => other("topic from", card.as_str().as_bytes()),
        Lookup::Fingerprint(digest) => other("fingerprint", &digest.0),
        Lookup::Kind(kind) => other("kind", kind.as_str().as_bytes()),
        Lookup::Anchor(digest) => other("anchor", &digest.0),
        Lookup::Source(digest) => other("imported", &digest.0),
        Lookup::Unconfirmed => other("is", b"unconfirmed"),
        Lookup::IsRecord => other("is", b"record"),
        Lookup::IsScheduled => other("is", b"scheduled"),
        Lookup::HasScope => other("has", b"scope"),
        Lookup::Cites(path) => other("cites", path.as_bytes()),
        Lookup::Forbids => other("has", b"pattern"),
        Lookup::RestsOnBranch => other("has", b"branch"),
        Lookup::HasEvidence => other("has", b"evidence"),
        Lookup::IsDerived => other("has", b"source"),
        Lookup::ClaimsConflict => other("has", b"conflict"),
    }
}

/// Something by which events are found.
#[derive(Clone, Copy)]
pub enum EventKey {
    Proposal(Nonce),
    /// Only for events that left their subject unchanged: the others are in its chain of versions.
    Subject(CardId),
    Policy,
    Retention,
    /// Of any branch.
    Opening,
    Branch(GroupId),
    Erasure,
    Rotation,
    /// Only for events that changed nothing, because this card stands.
    Upheld(CardId),
    /// It may have given a card that existed other words or links.
    Revision,
}

impl EventKey {
    pub fn key(self) -> i64 {
        match self {
            Self::Proposal(id) => Group::Other.key("proposal", &id.0),
            Self::Subject(card) => Group::Other.key("about", card.as_str().as_bytes()),
            Self::Branch(id) => Group::Other.key("branch", &id.0),
            Self::Policy => 0,
            Self::Retention => 1,
            Self::Opening => 2,
            Self::Erasure => 3,
            Self::Rotation => 4,
            Self::Revision => 5,
            Self::Upheld(card) => Group::Other.key("upheld", card.as_str().as_bytes()),
        }
    }

    pub fn all_in(event: &Event) -> impl Iterator<Item = Self> {
        let envelope = &event.envelope;
        let proposal = envelope.proposal.as_ref().map(|origin| Self::Proposal(origin.id));
        let unchanged =
            envelope.subject().filter(|subject| envelope.change_of(*subject).is_none()).map(Self::Subject);
        let setting = match envelope.act {
            Act::Policy => envelope.policy.map(|_| Self::Policy),
            Act::Retention => Some(Self::Retention),
            Act::Branch => Some(Self::Opening),
            Act::Forget => Some(Self::Erasure),
            Act::Rotate => Some(Self::Rotation),
            _ => None,
        };
        // An envelope does not say what the links were. They change only in an act on a card that existed, and not when
        // that card merely ends.
        let may_link =
            envelope.changes.len() > 1 || !matches!(envelope.act, Act::Reject | Act::Retire | Act::Forget);
        let revises = |change: &Change| {
            let has_new_words = change.body.is_some_and(|body| body.seq == envelope.seq);
            change.before.is_some()
                && (has_new_words || (may_link && envelope.subject() == Some(change.card)))
        };
        let revision = envelope.changes.iter().any(revises).then_some(Self::Revision);
        let upheld =
            envelope.guard.iter().filter(|_| envelope.changes.is_empty()).flat_map(|guard| &guard.stands);
        let upheld = BTreeSet::from_iter(upheld.copied()).into_iter().map(Self::Upheld);
        [proposal, unchanged, setting, revision, envelope.branch().map(Self::Branch)]
            .into_iter()
            .flatten()
            .chain(upheld)
    }
}

/// A card's row in `cards`, after its `doc`. `tier` is null for a card that is not searched.
pub type CardRow =
    (String, u64, String, Option<i64>, Option<i64>, Option<String>, i64, Option<String>, Option<String>, i64);

pub fn card_row(card: &Card) -> CardRow {
    let source = card.body.source.as_ref().map(|source| Group::Other.key("source", source.as_bytes()));
    let tier = card.is_searched().then_some(Tier::of(card) as i64);
    (
        card.id.to_string(),
        card.version.seq,
        card.state.to_string(),
        tier,
        source,
        card.body.date.map(|date| date.to_string()),
        card.kind as i64,
        card.body.topic_key(),
        card.body.valid_from.map(|day| day.to_string()),
        *crate::past::took_effect(card.version.effective).end(),
    )
}

/// A card's rows in `lookups`, before its `doc`.
pub fn lookup_rows(card: &Card) -> Vec<(i64, i64, i64)> {
    let row = |lookup: &Lookup| (lookup_key(lookup), card.state as i64, Tier::of(card) as i64);
    let mut rows: Vec<_> = Lookup::all_for(card, &WordRules::default()).iter().map(row).collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// Applies events to the derived tables. Index changes are gathered, and written by `flush`.
#[derive(Default)]
pub struct Projector {
    indexer: Indexer,
    word_filter: WordFilter,
    replaced: usize,
}

impl Projector {
    pub fn apply(&mut self, snapshot: &Snapshot, event: &Event) -> Result<()> {
        let cards = event.envelope.changes.iter().map(|change| snapshot.card_in(event, change));
        let bodies = cards.map(|card| card.map(|card| card.body)).collect::<Result<Vec<_>>>()?;
        self.apply_cards(snapshot, event, bodies.into_iter())
    }

    /// `bodies` has one for each of the event's changes.
    pub fn apply_cards(
        &mut self,
        snapshot: &Snapshot,
        event: &Event,
        bodies: impl Iterator<Item = Arc<Body>>,
    ) -> Result<()> {
        let db = snapshot.db();
        for mention in EventKey::all_in(event) {
            db.prepare_cached("INSERT OR IGNORE INTO mentions VALUES (?, ?)")?
                .execute((mention.key(), event.envelope.seq))?;
        }
        for (change, body) in event.envelope.changes.iter().zip(bodies) {
            let before = change.before.map(|seq| snapshot.version(change.card, seq)).transpose()?;
            self.replace(db, before.as_ref(), &event.envelope.card(event.id(), change, body))?;
            snapshot.evict(change.card);
        }
        word_filters::after_event(db, event.envelope.seq, &mut self.word_filter)
    }

    pub fn flush(&mut self, db: &Connection) -> Result<()> {
        self.indexer.flush(db)
    }

    fn replace(&mut self, db: &Connection, before: Option<&Card>, after: &Card) -> Result<()> {
        self.replaced += 1;
        if self.replaced == MANY_CARDS {
            schema::enlarge_cache(db)?;
        }
        let (id, seq, state, tier, source, date, kind, topic, valid_from, changed) = card_row(after);
        let begun = *crate::past::took_effect(after.version.effective).start();
        for (card, change) in before.map(|before| (before, -1)).into_iter().chain([(after, 1)]) {
            db.prepare_cached(
                "INSERT INTO states VALUES (?1, ?2) ON CONFLICT DO UPDATE SET cards = cards + ?2",
            )?
            .execute((card.state.as_str(), change))?;
        }
        let doc: Doc = match before {
            None => {
                db.prepare_cached("INSERT INTO cards VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
.execute((id, seq, state, tier, source, date, kind, topic, valid_from, changed, begun))?;
                db.last_insert_rowid().try_into().map_err(|_| Error::failed("the memory is full"))?
            }
            Some(before) => db
                .prepare_cached("UPDATE cards SET seq = ?2, state = ?3, tier = ?4, source = ?5, date = ?6, kind = ?7, topic = ?8,
                     valid_from = ?9, changed = ?10, begun = min(begun, ?11) WHERE id = ?1 AND seq = ?12 RETURNING doc")?
                .query_row((id, seq, state, tier, source, date, kind, topic, valid_from, changed, begun, before.version.seq), |row| row.get(0))
                .map_err(|error| match error {
                    rusqlite::Error::QueryReturnedNoRows => Error::damaged(format!("event {seq} changes a version of card {} that is not the latest", after.id)),
                    other => other.into(),
                })?,
        };
        for (key, state, tier) in before.map(lookup_rows).unwrap_or_default() {
            db.prepare_cached("DELETE FROM lookups WHERE (key, state, tier, doc) = (?, ?, ?, ?)")?
                .execute((key, state, tier, doc))?;
        }
        for (key, state, tier) in lookup_rows(after) {
            db.prepare_cached("INSERT INTO lookups VALUES (?, ?, ?, ?)")?.execute((key, state, tier, doc))?;
        }
        if let Some(before) = before {
            if before.body == after.body && Tier::of(before) == Tier::of(after) {
                return Ok(());
            }
            self.indexer.push(db, IndexJob::Remove(doc, before.clone()))?;
            let changed = if before.body.means_the_same_as(&after.body) && after.is_searched() {
                db.prepare_cached("UPDATE vectors SET tier = ?1 WHERE doc = ?2 AND tier <> ?1")?
                    .execute((Tier::of(after) as i64, doc))?
            } else {
                crate::comparisons::remove(db, doc)?;
                db.prepare_cached("DELETE FROM vectors WHERE doc = ?")?.execute([doc])?
            };
            crate::vectors::sketch_again(db, (changed > 0).then_some(doc))?;
        }
        self.indexer.push(db, IndexJob::Add(doc, after.clone()))
    }
}
