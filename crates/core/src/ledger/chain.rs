//! Checks a run of events, one at a time, in memory that grows only with what was erased.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Act, BlobRef, CopyLine, Event, FORMAT, Head, Verifier};
use crate::{PublicKey, Signature};

const SIGNATURES_PER_BATCH: usize = 1_024;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ChainError {
    #[error("event {seq} {problem}")]
    Broken { seq: u64, problem: &'static str },
    #[error("an event is malformed: {0}")]
    Malformed(String),
    #[error(
        "an event has format {0}, and this release reads up to {FORMAT}: it was altered, or needs a newer Memcourt"
    )]
    Newer(u32),
    #[error("the ledger has no events")]
    Empty,
}

/// A point from which a key signs that the earlier key did not name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Takeover {
    pub seq: u64,
    pub from: PublicKey,
    pub to: PublicKey,
}

/// What a ledger that verifies turned out to be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Summary {
    pub head: Head,
    /// Every key that has signed, the founding one first.
    pub signers: Vec<PublicKey>,
    pub takeovers: Vec<Takeover>,
    /// In a copy: the content that events after its last have erased.
    pub erased_later: Vec<BlobRef>,
}

/// Nothing that was pushed may be trusted until [`Chain::finish`] succeeds.
#[derive(Default)]
pub struct Chain {
    head: Option<Head>,
    /// The last event that the caller holds already, and will itself erase from.
    held: u64,
    signers: Vec<PublicKey>,
    takeovers: Vec<Takeover>,
    /// Blobs that were absent, and that no event so far has erased.
    absent: BTreeSet<BlobRef>,
    erased_later: Vec<BlobRef>,
    /// The keys that a copy's later lines may be signed by, beside its own.
    later_signers: Vec<PublicKey>,
    verifier: Option<Verifier>,
    unchecked: Vec<(u64, String, Signature)>,
}

impl Chain {
    /// Checks the events that follow a head which is already trusted.
    pub fn after(head: Head) -> Self {
        Self { head: Some(head), held: head.seq, ..Self::default() }
    }

    pub fn push(&mut self, event: &Event) -> Result<(), ChainError> {
        let seq = self.head.map_or(1, |head| head.seq + 1);
        if let Err(problem) = self.check_place(event, seq).and_then(|()| self.check_blobs(event)) {
            // An altered event also breaks the link after it; name the one that was altered.
            self.check_signatures()?;
            return Err(ChainError::Broken { seq, problem });
        }
        let signer = event.envelope.signer;
        if self.verifier.is_none_or(|verifier| verifier.public() != signer) {
            self.check_signatures()?;
            let unusable = ChainError::Broken { seq, problem: "names a signer that is not a usable key" };
            self.verifier = Some(Verifier::new(signer).ok_or(unusable)?);
            if !self.signers.contains(&signer) {
                self.signers.push(signer);
            }
        }
        self.unchecked.push((seq, event.signed.clone(), event.signature));
        self.head = Some(event.head());
        if self.unchecked.len() >= SIGNATURES_PER_BATCH { self.check_signatures() } else { Ok(()) }
    }

    pub fn push_line(&mut self, line: &CopyLine) -> Result<(), ChainError> {
        match line {
            CopyLine::Event(event) => self.push(event),
            CopyLine::Later(event) => self
                .take_later(event)
                .map_err(|problem| ChainError::Broken { seq: event.envelope.seq, problem }),
        }
    }

    fn take_later(&mut self, event: &Event) -> Result<(), &'static str> {
        let envelope = &event.envelope;
        let head =
            self.head.filter(|head| head.ledger == envelope.ledger).ok_or("belongs to another ledger")?;
        let is_due = envelope.signer == head.signer || self.later_signers.contains(&envelope.signer);
        if !is_due
            || !Verifier::new(envelope.signer)
                .is_some_and(|key| key.accepts(event.signed.as_bytes(), &event.signature))
        {
            return Err("does not match its signature");
        }
        let known = self.erased_later.len();
        self.erased_later.extend(envelope.erases.iter().filter(|blob| self.absent.remove(blob)));
        self.later_signers.extend(envelope.next_signer);
        let has_a_purpose = match envelope.act {
            Act::Forget => self.erased_later.len() > known,
            act => act == Act::Rotate && envelope.seq > head.seq,
        };
        if has_a_purpose && event.blobs.is_empty() {
            Ok(())
        } else {
            Err("comes after the ledger's last event")
        }
    }

    pub fn finish(mut self) -> Result<Summary, ChainError> {
        self.check_signatures()?;
        if let Some(seq) = self.absent.iter().map(|blob| blob.seq).min() {
            return Err(ChainError::Broken {
                seq,
                problem: "has content that is missing, though no event erased it",
            });
        }
        Ok(Summary {
            head: self.head.ok_or(ChainError::Empty)?,
            signers: self.signers,
            takeovers: self.takeovers,
            erased_later: self.erased_later,
        })
    }

    fn check_place(&mut self, event: &Event, seq: u64) -> Result<(), &'static str> {
        let envelope = &event.envelope;
        if envelope.seq != seq {
            return Err("is missing or out of order");
        }
        if envelope.prev != self.head.map(|head| head.hash) || (envelope.act == Act::Genesis) != (seq == 1) {
            return Err("does not follow from the event before it");
        }
        if envelope.next_signer.is_some() != (envelope.act == Act::Rotate) {
            return Err("is not a well-formed key rotation");
        }
        if envelope.branch().is_some() && !envelope.changes.is_empty() {
            return Err("is on a branch, and yet changes the main line");
        }
        let Some(head) = self.head else { return Ok(()) };
        if envelope.ledger != head.ledger {
            return Err("belongs to another ledger");
        }
        if envelope.act == Act::Takeover {
            self.takeovers.push(Takeover { seq, from: head.signer, to: envelope.signer });
        } else if envelope.signer != head.signer {
            return Err("is signed by another key, with no rotation or takeover before it");
        }
        Ok(())
    }

    fn check_blobs(&mut self, event: &Event) -> Result<(), &'static str> {
        let envelope = &event.envelope;
        let mut present = event.blobs.iter().peekable();
        for entry in &envelope.blobs {
            if present.next_if(|blob| blob.hash == entry.hash).is_none() {
                self.absent.insert(BlobRef { hash: entry.hash, seq: envelope.seq });
            }
        }
        if present.next().is_some() {
            return Err("has content that differs from what was signed");
        }
        let mut erased = envelope.erases.iter().filter(|blob| blob.seq == 0 || blob.seq > self.held);
        if !erased.all(|blob| blob.seq < envelope.seq && self.absent.remove(blob)) {
            return Err("erased content that is still there");
        }
        Ok(())
    }

    fn check_signatures(&mut self) -> Result<(), ChainError> {
        let unchecked = std::mem::take(&mut self.unchecked);
        let signed: Vec<_> =
            unchecked.iter().map(|(_, bytes, signature)| (bytes.as_bytes(), *signature)).collect();
        match self.verifier.and_then(|verifier| verifier.first_refused(&signed)) {
            Some(at) => {
                Err(ChainError::Broken { seq: unchecked[at].0, problem: "does not match its signature" })
            }
            None => Ok(()),
        }
    }
}
