//! How a forgotten card is known again without its words.
//!
//! A tombstone's fingerprints are salted with a secret that is kept apart from the ledger, so the ledger alone
//! cannot confirm a guess.

use std::collections::BTreeSet;
use std::path::PathBuf;

use memcourt_core::ledger::Signer;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Card, CardId, Cards, Digest, Kind, Lookup, Nonce, State};

use crate::{Error, Result, Snapshot, Store, files, schema};

/// Among the fingerprints of a card that was imported. The fingerprint of no words at all then shows which salt it has.
const IMPORTED: Digest = Digest([0xff; 32]);
/// The `seq` up to which a person has accepted that forgotten records may come back unrecognised.
const ACCEPTED: &str = "unrecognised accepted";

fn fingerprint(salt: &Nonce, words: &str) -> Digest {
    Digest::of(&[&salt.0, words.as_bytes()])
}

/// Whoever keeps their signing key can make the salt again on another machine.
pub(crate) fn salt_of(signer: &Signer, ledger: Nonce) -> Nonce {
    Nonce(Digest::of(&[&signer.sign(format!("memcourt fingerprints {ledger}").as_bytes()).0]).prefix())
}

impl Snapshot<'_> {
    /// The secrets that this ledger's fingerprints are salted with. New ones get the first.
    pub fn salts(&self) -> Result<Vec<Nonce>> {
        if let Some(known) = self.salts.borrow().as_ref() {
            return Ok(known.clone());
        }
        let salts = match (&self.store.upstream, self.salts_file()) {
            (Some(upstream), _) => upstream.salts(),
            (None, Some(path)) => read_salts(&path)?,
            (None, None) => self.store.transient_salts.borrow().clone(),
        };
        Ok(self.salts.borrow_mut().insert(salts).clone())
    }

    /// Keeps those of `further` that are new.
    pub fn add_salts(&self, further: &[Nonce]) -> Result<()> {
        let mut salts = self.salts()?;
        let known = salts.len();
        for salt in further {
            salts.extend((!salts.contains(salt)).then_some(*salt));
        }
        match self.salts_file() {
            _ if salts.len() == known || self.store.upstream.is_some() => return Ok(()),
            Some(path) => write_salts(&path, &salts)?,
            None => self.store.transient_salts.borrow_mut().clone_from(&salts),
        }
        *self.salts.borrow_mut() = Some(salts);
        Ok(())
    }

    /// By which any of a card's versions is known again: its source still says what it said before it was amended.
    pub fn fingerprints(&self, versions: &[Card], signer: &Signer) -> Result<Vec<Digest>> {
        let mut all: BTreeSet<Digest> = versions.iter().flat_map(|card| card.fingerprints.clone()).collect();
        // Each handoff closes different work, whatever its words.
        let worded = versions.iter().filter(|card| !card.body.text.is_empty() && card.body.motion.is_none());
        for body in worded
            .filter(|card| card.kind != Kind::Handoff || card.body.imported.is_some())
            .map(|card| &card.body)
        {
            if self.salts()?.is_empty() {
                self.add_salts(&[salt_of(signer, self.head.ledger)])?;
            }
            let salt =
                self.salts()?.into_iter().next().ok_or_else(|| Error::failed("the ledger has no salt"))?;
            all.extend(
                body.source_name()
                    .into_iter()
                    .chain([body.wording()])
                    .map(|words| fingerprint(&salt, &words)),
            );
            all.extend(body.imported.iter().flat_map(|_| [IMPORTED, fingerprint(&salt, "")]));
        }
        Ok(all.into_iter().collect())
    }

    pub(crate) fn tombstone_of(&self, words: &str) -> Result<Option<CardId>> {
        // The first release salted with the ledger's ID, and what it signed cannot change.
        for salt in self.salts()?.iter().chain([&self.head.ledger]).filter(|_| !words.is_empty()) {
            if let Some(card) =
                self.found(&Lookup::Fingerprint(fingerprint(salt, words)), &[State::Forgotten], 1)?.pop()
            {
                return Ok(Some(card));
            }
        }
        Ok(None)
    }

    /// Whether an imported card was forgotten under a salt that is not here, so that any new record could be it.
    pub fn has_unrecognised_tombstones(&self) -> Result<bool> {
        let (salts, accepted) = (self.salts()?, schema::meta(self.db(), ACCEPTED)?.unwrap_or(0_u64));
        let is_recognised =
            |card: &Card| salts.iter().any(|salt| card.fingerprints.contains(&fingerprint(salt, "")));
        let tombstones = self.load(&Lookup::Fingerprint(IMPORTED), &[State::Forgotten], NO_LIMIT)?;
        Ok(tombstones.iter().any(|card| card.version.seq > accepted && !is_recognised(card)))
    }

    fn salts_file(&self) -> Option<PathBuf> {
        Some(self.store.location.as_ref()?.erasures.join(format!("{}.salts", self.head.ledger)))
    }
}

impl Store {
    /// From here on, no import is held back for the tombstones that are unrecognised now.
    pub fn accept_unrecognised_tombstones(&self) -> Result<()> {
        let seq = self.read()?.head.seq;
        schema::set_meta(&self.db, ACCEPTED, seq)
    }
}

/// A file of salts, one a line. One that is missing holds none.
pub fn read_salts(path: &std::path::Path) -> Result<Vec<Nonce>> {
    let content = files::read_if_present(path)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&content).split_whitespace().filter_map(|line| line.parse().ok()).collect())
}

pub fn write_salts(path: &std::path::Path, salts: &[Nonce]) -> Result<()> {
    path.parent().map(files::create_private_folder).transpose()?;
    files::replace(path, salts.iter().map(|salt| format!("{salt}\n")).collect::<String>().as_bytes())
}
