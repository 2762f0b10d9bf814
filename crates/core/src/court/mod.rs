//! The one write path: validate, guard, apply.
//!
//! [`judge`] turns a proposal into the entry that records it. Refusals are entries too.

mod duplicate;
mod erasure;
mod hold;
mod links;
mod opposition;
mod outdated;
mod plan;
mod protect;
mod redact;
mod restatement;
mod screen;
mod validate;

use jiff::civil::Date;
use jiff::tz::Offset;

pub use erasure::{make_tombstone, topic_heirs, with_requests};
pub use outdated::OUTDATED_RULE;
use plan::Plan;
use protect::ProtectionResult;
pub use protect::RECOMMENDATION_RULE;
pub use redact::written_in;
pub use restatement::RECALL_FRAME;
pub use screen::screen;

use crate::ledger::{Act, Entry, GuardEntry, Origin};
use crate::policy::{ActorFacts, CardFacts, Outcome, Policy, Situation};
use crate::{
    Action, Actor, Card, CardId, Cards, Door, Fields, LinkType, Message, Nonce, Proposal, Read, ReadError,
    State, Verdict,
};

/// All that a ruling depends on, beside the proposal.
pub struct Court<'a> {
    pub actor: &'a Actor,
    pub policy: &'a Policy,
    pub cards: &'a dyn Cards,
    pub today: Date,
}

/// Why a proposal did not reach the guard.
enum NotJudged {
    Invalid(Message),
    Unreadable(ReadError),
}

impl From<ReadError> for NotJudged {
    fn from(error: ReadError) -> Self {
        Self::Unreadable(error)
    }
}

fn invalid<T>(message: impl Into<Message>) -> Result<T, NotJudged> {
    Err(NotJudged::Invalid(message.into()))
}

/// What the guard decided.
struct Decision {
    verdict: Verdict,
    rule: Option<String>,
    reason: Option<String>,
    stands: Vec<CardId>,
    subject: CardId,
    cards: Vec<Card>,
}

impl Decision {
    fn commit(plan: Plan) -> Self {
        let subject = plan.after.id;
        Self {
            verdict: Verdict::Commit,
            rule: None,
            reason: None,
            stands: Vec::new(),
            subject,
            cards: plan.into_changes(),
        }
    }

    /// Changes nothing.
    fn dismiss(verdict: Verdict, rule: Option<String>, reason: String, subject: CardId) -> Self {
        Self { verdict, rule, reason: Some(reason), stands: Vec::new(), subject, cards: Vec::new() }
    }

    /// Notes a repair. The first one names the rule; the reasons add up.
    fn repaired(mut self, rule: &str, reason: &str) -> Self {
        if self.verdict == Verdict::Commit {
            (self.verdict, self.rule) = (Verdict::Repair, Some(rule.to_owned()));
        }
        self.reason =
            Some(self.reason.map_or_else(|| reason.to_owned(), |earlier| format!("{earlier} {reason}")));
        self
    }
}

/// Rules on `proposal`. Nothing is changed until the entry is sealed and appended.
pub fn judge(mut proposal: Proposal, court: &Court) -> Read<Entry> {
    let new_id = CardId::of_proposal(&proposal.id);
    let mut entry = Entry::new(proposal.action.act(), court.actor.clone());
    let mut subject = proposal.action.target().unwrap_or(new_id);

    if let Err(problem) = validate::size(&mut proposal) {
        entry.note.invalid = Some(problem);
    } else if let Some(forgotten) = erasure::brought_back(&proposal, court)? {
        entry.note.rule = Some("forgotten".into());
        entry.note.ruling = Some(format!(
            "These are the words of card {forgotten}, which a person erased. They were not kept."
        ));
        let policy = court.policy.version().to_owned();
        entry.guard = Some(GuardEntry { policy, stands: Vec::new(), verdict: Verdict::Reject });
    } else {
        let secrets = redact::redact(&mut proposal);
        match validate::form(&proposal, court.policy)
            .and_then(|()| plan::plan(&proposal.action, new_id, court))
        {
            Err(NotJudged::Unreadable(error)) => return Err(error),
            // What its sender saw may have allowed it, and then they need to see what has changed.
            Err(NotJudged::Invalid(_))
                if let Some(objection) = outdated::explains_failure(&proposal, court)? =>
            {
                let Decision { verdict, rule, reason, stands, .. } =
                    objection.into_dismissal(Verdict::Reject, subject);
                (entry.note.rule, entry.note.ruling) = (rule, reason);
                entry.guard = Some(GuardEntry { policy: court.policy.version().to_owned(), stands, verdict });
            }
            Err(NotJudged::Invalid(problem)) => {
                (entry.note.invalid, entry.next) = (Some(problem.text), problem.next)
            }
            Ok(plan) => {
                let mut decision = guard(plan, &proposal, new_id, court)?;
                if !secrets.is_empty() {
                    decision = decision
                        .repaired("secrets", &format!("Credentials were redacted: {}.", secrets.join(", ")));
                }
                subject = decision.subject;
                entry.note.ruling = decision.reason;
                entry.cards = decision.cards;
                entry.note.rule = decision.rule;
                let Decision { verdict, stands, .. } = decision;
                entry.guard = Some(GuardEntry { policy: court.policy.version().to_owned(), stands, verdict });
            }
        }
        record_request(&mut entry, &proposal, subject, court);
        erasure::keep_no_words(&mut entry, &proposal.action, court)?;
    }
    entry.proposal =
        Some(Origin { batch: proposal.batch, branch: None, id: proposal.id, saw: proposal.saw, subject });
    Ok(entry)
}

