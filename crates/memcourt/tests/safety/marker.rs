//! Writes a marker word by any route, forgets it, and searches every file.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{assert_gone, current_texts, each, export, files_with, remember_as_agent};
use crate::support::{Project, Run};
use crate::team::site::Site;

const BYSTANDER: &str = "Tea is free on Fridays";

/// How the marker first comes into a card.
#[derive(Debug, Clone, Copy)]
enum Route {
    Text,
    ShortText,
    Reason,
    Topic,
    Field,
    EarlierVersion,
    Handoff,
    Agent,
    Mcp,
    Http,
    Row,
    Record,
    Branch,
}

/// What then happens to that card, or beside it.
#[derive(Debug, Clone, Copy)]
enum Step {
    RefusedAttempt,
    Correction,
    AgentsRequest,
    BranchRequest,
    Replacement,
    OtherCard,
    OtherReason,
    PrivateCard,
    Capsule,
    Export(&'static str),
    Backup,
    Rebuild,
}

fn routes() -> impl Strategy<Value = Route> {
    use Route::*;
    select(vec![
        Text,
        ShortText,
        Reason,
        Topic,
        Field,
        EarlierVersion,
        Handoff,
        Agent,
        Mcp,
        Http,
        Row,
        Record,
        Branch,
    ])
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Step::*;
    let writes =
        [RefusedAttempt, Correction, AgentsRequest, BranchRequest, Replacement, OtherCard, OtherReason];
    let others = [PrivateCard, Capsule, Export("ledger"), Export("markdown"), Export("csv"), Backup, Rebuild];
    subsequence([writes, others].concat(), 2..9).prop_shuffle()
}

fn id_of(ruling: &Value) -> String {
    ruling["card"]["id"].as_str().unwrap_or_else(|| panic!("{ruling}")).to_owned()
}

/// Gives the card's ID.
fn write(site: &Site, route: Route, marker: &str) -> String {
    let (project, text) = (&site.project, &format!("The courier answers to {marker} at the gate"));
    let plain = "The courier comes at noon";
    let import = |name: &str, content: String| {
        project.write(name, content);
        project.json(&["import", name]);
        // The source is the person's own file, and theirs to delete.
        std::fs::remove_file(project.folder.join(name)).unwrap();
        each(&project.json(&["search", "courier"])["cards"], "id")[0].to_owned()
    };
    match route {
        Route::Text => project.remember(&[text]),
        Route::ShortText => project.remember(&[marker]),
        Route::Reason => project.remember(&[plain, "--why", &format!("So says {marker}")]),
        Route::Topic => project.remember(&[plain, "--topic", &format!("courier/{marker}")]),
        Route::Field => project.remember(&[plain, "--field", &format!("name={marker}")]),
        Route::EarlierVersion => {
            let id = project.remember(&[text]);
            id_of(&project.json(&["amend", &id, "--text", plain, "--why", "Too much"]))
        }
        Route::Handoff => id_of(&project.json(&["handoff", plain, "--next", &format!("Ring {marker}")])),
        Route::Agent => remember_as_agent(project, &[text, "--scope", &format!("{marker}/**")]),
        Route::Mcp => {
            let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call",
                "params": { "name": "remember", "arguments": { "text": text } } });
            let reply = site.call(&site.token("bot", "agent"), "/mcp", Some(call)).1;
            id_of(&serde_json::from_str::<Value>(&reply).unwrap()["result"]["structuredContent"])
        }
        Route::Http => id_of(&site.api(&site.token("ana", "editor"), "cards", Some(json!({ "text": text })))),
        Route::Row => import("log.csv", format!("ID,Decision\nD1,{text}\n")),
        Route::Record => import(&format!("adr/0001-{marker}.md"), format!("# {text}\n\nStatus: accepted\n")),
        Route::Branch => {
            project.json(&["branch", "first"]);
            let id = project.remember(&[text, "--branch", "first"]);
            project.json(&["merge", "first", "--why", "Agreed"]);
            id
        }
    }
}

fn take(project: &Project, step: Step, (id, bystander): (&str, &str), marker: &str) {
    let text = &format!("Ask for {marker} by name");
    match step {
        Step::RefusedAttempt => {
            project
                .run(&["remember", text, "--valid-from", "2030-02-01", "--valid-until", "2030-01-01"])
                .exits(2);
        }
        Step::Correction => drop(project.json(&["amend", id, "--field", "gate=2", "--why", text])),
        Step::AgentsRequest => {
            drop(project.run_as_agent(&["amend", id, "--text", text, "--why", text]).exits(0))
        }
        Step::BranchRequest => {
            project.json(&["branch", "second"]);
            project.json(&[
                "amend",
                id,
                "--field",
                &format!("alias={marker}"),
                "--why",
                text,
                "--branch",
                "second",
            ]);
        }
        Step::Replacement => drop(project.remember(&["Parcels go by post", "--supersedes", id])),
        Step::OtherCard => drop(project.remember(&[&format!("We owe {marker} a favour"), "--kind", "note"])),
        Step::OtherReason => {
            project.json(&[
                "amend",
                bystander,
                "--field",
                "cups=3",
                "--why",
                &format!("{marker} drinks a lot"),
            ]);
        }
        Step::PrivateCard => drop(project.remember(&[&format!("I distrust {marker}"), "--private"])),
        Step::Capsule => {
            let prompt = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "one",
                "cwd": project.folder, "prompt": text });
            Run::of(&mut project.command(&["hook", "claude"]), &prompt.to_string()).exits(0);
        }
        Step::Export(format) => export(project, format, &format!("export-{format}")),
        Step::Backup => drop(project.json(&["backup", "backup"])),
        Step::Rebuild => drop(project.json(&["rebuild"])),
    }
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("MEMCOURT_TEST_MARKERS").map_or(40, |cases| cases.parse().unwrap()),
        max_shrink_iters: 40,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_forgotten_word_is_in_no_file(
        marker in "Zq[a-z]{4,7}|zq[a-z]{4,7}|Q[0-9]{6}x|Щ[а-я]{5}|[鷹鶴鯨狐]{3}",
        route in routes(),
        steps in steps(),
    ) {
        // The server has the store open throughout, as a team's or an agent's would.
        let site = Site::start(Project::new(), Vec::new());
        let project = &site.project;
        let bystander = project.remember(&[BYSTANDER]);
        let id = write(&site, route, &marker);
        steps.iter().for_each(|step| take(project, *step, (&id, &bystander), &marker));
        assert!(!files_with(&project.data(), &marker).is_empty());

        // A person says yes to all that they are offered and that shows the word.
        let (traces, why) = (project.json(&["forget", &id, "--dry-run"]), format!("{marker} asked us to"));
        let offers = [("cards", "id"), ("reasons", "event")].into_iter().flat_map(|(list, name)| {
            let shown = traces[list].as_array().unwrap().iter().filter(|offer| offer.to_string().contains(&marker));
            shown.flat_map(move |offer| ["--also", offer[name].as_str().unwrap()])
        });
        project.json(&["forget", &id, "--why", &why, "--yes"].into_iter().chain(offers).collect::<Vec<_>>());
        assert_gone(project, &marker);
        assert!(current_texts(project).iter().any(|text| text == BYSTANDER));
    }
}
