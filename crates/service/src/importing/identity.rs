//! Knows a record again when its key finds no card: it was moved or reworded, or came by another way.

use std::collections::BTreeSet;

use memcourt_core::record::Record;
use memcourt_core::{Body, Card, Cards, Lookup, State, Tier, rivalry, text};
use memcourt_store::Snapshot;

use super::origins::{file_of, is_named_after, is_on_another_subject, is_the_same, telling_words};
use super::reconcile::Import;
use crate::Result;

const CANDIDATES: usize = 5;

/// After this many of a file's records have turned out to be new, the file is taken to be.
const MOST_MISSES: usize = 50;
/// The share of their words that two versions have in common: where a name agrees too, and where nothing else does.
const ALIKE: f32 = 0.6;
const NEARLY_THE_SAME: f32 = 0.8;

impl Import<'_> {
    pub fn earlier_card(
        &mut self,
        record: &Record,
        body: &Body,
        snapshot: &Snapshot,
    ) -> Result<Option<Card>> {
        let Some(origin) = record.origin.clone().filter(|_| self.had_cards) else { return Ok(None) };
        // A key that a row brings along names it wherever its file is.
        if !record.key.as_deref().map_or(record.lines.is_some(), |key| is_named_after(key, &origin)) {
            return Ok(None);
        }
        let mut ids = Vec::new();
        let lookups = body
            .evidence
            .first()
            .map(|cited| Lookup::Anchor(cited.sha256))
            .into_iter()
            .chain(body.number().map(Lookup::Number));
        for lookup in lookups {
            ids.extend(snapshot.find(&lookup, State::ALL, rivalry::RIVALS_COMPARED)?);
        }
        let misses = self.misses.entry(origin).or_default();
        for tier in Tier::ALL.into_iter().filter(|_| *misses < MOST_MISSES) {
            ids.extend(snapshot.resembling(&body.headline(), tier, CANDIDATES)?);
        }
        let mut best: Option<(f32, Card)> = None;
        for id in BTreeSet::from_iter(ids) {
            let card = snapshot.require(id)?;
            let likeness = self.likeness(record, body, &card);
            if likeness > best.as_ref().map_or(0.0, |(best, _)| *best) {
                best = Some((likeness, card));
            }
        }
        record.origin.iter().for_each(|origin| {
            *self.misses.entry(origin.clone()).or_default() += usize::from(best.is_none())
        });
        Ok(best.map(|(_, card)| card))
    }

    /// 0 unless the card is an earlier version of the record.
    fn likeness(&self, record: &Record, ours: &Body, card: &Card) -> f32 {
        let theirs = &*card.body;
        let Some(file) =
            path_of(card).filter(|_| theirs.is_from_a_record() && !self.taken.contains(&card.id))
        else {
            return 0.0;
        };
        let is_stated = match &theirs.key {
            Some(key) => self.by_key.get(key.as_str()).is_some_and(|other| other.key != record.key),
            None => theirs.evidence.first().is_some_and(|cited| self.anchors.contains(&cited.sha256)),
        };
        let is_part = |body: &Body, file: &str| body.key.as_deref() != Some(file);
        let origin = record.origin.as_deref().unwrap_or_default();
        if is_stated || is_part(ours, origin) != is_part(theirs, file) {
            return 0.0;
        }
        let is_by_another_way = self.is_uploaded || file_of(card).is_some_and(|file| file.upload.is_some());
        let is_same_file = !is_by_another_way && file == origin;
        let is_gone = !is_by_another_way && self.service.root().is_some_and(|root| !root.join(file).exists());
        let name = |path: &str| text::fold(path.rsplit('/').next().unwrap_or(path));
        let has_same_name = name(file) == name(origin);
        if is_the_same(record, theirs)
            && (is_same_file || is_gone || (is_by_another_way && (has_same_name || !is_part(ours, origin))))
        {
            return 2.0 + f32::from(u8::from(has_same_name));
        }
        // A numbered file that keeps its name is the same record under any title.
        let is_retitled = is_gone && has_same_name && ours.number().is_some();
        if ours.number().zip(theirs.number()).is_some_and(|(a, b)| a != b)
            || (is_on_another_subject(ours, theirs) && !is_retitled)
        {
            return 0.0;
        }
        // Records of one template share their headings, and the items of a list share their title.
        let about = |body: &Body| if body.is_record() { body.headline() } else { body.text.clone() };
        let (in_point, in_all) = (overlap(&about(ours), &about(theirs)), overlap(&ours.text, &theirs.text));
        let has_same_title = ours.is_record()
            && ours.title.as_deref().is_some_and(|title| terms(title).len() > 1)
            && ours.title == theirs.title;
        let is_alike = in_point >= ALIKE || has_same_title;
        let is_named_so =
            has_same_name || has_same_title || (ours.number().is_some() && ours.number() == theirs.number());
        let is_it = if is_by_another_way {
            has_same_name
                && is_alike
                && (!is_part(ours, origin)
                    || ours.key.as_deref().map(name) == theirs.key.as_deref().map(name)
                    || in_point >= NEARLY_THE_SAME)
        } else {
            (is_same_file || is_gone)
                && is_alike
                && ((is_named_so && ((has_same_name && !is_same_file) || has_same_title || in_all >= ALIKE))
                    || in_all >= NEARLY_THE_SAME)
        };
        if is_it { (in_point + in_all) / 2.0 + f32::EPSILON } else { 0.0 }
    }
}

/// The file that a card was read from.
pub fn path_of(card: &Card) -> Option<&str> {
    let body = &card.body;
    let cited = body.evidence.first().map(|cited| cited.path.as_str());
    let of_key = || {
        body.key.as_deref().map(|key| {
            key.rsplit_once('#')
                .filter(|(file, part)| file.contains('.') && !part.contains('/'))
                .map_or(key, |(file, _)| file)
        })
    };
    file_of(card).map(|file| file.path.as_str()).or(cited).or_else(of_key)
}

fn terms(words: &str) -> BTreeSet<String> {
    telling_words(words).into_iter().collect()
}

fn overlap(a: &str, b: &str) -> f32 {
    let (a, b) = (terms(a), terms(b));
    2.0 * a.intersection(&b).count() as f32 / (a.len() + b.len()).max(1) as f32
}
