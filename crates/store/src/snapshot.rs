//! Reads within one transaction. Each card is checked against its signed event on the way out.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use memcourt_core::Language;
use memcourt_core::ledger::{Blob, BlobRef, Change, Event, Head, Note, Verifier};
use memcourt_core::policy::Policy;
use memcourt_core::{
    Body, Card, CardId, Cards, Digest, EventId, Lookup, NextStep, Nonce, PublicKey, Read, Signature, State,
    Tier,
};
use memcourt_search::WordRules;
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;

use crate::projection::EventKey;
use crate::schema::BLOBS_PER_EVENT;
use crate::trust::SignedHead;
use crate::{Error, Result, Store};

/// How many cards, and how many events, are kept for a second look.
const CACHED: usize = 512;

/// Rolls back when it is dropped.
pub(crate) struct Transaction<'a>(&'a Connection);

impl<'a> Transaction<'a> {
    pub fn read(db: &'a Connection) -> Result<Self> {
        db.prepare_cached("BEGIN")?.execute([])?;
        Ok(Self(db))
    }

    pub fn write(db: &'a Connection) -> Result<Self> {
        db.prepare_cached("BEGIN IMMEDIATE")?.execute([])?;
        Ok(Self(db))
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.0.execute_batch("COMMIT")?)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.0.is_autocommit() {
            self.0.execute_batch("ROLLBACK").ok();
        }
    }
}

/// A store at one moment. A store has one at a time: drop it before beginning another.
pub struct Snapshot<'a> {
    pub(crate) store: &'a Store,
    transaction: Transaction<'a>,
    pub(crate) head: Head,
    pub(crate) signers: Vec<Verifier>,
    cards: RefCell<HashMap<CardId, Card>>,
    events: RefCell<HashMap<u64, Rc<Event>>>,
    pub(crate) salts: RefCell<Option<Vec<Nonce>>>,
    language: WordRules,
}

fn verifiers(keys: &[PublicKey]) -> Vec<Verifier> {
    keys.iter().copied().filter_map(Verifier::new).collect()
}

impl<'a> Snapshot<'a> {
    pub(crate) fn begin(
        store: &'a Store,
        transaction: Transaction<'a>,
        floor: Option<SignedHead>,
    ) -> Result<Self> {
        let last: Option<u64> =
            store.db.prepare_cached("SELECT max(seq) FROM events")?.query_row([], |row| row.get(0))?;
        let head =
            unchecked_event(&store.db, last.ok_or_else(|| Error::damaged("the ledger has no events"))?)?
                .head();
        store.last_read.set(head.seq);
        let signers = verifiers(&store.trust.signers(head.ledger)?);
        let (cards, events, salts) = Default::default();
        let snapshot =
            Self { store, transaction, head, signers, cards, events, salts, language: WordRules::default() };
        match floor.map(|floor| floor.verified(&snapshot.signers)).transpose()? {
            // The signed head vouches for the last event, which saves checking its signature.
            Some(floor) if floor == head => {}
            Some(floor) if floor.seq > head.seq || snapshot.event(floor.seq)?.hash != floor.hash => {
                return Err(Error::new(
                    crate::ErrorKind::Damaged,
                    format!(
                        "the memory fails verification: it had reached event {}, and the database lacks that event, so it is an \
                         old copy or was cut short. Put the newer database back if you have it",
                        floor.seq
                    ),
                ).then(NextStep::Restore).then(NextStep::Repair));
            }
            _ => drop(snapshot.event(head.seq)?),
        }
        Ok(snapshot)
    }

    /// The same transaction, now that it holds another ledger.
    pub(crate) fn into_ledger(self, head: Head, signers: &[PublicKey]) -> Self {
        Self {
            head,
            signers: verifiers(signers),
            cards: RefCell::default(),
            events: RefCell::default(),
            salts: RefCell::default(),
            ..self
        }
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.transaction.commit()
    }

