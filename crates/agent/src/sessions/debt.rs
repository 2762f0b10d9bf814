//! Closure debt: the tool calls that could write, and that no handoff covers yet.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memcourt_core::{Actor, Digest, NextStep, schema};
use memcourt_service::{Error, ErrorKind, Result, Workspace, files, require_person};
use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Key, PATIENCE, Sessions, SessionsTransaction, Sql, UNKNOWN_SESSION, key, timestamp};
use crate::Host;

/// How many touched files are kept for a session.
const MOST_FILES: usize = 200;
/// The folder for calls that arrived while the database could not take them.
const SET_ASIDE: &str = "unrecorded";

/// One session's open work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionDebt {
    pub session: String,
    pub host: Option<Host>,
    /// Tool calls that could write.
    pub calls: usize,
    /// The files that those calls named, latest first. A command may have changed others.
    pub files: Vec<String>,
    #[schemars(with = "schema::Time")]
    pub last: Timestamp,
    /// Stands for the work as it is listed, so that closing it can be held to what was shown.
    pub version: String,
    /// A damaged record was replaced, so there may be open work that is not listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lost: bool,
}

/// A tool call that could write.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub key: Key,
    pub host: Host,
    pub session: String,
    pub files: Vec<String>,
    pub at: Timestamp,
}

/// How far a session's work had come at some moment.
#[derive(Debug)]
pub(crate) struct Mark {
    pub session: String,
    upto: i64,
}

/// The sessions with open work, latest first.
pub fn open_debt(workspace: &Workspace) -> Result<Vec<SessionDebt>> {
    Sessions::existing(workspace, PATIENCE)?.map_or(Ok(Vec::new()), |sessions| sessions.debts())
}

/// Closes, with no handoff, the debt of one session (by its ID or the start of it) or of all.
/// Gives the number of calls. `saw` holds the versions that were shown, if any were.
pub fn close_debt(
    workspace: &Workspace,
    actor: &Actor,
    session: Option<&str>,
    saw: Option<&str>,
) -> Result<usize> {
    require_person(actor, "close debt without a handoff")?;
    let mut debts = match open_debt(workspace) {
        Err(error) if error.kind() == ErrorKind::Damaged && session.is_none() => {
            Sessions::start_afresh(workspace, PATIENCE)?.debts()?
        }
        debts => debts?,
    };
    if let Some(name) = session.map(str::trim) {
        let is_exact = debts.iter().any(|debt| debt.session == name);
        debts.retain(|debt| if is_exact { debt.session == name } else { debt.session.starts_with(name) });
        if debts.len() != 1 || name.is_empty() {
            let how_many = if debts.is_empty() || name.is_empty() { "no" } else { "more than one" };
            let message = format!("`{name}` names {how_many} session with open work");
            return Err(Error::new(ErrorKind::NotFound, message).then(NextStep::ListDebt));
        }
    }
    if let Some(debt) =
        debts.iter().find(|debt| !debt.lost && saw.is_some_and(|saw| !saw.contains(&debt.version)))
    {
        let files = if debt.files.is_empty() {
            String::new()
        } else {
            format!(", which touched {}", debt.files.join(", "))
        };
        return Err(Error::new(
            ErrorKind::Outdated,
            format!(
                "session {} has done more since it was shown, so nothing was closed. Its open tool calls now number {}{files}",
                debt.session, debt.calls
            ),
        ));
    }
    let Some(sessions) = Sessions::existing(workspace, PATIENCE)? else { return Ok(0) };
    sessions.write(|transaction| {
        let close = |debt: &SessionDebt| {
            // A call that arrives just now stays open.
            let later = transaction.owed(&debt.session)?.saturating_sub(debt.calls) as i64;
            let mark = transaction.mark(Some(&debt.session), None)?;
            mark.map_or(Ok(0), |mark| transaction.close(&Mark { upto: mark.upto - later, ..mark }))
        };
        debts.iter().map(close).sum()
    })
}

impl Call {
    /// Keeps the call in a file of its own until the database can take it.
    pub fn set_aside(&self, workspace: &Workspace) -> Result<()> {
        let folder = workspace.data_folder().join(SET_ASIDE);
        files::create_private_folder(&folder)?;
        let content = serde_json::to_vec(self).map_err(|error| Error::failed(error.to_string()))?;
        files::replace(&folder.join(format!("{:032x}.json", u128::from_be_bytes(self.key))), &content)
    }
}

pub(super) fn set_aside_in(data_folder: &Path) -> Vec<(PathBuf, Call)> {
    let paths = std::fs::read_dir(data_folder.join(SET_ASIDE))
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.path());
    let read =
        |path: PathBuf| serde_json::from_slice(&std::fs::read(&path).ok()?).ok().map(|call| (path, call));
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).filter_map(read).collect()
}

