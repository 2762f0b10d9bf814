//! Each stage, run on what the stages before it leave.

mod fake_memory;

use fake_memory::FakeMemory;
use jiff::civil::date;

use super::candidates::{Disposition, Role};
use super::*;
use crate::{Authority, CardView, Kind, LinkType, ReadError, State};

const QUESTION: &str = "what now?";

fn retrieved(memory: &FakeMemory, question: &str) -> Candidates {
    let mut candidates = Candidates::default();
    retrieve::retrieve(&mut candidates, question, memory).unwrap();
    candidates
}

fn expanded(memory: &FakeMemory) -> Candidates {
    let mut candidates = retrieved(memory, QUESTION);
    expand::expand(&mut candidates, memory).unwrap();
    candidates
}

fn dated(memory: &FakeMemory) -> Candidates {
    let mut candidates = expanded(memory);
    states::apply(&mut candidates, memory).unwrap();
    candidates
}

fn suppressed(memory: &FakeMemory) -> Candidates {
    let mut candidates = dated(memory);
    suppress::suppress(&mut candidates, memory).unwrap();
    candidates
}

fn settled(memory: &FakeMemory) -> settle::Settlement {
    settle::settle(&mut suppressed(memory), memory)
}

fn packet(memory: &FakeMemory, budget: usize) -> Packet {
    resolve(&Query { question: QUESTION, budget, explain: true }, memory).unwrap()
}

fn role(candidates: &Candidates, id: CardId) -> Option<Role> {
    candidates.get(id).map(|entry| entry.role)
}

fn fate(candidates: &Candidates, id: CardId) -> Disposition {
    candidates.get(id).unwrap().fate.clone()
}

fn ids(cards: &[CardView]) -> Vec<CardId> {
    cards.iter().map(|card| card.id).collect()
}

#[test]
fn validate_refuses_a_current_card_that_a_current_card_supersedes() {
    let mut memory = FakeMemory::default();
    let old = memory.plain("old");
    let new = memory.linked("new", State::Current, LinkType::Supersedes, old);
    let mut candidates = expanded(memory.finds(&[(old, 0.6), (new, 0.6)]));
    assert!(matches!(
        validate::validate(&mut candidates, jiff::civil::Date::MAX),
        Err(ReadError::Damaged(_))
    ));
}

#[test]
fn retrieve_gives_each_match_the_role_that_its_fit_allows() {
    let mut memory = FakeMemory::default();
    let [good, lesser, doubtful, poor] = ["a", "b", "c", "d"].map(|text| memory.plain(text));
    let candidates =
        retrieved(memory.finds(&[(good, 0.6), (lesser, 0.3), (doubtful, 0.2), (poor, 0.1)]), QUESTION);
    let roles = [good, lesser, doubtful, poor].map(|id| role(&candidates, id));
    assert_eq!(roles, [Some(Role::Candidate), Some(Role::Related), Some(Role::Related), Some(Role::Related)]);
    assert!(matches!(
        [doubtful, poor].map(|id| fate(&candidates, id)),
        [Disposition::Related(_), Disposition::Distant(_)]
    ));
}

#[test]
fn retrieve_takes_a_topic_or_an_id_as_named() {
    let mut memory = FakeMemory::default();
    let card = memory.on_topic("anything", |_| {});
    for question in ["THE  Topic", card.as_str()] {
        assert_eq!(role(&retrieved(&memory, question), card), Some(Role::Candidate));
    }
}

#[test]
fn expand_follows_supersession_amendments_and_principles_to_their_end() {
    let mut memory = FakeMemory::default();
    let first = memory.add("first", |card| card.state = State::Superseded);
    let second = memory.linked("second", State::Superseded, LinkType::Supersedes, first);
    let root = memory.add("root principle", |card| card.kind = Kind::Principle);
    let near = memory.linked("near principle", State::Current, LinkType::GovernedBy, root);
    let third = memory.add("third", |card| {
        card.add_link(LinkType::Supersedes, second);
        card.add_link(LinkType::GovernedBy, near);
    });
    let amendment = memory.linked("amendment", State::Current, LinkType::Amends, third);
    let candidates = expanded(memory.finds(&[(first, 0.6)]));
    let roles = [third, amendment, near, root, second].map(|id| role(&candidates, id).unwrap());
    assert_eq!(roles, [Role::Candidate, Role::Companion, Role::Governing, Role::Governing, Role::Context]);
}

