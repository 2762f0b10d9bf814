//! Tells a delivery from its duplicates, and counts both.

use jiff::Timestamp;
use memcourt_service::{Result, Workspace};
use serde::Serialize;

use super::{Key, PATIENCE, Sessions, SessionsTransaction, Sql, timestamp};
use crate::Host;

/// Copies of a hook run within this many milliseconds of each other.
const COPIES_WITHIN: i64 = 10_000;

/// How often one host has delivered one event to this workspace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DeliveryCount {
    pub host: Host,
    /// `unknown` for deliveries too corrupt to tell.
    pub event: String,
    /// Those that were sound, and took effect.
    pub delivered: usize,
    pub duplicates: usize,
    /// Empty, corrupt or ambiguous.
    pub faulty: usize,
    pub last: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DeliveryKind {
    Delivered,
    Duplicate,
    Faulty,
}

/// A delivery, as far as it is kept.
pub(crate) struct HookDelivery<'a> {
    pub host: Host,
    pub session: &'a str,
    pub key: Key,
    /// No other event has this key. Without that, as with a second resume, only an immediate repeat is a copy.
    pub is_unique: bool,
}

pub fn deliveries(workspace: &Workspace) -> Result<Vec<DeliveryCount>> {
    let Some(sessions) = Sessions::existing(workspace, PATIENCE)? else { return Ok(Vec::new()) };
    sessions.read(|transaction| {
        let mut counts =
            transaction.db.prepare("SELECT host, event, delivered, duplicates, faulty, at FROM counts")?;
        let rows = counts.query_map([], |row| {
            let (host, event, delivered, duplicates, faulty, at): (String, _, _, _, _, _) = row.try_into()?;
            let count =
                |host| DeliveryCount { host, event, delivered, duplicates, faulty, last: timestamp(at) };
            Ok(host.parse().ok().map(count))
        })?;
        rows.filter_map(Sql::transpose).collect()
    })
}

impl SessionsTransaction<'_> {
    /// Notes an arrival. Says whether it is new.
    pub fn admit(&self, arrival: &HookDelivery) -> Sql<bool> {
        let HookDelivery { host, session, key, is_unique } = *arrival;
        let is_new = if is_unique {
            self.is_first(key)?
        } else {
            let mut repeat =
                self.db.prepare("SELECT 1 FROM sessions WHERE id = ? AND last_key = ? AND at > ?")?;
            !repeat.exists((session, key, self.now - COPIES_WITHIN))?
        };
        if is_new {
            self.db.execute(
                "INSERT INTO sessions (id, host, at, last_key) VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET host = ?2, at = ?3, last_key = ?4",
                (session, host.as_str(), self.now, key),
            )?;
        }
        Ok(is_new)
    }

    pub fn count(&self, host: Host, event: &str, fate: DeliveryKind) -> Sql<()> {
        let sql = "INSERT INTO counts VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
            SET delivered = delivered + ?3, duplicates = duplicates + ?4, faulty = faulty + ?5, at = ?6";
        let [delivered, duplicate, faulty] =
            [DeliveryKind::Delivered, DeliveryKind::Duplicate, DeliveryKind::Faulty].map(|is| fate == is);
        self.db.execute(sql, (host.as_str(), event, delivered, duplicate, faulty, self.now)).map(drop)
    }

    /// Notes that the session has had its capsule, or has been told that it has not. Says whether that is new.
    pub fn mark_capsule_given(&self, session: &str) -> Sql<bool> {
        Ok(self.db.execute("UPDATE sessions SET greeted = 1 WHERE id = ? AND NOT greeted", [session])? == 1)
    }

    pub fn count_prompt(&self, session: &str) -> Sql<()> {
        self.db.execute("UPDATE sessions SET prompts = prompts + 1 WHERE id = ?", [session]).map(drop)
    }

    /// Whether `what` comes up for the first time in this turn. A turn with no ID is known by its prompt.
    pub fn is_first_in_turn(&self, what: &str, session: &str, turn: Option<&str>) -> Sql<bool> {
        let counted = || {
            let sql = "SELECT coalesce(max(prompts), 0) FROM sessions WHERE id = ?";
            self.db.query_row(sql, [session], |row| Ok(row.get::<_, i64>(0)?.to_string()))
        };
        let turn = turn.map_or_else(counted, |turn| Ok(turn.to_owned()))?;
        self.is_first(super::key(&[what, session, &turn]))
    }
}
