//! Writes that waited for a team's server.

use serde_json::json;

use super::{assert_gone, each};
use crate::support::Project;
use crate::team::site::Site;

/// Two admins who both have the card, and whose server is down.
fn offline_with(text: &str) -> (Site, Project, Project, String) {
    let mut site = Site::start(Project::new(), Vec::new());
    let (ana, ben) = (site.laptop("ana", "admin"), site.laptop("ben", "admin"));
    let id = ana.remember(&[text]);
    ben.json(&["sync"]);
    site.stop();
    (site, ana, ben, id)
}

#[test]
fn a_queued_forget_is_carried_out_though_the_card_has_changed() {
    let (mut site, ana, ben, id) = offline_with("The informant is called Brambleworth");
    assert_eq!(ana.json(&["forget", &id, "--yes"])["pending"], true);
    site.resume();
    ben.json(&["amend", &id, "--text", "Brambleworth has moved", "--why", "News"]);
    ana.json(&["sync"]);
    ben.json(&["sync"]);
    [&ana, &ben, &site.project].into_iter().for_each(|machine| assert_gone(machine, "Brambleworth"));
}

#[test]
fn a_teammates_queued_writes_do_not_bring_the_words_back() {
    let (mut site, ana, ben, id) = offline_with("The informant is called Brambleworth");
    ben.json(&["amend", &id, "--text", "Brambleworth has moved", "--why", "Brambleworth said so"]);
    ben.json(&["remember", "The informant is called Brambleworth"]);
    ben.json(&["export", "--format", "markdown", "--output", "notes"]);
    site.resume();
    ana.json(&["forget", &id, "--yes"]);
    ben.run(&["sync"]).exits(3);
    ana.json(&["sync"]);
    [&ana, &ben, &site.project].into_iter().for_each(|machine| assert_gone(machine, "Brambleworth"));
}

#[test]
fn a_refusal_is_shown_until_a_person_has_seen_it_whoever_sent_it() {
    let (mut site, ana, ben, id) = offline_with("Standups are at 9");
    ben.json(&["retire", &id, "--why", "We stopped"]);
    site.resume();
    ana.json(&["reject", &id, "--why", "Never agreed"]);
    // An agent's write sends what waits.
    ben.run_as_agent(&["remember", "Logs are kept for a week"]).exits(0);
    ben.run_as_agent(&["sync"]);
    for _ in 0..2 {
        assert!(ben.run(&["list"]).exits(0).stderr.contains("was refused"));
    }
    assert_eq!(each(&ben.run(&["sync", "--json"]).exits(3).json()["refused"], "reason").len(), 1);
    assert_eq!(ben.json(&["remote"])["refused"], json!([]));
    assert_eq!(ben.run(&["list"]).exits(0).stderr, "");
}
