use super::{cards, counts, mentions, read, sample};
use crate::support::Project;

const SHOWN: [&str; 6] = ["text", "state", "date", "rationale", "fields/owner", "links/0/type"];

fn import(name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> (Project, serde_json::Value) {
    let project = Project::new();
    project.write(name, content);
    let report = project.json(&[&["import", name], flags].concat());
    (project, report)
}

/// Why nothing could be read.
fn refusal(name: &str, content: &str, flags: &[&str]) -> serde_json::Value {
    let project = Project::new();
    project.write(name, content);
    project.run(&[&["import", name, "--json"], flags].concat()).exits(2).json()["skipped"].take()
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let clean = String::from_utf8(sample("log.csv")).unwrap();
    let parted = |mark: &str| clean.replace(", ", "\0").replace(',', mark).replace('\0', ", ");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let windows = parted(";").chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect();
    let (header, rows) = clean.split_once('\n').unwrap();
    let dated = clean
        .replace("2024-03-04", "04/03/2024")
        .replace("2024-05-21", "21/05/2024")
        .replace("2024-06-02", "45445");
    for (name, saved) in [
        ("log.csv", clean.clone().into_bytes()),
        ("log.csv", windows),
        ("log.tsv", utf16(&format!("\u{feff}{}", parted("\t").replace('\n', "\r\n")))),
        ("log.csv", format!("sep=|\n{}", parted("|")).into_bytes()),
        (
            "log.csv",
            format!("Decisions,,\n,,\n\n{}\n\n{rows},,,\nD-4,,\n", header.to_uppercase()).into_bytes(),
        ),
        ("log.csv", dated.into_bytes()),
        ("log.xlsx", sample("log.xlsx")),
    ] {
        let (project, report) = import(name, saved, &[]);
        assert_eq!(
            cards(&project, &SHOWN),
            [
                "Charge a fee of 5 € a visit | rejected | 2024-06-02 | It would keep students away | Renée | -",
                "Meet at the café on Mondays | superseded | 2024-03-04 | It is near the station | Renée | -",
                "Meet at the library, on Tuesdays | current | 2024-05-21 | The café closed | Jürgen | supersedes",
            ],
            "{report}"
        );
        assert_eq!(report["skipped"].to_string(), "[]");
    }
}

#[test]
fn an_ambiguous_date_names_the_flag_that_settles_it() {
    for (name, content) in [
        ("log.csv", "Decision,Date\nMeet on Mondays,03/04/2024\n"),
        ("log.jsonl", "{\"text\": \"Meet on Mondays\", \"key\": \"a\", \"date\": \"03/04/2024\"}"),
        ("meet.md", "# Meet\n\nDate: 03/04/2024\n\nWe meet on Mondays.\n"),
    ] {
        let (project, report) = import(name, content, &[]);
        mentions(&report["warnings"], "--dates day-first");
        assert_eq!(cards(&project, &["date"]), ["-"]);
        for (order, day) in [("day-first", "2024-04-03"), ("month-first", "2024-03-04")] {
            assert_eq!(cards(&import(name, content, &["--dates", order]).0, &["date"]), [day]);
        }
        project.json(&["import", name, "--dates", "day-first"]);
        assert_eq!(cards(&project, &["date"]), ["2024-04-03"], "{name}");
    }
}

#[test]
fn unknown_columns_are_named_with_map() {
    let table = "Upshot,Verdict,Secret\nBring cake,declined,x\n";
    mentions(&refusal("a.csv", table, &[]), "--map text=COLUMN");
    let flags = ["--map", "text=upshot", "--map", "Verdict=status", "--map", "ignore=Secret"];
    assert_eq!(
        cards(&import("a.csv", table, &flags).0, &["text", "state", "fields"]),
        ["Bring cake | rejected | {}"]
    );
    let mistyped = refusal("a.csv", table, &["--map", "text=Upshot", "--map", "state=Verdikt"]);
    mentions(&mistyped, "no column `Verdikt`");
}

#[test]
fn a_successor_can_be_named_in_a_column_or_in_the_status() {
    let table = "No,Decision,Status,Superseded by\n1,Tea,,2\n2,Coffee,Superseded by 003,\n3,Water,,\n";
    assert_eq!(
        cards(&import("a.csv", table, &[]).0, &["key", "state", "links/0/type"]),
        ["a.csv#1 | superseded | -", "a.csv#2 | superseded | supersedes", "a.csv#3 | current | supersedes"]
    );
}

#[test]
fn damaged_tables_and_other_data_are_not_misread() {
    mentions(&refusal("a.csv", "Decision,Status\n\"Tea,open\nCake,open\n", &[]), "line 2: a quotation mark");
    mentions(
        &refusal("a.csv", "Decision,Status\n\nTea, then cake,rejected\n", &[]),
        "line 3: it has more cells",
    );
    mentions(&refusal("a.xlsx", "not a workbook", &[]), "cannot be read as a workbook");
    let project = Project::new();
    project.write("vault/plants.csv", "Name,Description\nFern,Likes shade\n");
    mentions(
        &project.run(&["import", "vault", "--json"]).exits(2).json()["skipped"],
        "does not look like a decision log",
    );
}

#[test]
fn exported_csv_runs_no_formula_and_confirms_nothing() {
    let project = Project::new();
    project.remember(&["=SUM(A1:A9) is the total", "--why", "@finance said so", "--field", "note=+1 day"]);
    project.run_as_agent(&["remember", "Lunch is at noon"]).exits(0);
    project.json(&["export", "--format", "csv", "--output", "all.csv"]);
    let csv = read(&project, "all.csv");
    assert!(["\"'=SUM", "\"'@finance", "\"'+1 day"].iter().all(|cell| csv.contains(cell)), "{csv}");
    assert_eq!(counts(&project.json(&["import", "all.csv"])), [0, 0, 2, 0]);
    let shown = ["text", "authority", "rationale", "fields"];
    assert_eq!(cards(&import("all.csv", csv, &[]).0, &shown), cards(&project, &shown));
}

#[test]
fn a_topics_history_is_a_chart_whose_labels_stay_text() {
    let project = Project::new();
    let old = project.remember(&["Use \"tea\"] --> <b>x</b>", "--topic", "drink"]);
    let new = project.remember(&["Use coffee direction TB", "--topic", "drink", "--replace"]);
    project.remember(&["Bring cake"]);
    project.json(&["export", "--format", "mermaid", "--topic", "Drink", "--output", "drink.mmd"]);
    let chart = read(&project, "drink.mmd");
    assert!(chart.contains(&format!("card_{new} -->|supersedes| card_{old}")), "{chart}");
    assert!(chart.contains("Use #34;tea#34;#93; --#62; #60;b#62;x") && !chart.contains("cake"), "{chart}");
    assert!(chart.contains("coffee direction#32;TB"), "{chart}");
}

#[test]
fn a_superseded_row_that_names_no_successor_held_until_the_next_on_its_topic() {
    let rows = "Date,Decision,Status,Topic\n2025-03-02,The novel has 24 chapters.,Superseded,length\n\
        2025-05-01,The novel has 27 chapters.,Superseded,length\n2025-06-10,The novel has 30 chapters.,Accepted,length\n";
    let (project, _) = import("log.csv", rows, &[]);
    for (day, count) in [("2025-04-01", 24), ("2025-06-01", 27), ("2025-07-01", 30)] {
        let packet = project.json(&["ask", "How many chapters has the novel?", "--as-of", day]);
        assert_eq!(packet["selected"][0]["text"], format!("The novel has {count} chapters."), "{day}");
    }

    let (project, _) = import("log.csv", rows.split_inclusive('\n').take(2).collect::<String>(), &[]);
    project.run_as_agent(&["remember", "The preface runs to four pages", "--topic", "length"]).exits(0);
    let packet =
        project.run(&["ask", "How many chapters has the novel?", "--as-of", "2025-12-01", "--json"]).json();
    assert_eq!(packet["status"], "not_current");
}
