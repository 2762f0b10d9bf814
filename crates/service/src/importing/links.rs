//! Links a record with the cards in the memory that it names, or that name it.

use std::collections::BTreeSet;
use std::path::Path;

use memcourt_core::record::{OpenLink, Record};
use memcourt_core::{
    Action, Card, CardId, Cards, Draft, Link, LinkType, Lookup, Proposal, State, Tier, rivalry, text,
};
use memcourt_store::Snapshot;

use super::identity::path_of;
use super::origins::file_of;
use super::reconcile::Import;
use crate::Result;
use crate::writing::transaction::WriteTransaction;

const CANDIDATES: usize = 10;

impl Import<'_> {
    /// The one card that `open`, in the file at `from`, can mean.
    pub fn card_named(&self, open: &OpenLink, from: &str, snapshot: &Snapshot) -> Result<Option<Card>> {
        let mut ids = Vec::new();
        if let Some(number) = open.number {
            ids.extend(snapshot.find(
                &Lookup::Number(number.into()),
                State::ALL,
                rivalry::RIVALS_COMPARED,
            )?);
        }
        for name in &open.names {
            ids.extend(snapshot.resembling(name, Tier::Confirmed, CANDIDATES)?);
            ids.extend(snapshot.find(&Lookup::Key(format!("{name}.md")), State::ALL, CANDIDATES)?);
        }
        let folder = |path: &str| Path::new(path).parent().and_then(Path::file_name).map(ToOwned::to_owned);
        let mut named = Vec::new();
        for id in BTreeSet::from_iter(ids) {
            let card = snapshot.require(id)?;
            let Some((key, path)) = card
                .body
                .key
                .as_deref()
                .zip(path_of(&card))
                .filter(|_| card.body.is_from_a_record() && !card.is_withdrawn())
            else {
                continue;
            };
            let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            let is_called = |name: &str| {
                key == path && open.names.iter().any(|given| text::fold(given) == text::fold(name))
            };
            let is_in_series =
                open.series.as_ref().map_or(key == path, |series| text::fold(key).contains(series));
            // Each folder on this machine counts its own records, and an upload has no place among them.
            let is_in_reach = self.is_uploaded || file_of(&card).is_some_and(|file| file.upload.is_some());
            let is_numbered = open.number.is_some()
                && open.number.map(i64::from) == card.body.number()
                && is_in_series
                && is_in_reach;
            let signs = (is_called(&stem), is_numbered, card.body.title.as_deref().is_some_and(is_called));
            if signs != (false, false, false) && key != from {
                named.push(((signs, folder(path) == folder(from)), card));
            }
        }
        named.sort_by_key(|(signs, _)| *signs);
        let best = named.pop().filter(|(best, _)| named.last().is_none_or(|(next, _)| next != best));
        Ok(best.map(|(_, card)| card))
    }

    /// Puts the link on each stored card that the record names as its successor, and on each that names an uploaded
    /// record as its predecessor.
    pub fn link_from_stored_cards(
        &mut self,
        record: &Record,
        transaction: &mut WriteTransaction,
    ) -> Result<()> {
        let Some((key, &own)) = record.key.as_deref().and_then(|key| Some((key, self.card_of.get(key)?)))
        else {
            return Ok(());
        };
        let (snapshot, mut links) = (transaction.snapshot(), Vec::new());
        for open in record.open_links.iter().filter(|open| open.is_passive) {
            match self.card_named(open, key, snapshot)? {
                Some(newer) => links.push((newer.id, open.kind, own)),
                None => open.warning.iter().for_each(|warning| self.warn(record, warning)),
            }
        }
        let is_new = snapshot
            .card(own)?
            .is_some_and(|card| card.version.previous.is_none() && card.body.import() == Some(self.batch));
        if self.is_uploaded && self.had_cards && is_new && record.origin.as_deref() == Some(key) {
            links.extend(self.links_stated_earlier(&snapshot.require(own)?, snapshot)?);
        }
        for (newer, kind, older) in links {
            let (card, link) = (transaction.snapshot().require(newer)?, Link { to: older, kind });
            if !card.links.contains(&link) {
                let mut draft = Draft::of(&card);
                draft.links.push(link);
                let proposal = self.service.propose(
                    Action::Import { card: Some(newer), draft },
                    Some("A record that was imported later is linked with it."),
                )?;
                let (entry, _) =
                    transaction.submit(self.actor, Proposal { batch: Some(self.batch), ..proposal })?;
                self.count(key.to_owned(), card.state, Some(&card), entry);
            }
        }
        Ok(())
    }

    /// The newer card, the link and the older card, wherever a stored record names `own`.
    fn links_stated_earlier(
        &self,
        own: &Card,
        snapshot: &Snapshot,
    ) -> Result<Vec<(CardId, LinkType, CardId)>> {
        let (body, mut ids, mut links) = (&own.body, Vec::new(), Vec::new());
        let stem = Path::new(body.key.as_deref().unwrap_or_default())
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let number =
            body.number().map(|number| format!("supersedes superseded {number} {number:03} {number:04}"));
        for words in [Some(stem.replace(['-', '_'], " ")), body.title.clone(), number].into_iter().flatten() {
            ids.extend(snapshot.resembling(&words, Tier::Confirmed, CANDIDATES)?);
        }
        for id in BTreeSet::from_iter(ids) {
            let other = snapshot.require(id)?;
            let Some(key) = other.body.key.as_deref().filter(|_| {
                other.body.is_from_a_record() && !self.taken.contains(&id) && !other.is_withdrawn()
            }) else {
                continue;
            };
            for open in memcourt_formats::references_in(key, &other.body.text) {
                if self.card_named(&open, key, snapshot)?.is_some_and(|named| named.id == own.id) {
                    links.push(if open.is_passive {
                        (own.id, open.kind, id)
                    } else {
                        (id, open.kind, own.id)
                    });
                }
            }
        }
        Ok(links)
    }
}
