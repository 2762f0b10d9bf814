//! Random histories. They draw on few words, so that cards repeat and contradict each other often.

use crate::support::{ask, show};
use memcourt_core::resolve::Packet;
use memcourt_core::{
    Action, Actor, Authority, CardId, Door, Draft, FieldValue, Kind, Link, LinkType, Nonce, Patch, Proposal,
    State,
};
use memcourt_service::{Ruling, Service, Submit};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Each with a topic, a question, and rival answers.
pub const SUBJECTS: [(&str, &str, [&str; 3]); 3] = [
    (
        "database",
        "Where are orders stored?",
        ["Orders are stored in PostgreSQL.", "Orders are stored in MongoDB.", "Orders are stored in MySQL."],
    ),
    (
        "price/paperback",
        "How much does the paperback cost?",
        ["The paperback costs $15.", "The paperback costs $18.", "The paperback costs $21."],
    ),
    (
        "timeout",
        "What is the request timeout?",
        [
            "The request timeout is 5 seconds.",
            "The request timeout is 30 seconds.",
            "Timeout: ask Zoë \"later\".",
        ],
    ),
];
pub const REASON: &str = "Because of the audit.";

#[derive(Debug, Clone)]
pub struct Step {
    pub by: Authority,
    act: &'static str,
    target: Index,
    links: Vec<(LinkType, Index)>,
    draft: Draft,
}

/// Repeats give weight.
const ACTS: &[&str] = &[
    "remember", "remember", "remember", "remember", "remember", "remember", "import", "import", "reimport",
    "amend", "amend", "adopt", "adopt", "adopt", "reject", "reject", "reopen", "reopen", "retire", "link",
    "link", "link", "unlink", "affirm", "forget",
];

fn mostly<T: Clone + std::fmt::Debug + 'static>(usual: T, all: &'static [T]) -> impl Strategy<Value = T> {
    prop_oneof![2 => Just(usual), 1 => select(all)]
}

fn draft() -> impl Strategy<Value = Draft> {
    let words =
        (select(&SUBJECTS[..]), 0..3_usize, prop::bool::weighted(0.7), prop::option::weighted(0.2, 0..2_i64));
    let rank = (prop::option::weighted(0.2, select(Authority::ALL)), mostly(0, &[-7, 3, 1_000_000_000]));
    let sort =
        (mostly(Kind::Decision, Kind::ALL), mostly(State::Current, State::ALL), prop::bool::weighted(0.2));
    let until = mostly(None, &[None, Some("2020-01-01"), Some("2040-01-01")]);
    (words, rank, sort, until).prop_map(
        |(
            ((topic, _, texts), text, has_topic, copies),
            (authority, priority),
            (kind, state, replace),
            until,
        )| {
            let mut draft = Draft {
                kind,
                state,
                authority,
                priority,
                replace: replace && has_topic,
                ..Draft::new(texts[text])
            };
            draft.body.topic = has_topic.then(|| topic.to_owned());
            draft.body.fields.extend(copies.map(|copies| ("copies".to_owned(), FieldValue::Integer(copies))));
            draft.body.valid_until = until.map(|day| day.parse().unwrap());
            draft
        },
    )
}

/// Up to `most` steps, each by one of `writers`.
pub fn steps(writers: &'static [Authority], most: usize) -> impl Strategy<Value = Vec<Step>> {
    let links = prop::collection::vec((mostly(LinkType::Supersedes, LinkType::ALL), any::<Index>()), 0..2);
    let other_links = prop::collection::vec((select(LinkType::ALL), any::<Index>()), 0..3);
    let step = (select(writers), select(ACTS), any::<Index>(), prop_oneof![links, other_links], draft())
        .prop_map(|(by, act, target, links, draft)| Step { by, act, target, links, draft });
    prop::collection::vec(step, 1..=most)
}

/// Runs `test` on `cases` values, the same ones every time. `PROPTEST_CASES` asks for more.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, values: S, test: impl Fn(S::Value)) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |asked| asked.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(0x6d65_6d63),
        failure_persistence: None,
        max_shrink_iters: 60,
        ..Config::default()
    };
    // The failed assertion has printed its own history, which reads better than the raw steps.
    let outcome = TestRunner::new(config).run(&values, |value| {
        test(value);
        Ok(())
    });
    assert!(outcome.is_ok(), "the last failure above is the shortest that was found");
}

pub struct History {
    pub service: Service,
    ids: Vec<CardId>,
    /// One line for each write, to show when a property fails.
    told: Vec<String>,
}

impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("after this history:\n{}\n", self.told.join("\n"));
        }
    }
}

pub fn empty_memory() -> Service {
    let today = "2026-03-02T09:00:00Z".parse().unwrap();
    Service::transient(None).unwrap().with_clock(move || today)
}

pub fn answers(service: &Service) -> [Packet; 3] {
    SUBJECTS.map(|(_, question, _)| ask(service, question))
}

impl History {
    pub fn of(steps: &[Step]) -> Self {
        let mut history = Self { service: empty_memory(), ids: Vec::new(), told: Vec::new() };
        for step in steps {
            history.take(step);
        }
        history
    }

    pub fn take(&mut self, step: &Step) -> Ruling {
        self.submit(step.by, self.action(step))
    }

    pub fn submit(&mut self, by: Authority, action: Action) -> Ruling {
        let ruling =
            self.service.call(&Actor::new(Door::Library, by), Submit(self.proposal(action.clone()))).unwrap();
        let new = ruling.record.changes.iter().filter(|change| change.before.is_none());
        self.ids.extend(new.map(|change| change.after.id));
        let changed: Vec<_> =
            ruling.record.changes.iter().map(|change| (change.after.id, change.after.state)).collect();
        let action = serde_json::to_string(&action).unwrap();
        self.told.push(format!("{by} {action} => {:?} {changed:?}", ruling.record.verdict()));
        ruling
    }

    /// Its ID is the same until another is submitted.
    pub fn proposal(&self, action: Action) -> Proposal {
        Proposal::new(Nonce([0; 16]).derive(self.told.len() as u64), action, Some(REASON.into()))
    }

    pub fn action(&self, step: &Step) -> Action {
        if self.ids.is_empty() {
            return Action::Remember { draft: step.draft.clone() };
        }
        let card = *step.target.get(&self.ids);
        let links: Vec<Link> =
            step.links.iter().map(|(kind, to)| Link { to: *to.get(&self.ids), kind: *kind }).collect();
        let draft = Draft { links: links.clone(), ..step.draft.clone() };
        match step.act {
            "remember" => Action::Remember { draft },
            "import" => Action::Import { card: None, draft },
            "reimport" => Action::Import { card: Some(card), draft },
            "amend" => {
                let Draft { priority, body, .. } = draft;
                let (text, priority) = (Some(body.text), Some(priority));
                let patch =
                    Patch { text, priority, topic: body.topic, fields: body.fields, ..Patch::default() };
                Action::Amend { card, patch }
            }
            "link" => Action::Link { card, links },
            "unlink" => Action::Unlink { card, links: show(&self.service, card).links },
            "affirm" => {
                let evidence = serde_json::json!([{ "path": "audit.txt", "sha256": "0".repeat(64) }]);
                Action::Affirm { card, evidence: serde_json::from_value(evidence).unwrap() }
            }
            act => serde_json::from_value(serde_json::json!({ "act": act, "card": card })).unwrap(),
        }
    }
}
