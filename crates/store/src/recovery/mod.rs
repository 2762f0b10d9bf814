//! Makes a store that verifies out of what is left of one, and perhaps a copy.
//!
//! All that can be read goes into a pool. The longest chain in the pool becomes the ledger, and new
//! events make good what lay beyond it. The database is rewritten in place, so that a process which
//! has it open carries on with the new content.

mod mend;
mod salvage;
mod salvaged_events;
mod set_aside;

use std::path::PathBuf;
use std::time::Duration;

use memcourt_core::ledger::{Act, Chain, CopyLine, Entry, EventRef, Head, Signer, Stamp, Summary, Verifier};
use memcourt_core::{Actor, CardId, NextStep, Nonce, PublicKey};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use self::salvage::DatabaseCondition;
use self::salvaged_events::{ChosenChain, SalvagedEvents};
use self::set_aside::RecoveryLock;
pub(crate) use self::set_aside::set_aside_from;
use crate::erasure::purge;
use crate::erasure::repeat::Forgotten;
use crate::projection::Projector;
use crate::snapshot::Transaction;
use crate::trust::Trust;
use crate::{Error, ErrorKind, Location, Result, Snapshot, Store, Writer, audit, schema, writer};

/// A whole ledger from elsewhere.
pub struct Replacement<'a> {
    pub events: &'a mut dyn Iterator<Item = Result<CopyLine>>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The store's later events are kept, as far as they survive.
    Backup,
    /// The store's later events are abandoned.
    EarlierState,
    /// The ledger that a replica follows, to which only its server may add.
    Server,
}

pub struct Recovery<'a> {
    pub location: &'a Location,
    pub patience: Duration,
    pub actor: &'a Actor,
    pub signer: &'a Signer,
    pub stamp: &'a dyn Fn() -> Result<Stamp>,
}

