//! The ledger as a file: export, verification and restoring.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, Read, Write};
use std::path::Path;

use memcourt_core::ledger::{Chain, CopyLine, Event, LineMarks, Summary, Takeover, read_line, write_line};
use memcourt_core::limits::{LEDGER_LINE_BYTES, size};
use memcourt_core::{Actor, Digest, Nonce, PublicKey, State};
use memcourt_store::read_salts;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::recovery::backup::salts_beside;
use crate::workspace::require_person;
use crate::{Error, ErrorKind, Operation, Result, Service, Work};

/// A ledger that verifies.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Verification {
    pub ok: bool,
    pub events: u64,
    pub ledger: Nonce,
    /// The last event's hash.
    pub head: Digest,
    /// The key that founded the ledger.
    pub signer: PublicKey,
    /// Every key that has signed it.
    pub signers: Vec<PublicKey>,
    pub takeovers: Vec<Takeover>,
}

impl From<Summary> for Verification {
    fn from(Summary { head, signers, takeovers, .. }: Summary) -> Self {
        let signer = signers.first().copied().unwrap_or(head.signer);
        Self { ok: true, events: head.seq, ledger: head.ledger, head: head.hash, signer, signers, takeovers }
    }
}

impl Verification {
    /// Fails unless `key` vouches for every event, itself or through rotations.
    pub fn require_signer(&self, key: PublicKey) -> Result<()> {
        let finding = match self.takeovers.first() {
            _ if self.signer != key => format!("it was founded by {}", self.signer),
            Some(takeover) => format!("{} took it over at event {}", takeover.to, takeover.seq),
            None => return Ok(()),
        };
        Err(Error::new(
            ErrorKind::Damaged,
            format!("the ledger is intact, but not signed by {key} throughout: {finding}"),
        ))
    }
}

impl Service {
    /// Whether the ledger holds all of `copy`.
    pub(crate) fn extends(&self, copy: &Verification) -> Result<bool> {
        let snapshot = self.store.read()?;
        Ok(copy.events <= snapshot.head().seq && snapshot.event(copy.events)?.hash == copy.head)
    }

    /// Whether `file` is an exported ledger, and this one holds all of it.
    pub(crate) fn continues(&self, file: &Path) -> Result<bool> {
        first_line(file)
            .and_then(|_| verify_ledger_file(file).ok())
            .map_or(Ok(false), |earlier| self.extends(&earlier))
    }

    /// Writes every event as a line of JSON, and says how many. A ledger that fails verification is an error.
    pub(crate) fn export_ledger(&self, out: &mut dyn Write) -> Result<u64> {
        let snapshot = self.store.read()?;
        let last = snapshot.head().seq;
        snapshot.each_verified_event(|event| {
            writeln!(
                out,
                "{}",
                write_line(
                    event,
                    LineMarks {
                        last: event.envelope.seq == last,
                        private: self.is_private || self.is_global()
                    }
                )
            )
            .map_err(Error::io("write", Path::new("the ledger")))
        })?;
        Ok(last)
    }

    /// Replaces a memory that has no cards with an exported ledger, all or nothing. Also counts its cards by state.
    pub(crate) fn restore_ledger(
        &self,
        actor: &Actor,
        path: &Path,
        is_trial: bool,
    ) -> Result<(Verification, BTreeMap<State, usize>)> {
        require_person(actor, "restore a ledger")?;
        let (summary, states) = self.store.replace_ledger(
            &mut LedgerLines::open(path)?,
            actor,
            self.stamp()?,
            self.signer()?,
            is_trial,
        )?;
        if !is_trial {
            self.store.read()?.add_salts(&read_salts(&salts_beside(path))?)?;
        }
        Ok((summary.into(), states))
    }
}

/// Checks an exported ledger on its own.
pub fn verify_ledger_file(path: &Path) -> Result<Verification> {
    let mut chain = Chain::default();
    for line in LedgerLines::open(path)? {
        chain.push_line(&line?)?;
    }
    Ok(chain.finish()?.into())
}

/// `None` unless the file starts as an exported ledger does.
pub(crate) fn first_line(path: &Path) -> Option<(Event, LineMarks)> {
    let mut lines = LedgerLines::open(path).ok()?;
    match lines.read().ok()?? {
        CopyLine::Event(event) => Some((event, lines.marks)),
        CopyLine::Later(_) => None,
    }
}

/// The lines of an exported ledger.
pub(crate) struct LedgerLines<'a> {
    path: &'a Path,
    reader: Box<dyn BufRead>,
    number: u64,
    has_ended: bool,
    /// Of the line that was last read.
    marks: LineMarks,
}

impl<'a> LedgerLines<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| {
            Error::invalid(format!("cannot read {}: {error}; check the path", path.display()))
        })?;
        Ok(Self {
            path,
            reader: Box::new(memcourt_formats::unicode_stream(file)),
            number: 0,
            has_ended: false,
            marks: LineMarks::default(),
        })
    }

    fn read(&mut self) -> Result<Option<CopyLine>, String> {
        let mut bytes = Vec::new();
        // An editor may have added a byte order mark, CRLF line ends or empty lines.
        let line = loop {
            bytes.clear();
            self.number += 1;
            if (&mut self.reader)
                .take(LEDGER_LINE_BYTES)
                .read_until(b'\n', &mut bytes)
                .map_err(|error| error.to_string())?
                == 0
            {
                return if self.has_ended {
                    Ok(None)
                } else {
                    Err("the file ends before the ledger's last event".into())
                };
            }
            if bytes.len() as u64 == LEDGER_LINE_BYTES {
                return Err(format!("it is longer than the {} limit for a line", size(LEDGER_LINE_BYTES)));
            }
            let line = str::from_utf8(&bytes).map_err(|_| "it is not UTF-8")?;
            let line = line.strip_suffix("\r\n").or_else(|| line.strip_suffix('\n')).unwrap_or(line);
            if !line.is_empty() {
                break line;
            }
        };
        match read_line(line) {
            Ok((event, marks)) if !self.has_ended => {
                (self.has_ended, self.marks) = (marks.last, marks);
                Ok(Some(CopyLine::Event(event)))
            }
            Ok((event, marks)) if !marks.last => Ok(Some(CopyLine::Later(event))),
            Err(error) if !self.has_ended => Err(error.to_string()),
            _ => Err("there is more after the ledger's last event".into()),
        }
    }
}

impl Iterator for LedgerLines<'_> {
    type Item = Result<CopyLine>;

    fn next(&mut self) -> Option<Self::Item> {
        let read = self.read().transpose()?;
        Some(read.map_err(|problem| {
            Error::new(
                ErrorKind::Damaged,
                format!(
                    "{} fails verification at line {}: {problem}. Export it again",
                    self.path.display(),
                    self.number
                ),
            )
        }))
    }
}

/// Check every signature, link and card
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VerifyLedger {}

impl Operation for VerifyLedger {
    type Response = Verification;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<Verification> {
        if let Some(global) = &service.global {
            global
                .store
                .verify()
                .map_err(|error| error.reworded(|cause| format!("among your global cards, {cause}")))?;
        }
        service.store.verify().map(Verification::from)
    }
}

/// Derive the cards and the index afresh from the ledger
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RebuildIndex {}

impl Operation for RebuildIndex {
    type Response = Verification;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, _: &Actor) -> Result<Verification> {
        service.store.rebuild().map(Verification::from)
    }
}
