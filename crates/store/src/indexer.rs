//! Turns cards into changes to the search index. In a long write, that runs beside the writer on a second thread.

use std::thread::JoinHandle;

use memcourt_core::{Card, Tier};
use memcourt_search::rank::TermCounts;
use memcourt_search::terms::Analyzer;
use rusqlite::Connection;

use crate::postings::Edits;
use crate::{Doc, Error, Result};

/// Cards are handed over once they hold about this much text, so a single write starts no thread.
const BATCH_BYTES: usize = 64 << 10;

pub enum IndexJob {
    Add(Doc, Card),
    Remove(Doc, Card),
}

#[derive(Default)]
struct IndexerState {
    analyzer: Analyzer,
    edits: Edits,
}

impl IndexerState {
    fn work(mut self, jobs: Vec<IndexJob>) -> Self {
        for job in jobs {
            let (IndexJob::Add(doc, card) | IndexJob::Remove(doc, card)) = &job;
            match (TermCounts::of(card, &mut self.analyzer), &job) {
                (Some(terms), IndexJob::Add(..)) => self.edits.add(Tier::of(card), *doc, terms),
                (Some(terms), IndexJob::Remove(..)) => self.edits.remove(Tier::of(card), *doc, terms),
                (None, _) => {}
            }
        }
        self
    }
}

/// One batch is worked on at a time, so jobs take effect in order.
#[derive(Default)]
pub struct Indexer {
    waiting: Vec<IndexJob>,
    waiting_bytes: usize,
    /// Empty while `busy` has it.
    desk: IndexerState,
    busy: Option<JoinHandle<IndexerState>>,
}

impl Indexer {
    pub fn push(&mut self, db: &Connection, job: IndexJob) -> Result<()> {
        let (IndexJob::Add(_, card) | IndexJob::Remove(_, card)) = &job;
        self.waiting_bytes += card.body.text.len() + 1;
        self.waiting.push(job);
        if self.waiting_bytes < BATCH_BYTES {
            return Ok(());
        }
        let (mut desk, jobs) = self.take()?;
        if desk.edits.is_large() {
            std::mem::take(&mut desk.edits).write(db)?;
        }
        let started = std::thread::Builder::new().spawn(move || desk.work(jobs));
        self.busy = Some(started.map_err(|error| Error::failed(format!("cannot start a thread: {error}")))?);
        Ok(())
    }

    /// Writes all that has been pushed.
    pub fn flush(&mut self, db: &Connection) -> Result<()> {
        let (desk, jobs) = self.take()?;
        self.desk = desk.work(jobs);
        std::mem::take(&mut self.desk.edits).write(db)
    }

    fn take(&mut self) -> Result<(IndexerState, Vec<IndexJob>)> {
        let desk = match self.busy.take() {
            Some(busy) => {
                busy.join().map_err(|_| Error::failed("indexing failed, so nothing was written"))?
            }
            None => std::mem::take(&mut self.desk),
        };
        self.waiting_bytes = 0;
        Ok((desk, std::mem::take(&mut self.waiting)))
    }
}
