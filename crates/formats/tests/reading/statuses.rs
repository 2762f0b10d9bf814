use std::path::Path;

use memcourt_core::State::{self, Current, Proposed, Rejected, Retired, Superseded};
use memcourt_core::{FieldValue, Kind};
use memcourt_formats::stated_state;

use crate::{check, nygard, one, read};

#[test]
fn wordings() {
    let cases = [
        ("ACCEPTED.", Current),
        ("✅ **Approved** (by the whole team)", Current),
        (":white_check_mark: Accepted", Current),
        ("❌", Rejected),
        ("In review", Proposed),
        ("RFC", Proposed),
        ("Not accepted", Rejected),
        ("Not yet approved", Proposed),
        ("Accepted, pending implementation", Current),
        ("Accepted (in progress)", Current),
        ("Accepted - not yet implemented", Current),
        ("Accepted; option B was rejected", Current),
        ("Proposed (accepted once the trial ends)", Proposed),
        ("Proposed, to be accepted by the board", Proposed),
        ("Partially implemented", Current),
        ("Partly superseded", Current),
        ("Superseded in part", Current),
        ("Superseded", Superseded),
        ("Deprecated", Retired),
        ("No longer relevant", Retired),
        ("This decision was withdrawn in March.", Rejected),
        ("The board met and the plan has been approved.", Current),
        ("~~Accepted~~ Deprecated", Retired),
        ("<del>Proposed</del> Rejected", Rejected),
        ("Proposed → Accepted → Deprecated", Retired),
        ("- 2021-03-01 Proposed\n- 2021-04-01 Accepted", Current),
        ("- Deprecated on 2023-01-05\n- Accepted on 2021-04-01", Retired),
        ("Proposed\n\nAccepted", Current),
        ("Proposed: 2021-03-01\nRejected: 2021-04-01", Rejected),
        ("Accepted (2020-01-02), deprecated (2022-03-04)", Retired),
        ("| Date | Status |\n|---|---|\n| 2021-03-01 | Draft |\n| 2021-04-01 | Rejected |", Rejected),
        ("Accepted\n\nRejected options are listed below.", Current),
        (
            "Accepted. We looked at a cron job as well, but that idea was\nrejected, as it loses work.",
            Current,
        ),
        ("Deprecated\n\nImplemented in version 2.", Retired),
        ("- [ ] Proposed\n- [x] Rejected\n- [ ] Accepted", Rejected),
        ("> A record is proposed, then accepted or rejected.\n\nDeclined", Rejected),
        ("<!-- accepted -->\nDraft", Proposed),
        ("![status](https://img.example/badge/status-rejected-red)", Rejected),
        ("Abgelehnt", Rejected),
        ("Ersetzt", Superseded),
        ("Durch ADR 9 ersetzt", Superseded),
        ("Acceptée", Current),
        ("Accepte\u{301}", Current),
        ("Rechazada", Rejected),
        ("Substituído", Superseded),
        ("Verouderd", Retired),
        ("Отклонено", Rejected),
        ("承認済み", Current),
        ("未承認", Proposed),
        ("不採用", Rejected),
        ("廃止", Retired),
    ];
    check(&cases.map(|(wording, state)| (wording, (state, 0))), |wording| {
        let reading = read(&[("0001-queue.md", nygard("Queue", wording))]);
        let unknown = reading.warnings.iter().filter(|warning| warning.text.contains("not a known"));
        (reading.records[0].state, unknown.count())
    });
}

#[test]
fn an_unknown_or_unfilled_status_is_proposed_with_a_warning() {
    let wordings = [
        "Marinating",
        "Not implemented",
        "Will be accepted if the trial works",
        "~~Accepted~~",
        "Proposed | Accepted | Superseded by ADR-0002",
        "{status}",
        "- Proposed\n- Accepted\n- Rejected",
        "- [ ] Proposed\n- [ ] Accepted",
    ];
    check(&wordings.map(|wording| (wording, (Proposed, true, 0))), |wording| {
        let reading = read(&[("0001-queue.md", nygard("Queue", wording))]);
        let warned = reading
            .warnings
            .iter()
            .any(|warning| warning.text.starts_with("0001-queue.md: line 3: the status"));
        (reading.records[0].state, warned, reading.without_status)
    });
}

