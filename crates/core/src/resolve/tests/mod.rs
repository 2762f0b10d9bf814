//! Each stage, run on what the stages before it leave.

mod shelf;

use jiff::civil::date;
use shelf::Shelf;

use super::candidates::{Fate, Role};
use super::*;
use crate::{Authority, CardView, Kind, LinkType, ReadError, State};

const QUESTION: &str = "what now?";

fn retrieved(shelf: &Shelf, question: &str) -> Candidates {
    let mut candidates = Candidates::default();
    retrieve::retrieve(&mut candidates, question, shelf).unwrap();
    candidates
}

fn expanded(shelf: &Shelf) -> Candidates {
    let mut candidates = retrieved(shelf, QUESTION);
    expand::expand(&mut candidates, shelf).unwrap();
    candidates
}

fn dated(shelf: &Shelf) -> Candidates {
    let mut candidates = expanded(shelf);
    states::apply(&mut candidates, shelf).unwrap();
    candidates
}

fn suppressed(shelf: &Shelf) -> Candidates {
    let mut candidates = dated(shelf);
    suppress::suppress(&mut candidates, shelf).unwrap();
    candidates
}

fn settled(shelf: &Shelf) -> settle::Finding {
    settle::settle(&mut suppressed(shelf), shelf)
}

fn packet(shelf: &Shelf, budget: usize) -> Packet {
    resolve(&Query { question: QUESTION, budget, explain: true }, shelf).unwrap()
}

fn role(candidates: &Candidates, id: CardId) -> Option<Role> {
    candidates.get(id).map(|entry| entry.role)
}

fn fate(candidates: &Candidates, id: CardId) -> Fate {
    candidates.get(id).unwrap().fate.clone()
}

fn ids(cards: &[CardView]) -> Vec<CardId> {
    cards.iter().map(|card| card.id).collect()
}

#[test]
fn validate_refuses_a_current_card_that_a_current_card_supersedes() {
    let mut shelf = Shelf::default();
    let old = shelf.plain("old");
    let new = shelf.linked("new", State::Current, LinkType::Supersedes, old);
    let mut candidates = expanded(shelf.finds(&[(old, 0.6), (new, 0.6)]));
    assert!(matches!(
        validate::validate(&mut candidates, jiff::civil::Date::MAX),
        Err(ReadError::Damaged(_))
    ));
}

#[test]
fn retrieve_gives_each_match_the_role_that_its_fit_allows() {
    let mut shelf = Shelf::default();
    let [good, lesser, doubtful, poor] = ["a", "b", "c", "d"].map(|text| shelf.plain(text));
    let candidates =
        retrieved(shelf.finds(&[(good, 0.6), (lesser, 0.3), (doubtful, 0.2), (poor, 0.1)]), QUESTION);
    let roles = [good, lesser, doubtful, poor].map(|id| role(&candidates, id));
    assert_eq!(roles, [Some(Role::Candidate), Some(Role::Related), Some(Role::Related), None]);
    assert_eq!(fate(&candidates, doubtful), Fate::Related("is about something else".into()));
}

#[test]
fn retrieve_takes_a_topic_or_an_id_as_named() {
    let mut shelf = Shelf::default();
    let card = shelf.on_topic("anything", |_| {});
    for question in ["THE  Topic", card.as_str()] {
        assert_eq!(role(&retrieved(&shelf, question), card), Some(Role::Candidate));
    }
}

#[test]
fn expand_follows_supersession_amendments_and_principles_to_their_end() {
    let mut shelf = Shelf::default();
    let first = shelf.add("first", |card| card.state = State::Superseded);
    let second = shelf.linked("second", State::Superseded, LinkType::Supersedes, first);
    let root = shelf.add("root principle", |card| card.kind = Kind::Principle);
    let near = shelf.linked("near principle", State::Current, LinkType::GovernedBy, root);
    let third = shelf.add("third", |card| {
        card.add_link(LinkType::Supersedes, second);
        card.add_link(LinkType::GovernedBy, near);
    });
    let amendment = shelf.linked("amendment", State::Current, LinkType::Amends, third);
    let candidates = expanded(shelf.finds(&[(first, 0.6)]));
    let roles = [third, amendment, near, root, second].map(|id| role(&candidates, id).unwrap());
    assert_eq!(roles, [Role::Candidate, Role::Companion, Role::Governing, Role::Governing, Role::Context]);
}

#[test]
fn state_rules_apply_dates_and_mark_what_is_stale() {
    let mut shelf = Shelf::default();
    let expired = shelf.add("a", |card| card.body_mut().valid_until = Some(date(2030, 6, 14)));
    let last_day = shelf.add("b", |card| card.body_mut().valid_until = Some(date(2030, 6, 15)));
    let early = shelf.add("c", |card| card.body_mut().valid_from = Some(date(2030, 6, 16)));
    let digest = shelf.linked("d", State::Current, LinkType::DerivedFrom, expired);
    let slide = shelf.linked("e", State::Current, LinkType::DerivedFrom, digest);
    let candidates = dated(shelf.finds(&[expired, last_day, early, slide].map(|id| (id, 0.6))));
    assert_eq!(fate(&candidates, expired), Fate::Suppressed("expired after 2030-06-14".into()));
    assert_eq!(fate(&candidates, early), Fate::Suppressed("does not hold until 2030-06-16".into()));
    assert_eq!(fate(&candidates, last_day), Fate::InPlay);
    let cautions = &candidates.get(slide).unwrap().view.as_ref().unwrap().cautions;
    assert_eq!(cautions, &[format!("derived from card {expired}, which has expired")]);
}

