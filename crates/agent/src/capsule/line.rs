//! One item of a capsule, on one line: the recalled words and their date, and then Memcourt's marks in brackets.

use memcourt_core::court::RECALL_FRAME;
use memcourt_core::view::ViewContext;
use memcourt_core::{Card, CardId, CardView, Cards, EventId, Kind, LinkType, Lookup, State, text};

use memcourt_service::{Proposed, ReadView, Result};

use super::FRAME_BYTES;
use crate::SessionDebt;

const MOST_CARD_BYTES: usize = 700;
/// A card's words get this much however long its marks are.
const LEAST_WORD_BYTES: usize = 100;
const PATH_BYTES: usize = 100;

#[derive(Debug)]
pub(crate) struct Item {
    /// By which it is known to have been given.
    pub name: String,
    pub line: String,
}

/// A card that has changed is a new item.
pub(crate) fn item_name(card: CardId, event: EventId) -> String {
    format!("{card}@{event}")
}

impl Item {
    /// A current card, unless it does not hold today or another outranks it.
    pub fn in_force(view: &ReadView, card: &Card, budget: usize) -> Result<Option<Self>> {
        let (contest, _) = view.contest_for(card, view.today())?;
        if !card.holds_on(view.today()) || contest.outranked.contains_key(&card.id) {
            return Ok(None);
        }
        let rivals = contest.conflicts.iter().find(|sides| sides.contains(&card.id));
        let amendments = view.find(&Lookup::LinksTo(LinkType::Amends, card.id), &[State::Current], 3)?;
        let mut marks = Vec::from_iter(rivals.map(|sides| conflict_mark(card.id, sides)));
        marks.extend(amendments.iter().map(|id| format!("amended by {id}")));
        for kind in [LinkType::Supersedes, LinkType::ConflictsWith] {
            for other in view.load(&Lookup::LinksTo(kind, card.id), &[State::Proposed], 1)? {
                marks.push(format!(
                    "CONTESTED by proposal {}: “{}”",
                    other.id,
                    plain(&other.body.headline(), 120)
                ));
            }
        }
        Ok(Some(Self::card(&CardView::brief(card, view)?, marks, budget)))
    }

    /// A card that waits for a person, with what it would change.
    pub fn waiting(proposed: &Proposed, budget: usize) -> Self {
        let against = proposed.against.iter().take(2);
        let against =
            against.map(|card| format!("would change {}: “{}”", card.id, plain(&card.headline(), 120)));
        let marks = ["waits for the user".to_owned()].into_iter().chain(against).collect();
        // Under another name, so that it is given again beside the card that it contests.
        Self { name: format!("waiting {}", proposed.card.id), ..Self::card(&proposed.card, marks, budget) }
    }

    pub fn card(card: &CardView, more_marks: Vec<String>, budget: usize) -> Self {
        let room = budget.saturating_sub(FRAME_BYTES);
        let most = if card.kind == Kind::Handoff { room / 2 } else { MOST_CARD_BYTES.min(room / 2) };
        let ids = vec![format!("card {}", card.id), format!("event {}", card.event)];
        let marks =
            [marks(card, most / 3), more_marks, ids].concat().join(", ").replace('[', "(").replace(']', ")");
        let left = most.saturating_sub(marks.len() + RECALL_FRAME.len() + 40).max(LEAST_WORD_BYTES);
        let words = share(parts(card), card.date.map(|date| format!(" ({date})")), left);
        // An agent's words must not pass for marks.
        let words = if card.unconfirmed { words.replace('[', "(").replace(']', ")") } else { words };
        let line = format!("{}{words} [{marks}]", standing(card));
        // A record that Git has brought has no event of its own yet.
        let is_pulled = card.unconfirmed && card.key.is_some() && card.evidence.is_empty();
        let name = item_name(card.id, if is_pulled { EventId::default() } else { card.event });
        Self { name, line: tagged(&line) }
    }

