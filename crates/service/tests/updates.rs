//! A fact changes, and both versions stay readable with their standing.

use memcourt_core::resolve::Status;
use memcourt_core::{Kind, State};
use memcourt_service::Remember;

use crate::support::{ask, cards, memory_of, remember, run, show};

#[test]
fn one_pattern_of_update_ends_alike_for_every_attribute() {
    let service = memory_of(&[]);
    for (attribute, old, new) in [
        ("address", "Elm Street", "Oak Road"),
        ("project", "Apollo", "Borealis"),
        ("team", "platform", "payments"),
        ("manager", "Lee", "Kim"),
        ("title", "engineer", "director"),
        ("employer", "Acme", "Globex"),
        ("timezone", "Lisbon", "Tokyo"),
        ("editor", "Vim", "Emacs"),
        ("salary", "$50,000", "$60,000"),
        ("office", "Berlin", "Madrid"),
    ] {
        for person in ["Dana", "Ravi"] {
            let first = remember(&service, Remember::new(format!("{person}'s {attribute} is {old}")));
            let ruling = run(&service, Remember::new(format!("{person}'s {attribute} is {new}")));
            let sides = Vec::from_iter(ruling.conflicts.iter().flatten().map(|card| card.id));
            assert_eq!(sides, [ruling.card.unwrap().id, first.id], "{attribute}");
        }
    }
}

#[test]
fn unlinked_contradictions_stop_and_different_things_do_not() {
    let service = memory_of(&[]);
    let conflicts = |text| run(&service, Remember::new(text)).conflicts.len();
    for text in [
        "Room 12 seats 8",
        "Room 14 seats 30",
        "The API uses Postgres",
        "The API uses Redis for caching",
        "The timeout is 30 s",
    ] {
        assert_eq!(conflicts(text), 0, "{text}");
    }
    assert_eq!(conflicts("The timeout is 60 s"), 1);
    assert_eq!(ask(&service, "What is the timeout?").status, Status::Conflict);
}

#[test]
fn a_reused_title_replaces_nothing() {
    let service = memory_of(&[]);
    for text in ["We painted the fence", "We mended the gate"] {
        remember(
            &service,
            Remember { title: Some("Monday".into()), kind: Some(Kind::Note), ..Remember::new(text) },
        );
    }
    assert_eq!(Vec::from_iter(cards(&service).iter().map(|card| card.state)), [State::Current; 2]);
}

#[test]
fn each_card_of_a_chain_shows_its_state_and_both_neighbours() {
    let service = memory_of(&["Meet at the mill"]);
    let replace = |old: memcourt_core::CardId, text| {
        remember(&service, Remember { supersedes: vec![old.to_string()], ..Remember::new(text) }).id
    };
    let a = cards(&service)[0].id;
    let b = replace(a, "Meet at the quay");
    let c = replace(b, "Meet at the hall");
    for (id, expected) in [
        (a, (State::Superseded, vec![], vec![b])),
        (b, (State::Superseded, vec![a], vec![c])),
        (c, (State::Current, vec![b], vec![])),
    ] {
        let card = show(&service, id);
        assert_eq!(
            (card.state, Vec::from_iter(card.links.iter().map(|link| link.to)), card.superseded_by),
            expected
        );
    }
}