impl Sessions {
    pub fn debts(&self) -> Result<Vec<SessionDebt>> {
        let mut debts = self.read(|transaction| transaction.debts())?;
        for (_, Call { host, session, mut files, at, .. }) in
            self.folder.iter().flat_map(|folder| set_aside_in(folder))
        {
            match debts.iter_mut().find(|debt| debt.session == session) {
                Some(debt) => {
                    files.retain(|file| !debt.files.contains(file));
                    debt.files.splice(..0, files);
                    (debt.calls, debt.last) = (debt.calls + 1, debt.last.max(at));
                }
                None => debts.push(SessionDebt {
                    session,
                    host: Some(host),
                    calls: 1,
                    files,
                    last: at,
                    version: String::new(),
                    lost: false,
                }),
            }
        }
        debts.sort_by_key(|debt| std::cmp::Reverse(debt.last));
        for debt in &mut debts {
            let listed = format!("{} {} {}", debt.session, debt.calls, debt.last.as_millisecond());
            debt.version = format!("{:.12}", Digest::of(&[listed.as_bytes()]));
        }
        Ok(debts)
    }
}

impl SessionsTransaction<'_> {
    pub fn add_debt(&self, call: &Call) -> Sql<()> {
        let made: i64 = self.db.query_row(
            "INSERT INTO sessions (id, host, at, made, made_at) VALUES (?1, ?2, ?3, 1, ?3)
             ON CONFLICT DO UPDATE SET made = made + 1, made_at = ?3 RETURNING made",
            (&call.session, call.host.as_str(), call.at.as_millisecond()),
            |row| row.get(0),
        )?;
        for file in &call.files {
            let sql = "INSERT OR REPLACE INTO touched SELECT ?1, ?2, ?3
                WHERE (SELECT count(*) FROM touched WHERE session = ?1 AND path != ?2) < ?4";
            self.db.prepare_cached(sql)?.execute((&call.session, file, made, MOST_FILES))?;
        }
        Ok(())
    }

    pub(super) fn record_loss(&self) -> Sql<()> {
        let sql = "INSERT INTO sessions (id, at, made, made_at, lost) VALUES (?1, ?2, 1, ?2, 1)
            ON CONFLICT DO UPDATE SET made = made + 1, lost = 1";
        self.db.execute(sql, (UNKNOWN_SESSION, self.now)).map(drop)
    }

    pub fn owed(&self, session: &str) -> Sql<usize> {
        let sql = "SELECT coalesce(max(made - closed), 0) FROM sessions WHERE id = ?";
        self.db.query_row(sql, [session], |row| row.get(0))
    }

    /// Notes that `session` is about to call one of Memcourt's tools, which will know the call only by its ID.
    pub fn announce(&self, call: &str, session: &str) -> Sql<()> {
        let sql = "INSERT OR REPLACE INTO calls VALUES (?, ?, NULL, ?)";
        self.db.execute(sql, (key(&[call]), session, self.now)).map(drop)
    }

    /// Where the caller's session stands now. A call that is made again gets the mark that it first got.
    pub fn mark(&self, session: Option<&str>, call: Option<&str>) -> Sql<Option<Mark>> {
        let call = call.map(|call| key(&[call]));
        let mut announcers: Vec<(String, Option<i64>)> = (self.db)
            .prepare("SELECT session, upto FROM calls WHERE key = ?")?
            .query_map([call], |row| row.try_into())?
            .collect::<Sql<_>>()?;
        if announcers.len() > 1 {
            announcers.retain(|(announcer, upto)| session.map_or(upto.is_none(), |named| named == announcer));
        }
        let session = match (announcers.as_slice(), session) {
            ([(session, Some(upto))], _) => return Ok(Some(Mark { session: session.clone(), upto: *upto })),
            ([(session, None)], _) => session.as_str(),
            (_, Some(session)) => session,
            (_, None) => return Ok(None),
        };
        let made = self.db.query_row("SELECT made FROM sessions WHERE id = ?", [session], |row| row.get(0));
        let Some(upto) = made.optional()? else { return Ok(None) };
        if let Some(call) = call {
            self.db.execute(
                "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?)",
                (call, session, upto, self.now),
            )?;
        }
        Ok(Some(Mark { session: session.to_owned(), upto }))
    }

    /// Closes the session's work up to the mark. Gives the number of calls.
    pub fn close(&self, mark: &Mark) -> Sql<usize> {
        let (before, at) = (self.owed(&mark.session)?, (&mark.session, mark.upto));
        self.db
            .execute("UPDATE sessions SET closed = max(closed, min(made, ?2)), lost = 0 WHERE id = ?1", at)?;
        self.db.execute("DELETE FROM touched WHERE session = ? AND upto <= ?", at)?;
        Ok(before.saturating_sub(self.owed(&mark.session)?))
    }

    fn debts(&self) -> Sql<Vec<SessionDebt>> {
        let mut touched =
            self.db.prepare("SELECT path FROM touched WHERE session = ? ORDER BY upto DESC, path")?;
        let mut open = self
            .db
            .prepare("SELECT id, host, made - closed, made_at, lost FROM sessions WHERE made > closed")?;
        let debts = open.query_map([], |row| {
            let (session, host, calls, at, lost): (String, Option<String>, _, _, _) = row.try_into()?;
            let files = touched.query_map([&session], |row| row.get(0))?.collect::<Sql<_>>()?;
            let host = host.and_then(|host| host.parse().ok());
            Ok(SessionDebt { session, host, calls, files, last: timestamp(at), version: String::new(), lost })
        })?;
        debts.collect()
    }
}