    pub fn debt(debt: &SessionDebt, budget: usize) -> Self {
        let SessionDebt { session, calls, files, .. } = debt;
        let said = if debt.lost {
            "The record of sessions was damaged, so earlier work may lack a handoff.".to_owned()
        } else {
            let (shown, more) = first_few(files.iter().map(|file| plain(file, PATH_BYTES)), budget / 16);
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            let files =
                if shown.is_empty() { String::new() } else { format!(" Files: {}{more}.", shown.join(", ")) };
            let plural = if *calls == 1 { "" } else { "s" };
            format!("No handoff covers {calls} tool call{plural} that could write.{files}")
        };
        let (host, day) = (
            debt.host.map(|host| format!("{host} ")).unwrap_or_default(),
            debt.last.strftime("%F %H:%M UTC"),
        );
        let line =
            tagged(&format!("{said} [unclosed work, {host}session {}, {day}]", plain(session, PATH_BYTES)));
        Self { name: format!("debt {session}"), line }
    }

    /// Something that Memcourt itself has to say.
    pub fn notice(name: &str, said: &str) -> Self {
        Self { name: name.to_owned(), line: tagged(&format!("{} [notice]", plain(said, 250))) }
    }
}

pub(super) fn conflict_mark(card: CardId, sides: &[CardId]) -> String {
    let others: Vec<&str> = sides.iter().filter(|id| **id != card).take(3).map(CardId::as_str).collect();
    format!("UNSETTLED: in conflict with {}", others.join(" and "))
}

/// By this tag the guard knows a line that is saved again.
fn tagged(line: &str) -> String {
    format!("{line} <{RECALL_FRAME}/>")
}

/// What must be known before the words are read.
fn standing(card: &CardView) -> String {
    match card.state {
        State::Current if card.unconfirmed && card.kind != Kind::Handoff => "UNCONFIRMED: ".to_owned(),
        State::Current => String::new(),
        state => format!("{}: ", state.as_str().to_uppercase()),
    }
}

fn marks(card: &CardView, evidence_bytes: usize) -> Vec<String> {
    let is_checkpoint = card.handoff.as_ref().is_some_and(|handoff| handoff.checkpoint);
    let kind = if is_checkpoint { "checkpoint" } else { card.kind.as_str() };
    let mut marks = vec![kind.to_owned(), format!("{} authority", card.authority)];
    marks.extend(card.unconfirmed.then(|| "unconfirmed".to_owned()));
    marks.extend(card.global.then(|| "global".to_owned()));
    let is_enforced = card.state == State::Current
        && !card.unconfirmed
        && card.forbid.len() + card.forbid_command.len() > 0;
    marks.extend(is_enforced.then(|| "enforced".to_owned()));
    marks.extend(
        (!card.scope.is_empty()).then(|| format!("for {}", plain(&card.scope.join(" and "), PATH_BYTES))),
    );
    marks.extend(card.topic.as_deref().map(|topic| format!("on “{}”", plain(topic, 60))));
    marks.extend(card.stale.then(|| "STALE".to_owned()));

    let mut evidence: Vec<_> = card.evidence.iter().collect();
    evidence.sort_by_key(|cited| !cited.has_drifted());
    let checked = evidence.iter().map(|cited| {
        let status = cited.status.map_or("unchecked", |status| status.as_str());
        let now = cited.now_states.map(|state| format!(" and now reads as {state}")).unwrap_or_default();
        format!("{} {status}{now}", plain(&cited.citation(), PATH_BYTES))
    });
    let (shown, more) = first_few(checked, evidence_bytes);
    let drifted = evidence.iter().filter(|cited| cited.has_drifted()).count();
    let hidden_drift = drifted.saturating_sub(shown.len());
    marks.push(if shown.is_empty() {
        "no evidence".to_owned()
    } else {
        format!("evidence: {}", shown.join(", "))
    });
    marks.extend((more > 0).then(|| format!("{more} more cited of which {hidden_drift} drifted")));
    // The cautions begin with one for each piece of evidence that has drifted.
    marks.extend(
        card.cautions.iter().skip(if card.stale { drifted } else { 0 }).map(|caution| plain(caution, 200)),
    );
    marks
}

