//! Erases forgotten words from an exported ledger, which stays at the event that it had reached.
//!
//! The signed `forget` events follow its last line, to show that what is missing was erased and not tampered with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use memcourt_core::ledger::{Act, BlobRef, Chain, CopyLine, Event, LineMarks, write_line};
use memcourt_store::Snapshot;

use crate::recovery::ledger_file::{LedgerLines, first_line};
use crate::{Error, Result, files};

pub(super) fn erase_from(path: &Path, snapshot: &Snapshot) -> Result<()> {
    // Something else has been put in its place.
    let Some((_, LineMarks { private, .. })) =
        first_line(path).filter(|(first, _)| first.envelope.ledger == snapshot.head().ledger)
    else {
        return Ok(());
    };
    let later = snapshot.erasures_and_rotations()?;
    let erasers: BTreeMap<BlobRef, u64> = later
        .iter()
        .flat_map(|event| event.envelope.erases.iter().map(|blob| (*blob, event.envelope.seq)))
        .collect();
    let eraser = |event: &Event, hash| erasers.get(&BlobRef { hash, seq: event.envelope.seq }).copied();

    let (mut last, mut holds_words, mut needed) = (0, false, BTreeSet::new());
    for line in LedgerLines::open(path)? {
        let CopyLine::Event(event) = line? else { break };
        last = event.envelope.seq;
        holds_words |= event.blobs.iter().any(|blob| eraser(&event, blob.hash).is_some());
        needed.extend(event.envelope.blobs.iter().filter_map(|entry| eraser(&event, entry.hash)));
        // The copy's own erasures need no line.
        needed.retain(|seq| *seq != last || !later.iter().any(|known| known.hash == event.hash));
    }
    if !holds_words {
        return Ok(());
    }
    let newest = needed.last().copied().unwrap_or(0);
    let is_needed = |event: &&std::rc::Rc<Event>| match event.envelope.act {
        Act::Rotate => (last + 1..newest).contains(&event.envelope.seq),
        _ => needed.contains(&event.envelope.seq),
    };
    files::replace_with(path, |out| {
        let mut chain = Chain::default();
        let mut write = |line: CopyLine| {
            chain.push_line(&line).map_err(|_| {
                Error::failed("it was signed by a key that did not hand over to the present one")
            })?;
            let (CopyLine::Event(event) | CopyLine::Later(event)) = &line;
            let last = matches!(line, CopyLine::Event(_)) && event.envelope.seq == last;
            writeln!(out, "{}", write_line(event, LineMarks { last, private }))
                .map_err(Error::io("write", path))
        };
        for line in LedgerLines::open(path)? {
            let CopyLine::Event(event) = line? else { break };
            let blobs =
                event.blobs.iter().filter(|blob| eraser(&event, blob.hash).is_none()).cloned().collect();
            write(CopyLine::Event(Event { blobs, ..event }))?;
        }
        later.iter().filter(is_needed).try_for_each(|event| {
            write(CopyLine::Later(Event { blobs: Vec::new(), ..Event::clone(event) }))
        })?;
        Ok(chain.finish().map(drop)?)
    })
}
