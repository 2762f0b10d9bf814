//! What a laptop and its server say to each other.

use jiff::Timestamp;
use memcourt_core::ledger::{Head, LineMarks, read_line, write_line};
use memcourt_core::{Actor, CardId, GroupId, Nonce, Proposal, schema};
use memcourt_store::Page;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Tells a server in which time zone the sender counts days.
pub const ZONE_HEADER: &str = "time-zone";

/// Proposals that are ruled on together, with what their sender knew.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProposalBatch {
    /// Who asked, on the laptop. The token caps the authority, and names the member.
    pub actor: Actor,
    /// The laptop's own ID for its replica.
    pub seat: GroupId,
    /// The replica's head. A card that has changed since then is not changed again unseen.
    pub base: Head,
    /// The sender's own proposals that were still waiting. It knew of those changes too.
    pub follows: Vec<Nonce>,
    pub proposals: Vec<Proposal>,
}

/// The rulings themselves travel as events.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// Cards that hold the same words as one that was forgotten.
    pub also_in: Vec<CardId>,
    /// The sessions whose handoffs were recorded, which ends their claims. An unnamed one is empty.
    pub handed_off: Vec<String>,
}

/// A page of the ledger, with each event as a line of an export.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct WirePage {
    pub head: Head,
    pub lines: Vec<String>,
    /// For a token that may write: the salts by which its imports recognise what was forgotten.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub salts: Vec<Nonce>,
}

impl From<Page> for WirePage {
    fn from(Page { head, events }: Page) -> Self {
        Self {
            head,
            lines: events.iter().map(|event| write_line(event, LineMarks::default())).collect(),
            salts: Vec::new(),
        }
    }
}

impl WirePage {
    pub fn read(&self) -> Result<Page> {
        let events = self.lines.iter().map(|line| read_line(line).map(|(event, _)| event));
        Ok(Page { head: self.head, events: events.collect::<Result<_, _>>()? })
    }
}

/// How long a claim lasts if its holder does not say.
pub const USUAL_CLAIM_SECONDS: u32 = 30 * 60;

/// Takes, renews or gives up a claim on a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimRequest {
    pub task: String,
    /// How long it is to last. 0 gives it up.
    pub seconds: u32,
    /// With the token and the session, this tells one holder from another.
    #[serde(default)]
    pub seat: Option<GroupId>,
    #[serde(default)]
    pub session: Option<String>,
}

/// A lease on a task. It is information, and allows or forbids nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub task: String,
    pub member: String,
    pub session: Option<String>,
    #[schemars(with = "schema::Time")]
    pub expires: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClaimAnswer {
    /// False when another holds the task.
    pub granted: bool,
    /// The claim on the task as it now stands.
    pub claim: Option<Claim>,
}
