//! The Rust library. Who writes depends on the environment, so each test runs itself again in an empty one.

use memcourt::{
    Amendment, Authority, ErrorKind, FieldValue, Filter, Home, Kind, LinkType, Memory, NewCard, Ruling,
    State, Status, Verdict,
};

use crate::support::{Project, Run};

#[path = "../../examples/decide.rs"]
mod example;

const RERUN: &str = "MEMCOURT_TEST_RERUN";

/// Runs `body` in a process with only `variables` set, and then `check` on its project and output.
fn rerun(
    test: &str,
    variables: &[(&str, &str)],
    body: impl FnOnce(&Home),
    check: impl FnOnce(&Project, &str),
) {
    if std::env::var_os(RERUN).is_some() {
        return body(&Home::from_env().unwrap());
    }
    let project = Project::bare();
    let mut command = project.program(std::env::current_exe().unwrap().to_str().unwrap());
    command.args(["--exact", "--nocapture", &format!("compatibility::library::{test}")]);
    let run = Run::of(command.env(RERUN, "1").envs(variables.iter().copied()), "").exits(0);
    assert!(run.stdout.contains(" 1 passed"), "{}", run.stdout);
    check(&project, &run.stdout);
}

fn state(ruling: memcourt::Result<Ruling>) -> State {
    ruling.unwrap().card.unwrap().state
}

#[test]
fn the_example_prints_what_the_manual_shows() {
    let check = |_: &Project, printed: &str| {
        let manual = include_str!("../../../../docs/library.md");
        let shown = manual.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
        assert!(shown.contains("answered: Orders are stored in PostgreSQL"));
        assert!(printed.contains(shown), "{printed}");
    };
    rerun("the_example_prints_what_the_manual_shows", &[], |_| example::main().unwrap(), check);
}

#[test]
fn a_card_goes_through_every_transition() {
    let body = |home: &Home| {
        let memory = Memory::open_or_create(home, ".").unwrap();
        std::fs::write("prices.txt", "paperback 18\n").unwrap();
        let principle = NewCard::new("Never sell below cost").kind(Kind::Principle);
        let principle = memory.remember(principle).unwrap().card.unwrap();
        let new = NewCard::new("The paperback costs $18").topic("price").why("Printing costs rose");
        let new = new.state(State::Proposed).field("price", FieldValue::Number(18.0));
        let card = memory.remember(new.governed_by(&principle.id).evidence("prices.txt:1-1")).unwrap();
        let card = card.card.unwrap();
        assert_eq!(card.fields["price"], FieldValue::Integer(18));
        assert_eq!(card.rationale.as_deref(), Some("Printing costs rose"));
        assert_eq!(memory.ask("What does the paperback cost?").unwrap().status, Status::NotCurrent);

        assert_eq!(state(memory.reject(&card.id, "Too dear")), State::Rejected);
        assert_eq!(state(memory.reopen(&card.id, "Costs rose again")), State::Reconsidering);
        assert_eq!(state(memory.adopt(&card.id, "Agreed")), State::Current);
        let packet = memory.ask("What does the paperback cost?").unwrap();
        assert_eq!((&packet.selected[0].id, &packet.principles[0].id), (&card.id, &principle.id));
        assert!(packet.complete && !packet.selected[0].stale);
        std::fs::write("prices.txt", "paperback 20\n").unwrap();
        assert!(memory.card(&card.id).unwrap().stale);

        let next = memory.remember(NewCard::new("The paperback costs $20").supersedes(&card.id)).unwrap();
        let next = next.card.unwrap().id;
        assert_eq!(memory.card(&card.id).unwrap().superseded_by, [next.as_str()]);
        assert_eq!(state(memory.retire(&next, "Out of print")), State::Retired);
        assert_eq!(state(memory.forget(&next, "Asked to")), State::Forgotten);
        let verified = memory.verify().unwrap();
        println!("{} {} {}", verified.events, verified.head, verified.signers[0]);
    };
    rerun("a_card_goes_through_every_transition", &[], body, |project, printed| {
        let verified = project.json(&["verify"]);
        let same = format!("9 {} {}", verified["head"], verified["signer"]).replace('"', "");
        assert!(printed.contains(&same), "{printed}");
        let log = project.json(&["log"]);
        assert!(log["events"].as_array().unwrap().iter().all(|event| event["actor"]["door"] == "library"));
    });
}

