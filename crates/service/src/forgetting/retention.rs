//! Sets the retention rules, shows what is due under them, and carries that out.

use memcourt_core::ledger::{Act, Entry};
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::retention::{RetentionRule, age_in_days};
use memcourt_core::{Action, Actor, Card, CardView, Cards, Lookup, State};
use memcourt_store::Snapshot;
use serde::Serialize;

use crate::branches::fit_to_keep;
use crate::workspace::require_person;
use crate::writing::submit::WriteTransaction;
use crate::{Error, Result, Service};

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
    /// Changes nothing.
    pub fn retention(&self) -> Result<RetentionPreview> {
        let snapshot = self.store.read()?;
        let (rules, mut due) = (rules_in(&snapshot)?, Vec::new());
        for rule in &rules {
            for id in snapshot.ids(Some(&Lookup::Kind(rule.kind)), State::ALL, None, NO_LIMIT)? {
                let card = snapshot.require(id)?;
                if let Some((action, _)) = rule.due(&card, &self.local_time()) {
                    let age = age_in_days(&card, &self.local_time());
                    due.push(Due { act: action.act(), age, card: self.stored_view(&card) });
                }
            }
        }
        Ok(RetentionPreview { rules, due })
    }

    /// Records the rule for one kind; one with no age keeps it for ever. No card changes
    /// until [`Service::apply_retention`].
    pub fn set_retention(&self, actor: &Actor, rule: RetentionRule, why: Option<&str>) -> Result<()> {
        require_person(actor, "set retention rules")?;
        if let Some((retire, forget)) = rule.retire_after.zip(rule.forget_after).filter(|(a, b)| a >= b) {
            return Err(Error::invalid(format!(
                "a card would be forgotten after {forget} days, no later than it is retired after {retire}; lengthen the one or leave out the other"
            )));
        }
        let mut transaction = WriteTransaction::begin(self)?;
        let in_force = rules_in(transaction.writer.snapshot())?;
        let mut rules = in_force.clone();
        rules.retain(|other| other.kind != rule.kind);
        rules.extend(rule.retire_after.or(rule.forget_after).map(|_| rule));
        rules.sort_by_key(|rule| rule.kind);
        if rules == in_force {
            return Ok(());
        }
        let mut entry = Entry::new(Act::Retention, actor.clone());
        (entry.retention, entry.note.reason) = (rules, why.map(fit_to_keep).transpose()?);
        transaction.writer.append(&entry, self.stamp()?)?;
        transaction.writer.commit()
    }

    /// Retires and forgets what a preview showed and is still due, in one transaction with one purge.
    pub fn apply_retention(&self, actor: &Actor, preview: &RetentionPreview) -> Result<RetentionReport> {
        require_person(actor, "apply retention rules")?;
        let mut transaction = WriteTransaction::begin(self)?;
        let (rules, mut sweep) = (rules_in(transaction.writer.snapshot())?, RetentionReport::default());
        let mut forgetting: Vec<memcourt_core::Proposal> = Vec::new();
        for shown in &preview.due {
            let card = transaction.writer.snapshot().require(shown.card.id)?;
            let due = rules.iter().find_map(|rule| rule.due(&card, &self.local_time()));
            let Some((action, days)) = due.filter(|(action, _)| action.act() == shown.act) else { continue };
            let proposal =
                self.propose(action, Some(&format!("Retention rule: unchanged for {days} days.")))?;
            if shown.act == Act::Forget {
                forgetting.push(proposal);
                continue;
            }
            let (entry, _) = transaction.rule(actor, proposal)?;
            match entry.cards.iter().any(|after| after.id == card.id && after.state == State::Retired) {
                true => sweep.retired += 1,
                false => sweep.refused += 1,
            }
        }
        // Cards that fell due under one rule share one reason, and so one event.
        let by_rule = forgetting.chunk_by(|a, b| a.reason == b.reason);
        for together in by_rule.flat_map(|due| due.chunks(ERASED_TOGETHER)) {
            let (mut cards, reason) =
                (together.iter().filter_map(|proposal| proposal.action.target()), together[0].reason.clone());
            let Some(card) = cards.next() else { continue };
            let action = Action::Forget { card, others: cards.collect(), reasons: Vec::new() };
            let mut entry = transaction.judge(actor, self.propose(action, None)?)?;
            entry.note.reason = reason;
            transaction.plan_erasure(&mut entry, &[])?;
            transaction.writer.append(&entry, self.stamp()?)?;
            *(if entry.cards.is_empty() { &mut sweep.refused } else { &mut sweep.forgotten }) +=
                together.len();
        }
        transaction.writer.commit()?;
        if sweep.forgotten > 0 {
            self.erase_from_copies()?;
        }
        Ok(sweep)
    }

    fn stored_view(&self, card: &Card) -> CardView {
        let mut event_view = CardView::stored(card);
        card.body.statement().clone_into(&mut event_view.text);
        (event_view.abridged, event_view.private) = (card.body.is_record(), self.is_private);
        event_view
    }
}

fn rules_in(snapshot: &Snapshot) -> Result<Vec<RetentionRule>> {
    let event = snapshot.retention_event()?.map(|seq| snapshot.event(seq)).transpose()?;
    Ok(event.map(|event| event.envelope.retention.clone()).unwrap_or_default())
}
