//! What is answered, whatever was written.

use crate::support::cards;
use memcourt_core::resolve::{Packet, Status};
use memcourt_core::{Action, Authority, CardId, CardView, Draft, LinkType, State};
use memcourt_service::Service;
use proptest::prelude::*;

use super::ANYONE;
use super::history::{History, SUBJECTS, answers, check, steps};

fn ids(cards: &[CardView]) -> Vec<CardId> {
    cards.iter().map(|card| card.id).collect()
}

/// Whether the two give different answers on one topic, with no link that explains it.
fn are_rivals(a: &CardView, b: &CardView) -> bool {
    let amends = |a: &CardView, b: &CardView| {
        a.links.iter().any(|link| link.kind == LinkType::Amends && link.to == b.id)
    };
    a.topic.is_some()
        && a.topic == b.topic
        && a.text != b.text
        && a.kind.competes()
        && b.kind.competes()
        && !amends(a, b)
        && !amends(b, a)
}

#[test]
fn only_what_is_current_answers_and_authority_comes_before_priority() {
    check(30, steps(ANYONE, 40), |steps| {
        let mut history = History::of(&[]);
        for some in steps.chunks(5) {
            some.iter().for_each(|step| drop(history.take(step)));
            let mut holding = cards(&history.service);
            let today = history.service.today();
            holding.retain(|card| {
                card.state == State::Current && card.valid_until.is_none_or(|end| today <= end)
            });
            for packet in answers(&history.service) {
                assert_eq!(packet.selected.is_empty(), packet.status != Status::Answered);
                for given in
                    packet.selected.iter().chain(&packet.principles).chain(packet.conflicts.iter().flatten())
                {
                    assert!(ids(&holding).contains(&given.id), "{} does not hold", given.id);
                }
                let Some(first) = packet.selected.first() else { continue };
                // The higher rival may itself have lost to a third card, which agrees with the first.
                let best = holding.iter().filter(|card| card.topic == first.topic && card.text == first.text);
                let backing = best.map(|card| card.authority).max().unwrap();
                let higher = holding.iter().find(|card| are_rivals(card, first) && card.authority > backing);
                assert_eq!(higher.map(|card| card.id), None, "{} answers", first.id);
            }
        }
    });
}

#[test]
fn reopening_changes_no_answer() {
    // A stop's wording names the state of the card that it is about, which does change.
    let given = |packet: Packet| (packet.status, ids(&packet.selected));
    check(24, steps(ANYONE, 30), |steps| {
        let mut history = History::of(&steps);
        let before = answers(&history.service).map(given);
        for card in cards(&history.service).iter().filter(|card| card.state.is_closed()) {
            let ruling = history.submit(Authority::Primary, Action::Reopen { card: card.id });
            assert_eq!(ruling.card.unwrap().state, State::Reconsidering);
            assert_eq!(answers(&history.service).map(given), before);
        }
    });
}

#[test]
fn agents_change_neither_a_persons_cards_nor_the_answers_from_them() {
    let said = |service: &Service| {
        answers(service)
            .map(|packet| (packet.status, packet.selected.first().map(|card| card.id), packet.answer))
    };
    let decided = prop::array::uniform3((0..2_usize, any::<bool>(), prop::sample::select(State::ALL)));
    check(24, (decided, steps(&[Authority::Agent], 30)), |(decided, steps)| {
        let mut history = History::of(&[]);
        for ((topic, _, texts), (chosen, has_topic, other_state)) in SUBJECTS.iter().zip(decided) {
            let draft = |text: &str, state| {
                let mut draft = Draft { state, ..Draft::new(text) };
                draft.body.topic = has_topic.then(|| topic.to_string());
                draft
            };
            history.submit(
                Authority::Primary,
                Action::Import { card: None, draft: draft(texts[1 - chosen], other_state) },
            );
            history
                .submit(Authority::Primary, Action::Remember { draft: draft(texts[chosen], State::Current) });
        }
        let (theirs, before) = (cards(&history.service), said(&history.service));
        assert!(before.iter().all(|(status, ..)| matches!(status, Status::Answered | Status::Conflict)));
        for step in &steps {
            if !history.take(step).record.changes.is_empty() {
                assert_eq!(said(&history.service), before);
                assert_eq!(cards(&history.service)[..theirs.len()], theirs);
            }
        }
    });
}
