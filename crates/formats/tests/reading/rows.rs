use memcourt_core::{Authority, FieldValue, Kind, State};
use memcourt_formats::is_ledger;

use crate::{Folder, one, read, skipped, summary};

#[test]
fn a_row_fills_a_record_whatever_the_case_of_its_names() {
    let row = r#"{"Text":"Ten euros","KEY":7,"topic":"price","kind":"Fact","State":"abgelehnt","why":"Too low",
        "date":"25 March 2024","source":"call","title":"Price","authority":"summary","fields":{"eur":10.0}}"#;
    let record = one("a.jsonl", row.replace('\n', ""));
    assert_eq!((record.text.as_str(), record.key.as_deref(), record.file), ("Ten euros", Some("7"), None));
    assert_eq!(
        (record.kind, record.state, record.authority),
        (Kind::Fact, State::Rejected, Authority::Summary)
    );
    let texts = [record.topic, record.rationale, record.source, record.title];
    assert_eq!(texts.map(Option::unwrap), ["price", "Too low", "call", "Price"]);
    assert_eq!(
        (record.date, &record.fields["eur"]),
        (Some(jiff::civil::date(2024, 3, 25)), &FieldValue::Integer(10))
    );
}

#[test]
fn rows_supersede_each_other_and_earlier_imports() {
    let rows = [r#"{"key":"a","text":"A"}"#, r#"{"key":"b","text":"B","supersedes":["a","earlier"]}"#];
    let layouts = [
        ("a.jsonl", rows.join("\n\n")),
        ("a.jsonl", format!("\u{feff}{}\r\n", rows.join("\r\n"))),
        ("a.ndjson", rows.join("\r")),
        ("a.json", format!("\u{feff}[\n{}\n]", rows.join(",\n"))),
        ("a.jsonl", rows.join("\n").replace('{', "{\n  ")),
    ];
    for (name, text) in layouts {
        let reading = read(&[(name, &text)]);
        assert_eq!(
            summary(&reading),
            ["a superseded", "b current supersedes a supersedes earlier"],
            "{text}"
        );
        assert_eq!(reading.skipped, []);
    }
}

#[test]
fn a_bad_row_is_reported_with_its_line_and_the_rest_are_read() {
    let long = format!("{{\"text\":\"{}\"}}", "a".repeat(8 << 20));
    let lines = [
        r#"{"key":"a","text":"A"}"#,
        "{broken",
        "",
        r#"{"key":"a","text":"again"}"#,
        r#"{"key":"c"}"#,
        r#"{"text":"D","kind":"hunch"}"#,
        &long,
        r#"{"key":"e","text":"E","state":"simmering","owner":"me"}"#,
    ];
    let reading = read(&[("a.jsonl", lines.join("\r\n"))]);
    assert_eq!(summary(&reading), ["a current", "e proposed"]);
    let starts =
        ["2: it is not valid JSON", "4: the key `a`", "5: it has no `text`", "6: `kind`", "7: it is larger"];
    assert_eq!(reading.skipped.len(), starts.len());
    for (line, start) in skipped(&reading).iter().zip(starts) {
        assert!(line.starts_with(&format!("a.jsonl: line {start}")), "{line}");
    }
    assert!(
        reading.warnings[0].text.contains("`owner`")
            && reading.warnings[1].text.contains("line 8: the status `simmering`")
    );
}

#[test]
fn a_long_chain_that_closes_on_itself_is_settled() {
    let row = |n: usize| format!("{{\"key\":{n},\"text\":\"t\",\"supersedes\":{}}}\n", (n + 19_999) % 20_000);
    let reading = read(&[("a.jsonl", (0..20_000).map(row).collect::<String>())]);
    let current: Vec<_> = summary(&reading).into_iter().filter(|line| line.contains("current")).collect();
    assert_eq!((current, reading.warnings.len()), (vec!["19999 current supersedes 19998".to_owned()], 1));
}

#[test]
fn a_ledger_is_recognised_and_other_json_is_passed_over() {
    let folder = Folder::new(&[
        ("events.jsonl", "{\"envelope\":{},\"signature\":\"00\",\"blobs\":[]}\n"),
        ("package.json", "{\n  \"name\": \"site\"\n}\n"),
    ]);
    assert!(is_ledger(&folder.path("events.jsonl")));
    assert!(!is_ledger(&folder.path("package.json")) && !is_ledger(&folder.path(".")));
    assert_eq!(
        skipped(&folder.read(&["."])),
        ["events.jsonl: it is an exported ledger; import it on its own to restore it"]
    );
    assert!(skipped(&folder.read(&["package.json"]))[0].contains("it has no `text`"));
}
