//! An event with its signature and its erasable blobs, and how one is sealed.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Act, BlobEntry, BlobRef, ChainError, Change, Envelope, EventRef, FORMAT, GuardEntry, Origin, Signer,
    Validation, canonical,
};
use crate::policy::Definition;
use crate::retention::RetentionRule;
use crate::{
    Action, Actor, Body, Card, CardId, Digest, EventId, NextStep, Nonce, PublicKey, Signature, State,
};

/// An event as it is stored and exported.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// The exact bytes that were signed.
    pub signed: String,
    pub envelope: Envelope,
    pub hash: Digest,
    pub signature: Signature,
    /// Those of its blobs that have not been erased.
    pub blobs: Vec<Blob>,
}

/// Users' words. The salt is erased with them, so the signed hash cannot confirm a guess.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blob {
    pub salt: Nonce,
    /// Canonical JSON.
    pub content: String,
    pub hash: Digest,
}

impl Blob {
    pub fn new(salt: Nonce, content: String) -> Self {
        Self { hash: Digest::of(&[&salt.0, content.as_bytes()]), salt, content }
    }
}

/// The words that go with a ruling.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Note {
    /// Why the proposer asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Left out when it is the subject card itself, and when it was too large to keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Action>,
    /// Why validation failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invalid: Option<String>,
    /// The protection or policy rule that ruled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Why the guard ruled as it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ruling: Option<String>,
    /// The name of the branch that the event opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

/// The last event of a ledger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Head {
    pub ledger: Nonce,
    pub seq: u64,
    pub hash: Digest,
    /// The key that is due to sign the next event.
    pub signer: PublicKey,
}

impl From<Head> for EventRef {
    fn from(Head { hash, seq, .. }: Head) -> Self {
        Self { hash, seq }
    }
}

/// What is to be recorded, before it has a place in a ledger.
#[derive(Debug, Clone)]
pub struct Entry {
    /// For a request that is not valid: what its sender can do instead. It is not recorded.
    pub next: Vec<NextStep>,
    pub act: Act,
    pub actor: Actor,
    pub proposal: Option<Origin>,
    pub guard: Option<GuardEntry>,
    pub note: Note,
    /// Each changed card as it is to be. A `version.body` that is set says that the body is unchanged.
    pub cards: Vec<Card>,
    /// When it took effect, if that was before it was recorded.
    pub effective: Option<Timestamp>,
    pub erases: Vec<BlobRef>,
    pub policy: Option<Definition>,
    pub retention: Vec<RetentionRule>,
    pub next_signer: Option<PublicKey>,
    pub abandons: Option<EventRef>,
}

/// What sealing needs from the outside world.
#[derive(Debug, Clone, Copy)]
pub struct Stamp {
    pub now: Timestamp,
    /// Fresh randomness, which must not be kept: the blobs' salts come from it.
    pub seed: Nonce,
}

#[derive(Debug, thiserror::Error)]
#[error("the event cannot be written as JSON: {0}")]
pub struct SealError(#[from] serde_json::Error);

impl Entry {
    /// An entry that proposes nothing.
    pub fn new(act: Act, actor: Actor) -> Self {
        Self {
            next: Vec::new(),
            act,
            actor,
            proposal: None,
            guard: None,
            note: Note::default(),
            cards: Vec::new(),
            effective: None,
            erases: Vec::new(),
            policy: None,
            retention: Vec::new(),
            next_signer: None,
            abandons: None,
        }
    }

    /// Signs the entry as the event after `head`, or as the first of a new ledger.
    pub fn seal(&self, head: Option<&Head>, stamp: Stamp, signer: &Signer) -> Result<Event, SealError> {
        let seq = head.map_or(1, |head| head.seq + 1);
        let (mut blobs, mut entries) = (Vec::<Blob>::new(), Vec::new());
        let mut keep = |card: Option<CardId>, content: String| {
            let blob = Blob::new(stamp.seed.derive(blobs.len() as u64 + 1), content);
            let hash = blob.hash;
            entries.push(BlobEntry { card, hash });
            blobs.push(blob);
            hash
        };
        let mut changes = Vec::with_capacity(self.cards.len());
        for card in &self.cards {
            let body = match card.version.body {
                _ if card.state == State::Forgotten => None,
                Some(unchanged) => Some(unchanged),
                None => Some(BlobRef { hash: keep(Some(card.id), stored_form(&card.body)?), seq }),
            };
            changes.push(change_to(card, body));
        }
        let subject = self.proposal.as_ref().map(|proposal| proposal.subject);
        let note = (self.note != Note::default()).then(|| canonical(&self.note)).transpose()?;
        let note = note.map(|content| keep(subject, content));
        let policy = self.policy.as_ref().map(canonical).transpose()?.map(|content| keep(None, content));
        let envelope = Envelope {
            abandons: self.abandons,
            act: self.act,
            actor: self.actor.clone(),
            blobs: entries,
            changes,
            effective: self.effective.map_or(stamp.now, |effective| effective.min(stamp.now)),
            erases: self.erases.clone(),
            format: FORMAT,
            guard: self.guard.clone(),
            ledger: head.map_or_else(|| stamp.seed.derive(0), |head| head.ledger),
            next_signer: self.next_signer,
            note,
            policy,
            prev: head.map(|head| head.hash),
            proposal: self.proposal.clone(),
            recorded: stamp.now,
            retention: self.retention.clone(),
            seq,
            signer: signer.public(),
            validation: Validation { ok: self.note.invalid.is_none() },
        };
        let signed = serde_json::to_string(&envelope)?;
        let (hash, signature) = (Digest::of(&[signed.as_bytes()]), signer.sign(signed.as_bytes()));
        Ok(Event { signed, envelope, hash, signature, blobs })
    }
}

fn stored_form(body: &Body) -> serde_json::Result<String> {
    match body.topic_from {
        Some(_) => canonical(&Body { topic: None, ..body.clone() }),
        None => canonical(body),
    }
}

fn change_to(card: &Card, body: Option<BlobRef>) -> Change {
    Change {
        authority: card.authority,
        before: (card.version.seq > 0).then_some(card.version.seq),
        body,
        card: card.id,
        fingerprints: card.fingerprints.clone(),
        kind: card.kind,
        links: card.links.clone(),
        priority: card.priority,
        standing: card.standing,
        state: card.state,
    }
}

impl Event {
    /// Reads a stored event. Its signature is not checked here.
    pub fn parse(signed: String, signature: Signature, blobs: Vec<Blob>) -> Result<Self, ChainError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let envelope = match serde_json::from_str::<Envelope>(&signed) {
            Ok(envelope) if envelope.format == FORMAT => envelope,
            other => {
                return Err(match serde_json::from_str(&signed) {
                    Ok(Versioned { format }) if format > FORMAT => ChainError::Newer(format),
                    _ => {
                        ChainError::Malformed(other.err().map_or("unknown format".into(), |e| e.to_string()))
                    }
                });
            }
        };
        Ok(Self { hash: Digest::of(&[signed.as_bytes()]), signed, envelope, signature, blobs })
    }

    pub fn id(&self) -> EventId {
        EventId(self.hash.prefix())
    }

    pub fn blob(&self, hash: Digest) -> Option<&Blob> {
        self.blobs.iter().find(|blob| blob.hash == hash)
    }

    /// The head of a ledger that ends with this event.
    pub fn head(&self) -> Head {
        let Envelope { ledger, seq, signer, next_signer, .. } = self.envelope;
        Head { ledger, seq, hash: self.hash, signer: next_signer.unwrap_or(signer) }
    }
}
