//! One form for all that waits for the person, and what their answers do.
//!
//! Some hosts accept a form unseen, so only an explicit choice counts, and the first field is required.

use std::fmt::Write;

use memcourt_core::history::differences;
use memcourt_core::{Action, Actor, Card, CardId, CardView, Cards, Door, LinkType};
use memcourt_service::{ChangeLinks, ChangeState, DryRun, Error, Result, Ruling, Seen, Service, StateChange};
use rmcp::model::ElicitRequestParams;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MOST_CARDS: usize = 8;
const REPLACE: &str = "adopt, and replace";
/// More would scroll out of a host's dialog, and be adopted unseen.
const LONGEST_QUESTION: usize = 4_000;
/// All of a card that its writer chose, and that has an effect.
const SHOWN: [&str; 17] = [
    "title",
    "text",
    "kind",
    "topic",
    "rationale",
    "fields",
    "scope",
    "forbid",
    "forbid_command",
    "global",
    "evidence",
    "links",
    "handoff",
    "source",
    "date",
    "valid_from",
    "valid_until",
];

#[derive(Serialize, Deserialize)]
pub(super) struct Form {
    items: Vec<FormItem>,
    /// How many more wait, and did not fit.
    pub left_out: usize,
    #[serde(skip)]
    message: String,
}

#[derive(Serialize, Deserialize)]
struct FormItem {
    card: CardId,
    /// Each card as the form shows it.
    seen: Seen,
    /// People's cards that it probably replaces, and that adopting it would leave.
    rivals: Vec<CardId>,
}

impl Form {
    /// `first` and then the proposals that wait, as many as can be read. `None` if nothing waits.
    pub fn of(service: &Service, first: Option<CardId>) -> Result<Option<Self>> {
        let mut waiting = service.view()?.waiting()?;
        waiting.retain(|id| Some(*id) != first);
        let mut form = Self { items: Vec::new(), left_out: 0, message: String::new() };
        for (at, id) in first.into_iter().chain(waiting).enumerate() {
            let item = (at < MOST_CARDS).then(|| FormItem::of(service, id));
            match item {
                Some(Ok((item, question))) if form.message.len() + question.len() <= LONGEST_QUESTION => {
                    form.message.extend([&question, "\n"]);
                    form.items.push(item);
                }
                Some(Err(error)) if Some(id) == first => return Err(error),
                _ if Some(id) == first => {
                    return Err(Error::invalid(format!(
                        "card {id} is too long to show in a form; the user can read and adopt it with `memcourt review --all`"
                    )));
                }
                _ => form.left_out += 1,
            }
        }
        Ok(Some(form).filter(|form| !form.items.is_empty()))
    }

    pub fn cards(&self) -> Vec<CardId> {
        self.items.iter().map(|item| item.card).collect()
    }

    pub fn request(&self) -> Result<ElicitRequestParams> {
        let mut properties = json!({ "why": { "type": "string", "title": "Reason (optional)" } });
        for (at, item) in self.items.iter().enumerate() {
            // The first choice is harmless, for a host that fills it in and a hand that presses Enter.
            let choices = ["not now", "adopt"]
                .into_iter()
                .chain((!item.rivals.is_empty()).then_some(REPLACE))
                .chain(["reject"]);
            properties[field(at)] = json!({ "type": "string", "title": format!("Card {}", item.card), "enum": Vec::from_iter(choices) });
        }
        let schema = json!({ "type": "object", "properties": properties, "required": [field(0)] });
        serde_json::from_value(
            json!({ "mode": "form", "message": self.message.trim_end(), "requestedSchema": schema }),
        )
        .map_err(|error| Error::failed(format!("the form cannot be built: {error}")))
    }

