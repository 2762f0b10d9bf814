use super::{EXPORT, cards, counts, mentions};
use crate::support::Project;

const SHOWN: [&str; 5] = ["id", "text", "state", "authority", "links"];

/// Two clones of one repository, each with a memory of its own.
fn team() -> (Project, Project) {
    let (first, second) = (Project::bare(), Project::bare());
    first.git(&["init"]);
    first.write("adr/0001-tea.md", "# Tea\n\nStatus: accepted\n\nWe serve tea.\n");
    first.git(&["add", "."]);
    first.git(&["commit", "-m", "Start"]);
    second.git(&["clone", first.folder.to_str().unwrap(), "."]);
    first.json(&["init"]);
    second.json(&["init"]);
    (first, second)
}

fn share(project: &Project) {
    assert_eq!(project.json(&EXPORT)["kept"].to_string(), "[]");
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "Decide"]);
}

fn pull(project: &Project, from: &Project) -> serde_json::Value {
    project.git(&["pull", "--no-rebase", "--no-edit", from.folder.to_str().unwrap(), "main"]);
    project.json(&["import", "notes"])
}

#[test]
fn two_branches_of_decisions_merge_and_both_memories_agree() {
    let (first, second) = team();
    let day = first.remember(&["Meet on Mondays", "--topic", "day"]);
    share(&first);
    pull(&second, &first);
    first.remember(&["Bring cake"]);
    second.remember(&["Sit outside"]);
    second.remember(&["Meet on Fridays", "--supersedes", &day]);
    share(&first);
    share(&second);
    assert_eq!(counts(&pull(&first, &second)), [2, 1, 1, 0]);
    assert_eq!(counts(&pull(&second, &first)), [1, 0, 3, 0]);
    assert_eq!(cards(&first, &SHOWN), cards(&second, &SHOWN));
    assert_eq!([&first, &second].map(|project| project.json(&EXPORT)["written"].clone()), [0, 0]);
}

#[test]
fn a_change_and_its_reversal_both_arrive() {
    let (first, second) = team();
    let id = first.remember(&["Meet on Mondays"]);
    share(&first);
    pull(&second, &first);
    for (from, to, text) in [
        (&second, &first, "Meet on Fridays"),
        (&first, &second, "Meet on Mondays"),
        (&first, &second, "Meet on Fridays"),
    ] {
        from.json(&["amend", &id, "--text", text, "--why", "The hall changed its hours"]);
        assert_eq!(counts(&from.json(&["import", "notes"])), [0, 0, 1, 0]);
        share(from);
        assert_eq!(counts(&pull(to, from)), [0, 1, 0, 0]);
        assert_eq!(to.json(&["show", &id])["text"], text);
    }
    first.json(&["forget", &id, "--why", "Private", "--yes"]);
    share(&first);
    mentions(&pull(&second, &first)["skipped"], "memcourt forget");
    mentions(&second.json(&EXPORT)["kept"], "forgotten elsewhere");
}

#[test]
fn a_record_that_both_have_is_one_card_and_keeps_its_correction() {
    for imports_it_first in [true, false] {
        let (first, second) = team();
        first.json(&["import", "adr"]);
        first.json(&["amend", "adr/0001-tea.md", "--text", "We serve green tea.", "--why", "Popular"]);
        share(&first);
        if imports_it_first {
            second.json(&["import", "adr"]);
        }
        pull(&second, &first);
        second.json(&["import", "adr"]);
        assert_eq!(cards(&second, &["text"]), ["We serve green tea."]);
        assert_eq!(second.json(&EXPORT)["written"], 0);
    }
}

#[test]
fn rival_decisions_from_two_branches_meet_as_a_conflict() {
    let (first, second) = team();
    first.remember(&["Meet on Mondays", "--topic", "day"]);
    second.remember(&["Meet on Fridays", "--topic", "day"]);
    share(&first);
    share(&second);
    pull(&second, &first);
    assert_eq!(second.ask("When do we meet?")["conflicts"][0].as_array().unwrap().len(), 2);
    assert_eq!(second.json(&["verify"])["ok"], true);
}
