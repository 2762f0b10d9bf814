//! The protections that no policy, flag or argument lifts.

use super::plan::Plan;
use super::{Court, Decision, echo};
use crate::ledger::Act;
use crate::statement::{Statement, advocates, restates};
use crate::{
    Authority, Card, CardId, Kind, LinkType, Lookup, Proposal, Read, State, Tier, Verdict, rivalry, text,
};

/// How many of the cards with the most words in common an agent's text is compared with.
const RESEMBLING: usize = 6;

pub(super) enum Finding {
    Pass,
    /// It waits for a person.
    Hold(Objection),
    Refuse(Objection),
    /// It only repeats what is on record.
    Echo(Objection),
}

pub(super) struct Objection {
    pub rule: String,
    /// Names cards by ID alone: quoting one would copy its words where `forget` does not reach.
    pub reason: String,
    pub stands: Vec<Card>,
}

impl Objection {
    pub fn new(rule: &str, reason: impl Into<String>, stands: Vec<Card>) -> Self {
        Self { rule: rule.to_owned(), reason: reason.into(), stands }
    }

    pub fn into_dismissal(self, verdict: Verdict, subject: CardId) -> Decision {
        let stands = self.stands.iter().map(|card| card.id).collect();
        Decision { stands, ..Decision::dismiss(verdict, Some(self.rule), self.reason, subject) }
    }
}

pub(super) fn examine(plan: &Plan, proposal: &Proposal, court: &Court) -> Read<Finding> {
    let asked = proposal.action.act();
    let target: Vec<Card> = plan.before.iter().cloned().collect();
    let reopens_a_persons =
        asked == Act::Reopen && target.iter().any(|card| card.standing > Authority::Agent);
    if !court.actor.is_person() && (matches!(asked, Act::Adopt | Act::Forget) || reopens_a_persons) {
        let reason = format!("Only a person may {asked} this card. Ask one to do it.");
        return Ok(Finding::Refuse(Objection::new("person_only", reason, target)));
    }
    if plan.is_empty() {
        return Ok(Finding::Pass);
    }
    let objection = match outdated(proposal, court)? {
        Some(objection) => Some(objection),
        None => outranked(plan, court)?,
    };
    match objection {
        // These cannot wait as a proposal: they are how proposals are settled.
        Some(objection) if matches!(asked, Act::Adopt | Act::Forget) => Ok(Finding::Refuse(objection)),
        Some(objection) => Ok(Finding::Hold(objection)),
        None if plan.acting == Authority::Agent => examine_agents_words(plan, court),
        None => Ok(Finding::Pass),
    }
}

fn outdated(proposal: &Proposal, court: &Court) -> Read<Option<Objection>> {
    for (id, seen) in &proposal.saw {
        if let Some(card) = court.cards.card(*id)?.filter(|card| card.version.event != *seen) {
            let reason = format!("Card {id} has changed since this was written; look at it again.");
            return Ok(Some(Objection::new("outdated", reason, vec![card])));
        }
    }
    Ok(None)
}

/// A lower authority never changes, displaces or disputes a higher one's card.
fn outranked(plan: &Plan, court: &Court) -> Read<Option<Objection>> {
    let mut touched: Vec<Card> =
        plan.before.iter().chain(plan.others.iter().map(|(before, _)| before)).cloned().collect();
    let weight = plan.acting.min(plan.after.authority);
    let mut disputed = Vec::new();
    for link in plan.links_taking_effect() {
        if matches!(link.kind, LinkType::Supersedes | LinkType::Amends | LinkType::ConflictsWith) {
            disputed.push(court.cards.require(link.to)?);
        }
    }
    touched.retain(|card| card.standing > plan.acting);
    // A person may not have an unconfirmed card displace a confirmed one by a link, either.
    disputed
        .retain(|card| (card.standing > plan.acting || card.authority > weight) && !touched.contains(card));
    touched.append(&mut disputed);
    let Some(highest) = touched.iter().max_by_key(|card| card.standing) else { return Ok(None) };
    let reason = format!(
        "Card {} stands on `{}` authority, which `{weight}` cannot overrule.",
        highest.id, highest.standing
    );
    Ok(Some(Objection::new("higher_authority", reason, touched)))
}

