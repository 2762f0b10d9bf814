//! What an importer reads out of a file: a card to be, with links by key instead of by ID.

use std::sync::Arc;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::card::Handoff;
use crate::{Authority, CardId, Digest, Fields, Kind, LinkType, State};

/// The field that holds a topic which turned out to be a category.
pub const CATEGORY_FIELD: &str = "category";

/// One thing that a source states.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// Identifies the record across imports: a file's path, or a row's `key` column.
    pub key: Option<String>,
    pub kind: Kind,
    pub state: State,
    /// The most that this source can claim. The importing door may lower it further.
    pub authority: Authority,
    pub topic: Option<String>,
    pub title: Option<String>,
    pub text: String,
    /// In a long text, the passage that states the decision.
    pub passage: Option<String>,
    pub rationale: Option<String>,
    /// Options that were considered and lost.
    pub alternatives: Vec<Alternative>,
    pub fields: Fields,
    /// Globs of the files that it governs.
    pub scope: Vec<String>,
    /// The patterns of a hard rule, for added lines and for commands.
    pub forbid: Vec<String>,
    pub forbid_command: Vec<String>,
    /// The record's own date, which becomes its effective time.
    pub date: Option<Date>,
    /// The conversation, meeting or document that it is part of.
    pub source: Option<String>,
    /// Links from this record, each naming the other record's key.
    pub links: Vec<(LinkType, String)>,
    /// What it says of records that are not among the files, and may be in the memory.
    pub open_links: Vec<OpenLink>,
    /// Why it is in its state, such as why it was rejected.
    pub state_reason: Option<String>,
    pub handoff: Option<Handoff>,
    /// The file that the record was read from, to anchor the card to.
    pub file: Option<String>,
    /// Its first and last line, when it is only a part of that file.
    pub lines: Option<(u32, u32)>,
    pub valid_from: Option<Date>,
    pub valid_until: Option<Date>,
    /// Stands for the file, when nothing else went into the record. While a card holds this
    /// digest, the file need not be parsed again.
    pub digest: Option<Digest>,
    /// The card that an exported row was written from.
    pub card: Option<CardId>,
    /// The file that it was read from, within which its key names it.
    pub origin: Option<Arc<str>>,
    /// A private export wrote it.
    pub is_private: bool,
}

impl Record {
    /// A current decision with nothing but its text.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            key: None,
            kind: Kind::Decision,
            state: State::Current,
            authority: Authority::Primary,
            topic: None,
            title: None,
            text: text.into(),
            passage: None,
            rationale: None,
            alternatives: Vec::new(),
            fields: Fields::new(),
            scope: Vec::new(),
            forbid: Vec::new(),
            forbid_command: Vec::new(),
            date: None,
            source: None,
            links: Vec::new(),
            open_links: Vec::new(),
            state_reason: None,
            handoff: None,
            file: None,
            lines: None,
            valid_from: None,
            valid_until: None,
            digest: None,
            card: None,
            origin: None,
            is_private: false,
        }
    }
}

/// A link to a record that is known only by how this one names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OpenLink {
    pub kind: LinkType,
    /// The other record is the newer one.
    pub is_passive: bool,
    pub number: Option<u32>,
    /// The word before the number, unless it could stand for any series.
    pub series: Option<String>,
    /// The name of its file without the extension, or its title.
    pub names: Vec<String>,
    /// What to say if it cannot be found.
    pub warning: Option<String>,
}

/// An option that a record considered and did not choose.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Alternative {
    pub name: String,
    /// Why it lost, where the record says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