/// What a recovery did.
#[derive(Debug)]
pub struct Recovered {
    pub summary: Summary,
    pub losses: Losses,
    /// The folder with the database as it was, if that was damaged or held more.
    pub set_aside: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub struct Losses {
    /// How far the ledger had got, if it no longer holds that event.
    pub abandoned: Option<EventRef>,
    /// How many of the earlier events it still holds.
    pub kept: u64,
    /// Cards that were recorded anew from signed events beyond a gap.
    pub carried: usize,
    /// Cards whose words could not be read, and which are now tombstones.
    pub lost: Vec<CardId>,
    /// Cards that had been forgotten since, and were forgotten again.
    pub forgotten: Vec<CardId>,
}

/// What is known to have happened beyond the events that are kept.
struct Gaps {
    abandoned: Option<EventRef>,
    forgotten: Forgotten,
}

impl Recovery<'_> {
    /// A crash at any point leaves all that there was, in the database or set aside, for the next run.
    pub fn run(&self, replacement: Option<Replacement>) -> Result<Recovered> {
        let trust = Trust::Folder(self.location.trust.clone());
        let aside = RecoveryLock::lock(self.location)?;
        let (last_seen, floor) = (self.last_stored(), self.floor(&trust));
        let pool = SalvagedEvents::create(&aside.scratch().join("pool.db"))?;
        let role = replacement.as_ref().map(|replacement| replacement.role);
        let mut forgotten = Forgotten::default();
        let copy =
            replacement.map(|replacement| fill(&pool, replacement.events, &mut forgotten)).transpose()?;
        let replaced =
            floor.filter(|floor| copy.as_ref().is_some_and(|copy| copy.head.ledger != floor.ledger));
        if replaced.is_some() && (role == Some(Role::Server) || !self.is_blank()) {
            return Err(Error::invalid("that is another memory's ledger, and nothing was changed")
                .then(NextStep::InitNew));
        }
        let floor = floor.filter(|_| replaced.is_none());

        let pins = trust.ledgers();
        let known = pins.iter().flat_map(|ledger| trust.signers(*ledger).unwrap_or_default());
        let known: Vec<PublicKey> = known.chain([self.signer.public()]).collect();
        let read = |file: &std::path::Path| {
            salvage::read(file, &aside.scratch(), floor.map_or(0, |floor| floor.seq), &known, &pool)
        };
        let condition = read(&self.location.database)?;
        for interrupted in aside.unfinished() {
            read(&interrupted)?;
        }

        let ledger = match copy.as_ref().map(|copy| copy.head).or(floor) {
            Some(head) => head.ledger,
            None => pool
                .first_ledger()?
                .filter(|ledger| pins.is_empty() || pins.contains(ledger))
                .ok_or_else(nothing_left)?,
        };
        // With no pin left, the person vouches for the signers, as for a file that they restore.
        let pinned = trust.signers(ledger).ok();
        let trusted = pinned.clone().or(copy.as_ref().map(|_| Vec::new())).map(|mut keys| {
            keys.extend(copy.iter().flat_map(|copy| &copy.signers).chain([&self.signer.public()]));
            keys
        });
        let mut line =
            pool.longest_line(ledger, trusted.as_deref(), role.is_none_or(|role| role == Role::Backup))?;
        line.signers.extend(trusted.into_iter().flatten().chain([self.signer.public()]));
        if let Some((copy, role)) = copy.as_ref().zip(role) {
            check_fits(copy, role, &pool, floor, pinned.as_deref())?;
        }
        let last_stray = pool.last_stray(&line)?;
        if line.head.is_none() && last_stray.is_none() {
            return Err(nothing_left());
        }
        let missed = match floor {
            Some(floor) if !pool.has_taken(floor)? => Some(EventRef::from(floor)),
            _ => None,
        };
        let abandoned = last_stray.into_iter().chain(missed).max_by_key(|event| event.seq);

        let is_redundant =
            condition == DatabaseCondition::Intact && (replaced.is_some() || !pool.has_left_any()?);
        if !is_redundant && condition != DatabaseCondition::Absent {
            aside.keep((self.stamp)()?.now)?;
        }
        let store = self.open(condition, last_seen)?;
        let (summary, losses) = self.rewrite(
            &store,
            &pool,
            &line,
            Gaps { abandoned, forgotten },
            role,
            last_seen.filter(|_| condition.is_sound()),
        )?;
        // Only now: until the head moves, a half-finished recovery still fails verification.
        trust.clear_head()?;
        trust.record_head(summary.head, self.signer)?;
        pins.into_iter().filter(|pin| *pin != summary.head.ledger).for_each(|pin| trust.unpin(pin));
        let set_aside = aside.finish()?;
        match purge::finish(&store) {
            Err(error) if !losses.forgotten.is_empty() => Err(error),
            _ => Ok(Recovered { summary, losses, set_aside }),
        }
    }

    /// The recorded head, unless it is itself damaged.
    fn floor(&self, trust: &Trust) -> Option<Head> {
        let keys = trust.ledgers().into_iter().flat_map(|ledger| trust.signers(ledger).unwrap_or_default());
        let signers: Vec<_> = keys.chain([self.signer.public()]).filter_map(Verifier::new).collect();
        trust.head().ok()??.verified(&signers).ok()
    }

    fn is_blank(&self) -> bool {
        Store::open(self.location, self.patience).and_then(|store| store.read()?.is_blank()).unwrap_or(false)
    }

    fn last_stored(&self) -> Option<u64> {
        last_in(&schema::connect(&self.location.database, false, self.patience).ok()?)
    }

    /// A file that SQLite cannot write to safely is emptied first. It has been set aside by then.
    fn open(&self, condition: DatabaseCondition, last_seen: Option<u64>) -> Result<Store> {
        let path = &self.location.database;
        if !condition.is_sound() {
            if self.last_stored() != last_seen {
                return Err(written_meanwhile());
            }
            if condition == DatabaseCondition::Absent || reset(path, self.patience).is_err() {
                set_aside::remove_database(path)?;
            }
        }
        Ok(Store::at(schema::connect(path, true, self.patience)?, self.location))
    }

