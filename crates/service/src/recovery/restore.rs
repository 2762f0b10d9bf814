//! Restores a workspace's ledgers from a backup, or from what is left of them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memcourt_core::ledger::{CopyLine, EventRef};
use memcourt_core::{Actor, CardId, Message, NextStep};
use memcourt_store::{Location, Losses, Recovered, Recovery, Replacement, Role, Store, read_salts};
use serde::Serialize;

use crate::recovery::backup::{GLOBAL_FILE, PRIVATE_FILE, SHARED_FILE, salts_beside};
use crate::recovery::ledger_file::LedgerLines;
use crate::service::{PATIENCE, stamp_at};
use crate::team::{follows_a_server, servers_events};
use crate::workspace::require_person;
use crate::{Error, ErrorKind, Result, Service, Verification, Workspace, keys, verify_ledger_file};

/// What became of each ledger. `None` stands for one that was left as it is.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Restoration {
    pub shared: Option<Restored>,
    pub private: Option<Restored>,
    pub global: Option<Restored>,
    pub notices: Vec<Message>,
}

/// A ledger that was written afresh.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Restored {
    #[serde(flatten)]
    pub ledger: Verification,
    /// How many of its earlier events it holds.
    pub kept: u64,
    /// How far it had got, if it no longer holds that event.
    pub abandoned: Option<EventRef>,
    /// How many cards were recorded anew from signed events beyond a gap, without their history.
    pub carried: usize,
    /// Cards whose words could not be read.
    pub lost: Vec<CardId>,
    /// Cards that had been forgotten since, and were forgotten again.
    pub forgotten: Vec<CardId>,
    /// The folder that keeps the database as it was.
    pub set_aside: Option<PathBuf>,
}

impl From<Recovered> for Restored {
    fn from(Recovered { summary, losses, set_aside }: Recovered) -> Self {
        let Losses { abandoned, kept, carried, lost, forgotten } = losses;
        Self { ledger: summary.into(), kept, abandoned, carried, lost, forgotten, set_aside }
    }
}

impl Workspace {
    /// Restores from a backup's folder, or the shared ledger alone from an export. The memory's later
    /// events are kept as far as they survive, unless `discards_later`.
    pub fn restore(&self, actor: &Actor, backup: &Path, discards_later: bool) -> Result<Restoration> {
        require_person(actor, "restore a memory")?;
        let shared = if backup.is_dir() { backup.join(SHARED_FILE) } else { backup.to_owned() };
        let private = Some(backup.join(PRIVATE_FILE)).filter(|path| path.exists());
        if self.home.is_private_ledger(&shared) {
            return Err(Error::invalid(
                "that file holds private cards, which must not become shared. Name its backup's folder",
            )
            .then(NextStep::ImportAsPrivate));
        }
        // Every file is checked before any ledger is touched.
        let global = Some(backup.join(GLOBAL_FILE)).filter(|path| path.exists());
        let global = global.map(|path| verify_ledger_file(&path).map(|copy| (copy, path))).transpose()?;
        let shared = (verify_ledger_file(&shared)?, shared);
        let private = private.map(|path| verify_ledger_file(&path).map(|copy| (copy, path))).transpose()?;
        let restore = |location: Location, (copy, file): (Verification, PathBuf), discards_later: bool| {
            if let Ok((service, own)) = self.usable(&location)
                && service.extends(&copy)?
                && (own.events == copy.events || !discards_later)
            {
                return Ok(None);
            }
            let role = if discards_later { Role::EarlierState } else { Role::Backup };
            let restored = self.recover(
                actor,
                &location,
                Some(Replacement { events: &mut LedgerLines::open(&file)?, role }),
            )?;
            Store::open(&location, PATIENCE)?.read()?.add_salts(&read_salts(&salts_beside(&file))?)?;
            Ok::<_, Error>(Some(restored))
        };
        let mut done = Restoration { shared: None, private: None, global: None, notices: Vec::new() };
        if follows_a_server(self) {
            let refusal = |what: &str| {
                Message::new(format!("{what}, since a team's ledger is its server's"))
                    .then(NextStep::Repair)
                    .then(NextStep::InitNew)
            };
            if private.is_none() {
                return Err(Error::invalid(refusal("nothing was restored")));
            }
            done.notices.push(refusal("The shared cards were not restored"));
        } else {
            done.shared = restore(self.home.location(self.id), shared, discards_later)?;
            if done.shared.is_none() && !discards_later {
                done.notices.push(
                    Message::new("The shared ledger verifies, and holds all of the backup.")
                        .then(NextStep::DiscardLater),
                );
            }
        }
        if let Some(private) = private {
            done.private =
                restore(self.home.private_location(self.id), private, discards_later).map_err(|error| {
                    let shared = if done.shared.is_some() { "were restored" } else { "are unchanged" };
                    error.reworded(|cause| {
                        format!("the shared cards {shared}. As for the private ones, {cause}")
                    })
                })?;
        }
        // Other projects rely on the global cards, so one project's backup never takes a later one away.
        match global.map(|global| restore(self.home.location(self.to_global().id), global, false)) {
            Some(Ok(restored)) => done.global = restored,
            Some(Err(error)) => {
                done.notices.push(format!("The global cards were left as they are: {error}.").into())
            }
            None => {}
        }
        Ok(done)
    }

