//! The signed part of an event. It holds IDs, enums, times and salted hashes, and no user's words.
//!
//! Every struct here lists its fields in alphabetical order and holds no floats, so plain
//! serialisation is already canonical, at a fraction of the cost. A property test holds it to that.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::card::Version;
use crate::retention::RetentionRule;
use crate::{
    Actor, Authority, Body, Card, CardId, Digest, EventId, GroupId, Kind, Link, Nonce, PublicKey, State,
    Verdict, words,
};

/// The version of the event format that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

words! {
    /// What an event records.
    Act, "act" {
        /// The first event, which names the ledger and its signer.
        Genesis = "genesis",
        Remember = "remember",
        Import = "import",
        Amend = "amend",
        Adopt = "adopt",
        Reject = "reject",
        Reopen = "reopen",
        Retire = "retire",
        Forget = "forget",
        Link = "link",
        Unlink = "unlink",
        Affirm = "affirm",
        Policy = "policy",
        /// Sets the retention rules.
        Retention = "retention",
        /// Opens a what-if line.
        Branch = "branch",
        /// Closes a branch whose requests have just been ruled on the main line.
        Merge = "merge",
        /// Closes a branch without merging it.
        Drop = "drop",
        /// The outgoing key names the next one.
        Rotate = "rotate",
        /// A key that the outgoing one did not name carries the ledger on.
        Takeover = "takeover",
        /// Records what a recovery gave up, or the cards that it saved from beyond a gap.
        Restore = "restore",
    }
}

impl Act {
    /// Whether it opens or closes a branch.
    pub fn bounds_a_branch(self) -> bool {
        matches!(self, Self::Branch | Self::Merge | Self::Drop)
    }

    /// The headline of an event that went as asked.
    pub fn done(self) -> &'static str {
        match self {
            Self::Genesis => "Ledger founded",
            Self::Remember => "Saved",
            Self::Import => "Imported",
            Self::Amend => "Amended",
            Self::Adopt => "Adopted",
            Self::Reject => "Rejected",
            Self::Reopen => "Reopened",
            Self::Retire => "Retired",
            Self::Forget => "Forgotten",
            Self::Link => "Linked",
            Self::Unlink => "Unlinked",
            Self::Affirm => "Affirmed",
            Self::Policy => "Policy applied",
            Self::Retention => "Retention set",
            Self::Branch => "Branch opened",
            Self::Merge => "Branch merged",
            Self::Drop => "Branch dropped",
            Self::Rotate => "Key rotated",
            Self::Takeover => "Taken over by another key",
            Self::Restore => "Restored",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Envelope {
    /// In a `restore` event: how far the ledger had got, on a course that it no longer holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abandons: Option<EventRef>,
    pub act: Act,
    pub actor: Actor,
    /// The blobs that this event brings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blobs: Vec<BlobEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    pub effective: Timestamp,
    /// Earlier events' blobs that this event destroys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub erases: Vec<BlobRef>,
    pub format: u32,
    /// Absent when nothing was proposed, or validation failed.
    pub guard: Option<GuardEntry>,
    pub ledger: Nonce,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_signer: Option<PublicKey>,
    /// The blob with the reason, the request and the messages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Digest>,
    /// The blob with the policy that is in force from here on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<Digest>,
    pub prev: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Origin>,
    pub recorded: Timestamp,
    /// In a `retention` event: every rule that is in force from here on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retention: Vec<RetentionRule>,
    pub seq: u64,
    pub signer: PublicKey,
    pub validation: Validation,
}

/// The proposal that an event rules on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// The import that it is part of, or the branch that it was merged from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<GroupId>,
    /// The what-if line that it was made on. Such an event changes no card of the main line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<GroupId>,
    pub id: Nonce,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub saw: BTreeMap<CardId, EventId>,
    /// The card that it is about. If the proposal was refused, that card may never have existed.
    pub subject: CardId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Validation {
    pub ok: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuardEntry {
    /// The version of the policy in force.
    pub policy: String,
    /// The cards that the ruling upheld.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stands: Vec<CardId>,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlobEntry {
    /// Forgetting this card erases the blob.
    pub card: Option<CardId>,
    pub hash: Digest,
}

/// A blob, by its hash and the event that brought it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlobRef {
    pub hash: Digest,
    pub seq: u64,
}

/// An event, by its hash and its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EventRef {
    pub hash: Digest,
    pub seq: u64,
}

/// A whole card as an event leaves it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub authority: Authority,
    /// The event that holds the card's earlier version. Absent for a new card.
    pub before: Option<u64>,
    /// Absent once the card is forgotten.
    pub body: Option<BlobRef>,
    pub card: CardId,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fingerprints: Vec<Digest>,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    pub priority: i64,
    pub standing: Authority,
    pub state: State,
}

impl Envelope {
    /// The card that one of this event's changes leaves.
    pub fn card(&self, event: EventId, change: &Change, body: Arc<Body>) -> Card {
        Card {
            id: change.card,
            kind: change.kind,
            state: change.state,
            authority: change.authority,
            standing: change.standing,
            priority: change.priority,
            links: change.links.clone(),
            body,
            fingerprints: change.fingerprints.clone(),
            is_global: false,
            version: Version {
                seq: self.seq,
                event,
                effective: self.effective,
                previous: change.before,
                body: change.body,
            },
        }
    }

    pub fn change_of(&self, card: CardId) -> Option<&Change> {
        self.changes.iter().find(|change| change.card == card)
    }

    /// Whether it is a `forget` that was granted.
    pub fn forgets(&self) -> bool {
        self.act == Act::Forget && !self.changes.is_empty()
    }

    /// The branch that it was made on, or that it opens or closes.
    pub fn branch(&self) -> Option<GroupId> {
        self.proposal.as_ref()?.branch
    }

    pub fn subject(&self) -> Option<CardId> {
        self.proposal.as_ref().map(|proposal| proposal.subject)
    }
}
