//! Searches all that the ledger holds for a forgotten card's words.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use memcourt_core::court::written_in;
use memcourt_core::ledger::{BlobRef, Envelope, Note};
use memcourt_core::{Action, Body, CardId, Cards, Draft, Tier, Verdict};
use memcourt_search::traces::Vocabulary;
use rusqlite::Connection;

use super::word_filters::{BLOCK_EVENTS, events_of};
use crate::schema::BLOBS_PER_EVENT;
use crate::{Error, Result, Snapshot};

/// More are not worth a person's look. Forgetting one of these brings up its own neighbours.
const MOST_OFFERED: usize = 20;

/// Where else some words are. Events are given by their `seq`.
#[derive(Debug, Default)]
pub struct Traces {
    /// Requests that changed nothing. They are erased too, since nothing rests on them.
    pub refused: Vec<u64>,
    /// Events whose reasons repeat the words. They are erased too.
    pub quoting: Vec<u64>,
    /// Events whose notes only share a word, the most alike first. They are kept unless a person says otherwise, as
    /// are other cards.
    pub mentioning: Vec<u64>,
    /// Other cards, the most alike first.
    pub cards: Vec<CardId>,
    /// The words that each of `cards` shares with them.
    pub shared: BTreeMap<CardId, Vec<String>>,
}

impl Snapshot<'_> {
    /// Looks through every blob but those that are `going` anyway.
    pub fn traces_of(&self, vocabulary: &mut Vocabulary, going: &BTreeSet<BlobRef>) -> Result<Traces> {
        let mut traces = Traces::default();
        if vocabulary.is_empty() {
            return Ok(traces);
        }
        let going = going.iter().map(|blob| super::row_of(self, *blob)).collect::<Result<HashSet<_>>>()?;
        let (mut notes, mut bodies) = (Vec::new(), Vec::new());
        self.each_suspect(vocabulary, |vocabulary, Written { id, is_note, texts }| {
            let overlap =
                Some(id).filter(|id| !going.contains(&Some(*id))).map(|_| vocabulary.overlap(&texts));
            let Some(overlap) = overlap.filter(|overlap| !overlap.is_empty()) else { return };
            if !is_note {
                vocabulary.count_as_remaining(&overlap);
            }
            if is_note { &mut notes } else { &mut bodies }.push((id, overlap));
        })?;
        notes.sort_by_key(|(id, _)| *id);
        // Only now is it known which words no other card holds.
        let mut sharing = Vec::new();
        for (id, overlap) in &notes {
            let (seq, is_mentioned) = (id / BLOBS_PER_EVENT, vocabulary.is_mentioned(overlap));
            if is_mentioned && came_to_nothing(&self.event(seq)?.envelope) {
                traces.refused.push(seq);
            } else if is_mentioned && vocabulary.is_quoted(overlap) {
                traces.quoting.push(seq);
            } else if is_mentioned || vocabulary.likeness(overlap) > 0 {
                sharing.push((is_mentioned, vocabulary.likeness(overlap), seq));
            }
        }
        bodies.sort_by_cached_key(|(id, overlap)| Reverse((vocabulary.likeness(overlap), *id)));
        for (id, overlap) in bodies.iter().take_while(|(_, overlap)| vocabulary.likeness(overlap) > 0) {
            if traces.cards.len() == MOST_OFFERED {
                break;
            }
            let event = self.event(id / BLOBS_PER_EVENT)?;
            let owner =
                event.envelope.blobs.get((id % BLOBS_PER_EVENT) as usize).and_then(|entry| entry.card);
            if let Some(card) = owner.filter(|card| !traces.cards.contains(card)) {
                traces.cards.push(card);
                traces.shared.insert(card, vocabulary.shared_words(overlap));
            }
        }
        sharing.sort_unstable_by(|a, b| b.cmp(a));
        for (is_mentioned, _, seq) in sharing {
            if traces.mentioning.len() == MOST_OFFERED {
                break;
            }
            // What it shares is then the card's own too, and goes if the card does.
            let is_of_offered =
                self.event(seq)?.envelope.subject().is_some_and(|id| traces.cards.contains(&id));
            traces.mentioning.extend((is_mentioned || !is_of_offered).then_some(seq));
        }
        Ok(traces)
    }

    /// Visits each blob that could matter, once. As `visit` counts holders, common words stop mattering.
    fn each_suspect(
        &self,
        vocabulary: &mut Vocabulary,
        mut visit: impl FnMut(&mut Vocabulary, Written),
    ) -> Result<()> {
        let mut filters = self.db().prepare("SELECT block, filter FROM word_filters ORDER BY block DESC")?;
        let (mut filters, mut passed_over) = (filters.query([])?, HashSet::new());
        let mut next = filters.next()?;
        for block in (0..=self.head.seq / BLOCK_EVENTS).rev() {
            // A block that has no filter is read.
            if let Some(row) = next.filter(|row| row.get(0).is_ok_and(|filtered: u64| filtered == block)) {
                passed_over.extend(
                    (!vocabulary.could_be_in(row.get_ref(1)?.as_blob().map_err(Error::damaged)?))
                        .then_some(block),
                );
                next = filters.next()?;
            }
            if !passed_over.contains(&block) {
                each_written(self.db(), events_of(block), |written| visit(vocabulary, written))?;
            }
        }
        // A card may hold most of the words, and none that is rare.
        let mut alike = BTreeSet::new();
        for statement in vocabulary.statements().iter().take(MOST_OFFERED).filter(|_| !passed_over.is_empty())
        {
            for tier in Tier::ALL {
                for id in self.resembling(statement, tier, MOST_OFFERED)? {
                    alike.extend(self.require(id)?.version.body.map(|body| body.seq));
                }
            }
        }
        alike.retain(|seq| passed_over.contains(&(seq / BLOCK_EVENTS)));
        alike
            .into_iter()
            .try_for_each(|seq| each_written(self.db(), seq..seq + 1, |written| visit(vocabulary, written)))
    }
}

