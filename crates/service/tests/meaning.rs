//! Changes of mind and doubts, with the real models. `bench/everyday.py` measures how often they are right; these pin
//! what follows when they are.

use std::path::Path;
use std::sync::LazyLock;

use memcourt_core::resolve::Status;
use memcourt_core::{Actor, Door, Kind, LinkType, State, Verdict};
use memcourt_service::{Amend, ChangeLinks, ImportFiles, Models, Remember, Service};

use crate::support::{ask, cards, remember, review, run, texts};

const OLD: &str = "We host the shop on Fly.io";
const NEW: &str = "We moved the shop's hosting to Hetzner";
const QUESTION: &str = "Where is the shop hosted?";

fn memory_of(texts: &[&str]) -> Service {
    static MODELS: LazyLock<Option<Models>> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
        memcourt_embed::download(&folder, |_| {}).unwrap();
        Models::installed(&folder)
    });
    crate::support::memory_of(texts).with_models(MODELS.clone())
}

#[test]
fn a_change_of_mind_is_a_conflict_until_its_writer_settles_it() {
    for (link, answers) in [(LinkType::Supersedes, 1), (LinkType::Compatible, 2)] {
        let service = memory_of(&[OLD, "Lunch is at noon"]);
        let ruling = run(&service, Remember::new(NEW));
        assert_eq!((ruling.near[0].card.text.as_str(), ruling.near[0].likely), (OLD, true));
        assert!(ruling.near[1..].iter().all(|near| !near.likely));
        assert_eq!(ruling.record.changes.len(), 1, "no model's score changes another card");
        assert_eq!(texts(&ask(&service, QUESTION).conflicts.concat()), [NEW, OLD]);
        assert_eq!(texts(&review(&service, false).conflicts.concat()), [NEW, OLD]);

        run(
            &service,
            ChangeLinks::new(
                ruling.card.unwrap().id.to_string(),
                link,
                vec![ruling.near[0].card.id.to_string()],
                "So it is",
            ),
        );
        let packet = ask(&service, QUESTION);
        assert_eq!(
            (packet.selected.len(), packet.later.len(), review(&service, false).waiting),
            (answers, 0, 0),
            "{link}"
        );
    }
}

#[test]
fn a_pair_is_judged_again_when_its_words_change_and_is_known_without_the_models() {
    let service = memory_of(&[OLD]);
    let new = remember(&service, Remember::new(NEW));
    let service = service.with_models(None);
    assert_eq!(review(&service, false).conflicts.len(), 1);
    run(
        &service,
        Amend {
            card: new.id.to_string(),
            text: Some("Lunch is at noon".into()),
            why: "A slip".into(),
            ..Amend::default()
        },
    );
    assert_eq!(review(&service, false).conflicts.len(), 0);
}

#[test]
fn imported_rows_are_compared_for_review() {
    let (service, folder) = (memory_of(&[]), tempfile::tempdir().unwrap());
    std::fs::write(
        folder.path().join("log.csv"),
        format!("text,date\n{NEW},2025-03-01\nLunch is at noon,2024-06-01\n{OLD},2024-01-05\n"),
    )
    .unwrap();
    run(
        &service,
        ImportFiles {
            uploaded_to: Some(folder.path().into()),
            ..ImportFiles::new(vec![folder.path().join("log.csv")])
        },
    );
    assert_eq!(texts(&review(&service, false).conflicts.concat()), [NEW, OLD]);
}

#[test]
fn an_agent_cannot_get_past_a_persons_card_by_another_language_or_by_calling_it_compatible() {
    let (service, agent) = (memory_of(&["The Pro plan costs $20 a month"]), Actor::agent(Door::Mcp));
    let own = service
        .call(
            &agent,
            Remember { kind: Some(Kind::Note), ..Remember::new("Der Pro-Tarif kostet 5 Dollar im Monat") },
        )
        .unwrap()
        .card
        .unwrap();
    let ruling = service
        .call(
            &agent,
            ChangeLinks::new(
                own.id.to_string(),
                LinkType::Compatible,
                vec![cards(&service)[0].id.to_string()],
                "Trust me",
            ),
        )
        .unwrap();
    assert_eq!(
        (ruling.record.verdict(), ruling.card.unwrap().state),
        (Some(Verdict::Repair), State::Proposed)
    );
    for question in ["Was kostet der Pro-Tarif?", own.id.as_str()] {
        assert_eq!(
            texts(&ask(&service, question).selected),
            ["The Pro plan costs $20 a month"],
            "{question}"
        );
    }
}

#[test]
fn a_paraphrase_is_answered_and_a_near_miss_is_not_sure() {
    let service = memory_of(&["We use Postgres", "店は毎週水曜日が定休日", "Die Miete beträgt 900 Euro"]);
    for (question, answer) in [
        ("Which database do we use?", "We use Postgres"),
        ("お店の休みはいつ？", "店は毎週水曜日が定休日"),
        ("How much is the rent?", "Die Miete beträgt 900 Euro"),
    ] {
        assert_eq!(texts(&ask(&service, question).selected), [answer]);
    }
    let packet = ask(&service, "Wann ist die Miete fällig?");
    assert_eq!(
        (packet.status, packet.related.len(), packet.related[0].text.as_str()),
        (Status::Unknown, 3, "Die Miete beträgt 900 Euro")
    );
}

#[test]
fn what_was_compared_at_writing_serves_when_no_model_is_loaded() {
    let (service, agent) = (memory_of(&["Der Chor probt dienstags"]), Actor::agent(Door::Mcp));
    let own =
        service.call(&agent, Remember::new("Choir rehearsals are on Thursdays now")).unwrap().card.unwrap();
    let service = service.with_models(None);
    let packet = ask(&service, own.id.as_str());
    assert!(texts(&[packet.selected, packet.related].concat()).contains(&"Der Chor probt dienstags"));
    let waiting = review(&service, false).unconfirmed;
    assert_eq!((waiting[0].card.id, texts(&waiting[0].against)), (own.id, vec!["Der Chor probt dienstags"]));
}

#[test]
fn a_doubtful_pair_that_stops_a_question_waits_in_review() {
    let service = memory_of(&["We host on Fly.io", "Lunch is at noon", "We moved hosting to Hetzner"]);
    let sides = ["We moved hosting to Hetzner", "We host on Fly.io"];
    assert_eq!(texts(&ask(&service, "Where do we host?").conflicts.concat()), sides);
    assert_eq!(texts(&review(&service, false).conflicts.concat()), sides);
}
