//! A fact changes, and both versions stay readable with their standing.

use crate::support::Project;

#[test]
fn an_opposite_removes_nothing_and_each_side_gets_its_command() {
    let project = Project::new();
    let (likes, hates) = (project.remember(&["Dana likes olives"]), project.remember(&["Dana hates olives"]));
    assert_eq!(project.json(&["list"])["cards"].as_array().unwrap().len(), 2);
    let said = project.run(&["ask", "Does Dana like olives?"]).exits(3).stdout;
    for (winner, loser) in [(&likes, &hates), (&hates, &likes)] {
        assert!(said.contains(&format!("link {winner} supersedes {loser}")), "{said}");
    }
}

#[test]
fn deciding_what_was_once_rejected_says_so_and_answers_for_both() {
    let project = Project::new();
    let rejected = project.remember(&["Use Kubernetes", "--state", "rejected", "--why", "Too few people"]);
    let ruling = project.json(&["remember", "Use Kubernetes"]);
    assert!(ruling["notices"].to_string().contains(&format!("memcourt why {rejected}")), "{ruling}");
    assert_eq!(project.ask(&rejected)["selected"][0]["id"], ruling["card"]["id"]);
}
