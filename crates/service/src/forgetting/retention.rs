//! Sets the retention rules, shows what is due under them, and carries that out.

use super::erasure;
use memcourt_core::ledger::{Act, Entry};
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::retention::{RetentionRule, age_in_days};
use memcourt_core::{Action, Actor, Card, CardView, Cards, Lookup, State};
use memcourt_store::Snapshot;
use serde::Serialize;

use crate::workspace::require_person;
use crate::writing::transaction::{WriteTransaction, fit_to_keep};
use crate::{Error, Operation, Result, Service, Work};

/// One event lists all that is erased together, and must stay of a readable size.
const ERASED_TOGETHER: usize = 500;

/// The rules in force, and what they call for today.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RetentionPreview {
    pub rules: Vec<RetentionRule>,
    pub due: Vec<Due>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Due {
    /// `retire` or `forget`.
    pub act: Act,
    /// The days since the card last changed.
    pub age: u32,
    pub card: CardView,
}

/// What carrying the rules out did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RetentionReport {
    pub retired: usize,
    pub forgotten: usize,
    /// Cards that the guard kept as they were.
    pub refused: usize,
}

impl Service {
    fn stored_view(&self, card: &Card) -> CardView {
        let mut event_view = CardView::stored(card);
        card.body.statement().clone_into(&mut event_view.text);
        (event_view.abridged, event_view.private) = (card.body.is_record(), self.is_private);
        event_view
    }
}

fn rules_in(snapshot: &Snapshot) -> Result<Vec<RetentionRule>> {
    let event = snapshot.retention_events()?.pop().map(|seq| snapshot.event(seq)).transpose()?;
    Ok(event.map(|event| event.envelope.retention.clone()).unwrap_or_default())
}

pub struct ListRetentionRules;

impl Operation for ListRetentionRules {
    type Response = Vec<RetentionRule>;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<Vec<RetentionRule>> {
        rules_in(&service.store.read()?)
    }
}

/// The rules in force, and what they call for today.
pub struct ShowRetention;

impl Operation for ShowRetention {
    type Response = RetentionPreview;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<RetentionPreview> {
        let snapshot = service.store.read()?;
        let (rules, mut due) = (rules_in(&snapshot)?, Vec::new());
        for rule in &rules {
            for id in snapshot.ids(Some(&Lookup::Kind(rule.kind)), State::ALL, None, NO_LIMIT)? {
                let card = snapshot.require(id)?;
                if let Some((action, _)) = rule.due(&card, &service.local_time()) {
                    let age = age_in_days(&card, &service.local_time());
                    due.push(Due { act: action.act(), age, card: service.stored_view(&card) });
                }
            }
        }
        Ok(RetentionPreview { rules, due })
    }
}

/// Records the rule for one kind; one with no age keeps it for ever. No card changes until [`ApplyRetention`].
pub struct SetRetention {
    pub rule: RetentionRule,
    pub why: Option<String>,
}

impl Operation for SetRetention {
    type Response = ();
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<()> {
        let (rule, why) = (self.rule, self.why.as_deref());
        require_person(actor, "set retention rules")?;
        if let Some((retire, forget)) = rule.retire_after.zip(rule.forget_after).filter(|(a, b)| a >= b) {
            return Err(Error::invalid(format!(
                "a card would be forgotten after {forget} days, no later than it is retired after {retire}; lengthen the one or leave out the other"
            )));
        }
        let mut transaction = WriteTransaction::begin(service)?;
        let in_force = rules_in(transaction.snapshot())?;
        let mut rules = in_force.clone();
        rules.retain(|other| other.kind != rule.kind);
        rules.extend(rule.retire_after.or(rule.forget_after).map(|_| rule));
        rules.sort_by_key(|rule| rule.kind);
        if rules == in_force {
            return Ok(());
        }
        let mut entry = Entry::new(Act::Retention, actor.clone());
        (entry.retention, entry.note.reason) = (rules, why.map(fit_to_keep).transpose()?);
        transaction.append(&entry)?;
        transaction.commit()
    }
}

/// Retires and forgets what a preview showed and is still due, in one transaction with one purge.
pub struct ApplyRetention(pub RetentionPreview);

impl Operation for ApplyRetention {
    type Response = RetentionReport;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<RetentionReport> {
        require_person(actor, "apply retention rules")?;
        let mut transaction = WriteTransaction::begin(service)?;
        let (rules, mut report) = (rules_in(transaction.snapshot())?, RetentionReport::default());
        let mut forgetting: Vec<memcourt_core::Proposal> = Vec::new();
        for shown in &self.0.due {
            let card = transaction.snapshot().require(shown.card.id)?;
            let due = rules.iter().find_map(|rule| rule.due(&card, &service.local_time()));
            let Some((action, days)) = due.filter(|(action, _)| action.act() == shown.act) else { continue };
            let proposal =
                service.propose(action, Some(&format!("Retention rule: unchanged for {days} days.")))?;
            if shown.act == Act::Forget {
                forgetting.push(proposal);
                continue;
            }
            let (entry, _) = transaction.submit(actor, proposal)?;
            match entry.cards.iter().any(|after| after.id == card.id && after.state == State::Retired) {
                true => report.retired += 1,
                false => report.refused += 1,
            }
        }
        // Cards that fell due under one rule share one reason, and so one event.
        let by_rule = forgetting.chunk_by(|a, b| a.reason == b.reason);
        for together in by_rule.flat_map(|due| due.chunks(ERASED_TOGETHER)) {
            let (mut cards, reason) =
                (together.iter().filter_map(|proposal| proposal.action.target()), together[0].reason.clone());
            let Some(card) = cards.next() else { continue };
            let action = Action::Forget { card, others: cards.collect(), reasons: Vec::new() };
            let mut entry = transaction.judge(actor, service.propose(action, None)?)?;
            entry.note.reason = reason;
            erasure::plan(&mut entry, &[], transaction.snapshot(), service)?;
            transaction.append(&entry)?;
            *(if entry.cards.is_empty() { &mut report.refused } else { &mut report.forgotten }) +=
                together.len();
        }
        transaction.commit()?;
        if report.forgotten > 0 {
            service.erase_from_copies()?;
        }
        Ok(report)
    }
}
