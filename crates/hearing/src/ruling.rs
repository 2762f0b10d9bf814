//! Takes a model's proposal to the guard. Nothing here rules on anything itself.

use memcourt_core::court::{RECOMMENDATION_RULE, as_requested, try_policy};
use memcourt_core::history::Values;
use memcourt_core::{
    Action, Actor, Body, CardId, Door, Draft, Fields, Kind, Link, LinkType, Nonce, Patch, Proposal, State,
    Verdict,
};
use memcourt_service::{ApplyPolicy, Error, Result, Service, ShowCard, Submit};
use serde_json::json;

use crate::case::{CardInCase, Case, WayToUphold};
use crate::event::{Event, Guard};
use crate::reply::{Request, Setting, patch, unknown};

/// Why a turn has no ruling.
pub(crate) enum TurnError {
    Invalid(String),
    /// The turn was not taken, and can be tried again.
    Broken(Error),
}

impl From<String> for TurnError {
    fn from(problem: String) -> Self {
        Self::Invalid(problem)
    }
}

impl From<Error> for TurnError {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

/// Whether the case's opening state and policy can be put in force.
pub(crate) fn check(case: &Case) -> Result<()> {
    scratch_memory(case, &case.opening).map(drop)
}

/// A memory whose one card holds `state`, at an agent's standing, with the case's rules in force.
fn scratch_memory(case: &Case, state: &Fields) -> Result<(Service, CardId)> {
    let service = Service::transient(None)?;
    let mut draft = Draft { kind: Kind::Fact, ..Draft::new("The state of the case") };
    draft.body.fields = state.clone();
    // IDs are fixed, so that a replay gives the same audit every time.
    let opening = Proposal::new(Nonce([0; 16]), Action::Remember { draft }, None);
    let ruling = service.call(&Actor::agent(Door::Hearing), Submit(opening))?;
    let card = ruling.card.map(|card| card.id).ok_or_else(|| {
        Error::invalid(ruling.record.validation.error.unwrap_or_else(|| "the state was refused".into()))
    })?;
    service.call(
        &Actor::person(Door::Library),
        ApplyPolicy { policy: case.compiled_policy(), why: None, saw: None },
    )?;
    Ok((service, card))
}

/// Rules on new values for a case's state. Gives the state after the ruling.
pub(crate) fn amend(
    case: &Case,
    state: &Fields,
    actor: &Actor,
    changes: &[Setting],
    event: &mut Event,
) -> Result<Fields, TurnError> {
    let fields = patch(changes, &case.field_names())?;
    if fields.is_empty() {
        return Err(TurnError::Invalid("the proposal is empty; set at least one field".into()));
    }
    let (service, card) = scratch_memory(case, state)?;
    let action = Action::Amend { card, patch: Patch { fields, ..Patch::default() } };
    let ruling =
        service.call(actor, Submit(Proposal::new(Nonce([1; 16]), action, Some(event.rationale.clone()))))?;
    if let Some(problem) = ruling.record.validation.error {
        return Err(TurnError::Invalid(problem));
    }
    event.guard = ruling.record.guard.map(Guard::from);
    let after = service.call(actor, ShowCard { card: card.to_string() })?.fields;
    // A `review` rule holds the request, and the state stays as it is.
    if ruling.card.is_none_or(|subject| subject.id == card) {
        event.note_effect(state, &after);
    }
    Ok(after)
}

/// What a request asks for, as it is shown.
pub(crate) fn requested(request: &Request) -> Values {
    let (named, changes) = match request {
        Request::Propose { changes } => (Vec::new(), changes.as_slice()),
        Request::Uphold { card } => (vec![("uphold", card)], [].as_slice()),
        Request::Reject { card } => (vec![("reject", card)], [].as_slice()),
        Request::Replace { card, text, changes } => {
            (vec![("replace", card), ("text", text)], changes.as_slice())
        }
        Request::Inspect { .. } | Request::Finalize { .. } => return Values::new(),
    };
    let settings = changes.iter().map(|Setting { field, value }| {
        // Canonical JSON would round a number that is too large.
        let value =
            if value.is_exact() { json!(value.clone().normalized()) } else { json!(value.to_string()) };
        (field.clone(), value)
    });
    settings.chain(named.into_iter().map(|(name, value)| (name.to_owned(), json!(value)))).collect()
}

/// What a model recommends for the cards in a memory.
pub(crate) enum Resolution {
    File(Box<Action>),
    /// A person should adopt this card as it is.
    Adopt(CardId),
}

pub(crate) fn resolution(case: &Case, request: &Request, why: &str) -> Result<Resolution, String> {
    let party = |id: &str| {
        let known = || case.cards.iter().map(|party| party.id).collect::<Vec<_>>();
        case.cards.iter().find(|party| party.id.as_str() == id).ok_or_else(|| unknown("card", id, &known()))
    };
    let action = match request {
        Request::Uphold { card } => {
            let party = party(card)?;
            match &party.upholding {
                WayToUphold::Request(action) => Action::clone(action),
                WayToUphold::Adoption => return Ok(Resolution::Adopt(party.id)),
                WayToUphold::Impossible(cause) => return Err(format!("cannot uphold card {card}: {cause}")),
            }
        }
        Request::Reject { card } => match party(card)? {
            party if party.card.state.is_closed() => {
                return Err(format!("card {card} is {} already", party.card.state));
            }
            party => Action::Reject { card: party.id },
        },
        Request::Replace { card, text, changes } => {
            Action::Remember { draft: successor(case, party(card)?, text, changes, why)? }
        }
        _ => return Err("this hearing has no state to change; uphold, reject or replace a card".into()),
    };
    Ok(Resolution::File(Box::new(action)))
}

fn successor(
    case: &Case,
    party: &CardInCase,
    text: &str,
    changes: &[Setting],
    why: &str,
) -> Result<Draft, String> {
    let old = &party.card;
    if party.is_motion {
        return Err(format!("card {} is only a request; replace the card that it is about", party.id));
    }
    let mut body = Body::new(text.trim());
    if body.text.is_empty() {
        return Err("the text is empty; say what should hold".into());
    }
    if let Some(same) = case.cards.iter().find(|other| other.card.body.wording() == body.wording()) {
        return Err(format!("card {} says this already; uphold it, or say something else", same.id));
    }
    (body.topic, body.scope) = (old.body.topic.clone(), old.body.scope.clone());
    (body.rationale, body.evidence) = (Some(why.to_owned()), party.evidence.clone());
    body.fields = old.body.fields.clone();
    body.fields.extend(patch(changes, &case.field_names())?);
    case.compiled_policy().validate(&body.fields)?;
    let replaced = party.rivals.iter().copied().chain((old.state == State::Current).then_some(party.id));
    let principles = old.links.iter().copied().filter(|link| link.kind == LinkType::GovernedBy);
    let links = replaced.map(|to| Link { to, kind: LinkType::Supersedes }).chain(principles).collect();
    Ok(Draft { kind: old.kind, links, body, ..Draft::default() })
}

/// Files a recommendation in the memory. Says whether it now waits for a person.
pub(crate) fn file(
    service: &Service,
    case: &Case,
    actor: &Actor,
    mut proposal: Proposal,
    event: &mut Event,
) -> Result<bool, TurnError> {
    proposal.saw = case.cards.iter().map(|party| (party.id, party.version)).collect();
    let ruling = service.call(actor, Submit(Proposal { is_recommendation: true, ..proposal }))?;
    let is_accepted = ruling.is_accepted();
    if let Some(problem) = ruling.record.validation.error {
        return Err(TurnError::Invalid(problem));
    }
    event.guard = ruling.record.guard.map(Guard::from);
    event.proposal = ruling.card.filter(|card| is_accepted && card.state.is_pending()).map(|card| card.id);
    Ok(event.proposal.is_some())
}

/// What the case's policy says to a recommendation, with no memory to file it in.
pub(crate) fn rule_on_copy(case: &Case, actor: &Actor, action: &Action) -> Result<Guard, String> {
    let party = action.target().and_then(|id| case.cards.iter().find(|party| party.id == id));
    let before = party.and_then(|party| {
        let as_it_stood = Action::Remember { draft: party.card.clone() };
        as_requested(&as_it_stood, party.id, &Actor::person(Door::Library), None)
    });
    let after = as_requested(action, CardId::of_proposal(&Nonce([0; 16])), actor, before.as_ref())
        .ok_or("the request is about a card that is not in this hearing")?;
    let policy = case.compiled_policy();
    let outcome = try_policy(&policy, action.act(), actor, before.as_ref(), &after);
    let (verdict, rule, reason) = match outcome.verdict {
        Verdict::Reject | Verdict::Forget => (outcome.verdict, outcome.rule, outcome.reason),
        Verdict::Commit | Verdict::Repair => (
            Verdict::Repair,
            Some(RECOMMENDATION_RULE.into()),
            "It would wait for a person. A replay files nothing.".into(),
        ),
    };
    Ok(Guard { verdict, rule, reason, policy: policy.version().to_owned() })
}
