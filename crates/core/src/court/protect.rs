//! The protections that no policy, flag or argument lifts.

use super::opposition::Opposition;
use super::plan::Plan;
use super::{Court, Decision, hold, outdated, restatement};
use crate::ledger::Act;
use crate::{Authority, Card, CardId, Kind, LinkType, Proposal, Read, State, Verdict, rivalry};

pub(super) enum ProtectionResult {
    Pass,
    /// It waits for a person.
    Hold(Objection),
    Refuse(Objection),
    /// It only repeats what is on record.
    Restatement(Objection),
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

/// The rule that holds a hearing's request.
pub const RECOMMENDATION_RULE: &str = "recommendation";
pub(super) const PERSON_ONLY_RULE: &str = "person_only";

pub(super) fn examine(plan: &Plan, proposal: &Proposal, court: &Court) -> Read<ProtectionResult> {
    Ok(match first_objection(plan, proposal, court)? {
        ProtectionResult::Pass if proposal.is_recommendation => {
            let stands = plan.before.iter().cloned().collect();
            ProtectionResult::Hold(Objection::new(RECOMMENDATION_RULE, "A model only recommends.", stands))
        }
        ProtectionResult::Pass if proposal.is_global && !court.actor.is_person() && !plan.is_empty() => {
            let stands = plan.before.iter().cloned().collect();
            ProtectionResult::Hold(Objection::new("global", "Only a person sets a global card.", stands))
        }
        finding => finding,
    })
}

fn first_objection(plan: &Plan, proposal: &Proposal, court: &Court) -> Read<ProtectionResult> {
    let asked = proposal.action.act();
    let target: Vec<Card> = plan.before.iter().cloned().collect();
    let reopens_a_persons =
        asked == Act::Reopen && target.iter().any(|card| card.standing > Authority::Agent);
    if !court.actor.is_person() && (matches!(asked, Act::Adopt | Act::Forget) || reopens_a_persons) {
        let reason = format!("Only a person may {asked} this card. Ask one to do it.");
        return Ok(ProtectionResult::Refuse(Objection::new(PERSON_ONLY_RULE, reason, target)));
    }
    if plan.is_empty() {
        return Ok(ProtectionResult::Pass);
    }
    let objection = match outdated::find(plan, proposal, court)? {
        Some(objection) if court.actor.is_person() && !proposal.is_deferred => {
            return Ok(ProtectionResult::Refuse(objection));
        }
        Some(objection) => Some(objection),
        None => outranked(plan, court)?,
    };
    match objection {
        // These cannot wait as a proposal: they are how proposals are settled.
        Some(objection) if matches!(asked, Act::Adopt | Act::Forget) => {
            Ok(ProtectionResult::Refuse(objection))
        }
        Some(objection) => Ok(ProtectionResult::Hold(objection)),
        None if plan.acting == Authority::Agent => examine_agents_words(plan, court),
        None => Ok(ProtectionResult::Pass),
    }
}

/// A lower authority never changes, displaces or disputes a higher one's card.
fn outranked(plan: &Plan, court: &Court) -> Read<Option<Objection>> {
    let mut touched: Vec<Card> =
        plan.before.iter().chain(plan.others.iter().map(|(before, _)| before)).cloned().collect();
    let weight = plan.acting.min(plan.after.authority);
    let mut disputed = Vec::new();
    for link in plan.links_taking_effect() {
        // A current alternative reads as the option that was chosen.
        let is_chosen_over = link.kind == LinkType::AlternativeTo
            && plan.after.state == State::Current
            && plan.after.authority == Authority::Agent;
        // To call a card compatible with a higher one would put it out of that one's reach.
        if link.kind.contests() || link.kind == LinkType::Compatible || is_chosen_over {
            disputed.push(court.cards.require(link.to)?);
        }
    }
    touched.retain(|card| card.standing > plan.acting);
    // A person may not have an unconfirmed card displace a confirmed one by a link, either.
    for card in disputed {
        if (card.standing > plan.acting || card.authority > weight) && !touched.contains(&card) {
            touched.push(card);
        }
    }
    let Some(highest) = touched.iter().max_by_key(|card| card.standing) else { return Ok(None) };
    let reason = format!(
        "Card {} stands on `{}` authority, which `{weight}` cannot overrule.",
        highest.id, highest.standing
    );
    Ok(Some(Objection::new("higher_authority", reason, touched)))
}

fn examine_agents_words(plan: &Plan, court: &Court) -> Read<ProtectionResult> {
    let (card, before) = (&plan.after, plan.before.as_ref());
    let is_new_text = before.is_none_or(|before| before.body.text != card.body.text);
    if is_new_text
        && plan.act != Act::Import
        && let Some(objection) = restatement::framed(card)
    {
        return Ok(ProtectionResult::Restatement(objection));
    }
    let is_reworded = before.is_none_or(|before| before.kind != card.kind || before.body != card.body);
    let comes_alive = before.is_some_and(|before| before.state != card.state) && !card.state.is_closed();
    let says_something = !matches!(card.state, State::Superseded | State::Retired)
        // A handoff reports on work, and is never served as what was decided.
        && card.kind != Kind::Handoff;
    let mut contested = Vec::new();
    if (is_reworded || comes_alive) && says_something {
        let opposition = Opposition::to(card, court.cards)?;
        let is_a_new_card = before.is_none() && plan.act == Act::Remember && plan.others.is_empty();
        if is_a_new_card
            && card.state != State::Rejected
            && let Some(objection) = restatement::find(card, &opposition.near, court.cards.language())
        {
            return Ok(ProtectionResult::Restatement(objection));
        }
        match objection_to(card, &opposition, court)? {
            Some(objection) if card.state.is_pending() => contested = objection.stands,
            Some(objection) => return Ok(ProtectionResult::Hold(objection)),
            None => {}
        }
    }
    // What is only proposed needs no holding, but it fills the same queue.
    if card.state.is_pending() && !court.actor.is_person() {
        contested.retain(|_| before.is_none_or(|before| !before.state.is_pending()));
        for link in plan.new_links().filter(|link| link.kind.contests()) {
            contested.push(court.cards.require(link.to)?);
        }
        if let Some(objection) = hold::too_many_proposals(&contested, court)? {
            return Ok(ProtectionResult::Refuse(objection));
        }
    }
    Ok(ProtectionResult::Pass)
}

fn objection_to(card: &Card, opposition: &Opposition, court: &Court) -> Read<Option<Objection>> {
    let mut contradicted = opposition.contradicted();
    let mut stands = if card.state == State::Rejected { Vec::new() } else { opposition.revived() };
    if let Some(first) = stands.first() {
        let reason = format!("This brings back card {}, which is {}.", first.id, first.state);
        for closed in &stands {
            for id in rivalry::final_successors(court.cards, closed.id)? {
                contradicted.push(court.cards.require(id)?);
            }
        }
        for other in contradicted {
            if other.id != card.id && !stands.contains(&other) {
                stands.push(other);
            }
        }
        return Ok(Some(Objection::new("revives_rejected", reason, stands)));
    }
    if let Some(first) = contradicted.first() {
        let reason =
            format!("This differs from card {}, which stands on `{}` authority.", first.id, first.standing);
        return Ok(Some(Objection::new("higher_authority", reason, contradicted)));
    }
    if card.body.forbids() && card.state == State::Current {
        return Ok(Some(Objection::new("hard_rule", "Only a person sets a hard rule.", Vec::new())));
    }
    let sets_a_principle = card.kind == Kind::Principle && card.state == State::Current;
    Ok(sets_a_principle.then(|| Objection::new("principle", "Only a person sets a principle.", Vec::new())))
}
