use crate::{check, nygard, one, read, skipped, summary};

/// Each decision's state, date, title and first words.
fn entries(name: &str, text: &str) -> Vec<String> {
    let decisions = read(&[(name, text)])
        .records
        .into_iter()
        .filter(|record| record.kind == memcourt_core::Kind::Decision);
    let line = |record: memcourt_core::record::Record| {
        let (date, title) =
            (record.date.map(|day| format!(" {day}")).unwrap_or_default(), record.title.unwrap_or_default());
        format!("{}{date} [{title}] {}", record.state, record.passage.unwrap_or(record.text))
    };
    decisions.map(line).collect()
}

#[test]
fn entries_are_found_in_any_mix_and_take_what_the_headings_say() {
    let log = "# Decisions\n\n- Add new ones at the end\n\n## 2025-03-01 – Loans\n\n- Books go out for 14 days\n- ~~Fines are 10 cents~~\n\n\
        ## Rooms\n\n| Matter | Decision | Why |\n|---|---|---|\n| Food | No | Crumbs |\n| Phones | No (withdrawn) | Noise |\n\n\
        ## Rejected ideas\n\n1. Open at night\n\n## D-7: Lend games [Status: Proposed]\n\nMembers ask for them.\n\n\
        ## Template\n\nIn the context of <use>, we decided for <option>.\n";
    assert_eq!(
        entries("decisions.md", log),
        [
            "current 2025-03-01 [Loans] Books go out for 14 days",
            "retired 2025-03-01 [Loans] Fines are 10 cents",
            "current [Food] No",
            "rejected [Phones] No (withdrawn)",
            "rejected [] Open at night",
            "proposed [Lend games] Members ask for them.",
        ]
    );
}

#[test]
fn any_other_page_gives_only_what_shows_itself_to_be_a_decision() {
    let notes = "# Weekly\n\n## News\n\n- The roof leaks\n\n## Decisions\n\n- Call a roofer\n- Move the maps\n\n## Stock\n\n| Name | Status |\n|---|---|\n| Glue | Open |\n";
    assert_eq!(entries("weekly.md", notes), ["current [] Call a roofer", "current [] Move the maps"]);
    assert_eq!(entries("guide.md", "# Guide\n\n## Doors\n\n- Lock them\n- Oil them\n"), [""; 0]);
}

#[test]
fn entries_of_different_forms_supersede_each_other() {
    let log = "# Decision log\n\n## Early\n\n| ID | Decision |\n|---|---|\n| D1 | Use cron |\n| D2 | Use FTP (superseded by D4) |\n\n\
        ## Later\n\n- D3: Use a queue (supersedes D1)\n\n## D4: Use SFTP\n\nIt is encrypted.\n";
    assert_eq!(
        summary(&read(&[("log.md", log)])),
        [
            "log.md#D1 superseded",
            "log.md#D2 superseded",
            "log.md#d-3 current supersedes log.md#D1",
            "log.md#d-4 current supersedes log.md#D2"
        ]
    );
}

#[test]
fn a_notice_or_a_lost_end_keeps_a_record_from_being_current() {
    let cases = [
        (
            "# Night\n\n## Decision\n\nRun at night.\n\n## This decision was withdrawn\n\nToo costly.\n",
            "rejected",
        ),
        (
            "# Night\n\n## Decision\n\nRun at night.\n\n## Update 2025-01-10: reverted\n\nToo costly.\n",
            "retired",
        ),
        ("# Night\n\n## Decision\n\nRun at night.\n\n## Rejected\n\nRun by day.\n", "current"),
        ("# Night\n\n> [!warning] Outdated\n> We stopped.\n\n## Decision\n\nRun at night.\n", "retired"),
        ("# Night\n\n## Trains\n\n- Status: retired\n\n## Buses\n\nStatus: deprecated\n", "current"),
        ("## This RFC was accepted, but later withdrawn\n\n## Summary\n\nRun at night.\n", "rejected"),
        (
            "# Night\n\n> **Note:** This proposal has been withdrawn.\n\n## Summary\n\nRun at night.\n",
            "rejected",
        ),
        ("# Night\n\n## Summary\n\nThis RFC is obsolete. Run at night.\n", "retired"),
        ("# Night\n\n## Summary\n\nThis RFC was accepted after the other was rejected.\n", "current"),
        ("# Night\n\n## Summary\n\nThis RFC removed the old timetable.\n", "current"),
        ("# Night\n\n%%\nStatus: rejected\n%%\n\n## Decision\n\nRun at night.\n", "current"),
        ("# Night\n\nStatus: 没\n\n## Decision\n\nRun at night.\n", "rejected"),
        ("# Night\n\nStatus: 没有问题\n\n## Decision\n\nRun at night.\n", "proposed"),
        ("# Night\n\n## Decision\n\nRun at night.\n\n## Status\n", "proposed"),
        (
            "# Night\n\n## Context\n\nFew people ride the night trains in winter.\n\n## Decision\n\nWe keep the night trains for 3",
            "proposed",
        ),
    ];
    check(&cases, |text| one("rfcs/0012-night.md", text).state.as_str());
}

