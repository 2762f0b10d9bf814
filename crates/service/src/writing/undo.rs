//! Takes a change back by new events, whole or not at all.

use std::collections::BTreeMap;
use std::rc::Rc;

use memcourt_core::court::judge_policy;
use memcourt_core::history::{ChangeView, EventView};
use memcourt_core::ledger::{Act, Entry, Event};
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::policy::Policy;
use memcourt_core::{
    Action, Actor, Card, CardId, Cards, Draft, EventId, LinkType, Lookup, Message, NextStep, State, Verdict,
};
use memcourt_store::Snapshot;
use schemars::JsonSchema;
use serde::Deserialize;

use super::transaction::WriteTransaction;
use crate::importing::undo::{ChangedRange, REASON, comparable, is_undoing, withdrawn};
use crate::reading::history::event_view;
use crate::{Error, ErrorKind, Operation, Result, Ruling, Service, Work, require_person};

/// Take back your last change, or the one that an event made
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Undo {
    /// An event's ID. All of an import or a merge is taken back with it.
    pub event: Option<String>,
    pub why: Option<String>,
    /// Say what would be taken back, and store nothing
    pub dry_run: bool,
    /// The caller may not change the policy or retention.
    #[serde(skip)]
    pub spares_settings: bool,
}

/// Events that were one act: a single request, an import, or a merge.
struct Change {
    events: Vec<Rc<Event>>,
    cards: BTreeMap<CardId, ChangedRange>,
}

impl Operation for Undo {
    type Response = Ruling;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Ruling> {
        if self.event.is_none() || self.dry_run {
            service.require_main_line()?;
        }
        let (ledger, event) = match &self.event {
            Some(name) => service.event_named(name)?,
            None => service.last_change(actor)?,
        };
        let reason = format!(
            "{REASON}event {}{}",
            event.id(),
            self.why.map_or(".".to_owned(), |why| format!(": {why}"))
        );
        if service.branch.is_some() {
            return service.undo_on_branch(actor, &event, &reason);
        }
        let is_setting = matches!(event.envelope.act, Act::Policy | Act::Retention);
        if is_setting && self.spares_settings {
            return Err(Error::new(
                ErrorKind::Refused,
                "only an admin can undo a change of policy or retention",
            ));
        }
        let mut transaction =
            if is_setting { WriteTransaction::begin(ledger)? } else { WriteTransaction::relayed(ledger)? };
        let change = Change::around(&event, transaction.snapshot())?;
        let mut record = match event.envelope.act {
            Act::Forget => {
                return Err(Error::invalid(format!(
                    "event {} erased words for good, and cannot be undone",
                    event.id()
                )));
            }
            _ if is_setting => restore_setting(&event, actor, &reason, &mut transaction)?,
            _ => change.take_back(ledger, actor, &reason, &mut transaction)?,
        };
        record.undoes = Some(event.id());
        let card = record.changes.first().map(|change| change.after.clone());
        if !self.dry_run {
            transaction.commit()?;
            ledger.prune_sources(event.envelope.proposal.as_ref().and_then(|origin| origin.batch))?;
        }
        Ok(Ruling::of(record, card))
    }

    fn messages(ruling: &mut Ruling) -> Vec<&mut Message> {
        ruling.notices.iter_mut().collect()
    }
}

impl Service {
    /// Takes one of the branch's acts back, by further requests on it. A card that the request added goes with all
    /// that the branch has done to it since.
    fn undo_on_branch(&self, actor: &Actor, step: &Rc<Event>, reason: &str) -> Result<Ruling> {
        let view = self.view()?;
        if !view.overlay.has_replayed(step) {
            return Err(Error::invalid("that was not done on this branch; undo it on the main line"));
        }
        let batch_of = |event: &Event| event.envelope.proposal.as_ref().and_then(|origin| origin.batch);
        let (mut events, mut cards) = (Vec::new(), BTreeMap::new());
        for seq in
            self.branch.map(|branch| view.snapshot.branch_events(branch)).transpose()?.unwrap_or_default()
        {
            let part = view.snapshot.event(seq)?;
            let is_part =
                part.id() == step.id() || (batch_of(step).is_some() && batch_of(&part) == batch_of(step));
            if !is_part || !view.overlay.has_replayed(&part) {
                continue;
            }
            let replayed = crate::branches::outcome(&view.snapshot, &part)?;
            for change in &replayed.envelope.changes {
                let range =
                    cards.entry(change.card).or_insert(ChangedRange { before: change.before, last: 0 });
                range.last = if range.before.is_none() {
                    view.snapshot.require(change.card)?.version.seq
                } else {
                    replayed.envelope.seq
                };
            }
            events.push(replayed);
        }
        let steps = Change { events, cards }.steps_back(&view.snapshot)?;
        drop(view);
        let mut last = None;
        for (_, action) in steps {
            if !last.insert(self.submit(actor, self.propose(action, Some(reason))?)?).is_accepted() {
                break;
            }
        }
        last.ok_or_else(nothing_to_undo)
    }

