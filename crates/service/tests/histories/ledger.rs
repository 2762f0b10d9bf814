//! The ledger holds everything, and shows any change.

use crate::support::{cards, events, exported, review, run};
use memcourt_core::ledger::{canonical, read_line};
use memcourt_service::{
    ImportFiles, RebuildIndex, Remember, Service, Submit, VerifyLedger, verify_ledger_file,
};
use proptest::prelude::*;
use proptest::sample::Index;

use super::ANYONE;
use super::history::{History, REASON, SUBJECTS, answers, check, empty_memory, steps};

fn all_that_shows(service: &Service) -> impl PartialEq + std::fmt::Debug + use<> {
    (cards(service), answers(service), events(service, None), review(service, true))
}

#[test]
fn replaying_or_restoring_the_ledger_gives_the_same_memory() {
    check(16, steps(ANYONE, 40), |steps| {
        let service = &History::of(&steps).service;
        let shown = all_that_shows(service);
        assert_eq!(run(service, VerifyLedger {}).events, steps.len() as u64 + 1);
        run(service, RebuildIndex {});
        assert_eq!(all_that_shows(service), shown);

        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, exported(service)).unwrap();
        let restored = empty_memory();
        run(&restored, ImportFiles::new(vec![file.path().into()]));
        assert_eq!(all_that_shows(&restored), shown);
        assert_eq!(run(&restored, VerifyLedger {}), run(service, VerifyLedger {}));
    });
}

#[test]
fn what_is_signed_is_canonical_and_holds_no_users_words() {
    let written = SUBJECTS.iter().flat_map(|(topic, _, texts)| texts.iter().chain([topic]));
    let mut words: Vec<&str> =
        written.chain([&REASON, &"copies"]).flat_map(|text| text.split([' ', '/', '.'])).collect();
    // These are also the format's own words, or could be part of an ID.
    words.retain(|word| word.len() > 4);
    check(16, steps(ANYONE, 40), |steps| {
        for line in exported(&History::of(&steps).service).lines() {
            let event = read_line(line).unwrap().0;
            assert_eq!(event.signed, canonical(&event.envelope).unwrap());
            assert_eq!(words.iter().find(|word| event.signed.contains(**word)), None, "{}", event.signed);
        }
    });
}

#[test]
fn changing_a_byte_of_an_export_fails_verification() {
    let changes = prop::collection::vec((any::<Index>(), prop_oneof![Just(1), Just(0x20), 1..=u8::MAX]), 80);
    check(8, (steps(ANYONE, 8), changes), |(steps, changes)| {
        let intact = exported(&History::of(&steps).service).into_bytes();
        assert_changes_show(&intact, changes.iter().map(|(at, bits)| (at.index(intact.len()), *bits)));
    });
}

#[test]
fn every_byte_of_a_short_export_counts() {
    let service = empty_memory();
    run(&service, Remember::new("Zoë decides."));
    let intact = exported(&service).into_bytes();
    // The second bit is the one between upper and lower case.
    assert_changes_show(&intact, (0..intact.len()).flat_map(|at| [(at, 1), (at, 0x20)]));
}

fn assert_changes_show(intact: &[u8], changes: impl Iterator<Item = (usize, u8)>) {
    let folder = tempfile::tempdir().unwrap();
    let verifies = |name: usize, bytes: &[u8]| {
        let file = folder.path().join(name.to_string());
        std::fs::write(&file, bytes).unwrap();
        verify_ledger_file(&file).is_ok()
    };
    assert!(verifies(0, intact));
    for (name, (at, bits)) in (1..).zip(changes) {
        let mut changed = intact.to_vec();
        changed[at] ^= bits;
        assert!(!verifies(name, &changed), "byte {at} ^ {bits} in {}", String::from_utf8_lossy(intact));
    }
}

#[test]
fn a_repeated_proposal_gets_its_first_ruling_and_changes_nothing() {
    check(12, steps(ANYONE, 20), |steps| {
        let mut history = History::of(&[]);
        let mut sent = Vec::new();
        for step in &steps {
            let proposal = history.proposal(history.action(step));
            sent.push((proposal, history.take(step).record));
        }
        let before = exported(&history.service);
        for (proposal, first) in sent {
            // Not even another sender gets it heard again.
            let again = run(&history.service, Submit(proposal)).record;
            assert_eq!((again.event, again.verdict()), (first.event, first.verdict()));
        }
        assert_eq!(exported(&history.service), before);
    });
}