    pub(crate) fn db(&self) -> &'a Connection {
        &self.store.db
    }

    pub(crate) fn evict(&self, card: CardId) {
        self.cards.borrow_mut().remove(&card);
    }

    pub(crate) fn evict_events(&self) {
        self.events.borrow_mut().clear();
    }

    pub fn head(&self) -> Head {
        self.head
    }

    /// An event, checked against its signature and the pinned keys.
    pub fn event(&self, seq: u64) -> Result<Rc<Event>> {
        if let Some(event) = self.events.borrow().get(&seq) {
            return Ok(event.clone());
        }
        let event = unchecked_event(self.db(), seq)?;
        let signer = self.signers.iter().find(|signer| signer.public() == event.envelope.signer);
        let is_in_place = event.envelope.seq == seq && event.envelope.ledger == self.head.ledger;
        let is_authentic = |signer: &Verifier| {
            self.store.verified_hashes.has(&event)
                || signer.accepts(event.signed.as_bytes(), &event.signature)
        };
        if !is_in_place || !signer.is_some_and(is_authentic) {
            return Err(Error::damaged(format!("event {seq} does not match its signature")));
        }
        self.store.verified_hashes.add(&event);
        if !event.blobs.iter().all(|blob| event.envelope.blobs.iter().any(|entry| entry.hash == blob.hash)) {
            return Err(Error::damaged(format!("event {seq} has content that differs from what was signed")));
        }
        let event = Rc::new(event);
        remember(&self.events, seq, event.clone());
        Ok(event)
    }

    /// Every stored event from `first` on, in order and unchecked.
    pub(crate) fn each_event(&self, first: u64, mut visit: impl FnMut(Event) -> Result<()>) -> Result<()> {
        let mut statement = self
            .db()
            .prepare_cached("SELECT seq, envelope, signature FROM events WHERE seq >= ? ORDER BY seq")?;
        let mut rows = statement.query([first])?;
        while let Some(row) = rows.next()? {
            let seq = row.get(0)?;
            let event = Event::parse(row.get(1)?, Signature(row.get(2)?), blobs_of(self.db(), seq)?)?;
            if event.envelope.seq != seq {
                return Err(Error::damaged(format!("event {seq} is out of place")));
            }
            visit(event)?;
        }
        Ok(())
    }

    /// Every event in order. What `visit` saw may be trusted only if this succeeds.
    pub fn each_verified_event(&self, visit: impl FnMut(&Event) -> Result<()>) -> Result<()> {
        crate::audit::check_chain(self, visit).map(drop)
    }

    /// The words that go with an event; empty if they were erased.
    pub fn note(&self, event: &Event) -> Result<Note> {
        Ok(event
            .envelope
            .note
            .and_then(|hash| event.blob(hash))
            .map(content)
            .transpose()?
            .unwrap_or_default())
    }

    /// The card that one change of an event leaves. Its body is empty if that was erased.
    pub fn card_in(&self, event: &Event, change: &Change) -> Result<Card> {
        let body = match change.body {
            Some(BlobRef { hash, seq }) if seq == event.envelope.seq => {
                event.blob(hash).map(content).transpose()?
            }
            Some(BlobRef { hash, seq }) => {
                find_blob(self.db(), seq, hash)?.as_ref().map(content).transpose()?
            }
            None => None,
        };
        let mut body: Body = body.unwrap_or_default();
        if let Some(BlobRef { hash, seq }) = body.topic_from.map(|source| source.body) {
            let source: Option<Body> = find_blob(self.db(), seq, hash)?.as_ref().map(content).transpose()?;
            body.topic = source.and_then(|source| source.topic);
        }
        Ok(event.envelope.card(event.id(), change, Arc::new(body)))
    }

    /// A card as event `seq` left it.
    pub fn version(&self, id: CardId, seq: u64) -> Result<Card> {
        let event = self.event(seq)?;
        let change = event
            .envelope
            .change_of(id)
            .ok_or_else(|| Error::damaged(format!("card {id} is not in event {seq}")))?;
        self.card_in(&event, change)
    }

    /// A card as it was when event `seq` was proposed.
    pub fn version_before(&self, id: CardId, seq: u64) -> Result<Option<Card>> {
        let changed_from = self.event(seq)?.envelope.change_of(id).map(|change| change.before);
        let mut next = changed_from
            .map_or_else(|| Ok::<_, Error>(self.stored_card(id)?.map(|card| card.version.seq)), Ok)?;
        while let Some(later) = next.filter(|later| *later >= seq) {
            next = self.event(later)?.envelope.change_of(id).and_then(|change| change.before);
        }
        next.map(|seq| self.version(id, seq)).transpose()
    }

    /// The event with this ID. It is looked for from the end, by hashing, since it is seldom asked for.
    pub fn event_named(&self, id: EventId) -> Result<Option<Rc<Event>>> {
        let mut statement = self.db().prepare("SELECT seq, envelope FROM events ORDER BY seq DESC")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if Digest::of(&[row.get_ref(1)?.as_bytes().map_err(Error::damaged)?]).prefix() == id.0 {
                return self.event(row.get(0)?).map(Some);
            }
        }
        Ok(None)
    }

    pub(crate) fn stored_card(&self, id: CardId) -> Result<Option<Card>> {
        if let Some(card) = self.cards.borrow().get(&id) {
            return Ok(Some(card.clone()));
        }
        let mut statement = self.db().prepare_cached("SELECT seq, state FROM cards WHERE id = ?")?;
        let row: Option<(u64, String)> =
            statement.query_row([id.as_str()], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
        let Some((seq, state)) = row else { return Ok(None) };
        let card = self.version(id, seq)?;
        if card.state.as_str() != state || (card.body.text.is_empty() && card.state != State::Forgotten) {
            return Err(Error::damaged(format!("card {id} differs from signed event {seq}")));
        }
        remember(&self.cards, id, card.clone());
        Ok(Some(card))
    }

    /// The events that changed a card, and those that asked to and did not, in order.
    pub fn history(&self, id: CardId) -> Result<Vec<u64>> {
        let mut seqs = self.mentions(EventKey::Subject(id))?;
        let mut next = self.stored_card(id)?.map(|card| card.version.seq);
        while let Some(seq) = next {
            seqs.push(seq);
            next = self.event(seq)?.envelope.change_of(id).and_then(|change| change.before);
        }
        seqs.sort_unstable();
        Ok(seqs)
    }

    /// The event that ruled on a proposal.
    pub fn ruling_on(&self, proposal: Nonce) -> Result<Option<Rc<Event>>> {
        for seq in self.mentions(EventKey::Proposal(proposal))? {
            let event = self.event(seq)?;
            if event.envelope.proposal.as_ref().is_some_and(|origin| origin.id == proposal) {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    /// The events that put a policy in force, in order.
    pub fn policy_events(&self) -> Result<Vec<u64>> {
        self.mentions(EventKey::Policy)
    }

    pub fn policy(&self) -> Result<Policy> {
        self.policy_events()?.last().map_or_else(|| Ok(Policy::default()), |seq| self.policy_in(*seq))
    }

    pub fn policy_in(&self, seq: u64) -> Result<Policy> {
        let event = self.event(seq)?;
        let blob = event.envelope.policy.and_then(|hash| event.blob(hash));
        Ok(Policy::from_stored(content(
            blob.ok_or_else(|| Error::damaged(format!("the policy of event {seq} is missing")))?,
        )?))
    }

    pub(crate) fn mentions(&self, mention: EventKey) -> Result<Vec<u64>> {
        let mut statement =
            self.db().prepare_cached("SELECT seq FROM mentions WHERE key = ? ORDER BY seq")?;
        Ok(statement.query_map([mention.key()], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }
}

impl Cards for Snapshot<'_> {
    fn card(&self, id: CardId) -> Read<Option<Card>> {
        Ok(self.stored_card(id)?)
    }

    fn find(&self, lookup: &Lookup, states: &[State], limit: usize) -> Read<Vec<CardId>> {
        Ok(self.found(lookup, states, limit)?)
    }

    fn forgotten_as(&self, wording_or_name: &str) -> Read<Option<CardId>> {
        Ok(self.tombstone_of(wording_or_name)?)
    }

    fn resembling(&self, text: &str, tier: Tier, limit: usize) -> Read<Vec<CardId>> {
        memcourt_search::resembling(self, text, tier, limit)
    }

    fn language(&self) -> &dyn Language {
        &self.language
    }
}

fn remember<K: std::hash::Hash + Eq, V>(cache: &RefCell<HashMap<K, V>>, key: K, value: V) {
    let mut cache = cache.borrow_mut();
    if cache.len() >= CACHED {
        cache.clear();
    }
    cache.insert(key, value);
}

pub(crate) fn unchecked_event(db: &Connection, seq: u64) -> Result<Event> {
    let mut statement = db.prepare_cached("SELECT envelope, signature FROM events WHERE seq = ?")?;
    let row = statement.query_row([seq], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    let (signed, signature) = row.ok_or_else(|| Error::damaged(format!("event {seq} is missing")))?;
    Ok(Event::parse(signed, Signature(signature), blobs_of(db, seq)?)?)
}

fn blobs_of(db: &Connection, seq: u64) -> Result<Vec<Blob>> {
    let mut statement = db.prepare_cached(
        "SELECT salt, content FROM blobs WHERE id >= ?1 * ?2 AND id < (?1 + 1) * ?2 ORDER BY id",
    )?;
    let blobs =
        statement.query_map((seq, BLOBS_PER_EVENT), |row| Ok(Blob::new(Nonce(row.get(0)?), row.get(1)?)))?;
    Ok(blobs.collect::<rusqlite::Result<_>>()?)
}

fn find_blob(db: &Connection, seq: u64, hash: Digest) -> Result<Option<Blob>> {
    Ok(blobs_of(db, seq)?.into_iter().find(|blob| blob.hash == hash))
}

pub(crate) fn content<T: DeserializeOwned>(blob: &Blob) -> Result<T> {
    serde_json::from_str(&blob.content)
        .map_err(|error| Error::damaged(format!("signed content is malformed: {error}")))
}