#[test]
fn suppress_gives_each_card_its_reason_and_replacement() {
    let mut shelf = Shelf::default();
    let chosen = shelf.on_topic("chosen", |_| {});
    let lost = shelf.on_topic("lost", |card| {
        (card.state, card.body_mut().rationale) = (State::Rejected, Some("too slow".into()))
    });
    let pending = shelf.add("pending", |card| {
        (card.state, card.authority) = (State::Proposed, Authority::Agent);
        card.add_link(LinkType::Supersedes, chosen);
    });
    let candidates = suppressed(shelf.finds(&[(chosen, 0.6)]));
    assert_eq!(
        fate(&candidates, lost),
        Fate::Suppressed(format!("rejected in favour of {chosen}: too slow"))
    );
    assert_eq!(
        fate(&candidates, pending),
        Fate::Suppressed(format!("only proposed by an agent, and not adopted; it contests {chosen}"))
    );
}

#[test]
fn settle_compares_authority_before_priority_and_never_age() {
    let mut shelf = Shelf::default();
    let primary = shelf.on_topic("one", |_| {});
    let summary = shelf.on_topic("two", |card| (card.authority, card.priority) = (Authority::Summary, 99));
    assert_eq!(settled(shelf.finds(&[(summary, 0.6)])).selected, [primary]);

    let newer = shelf.on_topic("three", |_| {});
    let finding = settled(shelf.finds(&[(newer, 0.6)]));
    assert_eq!(
        (finding.status, finding.selected, finding.conflicts),
        (Status::Conflict, vec![], vec![vec![newer, primary]])
    );

    let urgent = shelf.on_topic("four", |card| card.priority = 1);
    assert_eq!(settled(shelf.finds(&[(newer, 0.6)])).selected, [urgent]);
}

#[test]
fn settle_puts_no_agents_card_before_a_persons_however_well_it_matches() {
    let mut shelf = Shelf::default();
    let persons = shelf.plain("one");
    let agents = shelf.add("two", |card| card.authority = Authority::Agent);
    let alone = packet(shelf.finds(&[(persons, 0.4)]), DEFAULT_BUDGET);
    let beside = packet(shelf.finds(&[(agents, 0.9), (persons, 0.4)]), DEFAULT_BUDGET);
    assert_eq!((ids(&beside.selected), beside.answer), (vec![persons, agents], alone.answer));
    assert!(packet(shelf.finds(&[(agents, 0.9)]), DEFAULT_BUDGET).answer.ends_with(", unconfirmed]"));
}

#[test]
fn settle_leaves_an_agents_card_standing_when_a_person_rejects_its_rival() {
    let mut shelf = Shelf::default();
    let survivor = shelf.add("The timeout is 30 s", |card| card.authority = Authority::Agent);
    let rejected = shelf.add("The timeout is 60 s", |card| {
        (card.authority, card.standing, card.state) = (Authority::Agent, Authority::Primary, State::Rejected);
    });
    assert_eq!(settled(shelf.finds(&[(rejected, 0.6)])).selected, [survivor]);
}

#[test]
fn settle_puts_a_source_before_its_summary() {
    let mut shelf = Shelf::default();
    let source = shelf.plain("source");
    let summary = shelf.linked("summary", State::Current, LinkType::DerivedFrom, source);
    assert_eq!(settled(shelf.finds(&[(summary, 0.6), (source, 0.55)])).selected, [source, summary]);
}

#[test]
fn bound_takes_principles_before_history_and_counts_the_rest() {
    let mut shelf = Shelf::default();
    let principle = shelf.add("principle", |card| card.kind = Kind::Principle);
    for number in 0..5 {
        shelf.on_topic(&format!("earlier {number}"), |card| card.state = State::Retired);
    }
    let current = shelf.on_topic("current", |card| card.add_link(LinkType::GovernedBy, principle));
    let small = packet(shelf.finds(&[(current, 0.6)]), 1_400);
    assert_eq!((ids(&small.selected), ids(&small.principles)), (vec![current], vec![principle]));
    assert_eq!((small.coverage.complete, small.coverage.omitted + small.suppressed.len()), (false, 5));
    assert!(serde_json::to_string(&Packet { stages: None, ..small }).unwrap().len() <= 1_400);
}

#[test]
fn bound_never_cuts_a_conflict_to_one_side_or_a_card_from_its_amendment() {
    let mut shelf = Shelf::default();
    let [one, _] = ["one", "two"].map(|text| shelf.on_topic(text, |_| {}));
    assert_eq!(packet(shelf.finds(&[(one, 0.6)]), 1).conflicts[0].len(), 2);

    let older = shelf.plain("older");
    let newer = shelf.linked("newer", State::Current, LinkType::Amends, older);
    assert_eq!(ids(&packet(shelf.finds(&[(older, 0.6)]), 1).selected), [older, newer]);
}

#[test]
fn answer_cites_its_cards_or_says_why_it_stops() {
    let mut shelf = Shelf::default();
    let (held, retired) =
        (shelf.plain("It holds."), shelf.add("It held.", |card| card.state = State::Retired));
    let said = |packet: Packet| (packet.status, packet.answer, packet.stages.unwrap().len());
    assert_eq!(
        said(packet(shelf.finds(&[(held, 0.6)]), DEFAULT_BUDGET)),
        (Status::Answered, format!("It holds. [{held}]"), 8)
    );
    let stop = format!("Nothing current answers this. “It held.” [{retired}]: retired");
    assert_eq!(said(packet(shelf.finds(&[(retired, 0.6)]), DEFAULT_BUDGET)), (Status::NotCurrent, stop, 8));
    assert_eq!(
        said(packet(shelf.finds(&[]), DEFAULT_BUDGET)),
        (Status::Unknown, "Nothing on record answers this.".into(), 8)
    );
}