#[test]
fn a_file_in_the_middle_of_a_merge_or_of_its_properties_is_skipped() {
    let merge = |ours: &str, theirs: &str| {
        format!("{} HEAD\n{ours}\n=======\n{theirs}\n{} topic\n", "<".repeat(7), ">".repeat(7))
    };
    let reading = read(&[
        ("a.md", nygard("A", &merge("Accepted", "Rejected"))),
        ("b.csv", format!("text,state\n{}", merge("A,current", "A,rejected"))),
        ("c.jsonl", merge(r#"{"text":"A"}"#, r#"{"text":"B"}"#)),
        ("d.md", "---\ntitle: D\nstat".into()),
        ("e.md", format!("# Merging\n\n```\n{}```\n", merge("a", "b"))),
    ]);
    assert_eq!(summary(&reading), ["e.md current"]);
    assert_eq!(skipped(&reading).iter().filter(|line| line.contains("merge conflict")).count(), 3);
}

#[test]
fn a_topic_that_many_unlike_records_share_is_a_category() {
    let topics = |titles: &[&str]| {
        let file = |title: &&str| {
            (format!("{title}.md"), format!("---\ntopic: ops\n---\n{}", nygard(title, "Accepted")))
        };
        let files = Vec::from_iter(titles.iter().map(file));
        let reading = read(&Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text))));
        reading.records.iter().filter(|record| record.topic.is_some()).count()
    };
    assert_eq!(topics(&["Queue jobs", "Rotate keys", "Page at night"]), 0);
    assert_eq!(topics(&["Queue jobs", "Use cron"]), 2);
    assert_eq!(topics(&["Backups daily", "Backups hourly", "Backups weekly"]), 3);
}

#[test]
fn every_form_of_basic_memory_date_bounds_its_observation() {
    let cases = [
        ("@valid[2020-06-10,2021-07-27)", "2020-06-10 2021-07-26"),
        ("@(2020-06-10,2021-07-27]", "2020-06-11 2021-07-27"),
        ("@effective[2020-06-10,)", "2020-06-10 "),
        ("@2020-06-10", "2020-06-10 "),
        ("@2020-06", "2020-06-01 2020-06-30"),
        ("@valid:2020", "2020-01-01 2020-12-31"),
        ("@effective:\"June 10, 2020\"", "2020-06-10 "),
        ("@occurred:2020-06-10", " "),
    ];
    check(&cases.map(|(case, days)| (case, days.to_owned())), |qualifier| {
        let note =
            format!("---\ntype: note\npermalink: q\n---\n# Q\n\n- [decision] {qualifier} Use a queue\n");
        let record = read(&[("q.md", note)]).records.pop().unwrap();
        assert_eq!(record.text, "Use a queue");
        [record.valid_from, record.valid_until]
            .map(|day| day.map(|day| day.to_string()).unwrap_or_default())
            .join(" ")
    });
}

#[test]
fn a_table_is_read_as_it_was_typed() {
    let record = one(
        "t.csv",
        "What we decided, A, B, C, D\n\"Trains, \"\"fast\"\" ones\",  \"1,200.50\", \"1200,50\", \"1,200\", 5\" nails\n",
    );
    assert_eq!(record.text, "Trains, \"fast\" ones");
    assert_eq!(
        serde_json::json!(record.fields),
        serde_json::json!({"a": 1200.5, "b": 1200.5, "c": "1,200", "d": "5\" nails"})
    );
}