    fn event_named(&self, name: &str) -> Result<(&Self, Rc<Event>)> {
        // Each ledger is searched whole, so the small ones go first.
        for (ledger, id) in
            self.ledgers().skip(1).chain([self]).zip(name.trim().parse::<EventId>().ok().into_iter().cycle())
        {
            if let Some(event) = ledger.store.read()?.event_named(id)? {
                return Ok((ledger, event));
            }
        }
        let name = memcourt_core::text::excerpt(name, 80);
        Err(Error::new(
            ErrorKind::NotFound,
            format!("there is no event `{name}`; a card's history and the log give events' IDs"),
        ))
    }

    /// The caller's latest change that is still in effect, in whichever of their ledgers.
    fn last_change(&self, actor: &Actor) -> Result<(&Self, Rc<Event>)> {
        let mut latest = Vec::new();
        for ledger in self.ledgers() {
            let caller = ledger.remote()?.map_or_else(|| actor.clone(), |remote| remote.capped(actor));
            let (snapshot, mut undone) = (ledger.store.read()?, Vec::<String>::new());
            let mut seq = snapshot.head().seq;
            while seq > 1 {
                let event = snapshot.event(seq)?;
                let (envelope, change) = (&event.envelope, Change::around(&event, &snapshot)?);
                seq = change.events[0].envelope.seq - 1;
                let is_own = envelope.actor.is_person() == caller.is_person()
                    && envelope.actor.member == caller.member;
                let has_effect =
                    !change.cards.is_empty() || envelope.policy.is_some() || envelope.act == Act::Retention;
                let names_it = |reason: &String| {
                    let batch = envelope
                        .proposal
                        .as_ref()
                        .and_then(|origin| origin.batch)
                        .filter(|_| envelope.act == Act::Import);
                    change.events.iter().any(|event| reason.contains(event.id().to_string().as_str()))
                        || batch.is_some_and(|batch| reason.contains(&batch.to_string()))
                };
                match snapshot.note(&event)?.reason.filter(|reason| is_undoing(reason)) {
                    _ if undone.iter().any(names_it) => {}
                    Some(reason) => undone.push(reason),
                    None if is_own && has_effect => {
                        latest.push((ledger, event));
                        break;
                    }
                    None => {}
                }
            }
        }
        let last = latest.into_iter().max_by_key(|(_, event)| event.envelope.recorded);
        last.ok_or_else(|| Error::invalid("you have made no change here that is left to undo"))
    }
}

impl Change {
    fn around(event: &Rc<Event>, snapshot: &Snapshot) -> Result<Self> {
        // A merge's requests name its branch as their batch, and the event that closes the branch follows them.
        let group_of = |event: &Event| {
            let origin = event.envelope.proposal.as_ref()?;
            origin.batch.or(origin.branch.filter(|_| event.envelope.act == Act::Merge))
        };
        let group = group_of(event);
        // To adopt all that an import brought is another act, under the same name.
        let is_import = group
            .map(|group| snapshot.branch_events(group))
            .transpose()?
            .is_some_and(|events| events.is_empty());
        let is_part = |other: &Event| {
            group.is_some()
                && group_of(other) == group
                && (!is_import || (other.envelope.act == Act::Adopt) == (event.envelope.act == Act::Adopt))
        };
        let (mut first, mut events) = (event.envelope.seq, Vec::new());
        while first > 1 && is_part(&*snapshot.event(first - 1)?) {
            first -= 1;
        }
        let mut cards = BTreeMap::new();
        for seq in first..=snapshot.head().seq {
            let next = snapshot.event(seq)?;
            if seq > event.envelope.seq && !is_part(&next) {
                break;
            }
            for change in &next.envelope.changes {
                cards.entry(change.card).or_insert(ChangedRange { before: change.before, last: seq }).last =
                    seq;
            }
            events.push(next);
        }
        Ok(Self { events, cards })
    }

    /// Each card that is not as it was, with the action that puts it back, in order.
    fn steps_back(&self, snapshot: &Snapshot) -> Result<Vec<(Card, Action)>> {
        let mut steps = Vec::new();
        for (id, span) in &self.cards {
            let (card, before) =
                (snapshot.require(*id)?, span.before.map(|seq| snapshot.version(*id, seq)).transpose()?);
            let is_back =
                before.as_ref().map_or(card.is_withdrawn(), |before| comparable(before) == comparable(&card));
            if !is_back {
                self.require_nothing_rests_on(&card, span, snapshot)?;
                steps.push((card, before, span.last));
            }
        }
        // A card comes back only after what replaced it has gone.
        steps.sort_by_key(|(card, before, last)| {
            let comes_back = before
                .as_ref()
                .is_some_and(|before| before.state == State::Current && card.state != State::Current);
            (comes_back, card.body.motion.is_some(), std::cmp::Reverse(*last))
        });
        let step = |(card, before, _): (Card, Option<Card>, u64)| {
            let action = match before {
                _ if card.body.motion.is_some() && card.state.is_pending() => {
                    Action::Reject { card: card.id }
                }
                _ if card.body.motion.is_some() => Action::Reopen { card: card.id },
                Some(before) => Action::Import { card: Some(card.id), draft: Draft::of(&before) },
                None => Action::Import { card: Some(card.id), draft: withdrawn(&card) },
            };
            (card, action)
        };
        Ok(steps.into_iter().map(step).collect())
    }

