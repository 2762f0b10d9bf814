//! One workspace's events. Its row in `workspaces` is the lock that orders appends.

use postgres::types::Type;
use std::sync::{Arc, Mutex, MutexGuard};

use memcourt_core::ledger::{Chain, Event, Head, LineMarks, Signer, read_line, write_line};
use memcourt_core::{NextStep, Nonce, PublicKey};
use memcourt_store::{Error, ErrorKind, Page, Result, Upstream, UpstreamWrite};

use crate::database::{Access, column, lock, mangled};
use crate::{Connection, Database, Parameter};

const HEAD: &str =
    "SELECT seq::text, hash, signer FROM events WHERE workspace = $1 ORDER BY events.seq DESC LIMIT 1";
/// Up to 1,000 events, ending with the one that passes 4 MiB.
const PAGE: &str = "
    SELECT line FROM (
        SELECT seq, line, sum(octet_length(line)) OVER (ORDER BY seq) - octet_length(line) AS before
        FROM events WHERE workspace = $1 AND seq > $2 AND seq <= $2 + 1000
    ) AS page WHERE before < 4194304 ORDER BY seq";
/// Only the same event, with less content, may take a place that is filled.
const PUT: &str = "
    INSERT INTO events AS kept SELECT $1, * FROM unnest($2::bigint[], $3::text[], $4::text[], $5::bytea[])
    ON CONFLICT (workspace, seq) DO UPDATE SET line = excluded.line WHERE kept.hash = excluded.hash RETURNING 1";

pub struct Ledger {
    database: Database,
    workspace: i64,
    id: Nonce,
    keys: Arc<Keys>,
    salts: Vec<Nonce>,
    /// This process's turns queue here, rather than each holding a connection or polling SQLite.
    turns: Mutex<()>,
}

/// A server has two keys while one is being rotated to the other.
pub struct Keys {
    pub first: Signer,
    pub others: Vec<Signer>,
}

impl Ledger {
    pub fn new(database: Database, workspace: i64, id: Nonce, keys: Arc<Keys>, salts: Vec<Nonce>) -> Self {
        Self { database, workspace, id, keys, salts, turns: Mutex::default() }
    }

    fn head_from(&self, cell: impl Fn(usize) -> Option<String>) -> Result<Head> {
        let head = || {
            let (seq, hash, signer) =
                (cell(0)?.parse().ok()?, cell(1)?.parse().ok()?, cell(2)?.parse().ok()?);
            Some(Head { ledger: self.id, seq, hash, signer })
        };
        head().ok_or_else(mangled)
    }

    fn begin(&self, access: Access, opening: &str) -> Result<(Connection<'_>, Head)> {
        let head = HEAD.replace("$1", &self.workspace.to_string());
        let (connection, row) = self.database.begin_with(access, &format!("{opening}; {head}"))?;
        Ok((connection, self.head_from(|at| Some(row.as_ref()?.try_get(at).ok()??.to_owned()))?))
    }

    fn events_after(&self, connection: &mut Connection, after: u64) -> Result<Vec<Event>> {
        let rows =
            connection.query(PAGE, &[(&self.workspace, Type::INT8), (&after.cast_signed(), Type::INT8)])?;
        let read = |row| Ok(read_line(str::from_utf8(column(row, 0)?).map_err(|_| mangled())?)?.0);
        rows.iter().map(read).collect()
    }
}

impl Upstream for Ledger {
    fn head(&self) -> Result<Head> {
        let rows = self.database.read(HEAD, &[(&self.workspace, Type::INT8)])?;
        self.head_from(|at| rows.first()?.try_get(at).ok())
    }

    fn turn(&self, to_write: bool) -> Result<Box<dyn UpstreamWrite + '_>> {
        let queued = lock(&self.turns);
        let (connection, head) = if to_write {
            // The head is a statement of its own, so that it sees what the lock's last holder wrote.
            let locking = format!("SELECT FROM workspaces WHERE id = {} FOR UPDATE", self.workspace);
            self.begin(Access::Write, &locking).map(|(connection, head)| (connection, Some(head)))?
        } else {
            // Otherwise an erasure between two pages would look like tampering.
            (self.database.begin_with(Access::Read, "")?.0, None)
        };
        Ok(Box::new(LockedLedger { ledger: self, connection, head, _queued: queued }))
    }

    fn signer(&self, due: PublicKey) -> Result<&Signer> {
        [&self.keys.first].into_iter().chain(&self.keys.others).find(|key| key.public() == due).ok_or_else(
            || {
                Error::failed(format!(
                    "this workspace is signed by the key {due}, which was not given, so nothing was written"
                ))
                .then(NextStep::GiveSigningKey)
            },
        )
    }

    fn signing_key(&self) -> &Signer {
        &self.keys.first
    }

    fn salts(&self) -> Vec<Nonce> {
        self.salts.clone()
    }

    fn verify(&self) -> Result<()> {
        let (mut connection, head) = self.begin(Access::Read, "")?;
        let (mut chain, mut after) = (Chain::default(), 0);
        while after < head.seq {
            let events = self.events_after(&mut connection, after)?;
            events.iter().try_for_each(|event| chain.push(event))?;
            after = events.last().ok_or_else(mangled)?.envelope.seq;
        }
        if chain.finish()?.head == head { Ok(()) } else { Err(mangled()) }
    }
}

struct LockedLedger<'a> {
    ledger: &'a Ledger,
    connection: Connection<'a>,
    head: Option<Head>,
    _queued: MutexGuard<'a, ()>,
}

impl UpstreamWrite for LockedLedger<'_> {
    fn head(&mut self) -> Result<Head> {
        if let Some(head) = self.head {
            return Ok(head);
        }
        let rows = self.connection.query(HEAD, &[(&self.ledger.workspace, Type::INT8)])?;
        Ok(*self.head.insert(self.ledger.head_from(|at| rows.first()?.try_get(at).ok())?))
    }

    fn page(&mut self, after: u64) -> Result<Page> {
        Ok(Page { head: self.head()?, events: self.ledger.events_after(&mut self.connection, after)? })
    }

    fn put(&mut self, events: &[Event]) -> Result<()> {
        put(&mut self.connection, self.ledger.workspace, events)
    }

    fn commit(&mut self) -> Result<()> {
        self.connection.commit()
    }
}

pub fn put(connection: &mut Connection, workspace: i64, events: &[Event]) -> Result<()> {
    let seqs: Vec<i64> = events.iter().map(|event| event.envelope.seq.cast_signed()).collect();
    let hashes: Vec<String> = events.iter().map(|event| event.hash.to_string()).collect();
    let signers: Vec<String> = events.iter().map(|event| event.head().signer.to_string()).collect();
    let lines: Vec<Vec<u8>> =
        events.iter().map(|event| write_line(event, LineMarks::default()).into_bytes()).collect();
    let values: [Parameter; 5] = [
        (&workspace, Type::INT8),
        (&seqs, Type::INT8_ARRAY),
        (&hashes, Type::TEXT_ARRAY),
        (&signers, Type::TEXT_ARRAY),
        (&lines, Type::BYTEA_ARRAY),
    ];
    if connection.query(PUT, &values)?.len() == events.len() {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Busy,
        "another event has taken this one's place, and nothing was written; try again",
    ))
}