/// What an agent's words would do, whatever links it gave or left out.
fn examine_agents_words(plan: &Plan, court: &Court) -> Read<Finding> {
    let card = &plan.after;
    let reworded = plan.before.as_ref().is_none_or(|before| {
        before.state != card.state || before.kind != card.kind || before.body != card.body
    });
    let is_live = card.state == State::Current || card.state.is_pending();
    if !reworded || !is_live || card.kind == Kind::Handoff {
        return Ok(Finding::Pass);
    }
    let near = near_cards(card, court)?;
    let confirmed = || near.iter().filter(|other| Tier::of(other) == Tier::Confirmed);
    let is_new = plan.before.is_none() && plan.act == Act::Remember;

    let statement = Statement::parse(&card.body.text);
    let contradicted: Vec<Card> =
        confirmed().filter(|other| contradicts(card, statement.as_ref(), other)).cloned().collect();
    if is_new
        && plan.others.is_empty()
        && let Some(objection) = echo::find(card, &near)
    {
        return Ok(Finding::Echo(objection));
    }
    if card.state != State::Current {
        return Ok(Finding::Pass);
    }
    let mut revived: Vec<Card> = confirmed().filter(|other| revives(card, other)).cloned().collect();
    let objection = if let Some(first) = revived.first() {
        let reason = format!("This brings back card {}, which is {}.", first.id, first.state);
        for closed in revived.clone() {
            for id in rivalry::final_successors(court.cards, closed.id)? {
                revived.push(court.cards.require(id)?);
            }
        }
        revived.extend(contradicted.into_iter().filter(|card| !revived.contains(card)).collect::<Vec<_>>());
        Objection::new("revives_rejected", reason, revived)
    } else if let Some(first) = contradicted.first() {
        let reason =
            format!("This differs from card {}, which stands on `{}` authority.", first.id, first.authority);
        Objection::new("higher_authority", reason, contradicted)
    } else if card.kind == Kind::Principle {
        Objection::new("principle", "Only a person sets a principle.", Vec::new())
    } else {
        return Ok(Finding::Pass);
    };
    Ok(Finding::Hold(objection))
}

/// The cards that share the card's topic, subject, wording or many of its words.
fn near_cards(card: &Card, court: &Court) -> Read<Vec<Card>> {
    let cards = court.cards;
    let mut near = rivalry::candidates(cards, card, &[State::Current])?;
    near.extend(rivalry::candidates(cards, card, &[State::Rejected, State::Retired])?);
    let mut ids = cards.find(&Lookup::Wording(card.body.wording()), State::ALL, RESEMBLING)?;
    ids.extend(card.links.iter().map(|link| link.to));
    for tier in Tier::ALL {
        ids.extend(cards.resembling(text::excerpt(&card.body.text, 4_000), tier, RESEMBLING)?);
    }
    for id in ids {
        if id != card.id && !near.iter().any(|known| known.id == id) {
            near.push(cards.require(id)?);
        }
    }
    Ok(near)
}

/// Wider than [`rivalry::disagree`]: a mistake here costs a person one key press, while a miss
/// would let a disguised rival in.
fn contradicts(card: &Card, statement: Option<&Statement>, other: &Card) -> bool {
    if other.state != State::Current {
        return false;
    }
    let shape = |card: &Card| card.body.topic.as_deref().map(text::skeleton);
    let same_topic =
        shape(card).is_some() && shape(card) == shape(other) && card.kind.competes() && other.kind.competes();
    let opposed =
        statement.zip(other.statement()).is_some_and(|(ours, theirs)| ours.contradicts(&theirs).is_some());
    same_topic || opposed || card.is_linked_with(other, LinkType::AlternativeTo)
}

fn revives(card: &Card, other: &Card) -> bool {
    if !other.state.is_closed() || other.kind == Kind::Handoff || other.body.motion.is_some() {
        return false;
    }
    let (new, old) = (
        &card.body.text,
        other.body.title.as_deref().filter(|_| other.body.is_record()).unwrap_or(other.body.statement()),
    );
    card.body.wording() == other.body.wording()
        || advocates(new, old)
        || (restates(new, old) && restates(old, new))
}
