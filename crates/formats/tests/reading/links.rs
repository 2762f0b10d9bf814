use crate::{Folder, check, nygard, read, summary};

const OLD: &str = "0001-use-cron.md";
const NEW: &str = "0002-use-a-queue.md";

fn pair(old_status: &str, new_status: &str) -> String {
    let files = [(OLD, nygard("1. Use cron", old_status)), (NEW, nygard("2. Use a queue", new_status))];
    summary(&read(&files)).join(", ").replace(OLD, "old").replace(NEW, "new")
}

#[test]
fn supersession_is_read_from_the_older_end() {
    let statuses = [
        "Superseded by [2. Use a queue](0002-use-a-queue.md)",
        "Superseded by [the queue](./0002-use-a-queue.md#decision) on 2024-01-03",
        "Superseded by [ADR-0002](0002-renamed-since.md)",
        "Superseded by [Partial rewrite](https://git.example/x/blob/main/0002-use-a-queue.md)",
        "Superseded by [[0002-use-a-queue]]",
        "Superseded by ADR002 (see also ADR 1)",
        "Superseded by 2",
        "Superseded by \"Use a queue\"",
        "Superseded by:\n\n- 0002-use-a-queue.md",
        "Superseded on 2024-01-03 by ADR 2",
        "Superseded, see ADR 2",
        "Superseded by section 3 of ADR 2",
        "置き換え済み（ADR-0002）",
        "Accepted\n\nSuperseded by ADR 2",
        "Accepted (superseded by ADR 2)",
        "Deprecated in favour of ADR 2",
        "~~Accepté~~ **Remplacé par [ADR-2](0002-use-a-queue.md)**",
        "ABGELÖST durch ADR 0002",
        "Reemplazado por el ADR-0002",
        "ADR-0002 により置き換え",
    ];
    check(
        &statuses.map(|status| (status, "old superseded, new current supersedes old".to_owned())),
        |status| pair(status, "Accepted"),
    );
}

#[test]
fn supersession_is_read_from_the_newer_end() {
    let statuses = [
        "Accepted\n\nSupersedes [1. Use cron](0001-use-cron.md)",
        "Accepted. Supersedes ADR-001.",
        "Accepted (replaces ADR 1)",
        "Accepted\nSupersedes: Use cron",
        "Supersedes ADR 1",
        "Accepted. Supersedes the decision in ADR 1.",
        "Akzeptiert · Löst ab: ADR 1",
        "Akzeptiert, ersetzt ADR 1",
        "承認（ADR-0001 を置き換える）",
    ];
    check(
        &statuses.map(|status| (status, "old superseded, new current supersedes old".to_owned())),
        |status| pair("Accepted", status),
    );
}

#[test]
fn a_partial_change_amends_and_leaves_the_older_current() {
    let statuses = [
        ("Accepted\n\nAmended by ADR 2", "Accepted"),
        ("Partially superseded by ADR 2", "Accepted"),
        ("Superseded in part by ADR 2", "Accepted\n\nSupersedes ADR 1"),
        ("Accepted; the retry rule is superseded by ADR 2", "Accepted"),
        ("Superseded by ADR 2 (in part)", "Accepted"),
        ("一部置き換え済み（ADR-0002 により置き換え）", "Accepted"),
        ("Teilweise ersetzt durch ADR 2", "Accepted"),
        ("Accepted", "Accepted\n\nAmends [1. Use cron](0001-use-cron.md)"),
        ("Accepted", "Accepted. Supersedes the retry rule of ADR 1."),
        ("Accepted", "Accepted. Supersedes ADR-1's retry rule."),
        ("Accepted", "Accepted\n\nSupersedes: ADR 1 (partly)"),
    ];
    check(&statuses.map(|pair| (pair, "old current, new current amends old".to_owned())), |(old, new)| {
        pair(old, new)
    });
}

#[test]
fn states_follow_only_a_successor_in_force() {
    let cases = [
        (("Accepted", "Proposed. Supersedes ADR 1"), "old current, new proposed supersedes old"),
        (("Accepted", "Rejected. Supersedes ADR 1"), "old current, new rejected supersedes old"),
        (("Rejected", "Accepted. Supersedes ADR 1"), "old rejected, new current supersedes old"),
        (("Deprecated", "Accepted. Supersedes ADR 1"), "old superseded, new current supersedes old"),
        (("Accepted. May be superseded by ADR 2", "Accepted"), "old current, new current"),
        (("Accepted\n\nSuperseded by: N/A", "Accepted\n\nSupersedes: none"), "old current, new current"),
        (("Accepted\n\nSuperseded by: ADR-XXXX", "Accepted. Replaces RFC 1"), "old current, new current"),
        (
            ("Accepted\n\nSuperseded by: (fill in if replaced)", "Accepted. Replaces PR 1"),
            "old current, new current",
        ),
    ];
    check(&cases.map(|(pair, expected)| (pair, expected.to_owned())), |(old, new)| pair(old, new));
}

