//! Erases forgotten words from a folder of notes, with every copy that an editor or a sync tool has made in it.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use memcourt_core::{CardId, Cards};
use memcourt_formats::Erased;
use memcourt_formats::vault::erasing::{self, WrittenFile};
use memcourt_formats::vault::{self, Note};
use memcourt_store::Snapshot;

use crate::files::{self, Readers};
use crate::importing::lineage::Aliases;
use crate::{Error, Result};

/// Says how many files were removed.
pub(crate) fn erase_from_notes(folder: &Path, snapshot: &Snapshot) -> Result<usize> {
    files::remove_partial_files(folder)?;
    let here = super::erased_in(snapshot)?;
    if here.cards.is_empty() {
        return Ok(0);
    }
    let written = erasing::written_under(folder);
    let aliases = aliases_in(&written, snapshot)?;
    let in_notes =
        |ids: std::collections::HashSet<CardId>| ids.into_iter().map(|id| aliases.in_notes(id)).collect();
    let mut erased = Erased { cards: in_notes(here.cards), topics: in_notes(here.topics) };
    // One that has been given a topic since may have been exported with that.
    erased.topics.retain(|id| {
        snapshot
            .card(aliases.in_memory(*id))
            .is_ok_and(|card| card.is_some_and(|card| card.body.topic.is_none()))
    });
    let names: HashMap<String, CardId> =
        written.iter().filter_map(|file| Some((file.name(), file.card?))).collect();

    let (mut removed, mut folders) = (0, BTreeSet::new());
    // Their names are needed to find the links to them, so an interrupted run must still have them.
    let (going, staying): (Vec<_>, Vec<_>) =
        written.iter().partition(|file| file.card.is_some_and(|id| erased.cards.contains(&id)));
    for WrittenFile { path, text, card } in staying {
        let rest = match card {
            None => erasing::index_without(text, &erased, &names),
            Some(id) => {
                let mut rest = erasing::without_names(text, &erased, &names);
                if erased.topics.contains(id) {
                    rest = erasing::without_property(&rest, "topic");
                }
                if quotes_an_erased_reason(text, aliases.in_memory(*id), snapshot)? {
                    rest = erasing::without_property(&rest, "last_change");
                }
                rest
            }
        };
        folders.extend(path.parent());
        if rest != *text {
            write(path, &rest)?;
        }
    }
    if going.iter().any(|file| file.card.is_some_and(|id| file.text != vault::tombstone(id))) {
        // A link holds the note's name, and would break anyway.
        for (path, text) in erasing::other_notes_under(folder) {
            let rest = erasing::without_names(&text, &erased, &names);
            if rest != text {
                write(&path, &rest)?;
            }
        }
    }
    for WrittenFile { path, text, card } in going {
        let Some(id) = card.filter(|id| *text != vault::tombstone(*id)) else { continue };
        let tombstone = folder.join(format!("{id}.md"));
        if *path == tombstone || !tombstone.exists() {
            write(&tombstone, &vault::tombstone(id))?;
        }
        if *path != tombstone {
            fs::remove_file(path).map_err(Error::io("remove", path))?;
        }
        folders.extend(path.parent());
        removed += 1;
    }
    folders.into_iter().try_for_each(files::remove_partial_files)?;
    Ok(removed)
}

/// The card's note, and each copy of it.
pub(super) fn files_of(card: CardId, folder: &Path, snapshot: &Snapshot) -> Result<Vec<PathBuf>> {
    let written = erasing::written_under(folder);
    let id = aliases_in(&written, snapshot)?.in_notes(card);
    Ok(written.into_iter().filter(|file| file.card == Some(id)).map(|file| file.path).collect())
}

fn aliases_in(written: &[WrittenFile], snapshot: &Snapshot) -> Result<Aliases> {
    let notes: Vec<(String, Note)> =
        written.iter().filter_map(|file| Some((file.name(), vault::parse(&file.text).ok()?))).collect();
    Aliases::of(&notes, snapshot)
}

/// A note that nobody has edited cannot bring back the topic that its card took from a forgotten one.
pub(crate) fn without_erased_topic(note: &mut Note, erased: &Erased, card: CardId) {
    if erased.topics.contains(&card) && !note.is_edited() {
        note.content.topic = None;
    }
}

fn quotes_an_erased_reason(text: &str, card: CardId, snapshot: &Snapshot) -> Result<bool> {
    let Some(quoted) =
        text.contains("\nlast_change:").then(|| vault::parse(text).ok()?.last_change).flatten()
    else {
        return Ok(false);
    };
    let mut has_lost_one = false;
    for seq in snapshot.history(card)? {
        let event = snapshot.event(seq)?;
        if snapshot.note(&event)?.reason.is_some_and(|reason| reason.starts_with(&quoted)) {
            return Ok(false);
        }
        has_lost_one |= event.envelope.note.is_some() && snapshot.note_of(&event).is_none();
    }
    Ok(has_lost_one)
}

fn write(path: &Path, text: &str) -> Result<()> {
    files::replace_readable_by(path, Readers::Usual, |out| {
        out.write_all(text.as_bytes()).map_err(Error::io("write", path))
    })
}
