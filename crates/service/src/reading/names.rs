//! Finds the card or topic that someone named, and suggests near ones when there is none.

use memcourt_core::{CardId, Cards, EventId, Lookup, Message, NextStep, State, text};

use crate::{Error, ErrorKind, ReadView, Result};

const SHORTEST_PREFIX: usize = 4;
const SUGGESTIONS: usize = 3;
/// Suggestions are drawn from this many topics.
const TOPICS_COMPARED: usize = 2_000;
const IDS_COMPARED: usize = 10_000;

impl ReadView<'_> {
    pub fn identify(&self, name: &str) -> Result<CardId> {
        let (name, id) = (name.trim(), name.trim().to_ascii_lowercase());
        let mut alike = Vec::new();
        for ledger in self.ledgers().filter(|_| id.len() >= SHORTEST_PREFIX) {
            alike.extend(ledger.snapshot.ids_starting_with(&id, SUGGESTIONS + 1)?);
        }
        let key = Lookup::Key(name.trim_start_matches("./").replace('\\', "/"));
        let problem = match alike.as_slice() {
            [only] if only.as_str() == id => return Ok(*only),
            _ if let [card, others @ ..] = self.find(&key, State::ALL, SUGGESTIONS)?.as_slice() => {
                match others {
                    [] => return Ok(*card),
                    _ => format!(
                        "several files have a record with that key; name one: {}",
                        listed([card].into_iter().chain(others).map(CardId::as_str))
                    ),
                }
            }
            [only] => return Ok(*only),
            [] => match self.numbered(name)?.as_slice() {
                [] => return Err(Error::new(ErrorKind::NotFound, self.no_such_card(name)?)),
                [only] => return Ok(*only),
                several => format!(
                    "several records have that number; name one: {}",
                    listed(several.iter().map(CardId::as_str))
                ),
            },
            several => format!(
                "`{name}` starts several IDs: {}; give more of it",
                listed(several.iter().map(CardId::as_str))
            ),
        };
        Err(Error::new(ErrorKind::NotFound, problem))
    }

    /// The cards whose ID starts with `name`, or whose key or number it is.
    pub(super) fn named(&self, name: &str, limit: usize) -> Result<Vec<CardId>> {
        let (name, mut named) = (name.trim(), Vec::new());
        for ledger in self.ledgers().filter(|_| name.len() >= SHORTEST_PREFIX) {
            named.extend(ledger.snapshot.ids_starting_with(&name.to_ascii_lowercase(), limit)?);
        }
        for lookup in [Some(Lookup::Key(name.to_owned())), Lookup::numbered(name)].iter().flatten() {
            named.extend(self.find(lookup, State::ALL, limit)?);
        }
        Ok(named)
    }

    /// [`ReadView::identify`], but also an event's ID, or the ID under which a request was refused.
    pub(crate) fn identify_subject(&self, name: &str) -> Result<CardId> {
        let error = match self.identify(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => error,
            found => return found,
        };
        for Self { snapshot, .. } in self.ledgers() {
            if let Ok(event) = name.trim().parse::<EventId>()
                && let Some(event) = snapshot.event_named(event)?
            {
                return event.envelope.subject().ok_or(error);
            }
            if let Ok(id) = name.trim().parse()
                && !snapshot.history(id)?.is_empty()
            {
                return Ok(id);
            }
        }
        Err(error)
    }

    /// The lookup for a topic that some card is on.
    pub(crate) fn known_topic(&self, topic: &str) -> Result<Lookup> {
        let lookup = Lookup::topic(topic);
        if !self.find(&lookup, State::ALL, 1)?.is_empty() {
            return Ok(lookup);
        }
        let topics = self.recent_topics()?;
        let near = did_you_mean(topic, topics.iter().map(String::as_str));
        Err(Error::new(ErrorKind::NotFound, format!("no card is on the topic `{topic}`{near}"))
            .then(NextStep::ListCards))
    }

    /// Replacing on a topic that is new, and a slip of the hand away from one in use, would leave the old answer.
    pub(crate) fn refuse_mistyped_topic(&self, topic: &str) -> Result<()> {
        if !self.find(&Lookup::topic(topic), State::ALL, 1)?.is_empty() {
            return Ok(());
        }
        let typed = text::fold(text::excerpt(topic, 200));
        let letters = |topic: &str| topic.replace(char::is_numeric, "");
        let slips = if typed.chars().count() < 10 { 1 } else { 2 };
        let is_meant = |known: &&String| {
            let known = text::fold(text::excerpt(known, 200));
            // `sprint-12` follows `sprint-11` on purpose.
            letters(&known) != letters(&typed) && strsim::damerau_levenshtein(&typed, &known) <= slips
        };
        match self.recent_topics()?.iter().find(is_meant) {
            Some(meant) => Err(Error::invalid(format!(
                "no card is on the topic `{topic}`, so there is nothing to replace (did you mean {meant}?). To start \
                 a new topic, do not ask to replace"
            ))),
            None => Ok(()),
        }
    }

    fn recent_topics(&self) -> Result<Vec<String>> {
        let mut topics = Vec::new();
        for id in self.snapshot.latest_topics(TOPICS_COMPARED)? {
            topics.extend(self.require(id)?.body.topic.clone());
        }
        Ok(topics)
    }

    /// The records that `ADR-18` or `18` names.
    fn numbered(&self, name: &str) -> Result<Vec<CardId>> {
        let number = Lookup::numbered(name).or_else(|| name.parse().ok().map(Lookup::Number));
        Ok(number.map(|number| self.find(&number, State::ALL, SUGGESTIONS)).transpose()?.unwrap_or_default())
    }

    fn no_such_card(&self, name: &str) -> Result<Message> {
        let on_topic = self.find(&Lookup::topic(name), State::ALL, SUGGESTIONS)?;
        if !on_topic.is_empty() {
            return Ok(format!(
                "`{name}` is a topic, not a card; name one of its cards: {}",
                listed(on_topic.iter().map(CardId::as_str))
            )
            .into());
        }
        let ids = self.snapshot.listed(None, State::ALL, &[], None, IDS_COMPARED, true)?;
        let near = did_you_mean(name, ids.iter().map(CardId::as_str));
        Ok(Message::new(format!("there is no card `{}`{near}", text::excerpt(name, 80)))
            .then(NextStep::Search))
    }
}

/// " (did you mean a or b?)", or nothing.
pub(crate) fn did_you_mean<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> String {
    let typed = text::excerpt(typed, 200).to_lowercase();
    let closeness = |name: &str| match name.to_lowercase() {
        name if typed.len() >= 3 && name.contains(&typed) => 0.7,
        name => strsim::normalized_damerau_levenshtein(&typed, &name),
    };
    let mut near: Vec<(f64, &str)> =
        known.map(|name| (closeness(name), name)).filter(|(closeness, _)| *closeness >= 0.6).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    if near.is_empty() {
        String::new()
    } else {
        format!(" (did you mean {}?)", listed(near.iter().map(|(_, name)| *name)))
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.take(SUGGESTIONS).collect::<Vec<_>>().join(" or ")
}