/// All that a person or an agent wrote in one blob.
pub(super) struct Written {
    id: u64,
    is_note: bool,
    pub texts: Vec<String>,
}

pub(super) fn each_written(db: &Connection, seqs: Range<u64>, mut visit: impl FnMut(Written)) -> Result<()> {
    let mut statement = db.prepare_cached("SELECT id, content FROM blobs WHERE id >= ? AND id < ?")?;
    let mut rows = statement.query([seqs.start, seqs.end].map(|seq| seq * BLOBS_PER_EVENT))?;
    while let Some(row) = rows.next()? {
        let (id, content) = (row.get(0)?, row.get_ref(1)?.as_str().map_err(Error::damaged)?);
        if let Ok(Note { reason, request, branch, .. }) = serde_json::from_str(content) {
            let texts = request.iter().flat_map(written_in).chain(reason).chain(branch).collect();
            visit(Written { id, is_note: true, texts });
        } else if let Ok(body) = serde_json::from_str::<Body>(content) {
            let rationale = body.rationale.clone().filter(|_| body.motion.is_some());
            let texts = written_in(&request_for(body)).into_iter().chain(rationale).collect();
            visit(Written { id, is_note: false, texts });
        }
    }
    Ok(())
}

/// A request on a branch changes no card either, but is what the branch consists of.
fn came_to_nothing(envelope: &Envelope) -> bool {
    let is_taken = envelope.guard.as_ref().is_some_and(|guard| guard.verdict != Verdict::Reject);
    let is_request = envelope.proposal.is_some() && !envelope.act.bounds_a_branch();
    is_request && envelope.changes.is_empty() && !(is_taken && envelope.branch().is_some())
}

pub(super) fn learn(vocabulary: &mut Vocabulary, request: &Action) {
    let text = match request {
        Action::Amend { patch, .. } => patch.text.as_ref(),
        _ => request.draft().map(|draft| &draft.body.text),
    };
    text.into_iter().for_each(|text| vocabulary.add_statement(text));
    written_in(request).iter().for_each(|written| vocabulary.add(written));
}

/// The request that holds a body's words. The text of a held request only describes it.
pub(super) fn request_for(body: Body) -> Action {
    match body.motion {
        Some(motion) => *motion,
        None => {
            // A topic that it took is another card's word.
            let topic = body.topic.clone().filter(|_| body.topic_from.is_none());
            Action::Remember { draft: Draft { body: Body { topic, ..body }, ..Draft::default() } }
        }
    }
}
