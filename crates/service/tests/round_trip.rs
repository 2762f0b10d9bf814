//! Export then import changes no card, whatever was written and done before.

use std::collections::BTreeMap;

use crate::support::{exported, run};
use memcourt_core::{
    Action, Actor, Body, Card, CardId, Cards, Door, Draft, FieldValue, Kind, Link, LinkType, Nonce, Patch,
    Proposal, State,
};
use memcourt_service::{ExportNotes, ImportFiles, RenderNotes, Service, Submit};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

/// What the note's own syntax, YAML or an editor could take for something else.
const PIECES: [&str; 26] = [
    "tea",
    "cake",
    "Café 決定",
    " ",
    "\n",
    "\r\n",
    "\t",
    "# ",
    "\n## Why\n",
    "---\n",
    "\"",
    "\\",
    ": ",
    "no",
    "007",
    "null",
    "[[a]]",
    "<<<<<<< x",
    "\u{0}",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "😀",
    "status",
    "field.",
    "2024-01-02",
];

fn words() -> impl Strategy<Value = String> {
    prop::collection::vec(select(&PIECES[..]), 1..5).prop_map(|pieces| pieces.concat())
}

fn drafts() -> impl Strategy<Value = Draft> {
    let maybe = || prop::option::of(words());
    let value = prop_oneof![
        words().prop_map(FieldValue::Text),
        any::<bool>().prop_map(FieldValue::Bool),
        (-40..40).prop_map(|quarters| FieldValue::Number(f64::from(quarters) / 4.0).normalized()),
    ];
    let day = || prop::option::weighted(0.2, (1..28_i8).prop_map(|day| jiff::civil::date(2024, 3, day)));
    let body = (
        (words(), maybe(), maybe(), maybe(), prop::option::of(select(&["day", "Day", "no: 1"][..]))),
        (
            prop::collection::btree_map(words(), value, 0..2),
            prop::collection::vec(words(), 0..2),
            day(),
            day(),
        ),
    );
    let states = select(&[State::Current, State::Current, State::Proposed, State::Rejected][..]);
    (body, select(Kind::ALL), states, -1..2_i64).prop_map(|(body, kind, state, priority)| {
        let ((text, title, rationale, source, topic), (fields, scope, valid_from, valid_until)) = body;
        let topic = topic.map(str::to_owned);
        let body = Body {
            title,
            rationale,
            source,
            topic,
            fields,
            scope,
            valid_from,
            valid_until,
            ..Body::new(text)
        };
        Draft { kind, state, priority, body, ..Draft::default() }
    })
}

/// What to do, whether an agent does it, and what it may need.
type Step = (u8, bool, Draft, (Index, Index), LinkType);

fn action((what, _, draft, (first, second), kind): Step, ids: &[CardId]) -> Action {
    if ids.is_empty() {
        return Action::Remember { draft };
    }
    let (card, links) = (*first.get(ids), vec![Link { to: *second.get(ids), kind }]);
    match what {
        0 => Action::Adopt { card },
        1 => Action::Reject { card },
        2 => Action::Retire { card },
        3 => Action::Reopen { card },
        4 => Action::forget(card),
        5 => Action::Amend { card, patch: Patch { text: Some(draft.body.text), ..Patch::default() } },
        6 | 7 => Action::Link { card, links },
        8 => Action::Remember { draft: Draft { replace: true, ..draft } },
        9..12 => Action::Remember { draft: Draft { links, ..draft } },
        _ => Action::Remember { draft },
    }
}

fn all(service: &Service) -> Vec<Card> {
    let views = crate::support::cards(service);
    let view = service.view().unwrap();
    views.iter().map(|card| view.require(card.id).unwrap()).collect()
}

/// The cards that have notes, with all that a note holds.
fn portable(service: &Service) -> BTreeMap<CardId, Draft> {
    let mut cards = all(service);
    cards.retain(|card| card.state != State::Forgotten && card.body.motion.is_none());
    let draft = |card: &Card| {
        let mut draft = Draft::of(card);
        draft.links.retain(|link| cards.iter().any(|other| other.id == link.to));
        draft.links.sort();
        (draft.body.imported, draft.body.topic_from) = (None, None);
        (card.id, draft)
    };
    cards.iter().map(draft).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 32,
        max_shrink_iters: 60,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn export_then_import_changes_no_card(
        steps in prop::collection::vec(
            (0..16_u8, prop::bool::weighted(0.3), drafts(), any::<(Index, Index)>(), select(LinkType::ALL)),
            4..24,
        ),
    ) {
        let (folder, person) = (tempfile::tempdir().unwrap(), Actor::person(Door::Cli));
        let fresh = || Service::transient(Some(folder.path())).unwrap();
        let (service, mut ids) = (fresh(), Vec::new());
        for (number, step) in (0..).zip(steps) {
            let actor = if step.1 { Actor::agent(Door::Mcp) } else { person.clone() };
            let proposal = Proposal::new(Nonce([1; 16]).derive(number), action(step, &ids), Some("A reason".into()));
            ids.extend(service.call(&actor, Submit(proposal)).unwrap().card.map(|card| card.id));
        }
        let before = all(&service);
        let import = |into: &Service, name: &str| {
            run(into, ImportFiles::new(vec![folder.path().join(name)]))
        };

        std::fs::write(folder.path().join("ledger.jsonl"), exported(&service)).unwrap();
        let restored = fresh();
        import(&restored, "ledger.jsonl");
        prop_assert_eq!(&all(&restored), &before);

        let notes = folder.path().join("notes");
        run(&service, ExportNotes { without: Vec::new(), folder: notes.clone(), force: false });
        for (name, text) in run(&service, RenderNotes) {
            prop_assert_eq!(std::fs::read_to_string(notes.join(name)).unwrap(), text);
        }
        let report = import(&service, "notes");
        prop_assert_eq!((report.import, &report.skipped, &report.warnings), (None, &vec![], &vec![]));
        let teammate = fresh();
        let report = import(&teammate, "notes");
        let (ours, theirs) = (portable(&service), portable(&teammate));
        for (id, draft) in &ours {
            prop_assert_eq!(Some(draft), theirs.get(id), "{:?}", report);
        }
        prop_assert_eq!(ours.len(), theirs.len());
        prop_assert_eq!(import(&teammate, "notes").import, None);
        for service in [&service, &teammate] {
            let again = run(service, ExportNotes { without: Vec::new(), folder: notes.clone(), force: false });
            prop_assert_eq!((again.written, again.removed, again.kept), (0, 0, vec![]));
        }
    }
}