    fn take_back(
        &self,
        service: &Service,
        actor: &Actor,
        reason: &str,
        transaction: &mut WriteTransaction,
    ) -> Result<EventView> {
        let steps = self.steps_back(transaction.snapshot())?;
        let (batch, mut last) = (memcourt_core::GroupId(crate::keys::random()?), None);
        for (card, action) in &steps {
            let mut proposal = service.propose(action.clone(), Some(reason))?;
            proposal.batch = Some(batch);
            let (entry, event) = transaction.submit(actor, proposal)?;
            let is_taken = entry
                .guard
                .as_ref()
                .is_some_and(|guard| guard.verdict != Verdict::Reject && guard.stands.is_empty());
            if !is_taken || entry.cards.iter().any(|changed| changed.version.seq == 0) {
                let is_held = entry.guard.is_some_and(|guard| guard.verdict == Verdict::Repair);
                let cause = entry.note.invalid.or(entry.note.ruling.filter(|_| !is_held));
                let cause =
                    cause.unwrap_or_else(|| "the guard would leave that for a person to review".into());
                return Err(Error::new(
                    ErrorKind::Refused,
                    format!("nothing was undone, since card {} cannot be put back: {cause}", card.id),
                ));
            }
            last = Some(event);
        }
        let last = last.ok_or_else(nothing_to_undo)?;
        let (snapshot, mut record) = (transaction.snapshot(), event_view(transaction.snapshot(), &last)?);
        let changes =
            steps.iter().map(|(card, ..)| Ok(ChangeView::new(Some(card), &snapshot.require(card.id)?)));
        record.changes = changes.collect::<Result<_>>()?;
        Ok(record)
    }

    fn require_nothing_rests_on(&self, card: &Card, span: &ChangedRange, snapshot: &Snapshot) -> Result<()> {
        let refusal = |what: String, later: &Card| {
            let error = Error::new(ErrorKind::Refused, format!("nothing was undone, since {what}"));
            Err(if later.state == State::Forgotten {
                error
            } else {
                error.then(NextStep::Undo { event: later.version.event })
            })
        };
        let left = snapshot.version(card.id, span.last)?;
        // A request that has been reopened waits just as it first did.
        let waits_again = card.body.motion.is_some() && card.state.is_pending() && left.state.is_pending();
        if card.state == State::Forgotten {
            return refusal(format!("card {} has been forgotten", card.id), card);
        } else if comparable(&left) != comparable(card) && !waits_again {
            return refusal(format!("card {} has been changed again", card.id), card);
        }
        // Nothing may be left that names a card which is withdrawn, or that replaces one which comes back.
        let kinds = if span.before.is_none() { LinkType::ALL } else { &[LinkType::Supersedes] };
        for kind in kinds {
            for other in snapshot.load(
                &Lookup::LinksTo(*kind, card.id),
                &[State::Current, State::Superseded],
                NO_LIMIT,
            )? {
                if !self.cards.contains_key(&other.id) && other.version.seq > span.last {
                    return refusal(
                        format!("card {} has since been linked to {} by `{kind}`", other.id, card.id),
                        &other,
                    );
                }
            }
        }
        Ok(())
    }
}

/// Puts back the policy or the retention rules that `event` replaced.
fn restore_setting(
    event: &Event,
    actor: &Actor,
    reason: &str,
    transaction: &mut WriteTransaction,
) -> Result<EventView> {
    require_person(actor, "undo a change of policy or retention")?;
    let (snapshot, envelope) = (transaction.snapshot(), &event.envelope);
    let reason = Some(super::transaction::fit_to_keep(reason)?);
    let (entry, is_in_force) = if envelope.act == Act::Policy {
        let earlier = snapshot.policy_events()?.into_iter().rfind(|seq| *seq < envelope.seq);
        let policy = earlier.map_or_else(|| Ok(Policy::default()), |seq| snapshot.policy_in(seq))?;
        let is_in_force = envelope.policy.is_some()
            && snapshot.policy_in(envelope.seq)?.version() == snapshot.policy()?.version();
        (judge_policy(&policy, reason, &transaction.court(actor)), is_in_force)
    } else {
        let rules_in = |seq: u64| snapshot.event(seq).map(|event| event.envelope.retention.clone());
        let (mut entry, events) = (Entry::new(Act::Retention, actor.clone()), snapshot.retention_events()?);
        let earlier = events.iter().copied().rfind(|seq| *seq < envelope.seq);
        (entry.retention, entry.note.reason) =
            (earlier.map(rules_in).transpose()?.unwrap_or_default(), reason);
        (entry, events.last().copied().map(rules_in).transpose()?.as_ref() == Some(&envelope.retention))
    };
    if !is_in_force {
        return Err(Error::new(
            ErrorKind::Refused,
            "nothing was undone, since what that event set is not in force any more",
        ));
    }
    let event = transaction.append(&entry)?;
    event_view(transaction.snapshot(), &event)
}

fn nothing_to_undo() -> Error {
    Error::invalid("that event changed no card, or has been undone already")
}
