//! A copy of each `forget` event's envelope, kept outside the database so that a restore can repeat it.
//! An envelope holds none of the words.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use memcourt_core::ledger::Envelope;
use memcourt_core::{CardId, Nonce, State};
use rusqlite::Connection;

use crate::projection::EventKey;
use crate::{Error, ErrorKind, Location, Result, files};

pub(crate) fn read(location: &Location, ledger: Nonce) -> Result<Vec<Envelope>> {
    let path = path(location, ledger);
    let damaged = |_| {
        let message = format!(
            "{} lists what was forgotten, and is damaged. Move it away to go on without it, and then repeat any recent `forget`",
            path.display()
        );
        Error::new(ErrorKind::Damaged, message)
    };
    lines(&path)?.iter().map(|line| serde_json::from_str(line).map_err(damaged)).collect()
}

impl Location {
    /// Every card that was forgotten on this machine, in any memory. A card has the same ID in each.
    pub fn cards_forgotten_anywhere(&self) -> Result<BTreeSet<CardId>> {
        let files = std::fs::read_dir(&self.erasures).into_iter().flatten().flatten();
        let mut cards = BTreeSet::new();
        for ledger in files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok())
        {
            let changes = read(self, ledger)?.into_iter().flat_map(|envelope| envelope.changes);
            cards.extend(changes.filter(|change| change.state == State::Forgotten).map(|change| change.card));
        }
        Ok(cards)
    }
}

/// Adds the erasures in `db` that are not on record yet.
pub(crate) fn update(location: &Location, db: &Connection) -> Result<()> {
    let mut select = db.prepare("SELECT envelope FROM mentions JOIN events USING (seq) WHERE key = ?")?;
    let (mut ledger, mut found) = (None, BTreeSet::new());
    for signed in select.query_map([EventKey::Erasure.key()], |row| row.get::<_, String>(0))? {
        let signed = signed?;
        let envelope: Envelope = serde_json::from_str(&signed).map_err(Error::damaged)?;
        if envelope.forgets() {
            ledger = Some(envelope.ledger);
            found.insert(signed);
        }
    }
    let Some(path) = ledger.map(|ledger| path(location, ledger)) else { return Ok(()) };
    let known = lines(&path)?;
    if found.is_subset(&known) {
        return Ok(());
    }
    files::create_private_folder(&location.erasures)?;
    let all: String = known.union(&found).flat_map(|line| [line, "\n"]).collect();
    files::replace(&path, all.as_bytes())
}

fn path(location: &Location, ledger: Nonce) -> PathBuf {
    location.erasures.join(format!("{ledger}.jsonl"))
}

fn lines(path: &Path) -> Result<BTreeSet<String>> {
    let content = files::read_if_present(path)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&content).lines().map(str::to_owned).collect())
}
