use super::{EXPORT, cards, counts, edit, mentions, note_of, read};
use crate::support::Project;

/// A project with one exported card: its ID, and its note's path.
fn exported() -> (Project, String, String) {
    let project = Project::new();
    let id = project.remember(&["Meet on Mondays", "--topic", "day", "--why", "All are free"]);
    project.json(&EXPORT);
    let note = note_of(&project, &id);
    (project, id, note)
}

fn import(project: &Project) -> [u64; 4] {
    counts(&project.json(&["import", "notes"]))
}

#[test]
fn each_edit_is_a_reasoned_correction() {
    let (project, id, note) = exported();
    edit(&project, &note, "Mondays", "Fridays");
    edit(&project, &note, "kind:", "reason: The hall is booked\nroom: 4\nkind:");
    mentions(&project.json(&EXPORT)["kept"], "import it first");
    assert_eq!(import(&project), [0, 1, 0, 0]);
    mentions(&project.json(&["why", &id]), "The hall is booked");
    edit(&project, &note, "All are free", "Most are free");
    assert_eq!([import(&project), import(&project)], [[0, 1, 0, 0], [0, 0, 1, 0]]);
    assert_eq!(
        cards(&project, &["text", "rationale", "fields/room"]),
        ["Meet on Fridays | Most are free | 4"]
    );
    assert_eq!(project.json(&EXPORT)["written"], 1);
    assert_eq!(note_of(&project, &id), note);
    assert_eq!(project.json(&EXPORT)["written"], 0);
}

#[test]
fn an_old_note_undoes_nothing_and_a_change_on_both_sides_waits() {
    let (project, id, note) = exported();
    project.json(&["amend", &id, "--text", "Meet on Tuesdays", "--why", "A clash"]);
    assert_eq!(import(&project), [0, 0, 1, 0]);
    edit(&project, &note, "Mondays", "Fridays");
    assert_eq!([import(&project), import(&project)], [[0, 0, 0, 1]; 2]);
    assert_eq!(project.json(&["show", &id])["text"], "Meet on Tuesdays");
    mentions(&project.json(&EXPORT)["kept"], "both it and its card have changed");
    let waiting = project.json(&["review"])["proposed"][0]["id"].as_str().unwrap().to_owned();
    project.json(&["adopt", &waiting, "--why", "Fridays it is"]);
    assert_eq!(project.json(&["show", &id])["text"], "Meet on Fridays");
    assert_eq!(project.json(&EXPORT)["kept"].to_string(), "[]");
}

#[test]
fn the_guard_rules_on_an_edit() {
    let (project, id, note) = exported();
    project.write("policy.toml", "[[rule]]\nname = \"cap\"\nwhen = \"has(after.fee) && after.fee > 5\"\nthen = \"repair\"\nset = { fee = 5 }\n");
    project.json(&["policy", "apply", "policy.toml"]);
    edit(&project, &note, "kind:", "fee: 9\nkind:");
    assert_eq!([import(&project), import(&project)], [[0, 1, 0, 0], [0, 0, 1, 0]]);
    project.json(&EXPORT);
    edit(&project, &note, "fee: 5", "fee: 1");
    assert_eq!(counts(&project.run_as_agent(&["import", "notes", "--json"]).json()), [0, 0, 0, 1]);
    assert_eq!(project.json(&["show", &id])["fields"]["fee"], 5);
}

#[test]
fn no_note_confirms_an_agents_card() {
    let project = Project::new();
    let id = project.run_as_agent(&["remember", "Lunch is at noon", "--json"]).json()["card"]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    project.json(&EXPORT);
    let note = note_of(&project, &id);
    edit(&project, &note, "authority: agent", "authority: primary");
    edit(&project, &note, "noon", "one");
    let teammate = Project::new();
    teammate.write(&note, read(&project, &note));
    for service in [&project, &teammate] {
        import(service);
        assert_eq!(cards(service, &["text", "authority"]), ["Lunch is at one | agent"]);
    }
}

#[test]
fn a_forgotten_cards_words_leave_the_folder() {
    let (project, id, note) = exported();
    project.remember(&["Meet on Fridays", "--supersedes", &id]);
    project.json(&EXPORT);
    edit(&project, &note, "All are free", "All are free on Mondays");
    project.json(&["forget", &id, "--why", "Private", "--yes"]);
    for file in std::fs::read_dir(project.folder.join("notes")).unwrap() {
        let path = file.unwrap().path();
        let all = format!("{path:?} {}", std::fs::read_to_string(&path).unwrap());
        assert!(!all.to_lowercase().contains("mondays"), "{all}");
    }
    assert_eq!(import(&project), [0, 0, 2, 0]);
}

#[test]
fn an_export_touches_only_what_it_wrote() {
    let project = Project::new();
    let id = project.remember(&["Meet on Mondays"]);
    let own = ["notes/index-by-topic.md", "notes/.gitattributes", "notes/mine.md"];
    own.iter().for_each(|path| project.write(path, "Mine\n"));
    mentions(&project.json(&EXPORT)["kept"], "index-by-topic.md");
    let note = note_of(&project, &id);
    let permissions = |path: &str| project.folder.join(path).metadata().unwrap().permissions();
    assert_eq!(permissions(&note), permissions("notes/mine.md"));

    edit(&project, &note, "kind: decision", "kind: [");
    mentions(&project.json(&EXPORT)["kept"], "not valid YAML");
    mentions(&project.run(&["import", &note, "--json"]).exits(2).json()["skipped"], "not valid YAML");
    assert_eq!(project.json(&[&EXPORT[..], &["--force"]].concat())["written"], 1);
    assert!(own.iter().all(|path| read(&project, path) == "Mine\n"));
}

#[test]
fn notes_can_be_saved_otherwise_moved_copied_and_linked_to() {
    let (project, id, note) = exported();
    let text = read(&project, &note);
    project.write(&note, format!("\u{feff}{}\r\n", text.replace('"', "").replace('\n', "\r\n")));
    project.write("notes/copy.md", text.replace("Mondays", "Sundays"));
    let stem = note.trim_start_matches("notes/").trim_end_matches(".md");
    project.write(
        "notes/new.md",
        format!("---\nstatus: accepted\nsupersedes: \"[[{stem}]]\"\n---\nMeet online.\n"),
    );
    let report = project.json(&["import", "notes"]);
    assert_eq!(counts(&report), [1, 0, 1, 0]);
    mentions(&report["skipped"], "it is a copy");
    assert_eq!(project.json(&["show", &id])["state"], "superseded");

    std::fs::remove_file(project.folder.join(&note)).unwrap();
    project.write("notes/old/Meeting day.md", text);
    project.json(&EXPORT);
    assert!(read(&project, "notes/old/Meeting day.md").contains("status: superseded"));
    assert!(read(&project, "notes/index-by-topic.md").contains("(old/Meeting%20day.md)"));
}