    /// Carries out each choice as the person's own act, and gives the rulings.
    pub fn settle(self, service: &Service, answer: &Value) -> Result<Vec<Ruling>> {
        let (person, chosen, mut rulings) =
            (Actor::person(Door::Elicitation), &answer["content"], Vec::new());
        let why = chosen["why"].as_str().map(str::trim).filter(|why| !why.is_empty());
        let why = why.unwrap_or("Decided in a conversation with an agent");
        for (at, item) in self.items.into_iter().enumerate().filter(|_| answer["action"] == "accept") {
            let (act, replaces) = match chosen[field(at)].as_str() {
                Some("adopt") => (StateChange::Adopt, false),
                Some(REPLACE) => (StateChange::Adopt, true),
                Some("reject") => (StateChange::Reject, false),
                _ => continue,
            };
            let card = item.card.to_string();
            let mut ruling =
                service.call(&person, ChangeState { saw: item.seen, ..ChangeState::new(act, &card, why) })?;
            if replaces && ruling.is_accepted() && !item.rivals.is_empty() {
                let rivals = item.rivals.iter().map(CardId::to_string).collect();
                ruling = service.call(&person, ChangeLinks::new(card, LinkType::Supersedes, rivals, why))?;
            }
            rulings.push(ruling);
        }
        Ok(rulings)
    }
}

fn field(at: usize) -> String {
    if at == 0 { "decision".into() } else { format!("decision_{}", at + 1) }
}

impl FormItem {
    /// With the words that say all that adopting the card would do.
    fn of(service: &Service, id: CardId) -> Result<(Self, String)> {
        let changed = service.call(&Actor::person(Door::Elicitation), DryRun(Action::Adopt { card: id }))?;
        let view = service.view()?;
        let asked = view.require(id)?;
        if changed.is_empty() {
            let (state, authority) = (asked.state, asked.authority);
            return Err(Error::invalid(format!(
                "card {id} is {state} on `{authority}` authority, and cannot be adopted as it stands; `show` gives its history"
            )));
        }
        let mut question = format!("Memcourt: adopt card {id} on your own authority?\n");
        let mut seen = Seen::from([(id, asked.version.event)]);
        for after in changed.iter().filter(|card| card.body.motion.is_none()) {
            let before = view.card(after.id)?;
            seen.extend(before.iter().map(|card| (card.id, card.version.event)));
            describe(&mut question, before.as_ref().filter(|card| card.id != id), after, asked.is_global)
                .ok();
        }
        let mut rivals = view.suspected_rivals(&asked)?;
        rivals.retain(|rival| !seen.contains_key(&rival.id) && rival.is_global == asked.is_global);
        for rival in &rivals {
            let headline = json!(memcourt_core::text::excerpt(&rival.body.headline(), 200));
            writeln!(question, "\n“{REPLACE}” also ends card {} ({}), {headline}", rival.id, rival.authority)
                .ok();
            seen.insert(rival.id, rival.version.event);
        }
        let question = question.chars().map(|c| if is_deceptive(c) { '�' } else { c }).collect();
        Ok((Self { card: id, seen, rivals: rivals.iter().map(|rival| rival.id).collect() }, question))
    }
}

/// Values are written as JSON, so that no card can pass its words off as the question's own.
fn describe(out: &mut String, before: Option<&Card>, after: &Card, is_global: bool) -> std::fmt::Result {
    if let Some(before) = before {
        let headline = json!(memcourt_core::text::excerpt(&before.body.headline(), 200));
        writeln!(out, "\nThis changes card {} ({}), {headline}", before.id, before.authority)?;
        if before.body.forbids() && before.state != after.state {
            let patterns = json!([&before.body.forbid[..], &before.body.forbid_command].concat());
            writeln!(
                out,
                "  It is a hard rule. These are no longer enforced, unless the new card has them too: {patterns}"
            )?;
        }
        return differences(before, after).iter().try_for_each(|change| {
            writeln!(out, "  {}: {} -> {}", json!(change.name), change.before, change.after)
        });
    }
    let mut card = CardView::stored(after);
    card.global = is_global;
    let citations: Vec<String> = card.evidence.drain(..).map(|cited| cited.citation()).collect();
    let mut values = json!(card);
    values["evidence"] = citations.into();
    let is_set = |value: &Value| ![json!(null), json!([]), json!({})].contains(value);
    writeln!(out)?;
    SHOWN
        .iter()
        .filter(|name| is_set(&values[name]))
        .try_for_each(|name| writeln!(out, "  {name}: {}", values[name]))
}

/// Characters that JSON lets through, and that hide or reorder text on a screen.
fn is_deceptive(c: char) -> bool {
    (c.is_control() && c != '\n')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}
