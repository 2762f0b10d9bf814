//! Cards as files for people: Markdown notes, CSV and Mermaid.

mod agents;
pub(crate) mod copies;
mod file;
mod folder;
mod notes;

use std::io::Write;
use std::path::Path;

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::ViewContext;
use memcourt_core::{Card, Cards, State};
use memcourt_formats::{mermaid, spreadsheet};
use std::collections::HashMap;

pub use self::agents::ExportRules;
pub use self::file::{ExportFile, ExportTo, FileExported, FileFormat};
pub use self::folder::{ExportNotes, ExportReport, LeftOut, RenderNotes};
use crate::{Error, ReadView, Result, Service};

impl Service {
    /// Every card, or those on one topic, as CSV. Says how many there are.
    fn export_csv(&self, topic: Option<&str>, out: &mut dyn Write) -> Result<usize> {
        let view = self.view()?;
        let mut cards = view.exported(topic)?;
        for card in cards.iter_mut().filter(|card| card.state == State::Superseded) {
            // One whose replacement has yet to begin gets its last day.
            card.body = view.require(card.id)?.body;
        }
        let mut reasons = HashMap::new();
        for card in cards.iter().filter(|card| card.state == State::Rejected) {
            reasons.extend(view.state_reason(card)?.map(|reason| (card.id, reason)));
        }
        spreadsheet::write(&cards, &reasons, self.is_private, out)
            .map_err(Error::io("write", Path::new("the CSV")))?;
        Ok(cards.len())
    }

    /// A topic's cards and their links, as a Mermaid flowchart. Says how many there are.
    fn export_mermaid(&self, topic: &str, out: &mut dyn Write) -> Result<usize> {
        let view = self.view()?;
        let recorded = view.exported(Some(topic))?;
        let mut cards = recorded.iter().map(|card| view.require(card.id)).collect::<Result<Vec<_>, _>>()?;
        let mut seen: std::collections::HashSet<_> = cards.iter().map(|card| card.id).collect();
        // What they replace or rest on is part of the story, whatever its topic.
        let linked: Vec<_> = cards.iter().flat_map(|card| &card.links).map(|link| link.to).collect();
        for id in linked.into_iter().filter(|id| seen.insert(*id)) {
            cards.extend(view.card(id)?.filter(|card| card.state != State::Forgotten));
        }
        out.write_all(mermaid::flowchart(&cards, self.is_private).as_bytes())
            .map_err(Error::io("write", Path::new("the chart")))?;
        Ok(cards.len())
    }
}

impl ReadView<'_> {
    /// Cards in every state, oldest first. A request about another card means nothing outside this memory.
    fn exported(&self, topic: Option<&str>) -> Result<Vec<Card>> {
        let among = topic.map(|topic| self.known_topic(topic)).transpose()?;
        let ids = self.snapshot.ids(among.as_ref(), State::ALL, None, NO_LIMIT)?;
        let mut cards = ids.into_iter().map(|id| self.snapshot.require(id)).collect::<Result<Vec<_>, _>>()?;
        cards.retain(|card| card.body.motion.is_none());
        Ok(cards)
    }
}