#[test]
fn state_rules_apply_dates_and_mark_what_is_stale() {
    let mut memory = FakeMemory::default();
    let expired = memory.add("a", |card| card.body_mut().valid_until = Some(date(2030, 6, 14)));
    let last_day = memory.add("b", |card| card.body_mut().valid_until = Some(date(2030, 6, 15)));
    let early = memory.add("c", |card| card.body_mut().valid_from = Some(date(2030, 6, 16)));
    let digest = memory.linked("d", State::Current, LinkType::DerivedFrom, expired);
    let slide = memory.linked("e", State::Current, LinkType::DerivedFrom, digest);
    let candidates = dated(memory.finds(&[expired, last_day, early, slide].map(|id| (id, 0.6))));
    assert_eq!(fate(&candidates, expired), Disposition::Suppressed("expired after 2030-06-14".into()));
    assert_eq!(fate(&candidates, early), Disposition::Suppressed("does not hold until 2030-06-16".into()));
    assert_eq!(fate(&candidates, last_day), Disposition::InPlay);
    let cautions = &candidates.get(slide).unwrap().view.as_ref().unwrap().cautions;
    assert_eq!(cautions, &[format!("derived from card {expired}, which has expired")]);
}

#[test]
fn suppress_gives_each_card_its_reason_and_replacement() {
    let mut memory = FakeMemory::default();
    let chosen = memory.on_topic("chosen", |_| {});
    let lost = memory.on_topic("lost", |card| {
        (card.state, card.body_mut().rationale) = (State::Rejected, Some("too slow".into()))
    });
    let pending = memory.add("pending", |card| {
        (card.state, card.authority) = (State::Proposed, Authority::Agent);
        card.add_link(LinkType::Supersedes, chosen);
    });
    let candidates = suppressed(memory.finds(&[(chosen, 0.6)]));
    assert_eq!(
        fate(&candidates, lost),
        Disposition::Suppressed(format!("rejected in favour of {chosen}: too slow"))
    );
    assert_eq!(
        fate(&candidates, pending),
        Disposition::Suppressed(format!("only proposed by an agent, and not adopted; it contests {chosen}"))
    );
}

#[test]
fn settle_compares_authority_before_priority_and_never_age() {
    let mut memory = FakeMemory::default();
    let primary = memory.on_topic("one", |_| {});
    let summary = memory.on_topic("two", |card| (card.authority, card.priority) = (Authority::Summary, 99));
    assert_eq!(settled(memory.finds(&[(summary, 0.6)])).selected, [primary]);

    let newer = memory.on_topic("three", |_| {});
    let finding = settled(memory.finds(&[(newer, 0.6)]));
    assert_eq!(
        (finding.status, finding.selected, finding.conflicts),
        (Status::Conflict, vec![], vec![vec![newer, primary]])
    );

    let urgent = memory.on_topic("four", |card| card.priority = 1);
    assert_eq!(settled(memory.finds(&[(newer, 0.6)])).selected, [urgent]);
}

#[test]
fn settle_puts_no_agents_card_before_a_persons_however_well_it_matches() {
    let mut memory = FakeMemory::default();
    let persons = memory.plain("one");
    let agents = memory.add("two", |card| card.authority = Authority::Agent);
    let alone = packet(memory.finds(&[(persons, 0.4)]), DEFAULT_BUDGET);
    let beside = packet(memory.finds(&[(agents, 0.9), (persons, 0.4)]), DEFAULT_BUDGET);
    assert_eq!((ids(&beside.selected), beside.answer), (vec![persons, agents], alone.answer));
    assert!(packet(memory.finds(&[(agents, 0.9)]), DEFAULT_BUDGET).answer.ends_with(", unconfirmed]"));
}

#[test]
fn settle_leaves_an_agents_card_standing_when_a_person_rejects_its_rival() {
    let mut memory = FakeMemory::default();
    let survivor = memory.add("The timeout is 30 s", |card| card.authority = Authority::Agent);
    let rejected = memory.add("The timeout is 60 s", |card| {
        (card.authority, card.standing, card.state) = (Authority::Agent, Authority::Primary, State::Rejected);
    });
    assert_eq!(settled(memory.finds(&[(rejected, 0.6)])).selected, [survivor]);
}

#[test]
fn settle_puts_a_source_before_its_summary() {
    let mut memory = FakeMemory::default();
    let source = memory.plain("source");
    let summary = memory.linked("summary", State::Current, LinkType::DerivedFrom, source);
    assert_eq!(settled(memory.finds(&[(summary, 0.6), (source, 0.55)])).selected, [source, summary]);
}