    /// Recovers each damaged ledger from what is left of it, and a replica from its server. In a sound
    /// one it finishes an interrupted `forget`.
    pub fn repair(&self, actor: &Actor) -> Result<Restoration> {
        require_person(actor, "repair a memory")?;
        let repair = |location: Location, is_replica: bool| match self.usable(&location) {
            Ok((service, _)) => service.store.finish_purge().map(|()| None),
            Err(error) if matches!(error.kind(), ErrorKind::Busy | ErrorKind::TooNew) => Err(error),
            Err(_) if is_replica => {
                let replacement = Replacement {
                    events: &mut servers_events(self)?.map(|event| event.map(CopyLine::Event)),
                    role: Role::Server,
                };
                self.recover(actor, &location, Some(replacement)).map(Some)
            }
            Err(_) => self.recover(actor, &location, None).map(Some),
        };
        let shared = repair(self.home.location(self.id), follows_a_server(self))?;
        let private = self.private_ledger().map(|location| repair(location, false)).transpose()?.flatten();
        let global = Some(self.to_global()).filter(Self::has_ledger);
        let global = global.map(|global| repair(self.home.location(global.id), false)).transpose()?.flatten();
        Ok(Restoration { shared, private, global, notices: Vec::new() })
    }

    /// Where the private cards are, or were until their database went missing.
    pub(crate) fn private_ledger(&self) -> Option<Location> {
        let location = self.home.private_location(self.id);
        (location.database.exists() || location.trust.exists()).then_some(location)
    }

    /// A damaged header can make a file that verifies read-only.
    fn usable(&self, location: &Location) -> Result<(Service, Verification)> {
        let (service, verified) = sound(location)?;
        drop(service.store.dry_write(&keys::load(&self.home.signing_key())?)?);
        Ok((service, verified))
    }

    fn recover(
        &self,
        actor: &Actor,
        location: &Location,
        replacement: Option<Replacement>,
    ) -> Result<Restored> {
        let (signer, stamp) = (&keys::load(&self.home.signing_key())?, &|| stamp_at(Timestamp::now()));
        let restored =
            Restored::from(Recovery { location, patience: PATIENCE, actor, signer, stamp }.run(replacement)?);
        if restored.abandoned.is_some() || !restored.lost.is_empty() || !restored.forgotten.is_empty() {
            self.erase_all_excerpts()?;
        }
        Ok(restored)
    }
}

/// The ledger at `location`, if it passes every check.
pub(crate) fn sound(location: &Location) -> Result<(Service, Verification)> {
    let service = Service::over(Store::open(location, PATIENCE)?, None);
    service.store.check_file()?;
    let verified = service.store.verify()?.into();
    Ok((service, verified))
}
