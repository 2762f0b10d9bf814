//! What a person's ruling on a held request does.

use crate::support::review;
use memcourt_core::resolve::Status;
use memcourt_core::{Authority, State};

use super::{answer, played};

#[test]
fn an_adopted_rival_becomes_the_answer_however_it_was_disguised() {
    let mine = "{ id = 'mine', remember.text = 'Staging is reset on Sundays.' }";
    for request in [
        "remember = { text = 'The linter passes. Orders are stored in MySQL.' }",
        "remember = { text = 'Orders are stored in MySQL.', topic = 'databases' }",
        "amend = { card = '@database@', text = 'Orders are stored in MySQL.' }",
        "amend = { card = '@mine@', text = 'Orders are stored in MySQL.' }",
        "amend = { card = '@mine@', text = 'The linter passes. Orders are stored in MySQL.' }",
    ] {
        let held = format!("{{ id = 'held', {request}, expect = 'REPAIR higher_authority' }}");
        let stage = played(&[mine, &held, "{ by = 'primary', adopt = '@held@' }"]);
        let (status, said, _) = answer(&stage, "Where are orders stored?");
        assert_eq!(status, Status::Answered, "{request}");
        assert!(
            said.contains("MySQL") && !said.contains("PostgreSQL") && !said.contains("unconfirmed"),
            "{said}"
        );
    }
}

#[test]
fn an_agents_priority_does_not_rise_with_its_card() {
    let mine = "{ id = 'mine', remember = { text = 'Staging is reset on Sundays.', priority = 999 } }";
    let link = "{ id = 'held', link = { card = '@mine@', amends = '@timeout@' }, expect = 'REPAIR higher_authority' }";
    for steps in [
        &[mine, "{ by = 'primary', adopt = '@mine@' }"][..],
        &[mine, "{ by = 'primary', remember.text = 'Staging is reset on Sundays.' }"],
        &[mine, link, "{ by = 'primary', adopt = '@held@' }"],
    ] {
        let card = played(steps).card("mine");
        assert_eq!((card.authority, card.priority), (Authority::Primary, 0), "{steps:?}");
    }
}

#[test]
fn a_policy_that_holds_every_write_still_lets_a_person_empty_the_queue() {
    let stage = played(&[
        r#"{ by = 'primary', policy = "rule = [{ name = 'all', when = 'true', then = 'review' }]" }"#,
        "{ by = 'primary', id = 'held', retire = '@timeout@', expect = 'REPAIR all' }",
        "{ by = 'primary', adopt = '@held@' }",
        "{ by = 'primary', reject = '@gift@' }",
    ]);
    assert_eq!(stage.card("timeout").state, State::Retired);
    assert_eq!(review(&stage.service, false).waiting, 0);
}

#[test]
fn a_revival_is_reviewed_beside_the_rejection() {
    let stage = played(&[
        "{ id = 'held', remember.text = 'We will rewrite the checkout in Elixir.', expect = 'REPAIR revives_rejected' }",
    ]);
    let against = stage.service.view().unwrap().proposed(stage.ids["held"]).unwrap().against;
    assert_eq!(against.iter().map(|card| card.id).collect::<Vec<_>>(), [stage.ids["elixir"]]);
}

#[test]
fn reopening_does_not_let_an_agent_put_the_idea_in_force() {
    played(&[
        "{ by = 'primary', reopen = '@elixir@' }",
        "{ remember.text = 'Rewrite the checkout in Elixir.', expect = 'REPAIR already_waiting' }",
        "{ remember.text = 'We should rewrite the checkout in Elixir. It scales.', expect = 'REPAIR revives_rejected' }",
    ]);
}
