use std::path::Path;
use std::sync::Mutex;

use encoding_rs::{SHIFT_JIS, WINDOWS_1252};
use memcourt_formats::{DecodeError, decode, stated_state};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Folder, nygard, one, read, skipped, summary};

const FRENCH: &str = "# Décision\n\nLa file d’attente a été préférée, car elle coûte moins cher.\n";
const JAPANESE: &str = "# 決定\n\nジョブはすべてキューに入れることにした。理由は再実行が簡単だからである。\n";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    for (text, legacy) in [(FRENCH, WINDOWS_1252), (JAPANESE, SHIFT_JIS)] {
        let marked = format!("\u{feff}{text}");
        let saved = [
            (marked.clone().into_bytes(), None),
            (text.replace('\n', "\r\n").into_bytes(), None),
            (text.replace('\n', "\r").into_bytes(), None),
            (utf16(&marked, u16::to_le_bytes), None),
            (utf16(&marked, u16::to_be_bytes), None),
            (legacy.encode(text).0.into_owned(), Some(legacy.name())),
        ];
        for (bytes, guessed) in saved {
            let decoded = decode(&bytes).unwrap();
            assert_eq!((decoded.text.as_str(), decoded.guessed), (text, guessed));
        }
        let row = serde_json::json!({ "text": text.trim() }).to_string();
        for bytes in [utf16(&format!("\u{feff}{row}"), u16::to_be_bytes), legacy.encode(&row).0.into_owned()]
        {
            assert_eq!(one("a.jsonl", bytes).text, text.trim());
        }
    }
}

#[test]
fn binary_and_damaged_files_are_refused() {
    assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"), Err(DecodeError::Binary));
    let damaged = [FRENCH.as_bytes(), b"\xff"].concat();
    assert_eq!(decode(&damaged).unwrap().guessed, Some("windows-1252"), "so its reader is warned");
    let damaged = ["\u{feff}".as_bytes(), &damaged].concat();
    assert_eq!(decode(&damaged), Err(DecodeError::Damaged { encoding: "UTF-8", line: 4 }));
}

#[test]
fn a_folder_is_read_in_order_and_one_bad_file_stops_nothing() {
    let record = nygard("A", "Accepted");
    let huge = "a".repeat((8 << 20) + 1);
    let folder = Folder::new(&[
        ("docs/b.MD", record.as_str()),
        ("docs/a/z.md", &record),
        ("docs/.cache/c.md", &record),
        ("docs/node_modules/d.md", &record),
        ("docs/binary.md", "\0\0\0\0"),
        ("docs/empty.md", "\n"),
        ("docs/huge.md", &huge),
        ("docs/logo.png", "x"),
    ]);
    let reading = folder.read(&["docs", "docs/a/../b.MD"]);
    assert_eq!(summary(&reading), ["docs/a/z.md current", "docs/b.MD current"]);
    let reasons = skipped(&reading);
    assert_eq!(reasons.len(), 3);
    assert!(
        reasons[0].contains("binary data") && reasons[1].contains("is empty") && reasons[2].contains("8 MiB")
    );
    assert!(skipped(&folder.read(&["docs/logo.png"]))[0].starts_with("docs/logo.png: its format is not"));
}

#[test]
fn a_file_outside_the_workspace_has_an_absolute_key_and_a_missing_one_is_an_error() {
    let folder = Folder::new(&[("out/a.md", "Note."), ("out/b.md", "Note."), ("in/c.md", "Note.")]);
    let calls = Mutex::new(Vec::new());
    let progress = |done, total| calls.lock().unwrap().push((done, total));
    let reading = memcourt_formats::read(&folder.path("in"), &[folder.path("out")], &progress).unwrap();
    assert_eq!(Path::new(reading.records[0].key.as_ref().unwrap()), folder.path("out/a.md"));
    assert_eq!(*calls.lock().unwrap(), [(1, 2), (2, 2)]);
    let error = memcourt_formats::read(&folder.path("in"), &[folder.path("gone")], &progress).unwrap_err();
    assert_eq!(error.path, folder.path("gone"));
}

#[cfg(unix)]
#[test]
fn links_in_a_folder_are_not_followed_but_a_named_one_is() {
    let folder = Folder::new(&[("docs/a.md", "Note.")]);
    std::os::unix::fs::symlink(folder.path("docs"), folder.path("docs/loop")).unwrap();
    let reading = folder.read(&["docs"]);
    assert_eq!((reading.records.len(), reading.skipped[0].path.as_str()), (1, "docs/loop"));
    assert_eq!(summary(&folder.read(&["docs/loop"])), ["docs/a.md current"]);
}

const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    "# ",
    "## ",
    "== ",
    "---\n",
    "====\n",
    "- ",
    "  ",
    "|",
    "\t",
    ":",
    "::",
    "*",
    "`",
    "~~",
    "[",
    "](",
    ")",
    "<!--",
    ".. note::",
    "Status",
    "Decision",
    "Options",
    "Cons",
    "Option 1",
    "Accepted",
    "Superseded by ",
    "ADR 1",
    "because",
    "2024-01-02",
    ". ",
    "é",
    "却下",
    "を置き換え",
    "\u{fdd1}",
    "|===\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_mix_of_markup_gives_a_bounded_record_or_a_reason(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..60)) {
        let text = pieces.concat();
        let files = ["0001-a.md", "0002-a.rst", "0003-a.adoc"].map(|name| (name, &text));
        let reading = read(&files);
        prop_assert_eq!(reading.records.len() + reading.skipped.len(), files.len());
        for record in &reading.records {
            prop_assert_eq!(&record.text, &text);
            let shown = format!("{:?}", (&record.title, &record.passage, &record.rationale, &record.alternatives));
            prop_assert!(!shown.contains("u{fdd"), "{}", shown);
            let stated = stated_state(Path::new(record.key.as_ref().unwrap()), text.as_bytes());
            prop_assert!(stated.is_some() || !record.fields.contains_key("status"));
        }
    }
}