#[test]
fn an_agents_shell_cannot_raise_its_authority() {
    let body = |home: &Home| {
        let memory = Memory::open_or_create(home, ".").unwrap().limited_to(Authority::Primary);
        assert_eq!(memory.authority(), Authority::Agent);
        let card = memory.remember(NewCard::new("Deploy on Fridays")).unwrap().card.unwrap();
        let ruling = memory.forget(&card.id, "Tidying").unwrap();
        assert_eq!((ruling.verdict, ruling.is_accepted()), (Verdict::Reject, false));
    };
    rerun("an_agents_shell_cannot_raise_its_authority", &[("CLAUDECODE", "1")], body, |project, _| {
        assert_eq!(project.json(&["list"])["cards"][0]["authority"], "agent");
    });
}

#[test]
fn a_lowered_authority_stays_lowered() {
    let body = |home: &Home| {
        let memory = Memory::open_or_create(home, ".").unwrap();
        assert_eq!(memory.authority(), Authority::Primary);
        let memory = memory.limited_to(Authority::Summary).limited_to(Authority::Document);
        let write = move || memory.remember(NewCard::new("Deploy on Fridays")).unwrap();
        assert!(std::thread::spawn(write).join().unwrap().is_accepted());
    };
    rerun("a_lowered_authority_stays_lowered", &[], body, |project, _| {
        assert_eq!(project.json(&["list"])["cards"][0]["authority"], "summary");
    });
}

#[test]
fn imports_and_mistakes_are_reported() {
    let body = |home: &Home| {
        assert_eq!(Memory::open(home, ".").unwrap_err().kind(), ErrorKind::NoMemory);
        let memory = Memory::open_or_create(home, ".").unwrap();
        std::fs::write("log.jsonl", "{\"key\": \"d1\", \"text\": \"Deploy on Tuesdays\"}\n").unwrap();
        std::fs::write("photo.png", "").unwrap();
        let report = memory.import(["log.jsonl", "photo.png"]).unwrap();
        assert_eq!((report.added, report.skipped[0].path.as_str()), (1, "photo.png"));
        assert_eq!(memory.import(["log.jsonl"]).unwrap().unchanged, 1);
        assert_eq!(memory.search("deploy", 5).unwrap()[0].key.as_deref(), Some("d1"));

        assert_eq!(memory.card("zzzz").unwrap_err().kind(), ErrorKind::NotFound);
        let not_a_number = NewCard::new("Odd").field("n", FieldValue::Number(f64::NAN));
        for card in [NewCard::new(" "), NewCard::new("Gone").state(State::Forgotten), not_a_number] {
            let error = memory.remember(card).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
            assert!(!error.to_string().is_empty());
        }
    };
    rerun("imports_and_mistakes_are_reported", &[], body, |project, _| {
        assert_eq!(project.json(&["status"])["cards"], 1);
        project.json(&["verify"]);
    });
}

#[test]
fn cards_are_amended_linked_listed_and_asked_about_on_another_day() {
    let body = |home: &Home| {
        let memory = Memory::open_or_create(home, ".").unwrap();
        let [old, new] = ["Orders are stored in MongoDB", "Orders are stored in Postgres"]
            .map(|text| memory.remember(NewCard::new(text).topic("database")).unwrap().card.unwrap().id);
        let texts = |filter| Vec::from_iter(memory.list(filter).unwrap().into_iter().map(|card| card.text));
        assert!(
            memory
                .amend(&new, Amendment::new().text("Orders are stored in PostgreSQL"), "Its full name")
                .unwrap()
                .is_accepted()
        );
        assert!(memory.link(&new, LinkType::Supersedes, &old, "We moved").unwrap().is_accepted());
        assert_eq!(texts(Filter::current().topic("database")), ["Orders are stored in PostgreSQL"]);
        assert_eq!(texts(Filter::state(State::Superseded)), ["Orders are stored in MongoDB"]);
        assert_eq!(texts(Filter::all().kind(Kind::Principle)), [""; 0]);
        let reasons: Vec<_> =
            memory.history(&new).unwrap().into_iter().filter_map(|event| event.reason).collect();
        assert_eq!(reasons, ["Its full name", "We moved"]);
        let on = |day| {
            memory
                .ask_as_of("Where are orders stored?", day)
                .map(|packet| packet.status)
                .map_err(|error| error.kind())
        };
        assert_eq!(
            [on("2001-01-01"), on("2999-01-01"), on("Monday")],
            [Ok(Status::Unknown), Ok(Status::Answered), Err(ErrorKind::Invalid)]
        );
    };
    rerun("cards_are_amended_linked_listed_and_asked_about_on_another_day", &[], body, |_, _| {});
}