/// The pieces of what a card says, each after its label.
fn parts(card: &CardView) -> Vec<(&'static str, String)> {
    // A record's fields are its number and status, which the marks make needless.
    let fields: Vec<String> = card
        .fields
        .iter()
        .filter(|_| !card.abridged)
        .map(|(name, value)| format!("{name} = {value}"))
        .collect();
    let losers: Vec<&str> = card.alternatives.iter().map(|option| option.name.as_str()).collect();
    let listed = |items: fn(&memcourt_core::card::Handoff) -> &Vec<String>| {
        card.handoff.as_ref().map(|handoff| items(handoff).join("; ")).unwrap_or_default()
    };
    let why = match &card.reason {
        Some(reason) => ("Set aside: ", reason.clone()),
        None => ("Because: ", card.rationale.clone().unwrap_or_default()),
    };
    let mut parts = vec![
        ("", card.headline() + if card.abridged { " …" } else { "" }),
        ("Fields: ", fields.join(", ")),
        ("Not chosen: ", losers.join("; ")),
        ("Next: ", listed(|handoff| &handoff.next)),
        ("Open questions: ", listed(|handoff| &handoff.questions)),
        why,
    ];
    parts.retain(|(_, words)| !words.is_empty());
    parts
}

/// Joins the parts in about `bytes`, with the date after the first. Short ones stay whole, and long ones share what is left.
fn share(mut parts: Vec<(&str, String)>, mut date: Option<String>, mut bytes: usize) -> String {
    let mut shortest_first: Vec<&mut (&str, String)> = parts.iter_mut().collect();
    shortest_first.sort_by_key(|(_, words)| words.len());
    let count = shortest_first.len();
    for (done, (label, words)) in shortest_first.into_iter().enumerate() {
        *words = plain(words, (bytes / (count - done)).saturating_sub(label.len() + 2).max(24));
        bytes = bytes.saturating_sub(label.len() + words.len() + 2);
    }
    let mut joined = String::new();
    for (label, words) in parts {
        if !joined.is_empty() {
            joined.push_str(if joined.ends_with(['.', '!', '?', '…', '。']) { " " } else { ". " });
        }
        joined.extend([label, &words, &date.take().unwrap_or_default()]);
    }
    joined
}

/// As many items as fit in `bytes`, but at least one, and the number of the rest.
fn first_few(items: impl ExactSizeIterator<Item = String>, bytes: usize) -> (Vec<String>, usize) {
    let (all, mut used) = (items.len(), 0);
    let fits = |item: &String| {
        let is_first = used == 0;
        used += item.len() + 2;
        is_first || used <= bytes
    };
    let shown: Vec<String> = items.take_while(fits).collect();
    let more = all - shown.len();
    (shown, more)
}

/// Stored words on one line of at most `bytes`, with nothing that could open or close a tag, or hide.
pub(crate) fn plain(words: &str, bytes: usize) -> String {
    const CUT: &str = " …";
    let mut line = String::new();
    for c in words.trim().chars() {
        match c {
            _ if line.len() > bytes => break,
            '<' | '＜' | '﹤' => line.push_str("&lt;"),
            _ if c.is_whitespace() => line.extend((!line.ends_with(' ')).then_some(' ')),
            _ if is_invisible(c) => {}
            _ => line.push(c),
        }
    }
    // Gemini CLI writes the frame's own `<` as `&lt;` too, so the frame's name must differ as well.
    for (at, name) in line.to_ascii_lowercase().match_indices(RECALL_FRAME) {
        line.replace_range(at..at + name.len(), &name.replace('-', " "));
    }
    if line.len() <= bytes {
        return line;
    }
    let most = bytes.saturating_sub(CUT.len());
    let by_sentence = text::excerpt(&line, most);
    // A short first sentence must not cost all that follows it.
    let start = if by_sentence.len() * 2 >= most {
        by_sentence
    } else {
        line.split_at(line.floor_char_boundary(most)).0
    };
    format!("{start}{CUT}")
}

fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