#[test]
fn running_text_links_only_when_it_speaks_of_its_own_record() {
    let with = |sentence: &str| {
        let new = nygard("Use a queue", "Accepted") + sentence;
        summary(&read(&[(OLD, nygard("Use cron", "Accepted")), (NEW, new)])).remove(0)
    };
    assert_eq!(with("This decision supersedes ADR 1."), format!("{OLD} superseded"));
    assert_eq!(with("\n## Links\n\n- Supersedes [cron](0001-use-cron.md)"), format!("{OLD} superseded"));
    assert_eq!(with("A later record might say that it supersedes ADR 1."), format!("{OLD} current"));
    assert_eq!(with("This replaces the shell script that ADR 1 mentions."), format!("{OLD} current"));
    assert_eq!(with("\n```\nSupersedes: ADR 1\n```"), format!("{OLD} current"));
}

#[test]
fn a_banner_supersedes_a_record_with_no_status_or_a_stale_one() {
    let tops = [
        ":::note[Superseded]\n\nThis record has been superseded by [ADR002](./0002-use-a-queue.md) and no longer applies.\n\n:::",
        "Status: Accepted\n\n> ⚠️ **Outdated** — this decision is superseded by `0002-use-a-queue.md`.",
        "**Superseded by [ADR 2](0002-use-a-queue.md).** We keep it for its history.",
        "## Notice\n\nThis ADR has been replaced by ADR-2.",
    ];
    check(&tops.map(|top| (top, format!("{OLD} superseded, {NEW} current supersedes {OLD}"))), |top| {
        let old = format!("# Use cron\n\n{top}\n\n## Decision\n\nCron.\n");
        summary(&read(&[(OLD, old), (NEW, nygard("Use a queue", "Accepted"))])).join(", ")
    });
}

#[test]
fn headers_list_several_records_by_number() {
    let proposal =
        |number: u32, more: &str| format!("PEP: {number}\nTitle: T{number}\nStatus: Final\n{more}\nText.\n");
    let reading = read(&[
        ("pep-0008.rst", proposal(8, "")),
        ("pep-0010.rst", proposal(10, "")),
        ("pep-0011.rst", proposal(11, "Replaces: 8, 10\n")),
        ("pep-0012.md", "---\nstatus: accepted\nsupersedes: [0011]\n---\n# T12\n".into()),
    ]);
    let expected = [
        "pep-0008.rst superseded",
        "pep-0010.rst superseded",
        "pep-0011.rst superseded supersedes pep-0008.rst supersedes pep-0010.rst",
        "pep-0012.md current supersedes pep-0011.rst",
    ];
    assert_eq!(summary(&reading), expected);
}

#[test]
fn a_number_means_the_same_folder_and_never_another_series() {
    let reading = read(&[
        ("api/0001-a.md", nygard("A", "Accepted")),
        ("api/0002-b.md", nygard("B", "Accepted. Supersedes ADR 1 and ADR 3")),
        ("web/0001-c.md", nygard("C", "Accepted")),
        ("web/0002-d.md", nygard("D", "Accepted")),
        ("web/0003-e.md", nygard("E", "Accepted")),
    ]);
    assert_eq!(
        summary(&reading)[..2],
        ["api/0001-a.md superseded", "api/0002-b.md current supersedes api/0001-a.md"]
    );
    assert!(summary(&reading)[2..].iter().all(|line| line.ends_with("current")));
    let open = &reading.records[1].open_links[0];
    assert_eq!(open.number, Some(3));
    assert!(open.warning.as_ref().unwrap().starts_with("line 3: `ADR 3` does not match"), "{open:?}");
}

#[test]
fn a_record_moved_to_an_archive_is_still_found() {
    let reading = read(&[
        ("adr/0002-b.md", nygard("B", "Accepted. Supersedes ADR 1")),
        ("adr/old/0001-a.md", nygard("A", "Accepted")),
    ]);
    assert_eq!(summary(&reading)[1], "adr/old/0001-a.md superseded");
}

#[test]
fn a_file_named_alone_reads_as_it_does_with_its_folder() {
    for (old, new) in [(OLD, NEW), ("1/index.md", "2/index.md")] {
        let folder = Folder::new(&[
            (old, nygard("Cron", "Accepted")),
            (new, nygard("Queue", "Accepted. Replaces ADR 1")),
        ]);
        assert_eq!(summary(&folder.read(&[new])), [format!("{new} current supersedes {old}")]);
        assert_eq!(summary(&folder.read(&[old])), [format!("{old} superseded")]);
    }
}

#[test]
fn a_cycle_loses_the_link_that_points_forward() {
    let files =
        [(OLD, nygard("A", "Accepted. Supersedes ADR 2")), (NEW, nygard("B", "Accepted. Supersedes ADR 1"))];
    let reading = read(&files);
    assert_eq!(summary(&reading), [format!("{OLD} superseded"), format!("{NEW} current supersedes {OLD}")]);
    assert!(reading.warnings[0].text.contains("cycle"));
}