#[test]
fn what_git_ignores_is_passed_over_unless_it_is_named() {
    let record = nygard("A", "Accepted");
    let folder = crate::Folder::new(&[
        (".git/HEAD", ""),
        (".gitignore", "site/**\n"),
        ("site/a.md", &record),
        ("docs/a.md", &record),
    ]);
    assert_eq!(summary(&folder.read(&["."])), ["docs/a.md current"]);
    assert_eq!(summary(&folder.read(&["site"])), ["site/a.md current"]);
}

#[test]
fn records_name_each_other_across_a_vault_and_in_running_text() {
    let rfc = |summary: &str| format!("- Start Date: 2020-01-01\n\n## Summary\n\n{summary}\n");
    let reading = read(&[
        ("a/b/c/New.md", "---\nstatus: accepted\nsupersedes: \"[[Old]]\"\n---\nSQS.\n".to_owned()),
        ("ja/0001-a.md", nygard("A", "採用（2025-03-01 改訂: 自動機に変更 → ADR-0002）")),
        ("ja/0002-b.md", nygard("B", "採用")),
        ("text/0001-a.md", rfc("Flat fares.")),
        (
            "text/0002-b.md",
            rfc("This RFC sets zones. It supersedes [RFC 1].\n\n[RFC 1]: https://example.test/pull/1"),
        ),
        ("x/y/z/Old.md", "---\nstatus: accepted\n---\nRabbitMQ.\n".to_owned()),
    ]);
    let linked = summary(&reading).into_iter().filter(|line| line.split(' ').count() > 2);
    assert_eq!(
        Vec::from_iter(linked),
        [
            "a/b/c/New.md current supersedes x/y/z/Old.md",
            "ja/0002-b.md current amends ja/0001-a.md",
            "text/0002-b.md current supersedes text/0001-a.md"
        ]
    );
}

#[test]
fn a_status_counts_in_a_column_of_any_name_under_a_longer_heading_and_in_a_closing_aside() {
    let table = read(&[("t.csv", "Decision,Verdict\nUse cron,Rejected\nUse a queue,Approved\n")]);
    assert_eq!(summary(&table), ["- rejected", "- current"]);
    let log = "# Decisions\n\n## Local days\n\nDays are local.\n\n*(Since June superseded, see below.)*\n\n## Open points for later\n\n- Pick a font\n";
    assert_eq!(
        entries("log.md", log),
        ["superseded [Local days] Days are local.", "proposed [] Pick a font"]
            .map(|line| line.replace("local.", "local. (Since June superseded, see below.)"))
    );
}

#[test]
fn an_entrys_fields_are_not_its_point_and_its_reason_is_kept() {
    let log = "# Decisions\n\n## Mail\n\nDate: 2024-03-12\nStatus: Accepted\n\nWe send by post because it is cheap here.\n\n## Fax\n\nStatus: Rejected\n\n**Why:** Nobody has one.\n";
    assert_eq!(
        entries("log.md", log)[0],
        "current 2024-03-12 [Mail] We send by post because it is cheap here."
    );
    let reasons = read(&[("log.md", log)]).records.into_iter().map(|record| record.rationale.unwrap());
    assert_eq!(Vec::from_iter(reasons), ["Because it is cheap here.", "Nobody has one."]);
    assert_eq!(
        entries("how-to-write-decisions.md", "# How to write decisions\n\n- Pick a number\n- Be brief\n"),
        [""; 0]
    );
}

#[test]
fn a_dead_row_is_not_current_and_a_list_of_staff_is_no_log() {
    let cases = [
        ("Decision,Still valid?\nBuy a van,no\nRent bikes,yes\n", "- retired, - current"),
        ("Decision,Notes\nUse fax,Withdrawn in May\nUse mail,Moved in May\n", "- rejected, - current"),
        ("Decision,Why\nRent bikes,Cheap\nRejected,\nBuy a van,Dear\n", "- current, - rejected"),
        ("Decision,Why,Status\nRent bikes,Cheap,Accepted\nBuy a van,De", "- current"),
        ("Name,Title,Salary,Status\nAna,Engineer,90000,Active\n", ""),
    ];
    check(&cases.map(|(table, states)| (table, states.to_owned())), |table| {
        summary(&read(&[("t.csv", table)])).join(", ")
    });
}