#[test]
fn layouts() {
    let files = [
        ("a.md", "---\ntitle: Queue\nstatus: \"rejected\" # or accepted\n---\nText.\n"),
        ("a.md", "---\ntitle: Queue\nnote: a: b: [\nstatus: rejected\n---\nText.\n"),
        ("a.md", "<!-- licence -->\n---\ntitle: Queue\nStatus:\n  - proposed\n  - rejected\n---\nText.\n"),
        ("a.md", "+++\ntitle = \"Queue\"\ndate = 2024-05-06\nstatus = \"rejected\"\n+++\nText.\n"),
        ("a.md", "# Queue\n\n* Deciders: the team\n* Status: rejected\n"),
        ("a.md", "# Queue\n\n- Status:\n  - proposed\n  - rejected\n- Deciders: the team\n"),
        ("a.md", "# Queue\n\n**Date:** 2024-05-06 · **Status:** Rejected\n"),
        ("a.md", "# Queue\n\n**Date**: 2024-05-06 **Status**: Rejected\n"),
        ("a.md", "# Queue\n\n> 📌 **Status**: Rejected\n"),
        ("a.md", "# Queue\n\n**Status**\n\nRejected\n\n**Decision**\n\nWe queue.\n"),
        ("a.md", "# Queue\n\n**Status:**\n\nRejected\n\n## Decision\n\nWe queue.\n"),
        ("a.md", "# Queue\n\nStatus - Rejected\n"),
        ("a.md", "# Queue\n\n```\ncode\n```\t\n\n## Status\nRejected\n"),
        (
            "a.md",
            &format!("# Queue\n\n## Context\n\n{}# Details\n\n## Status\nRejected\n", "Text.\n\n".repeat(20)),
        ),
        ("a.md", "#\u{a0}Queue\n\n-\u{a0}Status:\u{a0}Rejected\n"),
        ("a.md", "# Queue\n\n##Status: Rejected\n\n## Decision\n\nWe queue.\n"),
        ("a.md", "# Queue\n\n##Status\nRejected\n"),
        ("a.md", "# Queue\n\n# Context\n\nJobs.\n\n# 3. Status\n\nStatus: Rejected\n"),
        ("a.md", "# Queue\n\n| | |\n|-|-|\n| **Status:** | Rejected |\n| Owner | us |\n"),
        ("a.md", "# Queue\n\n| Status | Rejected |\n|:-|:-|\n| Owner | us |\n"),
        ("a.md", "# Queue\n\n| Owner | Status |\n|-|-|\n| us | Rejected |\n"),
        (
            "a.md",
            "# Queue\n\n| Date | Status | By |\n|-|-|-|\n| 2020-01-02 | Draft | us |\n| 2020-02-03 | Rejected | us |\n",
        ),
        ("a.md", "<h1>Queue</h1>\n<table><tr><td>Status</td><td>Rejected</td></tr></table>\n"),
        ("a.md", "# Queue\n\n![Status](https://img.example/badge/status-rejected-red)\n"),
        ("a.md", "# Queue\n\n## Metadata\n\n- Status: Rejected\n\n## Decision\n\nWe queue.\n"),
        ("a.md", "# Queue\n\n## Decision\n\nWe queue.\n\n---\nStatus: Rejected\n"),
        ("a.md", "# Queue\n\n> **Rejected.** It loses work.\n\n## Decision\n\nWe queue.\n"),
        ("a.md", "# [Rejected] Queue\n\n## Decision\n\nWe queue.\n"),
        ("a.md", "# Queue (rejected)\n\n## Decision\n\nWe queue.\n"),
        ("a.md", "```\n  XIP: 4\n  Title: Queue\n  Status: Rejected\n```\n\n## Abstract\n\nText.\n"),
        ("a.md", "# Queue\n\n## ステータス / Status\n\n却下\n"),
        ("a.md", "# Queue\n\n- **Statut** : Rejeté\n"),
        ("a.md", "# Queue\n\n状態：却下\n"),
        ("adr/rejected/0001-queue.md", "# Queue\n\n## Decision\n\nWe queue.\n"),
        ("a.adoc", "= Queue\n:toc:\n:status: rejected\n\n== Decision\n\nWe queue.\n"),
        ("a.adoc", "= Queue\n\n== Status\n\n// accepted\n[.line-through]#Accepted# *Rejected*\n"),
        ("a.adoc", "= Queue\n\n[cols=\"1,3\"]\n|===\n|Status\n|Rejected\n\n|Owner\n|us\n|===\n"),
        ("a.adoc", "= Queue\n\nStatus:: Rejected\n"),
        (
            "a.rst",
            "XEP: 4\nTitle: Queue\nAuthor: one,\n  two\nStatus: Withdrawn\nType: Process\n\nAbstract\n========\n\nText.\n",
        ),
        ("a.rst", ".. _queue:\n\n=====\nQueue\n=====\n\n:Status: Rejected\n:Date: 2024-05-06\n"),
        ("a.rst", "Queue\n#####\n\nStatus\n******\n\n**Rejected** *2024-05-06*\n"),
        (
            "a.rst",
            "Queue\n=====\n\n.. list-table::\n   :widths: 1 3\n\n   * - Owner\n     - us\n   * - Status\n     - Rejected\n",
        ),
        ("a.txt", "Queue\n\nSTATUS: rejected\n\nDecision: we queue.\n"),
    ];
    let expected = || (Kind::Decision, Rejected, Some("Queue".to_owned()));
    check(&files.map(|file| (file, expected())), |(name, text)| {
        let record = one(name, text);
        (record.kind, record.state, record.title)
    });
}

