use super::{cards, counts, edit, mentions, sample};
use crate::support::Project;

fn imported(files: &[(&str, &[u8])]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(name, content)| project.write(name, content));
    let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    let import = [&["import"], names.as_slice()].concat();
    let first = project.json(&import);
    assert_eq!(first["skipped"].to_string(), "[]");
    assert_eq!(counts(&project.json(&import)), [0, 0, counts(&first)[0], 0]);
    project
}

#[test]
fn a_log_is_split_by_entry_and_a_new_entry_changes_no_other() {
    let project = imported(&[("DECISIONS.md", &sample("DECISIONS.md"))]);
    assert_eq!(
        cards(&project, &["key", "state", "title", "date", "evidence/0/lines"]),
        [
            "DECISIONS.md | current | Decision log | - | -",
            "DECISIONS.md#d-1 | superseded | Print the programme at the shop | 2024-03-04 | [16,20]",
            "DECISIONS.md#d-2 | current | Print the programme in-house | 2024-05-21 | [7,14]",
            "DECISIONS.md#d-3 | rejected | Sell advertising space | 2024-06-02 | [22,26]",
        ]
    );
    edit(&project, "DECISIONS.md", "### D-002", "### D-004: Fold it twice\n\nStatus: Proposed\n\n### D-002");
    assert_eq!(counts(&project.json(&["import", "DECISIONS.md"])), [1, 0, 4, 0]);
    assert_eq!(project.json(&["show", "DECISIONS.md#d-2"])["evidence"][0]["status"], "moved");
    project.json(&["check"]);
}

#[test]
fn a_pasted_log_splits_in_the_same_way() {
    let clean = String::from_utf8(sample("DECISIONS.md")).unwrap();
    let pasted = clean.replace("### ", "###\u{a0}").replace('\n', "\r\n");
    let read = |log: &str| {
        cards(&imported(&[("DECISIONS.md", log.as_bytes())]), &["key", "state", "evidence/0/lines"])
    };
    assert_eq!(read(&pasted), read(&clean));
}

#[test]
fn a_log_can_be_a_list_a_table_or_plain_headings() {
    for log in [
        "# Decisions\n\n- 2024-03-04: Meet on Mondays\n- **5 March 2024** — Bring cake\n",
        "| Date | Decision |\n|---|---|\n| 2024-03-04 | Meet on Mondays |\n| 2024-03-05 | Bring cake |\n",
    ] {
        assert_eq!(
            cards(&imported(&[("decision-log.md", log.as_bytes())]), &["date", "text", "evidence/0/lines"]),
            ["2024-03-04 | Meet on Mondays | [3,3]", "2024-03-05 | Bring cake | [4,4]"]
        );
    }
    let log = b"# Decisions\n\n## Meet on Mondays\n\nAll are free.\n\n## Bring cake\n\nIt helps.\n";
    assert_eq!(
        cards(&imported(&[("log.md", log)]), &["kind", "title"]),
        ["decision | Bring cake", "decision | Meet on Mondays"]
    );
}

#[test]
fn a_record_about_decisions_and_a_list_of_tasks_are_not_logs() {
    let record = b"# Record decisions\n\n## Context\n\nWe forget.\n\n## Decision\n\nWe write.\n\n## Pros\n\nA.\n\n## Cons\n\nB.\n";
    let tasks = b"# Tasks\n\n## Paint\n\nStatus: done\n\n## Sweep\n\nStatus: open\n";
    assert_eq!(cards(&imported(&[("a.md", record), ("b.md", tasks)]), &["key"]), ["a.md", "b.md"]);
}

#[test]
fn a_vault_keeps_its_properties_tags_and_wikilinks() {
    let project = Project::new();
    project.write("vault/Gas hob.md", "We cook on gas.\n");
    project.write("vault/.obsidian/app.json", "{\"text\": \"a setting\"}");
    assert_eq!(counts(&project.json(&["import", "vault"])), [1, 0, 0, 0]);
    // The unchanged note is not parsed again, and must be found all the same.
    project.write("vault/Induction.md", sample("note.md"));
    project.json(&["import", "vault"]);
    assert_eq!(
        cards(&project, &["title", "state", "fields/owner", "fields/tags"]),
        ["Gas hob | superseded | - | -", "Induction | current | Renée | energy/home, kitchen"]
    );
    assert_eq!(counts(&project.json(&["import", "vault"])), [0, 0, 2, 0]);
}

#[test]
fn a_persons_import_confirms_what_an_agent_imported_unchanged() {
    let project = Project::new();
    project.write("vault/hob.md", "We cook on gas.\n");
    project.run_as_agent(&["import", "vault"]).exits(0);
    assert_eq!(counts(&project.json(&["import", "vault"])), [0, 1, 0, 0]);
    assert_eq!(cards(&project, &["authority"]), ["document"]);
}

#[test]
fn instructions_are_a_persons_and_a_hosts_memory_is_a_models() {
    let fact = b"---\nname: style\ndescription: Likes short replies\nmetadata:\n  type: user\n---\nStatus: accepted\n";
    let project = imported(&[
        ("AGENTS.md", &sample("instructions.md")),
        ("copied/style.md", fact),
        (".codex/memories/MEMORY.md", b"# Builds\n\nUse make.\n"),
        (".codex/memories/rollout_summaries/one.md", b"The build was mended.\n"),
    ]);
    assert_eq!(
        cards(&project, &["key", "authority"]),
        [
            ".codex/memories/MEMORY.md#builds | agent",
            ".codex/memories/rollout_summaries/one.md | agent",
            "AGENTS.md#answer-in-british-english | document",
            "AGENTS.md#never-edit-the-fixtures-by-hand-sh-not-a-heading-make-check | document",
            "AGENTS.md#run-make-check-before-each-commit | document",
            "copied/style.md | agent",
        ]
    );
}

#[test]
fn other_memories_come_in_whole_and_unconfirmed() {
    let project = imported(&[("graph.jsonl", &sample("graph.jsonl")), ("mem0.json", &sample("mem0.json"))]);
    assert_eq!(
        cards(&project, &["text", "authority", "date", "valid_until"]),
        [
            "Café lies in Old town | agent | - | -",
            "Café: Closed on Sundays | agent | - | -",
            "Café: Opens at eight | agent | - | -",
            "Is away until July | agent | 2024-05-21 | 2024-07-01",
            "Old town: district | agent | - | -",
            "Prefers the café's window seat | agent | 2024-03-04 | -",
        ]
    );
    let project = imported(&[("cache.md", &sample("cache.md"))]);
    assert_eq!(
        cards(&project, &["kind", "authority", "valid_from", "valid_until"]),
        [
            "decision | agent | 2024-01-01 | 2024-05-31",
            "decision | agent | 2024-06-01 | -",
            "note | agent | - | -"
        ]
    );
    mentions(&project.json(&["show", "cache.md"]), "depends_on [[Orders database]]");
}

#[test]
fn a_mem0_file_of_exactly_one_page_is_suspect() {
    let project = Project::new();
    let memories: Vec<_> = (0..20)
        .map(|n| serde_json::json!({"id": n.to_string(), "memory": format!("Owns bicycle {n}")}))
        .collect();
    project.write("mem0.json", serde_json::json!({ "results": memories }).to_string());
    mentions(&project.json(&["import", "mem0.json", "--dry-run"])["warnings"], "top_k");
}