#[test]
fn bound_takes_principles_before_history_and_counts_the_rest() {
    let mut memory = FakeMemory::default();
    let principle = memory.add("principle", |card| card.kind = Kind::Principle);
    for number in 0..5 {
        memory.on_topic(&format!("earlier {number}"), |card| card.state = State::Retired);
    }
    let current = memory.on_topic("current", |card| card.add_link(LinkType::GovernedBy, principle));
    let small = packet(memory.finds(&[(current, 0.6)]), 1_400);
    assert_eq!((ids(&small.selected), ids(&small.principles)), (vec![current], vec![principle]));
    assert_eq!((small.coverage.complete, small.coverage.omitted + small.suppressed.len()), (false, 5));
    assert!(serde_json::to_string(&Packet { stages: None, ..small }).unwrap().len() <= 1_400);
}

#[test]
fn bound_never_cuts_a_conflict_to_one_side_or_a_card_from_its_amendment() {
    let mut memory = FakeMemory::default();
    let [one, _] = ["one", "two"].map(|text| memory.on_topic(text, |_| {}));
    assert_eq!(packet(memory.finds(&[(one, 0.6)]), 1).conflicts[0].len(), 2);

    let older = memory.plain("older");
    let newer = memory.linked("newer", State::Current, LinkType::Amends, older);
    assert_eq!(ids(&packet(memory.finds(&[(older, 0.6)]), 1).selected), [older, newer]);
}

#[test]
fn answer_cites_its_cards_or_says_why_it_stops() {
    let mut memory = FakeMemory::default();
    let (held, retired) =
        (memory.plain("It holds."), memory.add("It held.", |card| card.state = State::Retired));
    let said = |packet: Packet| (packet.status, packet.answer, packet.stages.unwrap().len());
    assert_eq!(
        said(packet(memory.finds(&[(held, 0.6)]), DEFAULT_BUDGET)),
        (Status::Answered, format!("It holds. [{held}]"), 8)
    );
    let stop = format!("Nothing current answers this. “It held.” [{retired}]: retired");
    assert_eq!(said(packet(memory.finds(&[(retired, 0.6)]), DEFAULT_BUDGET)), (Status::NotCurrent, stop, 8));
    assert_eq!(
        said(packet(memory.finds(&[]), DEFAULT_BUDGET)),
        (Status::Unknown, "Nothing on record answers this.".into(), 8)
    );
}

#[test]
fn an_old_card_is_never_given_alone_however_unsure_the_likeness() {
    let mut memory = FakeMemory::default();
    let [old, new] = ["old", "new"].map(|text| memory.plain(text));
    let mut asked = |likelihood, matches: &[(CardId, f32)]| {
        memory.alike = vec![([old, new], likelihood)];
        let packet = packet(memory.finds(matches), DEFAULT_BUDGET);
        (ids(&packet.selected), ids(&packet.later), ids(&packet.conflicts.concat()))
    };
    assert_eq!(asked(Likelihood::Likely, &[(old, 0.6)]), (vec![], vec![], vec![new, old]));
    assert_eq!(asked(Likelihood::Plausible, &[(old, 0.6), (new, 0.5)]), (vec![], vec![], vec![new, old]));
    assert_eq!(asked(Likelihood::Plausible, &[(old, 0.6)]), (vec![old], vec![new], vec![]));
    assert_eq!(asked(Likelihood::Possible, &[(new, 0.6)]), (vec![new], vec![], vec![]));
    assert_eq!(asked(Likelihood::Unlikely, &[(old, 0.6)]), (vec![old], vec![], vec![]));
}

#[test]
fn a_persons_card_outranks_an_agents_that_is_like_it_or_comes_with_it() {
    let mut memory = FakeMemory::default();
    let (persons, agents) =
        (memory.plain("one"), memory.add("two", |card| card.authority = Authority::Agent));
    memory.alike = vec![([persons, agents], Likelihood::Likely)];
    assert_eq!(ids(&packet(memory.finds(&[(agents, 0.9)]), DEFAULT_BUDGET).selected), [persons]);
    memory.alike = vec![([persons, agents], Likelihood::Possible)];
    assert_eq!(ids(&packet(&memory, DEFAULT_BUDGET).related), [persons]);
}

#[test]
fn a_doubt_gives_the_closest_as_they_now_stand_and_the_principles_that_bear_on_it() {
    let mut memory = FakeMemory::default();
    let old = memory.add("old", |card| card.state = State::Superseded);
    let new = memory.linked("new", State::Current, LinkType::Supersedes, old);
    let (far, principle) = (memory.plain("far"), memory.add("principle", |card| card.kind = Kind::Principle));
    let packet = packet(memory.finds(&[(old, 0.25), (principle, 0.2), (far, 0.1)]), DEFAULT_BUDGET);
    assert_eq!(
        (packet.status, ids(&packet.related), ids(&packet.principles)),
        (Status::Unknown, vec![new, far], vec![principle])
    );
    assert!(packet.answer.starts_with("Not sure. The closest on record:\n“new”"), "{}", packet.answer);
}