/// Rules on a change of policy. `reason` is kept as it is given.
pub fn judge_policy(policy: &Policy, reason: Option<String>, court: &Court) -> Entry {
    let mut entry = Entry::new(Act::Policy, court.actor.clone());
    if court.actor.is_person() {
        (entry.policy, entry.note.reason) = (Some(policy.definition().clone()), reason);
    } else {
        let policy = court.policy.version().to_owned();
        entry.guard = Some(GuardEntry { policy, stands: Vec::new(), verdict: Verdict::Reject });
        entry.note.rule = Some(protect::PERSON_ONLY_RULE.into());
        entry.note.ruling = Some("Only a person may change the policy. Ask one to do it.".into());
    }
    entry
}

/// Keeps the request and its reason, without storing a new card's words twice.
fn record_request(entry: &mut Entry, proposal: &Proposal, subject: CardId, court: &Court) {
    let committed = entry.guard.as_ref().is_some_and(|guard| guard.verdict == Verdict::Commit);
    let written = entry.cards.iter().find(|card| card.id == subject);
    let is_the_card = committed && proposal.action.draft().is_some() && written.is_some();
    entry.note.request = (!is_the_card).then(|| proposal.action.clone());
    entry.note.reason = proposal.reason.clone();
    if let Some(card) = written.filter(|card| card.version.seq == 0) {
        let began =
            card.body.valid_from.into_iter().chain(card.body.date).min().filter(|day| *day < court.today);
        entry.effective = began.and_then(|day| Offset::UTC.to_timestamp(day.into()).ok());
    }
}