    fn rewrite(
        &self,
        store: &Store,
        pool: &SalvagedEvents,
        line: &ChosenChain,
        Gaps { abandoned, forgotten }: Gaps,
        role: Option<Role>,
        last_seen: Option<u64>,
    ) -> Result<(Summary, Losses)> {
        let transaction = Transaction::write(&store.db)?;
        if last_seen.is_some() && last_in(&store.db) != last_seen {
            return Err(written_meanwhile());
        }
        schema::create_afresh(&store.db)?;
        let ledger = match line.head {
            Some(head) => {
                pool.each_taken(line, |event| writer::insert(&store.db, event))?;
                head.ledger
            }
            None => self.found(&store.db)?,
        };
        store.trust.pin(ledger, line.signers.iter().copied().collect())?;
        let mut writer = Writer::new(Snapshot::begin(store, transaction, None)?, self.signer);
        let mut projector = Projector::default();
        writer.snapshot.each_event(0, |event| projector.apply(&writer.snapshot, &event))?;
        projector.flush(&store.db)?;
        let mut losses =
            Losses { abandoned, kept: line.head.map_or(0, |head| head.seq), ..Losses::default() };
        if role == Some(Role::Server) {
            store.set_replica(true)?;
        } else {
            mend::mend(
                self,
                &mut writer,
                pool,
                line,
                role != Some(Role::EarlierState),
                forgotten,
                &mut losses,
            )?;
        }
        writer.index()?;
        let summary = audit::verify(&writer.snapshot)?;
        purge::schedule(&writer.snapshot)?;
        writer.snapshot.commit()?;
        Ok((summary, losses))
    }

    /// Without its first event a ledger cannot go on, so its cards are carried into a new one.
    fn found(&self, db: &Connection) -> Result<Nonce> {
        let genesis =
            Entry::new(Act::Genesis, self.actor.clone()).seal(None, (self.stamp)()?, self.signer)?;
        writer::insert(db, &genesis).map(|()| genesis.envelope.ledger)
    }
}

fn fill(
    pool: &SalvagedEvents,
    lines: &mut dyn Iterator<Item = Result<CopyLine>>,
    forgotten: &mut Forgotten,
) -> Result<Summary> {
    let mut chain = Chain::default();
    for line in lines {
        let line = line?;
        chain.push_line(&line)?;
        match line {
            CopyLine::Event(event) => pool.add_copied(&event)?,
            CopyLine::Later(event) => forgotten.add(&event.envelope),
        }
    }
    Ok(chain.finish()?)
}

fn check_fits(
    copy: &Summary,
    role: Role,
    pool: &SalvagedEvents,
    floor: Option<Head>,
    pinned: Option<&[PublicKey]>,
) -> Result<()> {
    let unnamed = copy.signers.first().into_iter().chain(copy.takeovers.iter().map(|takeover| &takeover.to));
    let has_stranger = pinned.is_some_and(|pinned| unnamed.into_iter().any(|key| !pinned.contains(key)));
    match role {
        Role::Backup if !pool.has_taken(copy.head)? => Err(Error::invalid(
            "the memory and the backup have taken different courses, and nothing was changed",
        )
        .then(NextStep::DiscardLater)),
        Role::Server if has_stranger || !floor.map_or(Ok(true), |floor| pool.has_taken(floor))? => {
            Err(crate::follow::diverged("it lacks an event that had arrived here, or was taken over"))
        }
        _ => Ok(()),
    }
}

/// SQLite's own way to empty a file, however damaged, under other processes that have it open.
fn reset(path: &std::path::Path, patience: Duration) -> Result<()> {
    let db = Connection::open(path)?;
    db.busy_timeout(patience)?;
    // Reading the schema first, if that can be done, keeps the file in WAL mode.
    db.prepare("SELECT 1 FROM sqlite_schema").ok();
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    db.execute_batch("VACUUM")?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    schema::check_file(&db)
}

fn last_in(db: &Connection) -> Option<u64> {
    db.query_row("SELECT max(seq) FROM events", [], |row| row.get(0)).ok()
}

fn nothing_left() -> Error {
    Error::new(ErrorKind::Damaged, "no event of this memory can be read, and nothing was changed")
        .then(NextStep::Restore)
        .then(NextStep::InitNew)
}

fn written_meanwhile() -> Error {
    Error::new(
        ErrorKind::Busy,
        "another process wrote to the memory meanwhile, so it was left as it is; try again",
    )
}