#[test]
fn examples_are_not_the_status() {
    let files = [
        (
            "0001-a.md",
            "# A\n\n```yaml\nstatus: rejected\n```\n\n<!--\nStatus: rejected\n-->\n\n## Decision\n\nYes.\n",
        ),
        (
            "0002-b.adoc",
            "= B\n\n----\nStatus: rejected\n----\n\n////\n:status: rejected\n////\n\n== Decision\n\nYes.\n",
        ),
        ("0003-c.rst", "Sea\n===\n\nLike so::\n\n  Status: rejected\n\nDecision\n--------\n\nYes.\n"),
        ("0004-d.md", "# D\n\n## Decision\n\nYes.\n\n## Options\n\n### Cron\n\n#### Status\n\nRejected\n"),
        ("0005-e.md", "# E\n\n## Decision\n\nYes.\n\n## Options\n\n### Cron\n\nStatus: Rejected\n"),
        (
            "0006-f.md",
            "# F\n\n## Current state\n\nOutdated, slow.\n\n## Decision\n\nYes.\n\n## State and storage\n\nOn disk.\n",
        ),
    ];
    let reading = read(&files);
    assert_eq!(reading.records.iter().map(|record| record.state).collect::<Vec<_>>(), [Current; 6]);
    assert_eq!(reading.without_status, 6);
}

#[test]
fn a_proposal_in_its_own_folder_takes_its_header_from_the_file_beside_it() {
    let reading = read(&[
        ("keps/12-queue/README.md", "# KEP-12: Queue\n\n## Summary\n\nWe queue.\n"),
        ("keps/12-queue/kep.yaml", "title: Queue\nstatus: withdrawn\n"),
    ]);
    assert_eq!(reading.records[0].state, Rejected);
    assert_eq!(reading.records[0].fields["number"], FieldValue::Integer(12));
}

#[test]
fn a_changed_file_says_its_state_on_its_own() {
    let state =
        |text: &str| -> Option<State> { stated_state(Path::new("adr/0001-queue.md"), text.as_bytes()) };
    assert_eq!(state(&nygard("Queue", "Rejected")), Some(Rejected));
    assert_eq!(state(&nygard("Queue", "Accepted, superseded by ADR 7")), Some(Superseded));
    assert_eq!(state("# Queue\n\nWe queue.\n"), None);
    assert_eq!(state("\0\0\0"), None);
}
