//! Stage 8: says the answer with its references, or why there is none.

use super::{Candidates, Packet, StageName, Status};
use crate::{CardId, CardView, LinkType, text};

const QUOTE_BYTES: usize = 160;

pub(super) fn answer(candidates: &mut Candidates, packet: &mut Packet) {
    let (answer, cited): (String, Vec<&CardView>) = match packet.status {
        Status::Answered => {
            let cited = spoken(&packet.selected);
            let later = packet
                .later
                .iter()
                .map(|card| format!("Later, and may have replaced this: {}", dated_quote(card)));
            (cited.iter().map(|card| line(card)).chain(later).collect::<Vec<_>>().join("\n"), cited)
        }
        Status::Conflict => {
            let sides: Vec<&CardView> = packet.conflicts.iter().take(1).flatten().collect();
            let said: Vec<String> = sides.iter().map(|card| dated_quote(card)).collect();
            (
                format!(
                    "Equals disagree: {}. A person settles it, by saying which supersedes the other, or that both hold.",
                    said.join(" against ")
                ),
                sides,
            )
        }
        Status::NotCurrent => {
            let about: Vec<&CardView> = packet.suppressed.iter().take(1).collect();
            let said = about.iter().map(|card| {
                format!(" {}: {}", dated_quote(card), card.reason.as_deref().unwrap_or_default())
            });
            (format!("Nothing current answers this.{}", said.collect::<String>()), about)
        }
        Status::Unknown if packet.related.is_empty() => {
            ("Nothing on record answers this.".to_owned(), Vec::new())
        }
        Status::Unknown => {
            let closest =
                packet.related.iter().map(|card| format!("\n{} ({})", dated_quote(card), card.state));
            (format!("Not sure. The closest on record:{}", closest.collect::<String>()), Vec::new())
        }
    };
    let stated: Vec<CardId> = cited.iter().map(|card| card.id).collect();
    for &card in &stated {
        candidates.keep(StageName::Answer, card, packet.status.as_str());
    }
    packet.stated = stated;
    packet.answer = answer;
}

/// The selected cards that the answer itself states. Further long records, and an agent's card
/// after a person's, are left for the reader to open.
fn spoken(selected: &[CardView]) -> Vec<&CardView> {
    let Some(first) = selected.first() else { return Vec::new() };
    let amends_first = |card: &CardView| card.links_to(LinkType::Amends, first.id);
    let adds_briefly =
        |card: &CardView| !card.abridged && !first.abridged && (first.unconfirmed || !card.unconfirmed);
    selected.iter().filter(|card| card.id == first.id || amends_first(card) || adds_briefly(card)).collect()
}

fn line(card: &CardView) -> String {
    let marks = [(card.unconfirmed, ", unconfirmed"), (card.stale, ", stale")];
    let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect();
    format!("{} [{}{marks}]", card.headline(), card.id)
}

fn dated_quote(card: &CardView) -> String {
    let date = card.date.map(|date| format!(", {date}")).unwrap_or_default();
    format!("“{}” [{}{date}]", text::excerpt(card.title.as_ref().unwrap_or(&card.text), QUOTE_BYTES), card.id)
}