/// The built-in protections, and then the policy.
fn guard(mut plan: Plan, proposal: &Proposal, new_id: CardId, court: &Court) -> Read<Decision> {
    let subject = plan.after.id;
    let mut held = None;
    match protect::examine(&plan, proposal, court)? {
        ProtectionResult::Pass => {}
        ProtectionResult::Hold(objection) => held = Some(objection),
        ProtectionResult::Refuse(objection) => return Ok(objection.into_dismissal(Verdict::Reject, subject)),
        ProtectionResult::Restatement(objection) => {
            let original = objection.stands.first().map_or(subject, |card| card.id);
            return Ok(objection.into_dismissal(Verdict::Repair, original));
        }
    }
    // Saying a proposal again does not put it in force, and must not be answered as if it had.
    let still_waits = plan.act == Act::Remember
        && plan.after.state.is_pending()
        && proposal.action.requested_state() == Some(State::Current);
    let waiting = format!("This is already on record as proposal {subject}, which waits for a person.");
    if plan.is_empty() {
        return Ok(match still_waits {
            true => Decision::dismiss(Verdict::Repair, Some("already_waiting".into()), waiting, subject),
            false => Decision::dismiss(Verdict::Commit, None, "This is already on record.".into(), subject),
        });
    }
    // A broken rule must never keep a person from erasing.
    if plan.act == Act::Forget {
        return Ok(Decision::commit(plan));
    }

    let mut outcome = try_policy(court.policy, plan.act, court.actor, plan.before.as_ref(), &plan.after);
    // Other sentences may follow it.
    if !outcome.reason.ends_with(['.', '!', '?', '。']) {
        outcome.reason.push('.');
    }
    let rule = outcome.rule.clone().unwrap_or_default();
    match outcome.verdict {
        Verdict::Commit => {}
        Verdict::Repair => plan.after.body_mut().fields = outcome.after,
        Verdict::Reject => {
            return Ok(Decision::dismiss(Verdict::Reject, outcome.rule, outcome.reason, subject));
        }
        Verdict::Forget => {
            let mut decision = Decision::dismiss(Verdict::Forget, outcome.rule, outcome.reason, subject);
            // A request that may not touch the card may not strip its fields either.
            if let Some(before) = plan.before.filter(|_| held.is_none() && !outcome.review) {
                let mut after = before.clone();
                after.body_mut().fields = outcome.after;
                decision.cards = Plan::changing(plan.act, before, after).into_changes();
            }
            return Ok(decision);
        }
    }
    let mut repairs = Vec::new();
    // A person's ruling on a proposal is the review, and would otherwise wait for another.
    let is_the_review = court.actor.is_person()
        && match proposal.action {
            Action::Adopt { .. } => true,
            Action::Reject { .. } => plan.before.as_ref().is_some_and(|card| card.state.is_pending()),
            _ => false,
        };
    if held.is_none() && outcome.review && !is_the_review {
        held = Some(protect::Objection {
            rule: rule.clone(),
            reason: outcome.reason,
            stands: plan.before.iter().cloned().collect(),
        });
    } else if !outcome.repairs.is_empty() {
        repairs.push((rule, outcome.reason));
    }
    if still_waits && held.is_none() {
        repairs.push(("already_waiting".into(), waiting));
    }
    if let Some(claimed) =
        proposal.action.draft().and_then(|draft| draft.authority).filter(|claim| *claim > plan.acting)
    {
        let why = if claimed > court.actor.authority() {
            "authority comes from the door"
        } else {
            "a card has at most its sources' authority"
        };
        repairs.push(("authority".into(), format!("Recorded as `{}`, not `{claimed}`: {why}.", plan.acting)));
    }
    let replaces_nothing = proposal.action.draft().is_some_and(|draft| draft.replace)
        && plan.after.linked(LinkType::Supersedes).next().is_none();
    let decision = match held {
        Some(objection) => hold::hold(plan, objection, proposal, new_id, court)?,
        None => {
            let remark = "That topic had no current answer, so nothing was replaced.";
            Decision { reason: replaces_nothing.then(|| remark.to_owned()), ..Decision::commit(plan) }
        }
    };
    Ok(repairs.iter().fold(decision, |decision, (rule, reason)| decision.repaired(rule, reason)))
}

/// The cards on record that a person's adoption of `card` would change.
pub fn changed_by_adopting(card: CardId, cards: &dyn Cards, today: Date) -> Read<Vec<CardId>> {
    let (actor, unused) = (Actor::person(Door::Library), Nonce([0; 16]));
    let court = Court { actor: &actor, policy: &Policy::default(), cards, today };
    match plan::plan(&Action::Adopt { card }, CardId::of_proposal(&unused), &court) {
        Ok(plan) => Ok(plan
            .before
            .iter()
            .chain(plan.others.iter().map(|(before, _)| before))
            .map(|card| card.id)
            .collect()),
        Err(NotJudged::Invalid(_)) => Ok(Vec::new()),
        Err(NotJudged::Unreadable(error)) => Err(error),
    }
}

/// What `policy` says to an act that would turn `before` into `after`.
pub fn try_policy(policy: &Policy, act: Act, actor: &Actor, before: Option<&Card>, after: &Card) -> Outcome {
    let body = &after.body;
    policy.rule(&Situation {
        before: before.map_or(&Fields::new(), |card| &card.body.fields),
        after: &body.fields,
        card: CardFacts {
            kind: after.kind,
            state: after.state,
            authority: after.authority,
            priority: after.priority,
            topic: body.topic.as_deref().unwrap_or_default(),
            title: body.title.as_deref().unwrap_or_default(),
            text: &body.text,
            rationale: body.rationale.as_deref().unwrap_or_default(),
            evidence: body.evidence.len(),
        },
        action: act.as_str(),
        actor: ActorFacts {
            authority: actor.authority(),
            door: actor.door().as_str(),
            member: actor.member.as_deref().unwrap_or_default(),
        },
    })
}

/// The card that `action` asked for, before any rule had its say. `None` if it names a card
/// and `before` is not given.
pub fn as_requested(action: &Action, id: CardId, actor: &Actor, before: Option<&Card>) -> Option<Card> {
    if let Some(draft) = action.draft() {
        return Some(plan::card_from(draft, id, actor));
    }
    let mut card = before?.clone();
    card.state = action.requested_state().unwrap_or(card.state);
    match action {
        Action::Amend { patch, .. } => patch.apply_to(&mut card),
        Action::Adopt { .. } => card.authority = card.authority.max(actor.authority()),
        _ => {}
    }
    Some(card)
}
