use memcourt_core::record::Record;
use memcourt_core::{Authority, FieldValue, Kind};

use crate::{check, nygard, one, read, skipped};

fn options(record: &Record) -> Vec<(&str, Option<&str>)> {
    record.alternatives.iter().map(|option| (option.name.as_str(), option.reason.as_deref())).collect()
}

#[test]
fn a_madr_record_gives_its_choice_its_reason_and_the_losers() {
    let text = "---\ntopic: jobs/runner\ndate: 2024-05-06\n---\n# ADR-0007: Run jobs from a queue\n\n\
        ## Context and Problem Statement\n\nJobs get lost.\n\n## Decision Drivers\n\n* Safety\n\n\
        ## Considered Options\n\n* Cron\n* A queue in `PostgreSQL`\n* [Kafka](https://k.example)\n\n\
        ## Decision Outcome\n\nChosen option: \"A queue in PostgreSQL\", because\n\n\
        * it **survives** restarts\n* we already run it, unlike Kafka\n\n### Consequences\n\n* Good, because safe\n\n\
        ## Pros and Cons of the Options\n\n### Cron\n\n* Good, because it is simple\n* Bad, because it never retries\n";
    let record = one("0007-queue.md", text);
    assert_eq!(record.title.as_deref(), Some("Run jobs from a queue"));
    assert_eq!(record.fields["number"], FieldValue::Integer(7));
    assert_eq!(record.topic.as_deref(), Some("jobs/runner"));
    assert_eq!((record.text.as_str(), record.file.as_deref()), (text, Some("0007-queue.md")));
    let reason = "it survives restarts; we already run it, unlike Kafka.";
    assert_eq!(record.passage, Some(format!("Chosen option: \"A queue in PostgreSQL\", because {reason}")));
    assert_eq!(record.rationale, Some(format!("Because {reason}")));
    assert_eq!(options(&record), [("Cron", Some("It never retries.")), ("Kafka", None)]);
}

#[test]
fn a_rejected_proposal_gives_the_notice_as_its_reason() {
    let text = "PEP: 9001\nTitle: Loud strings\nStatus: Rejected\nCreated: 05-Mar-2019\n\n\
        Rejection Notice\n================\n\nToo few people need it [1]_.\n\n\
        Abstract\n========\n\nAdds ``str.shout()``, as :pep:`8` and the\n`style guide <https://s.example>`__ *allow*::\n\n    'a'.shout()\n\n\
        Motivation\n==========\n\nStrings are quiet.\n\n\
        Rejected Ideas\n==============\n\nAn operator\n-----------\n\nIt is hard to search for.\n";
    let record = one("pep-9001.rst", text);
    assert_eq!(
        record.passage.as_deref(),
        Some("Adds str.shout(), as PEP 8 and the style guide allow: 'a'.shout().")
    );
    assert_eq!(record.rationale.as_deref(), Some("Too few people need it."));
    assert_eq!(options(&record), [("An operator", Some("It is hard to search for."))]);
}

#[test]
fn a_rejected_proposal_with_no_notice_has_no_reason() {
    let text = "# A\n\nStatus: rejected\n\n## Abstract\n\nBad input is rejected by a new check that runs first.\n\n\
        ## Motivation\n\nIt would be useful.\n";
    assert_eq!(one("0001-a.md", text).rationale, None);
}

#[test]
fn options_come_as_lists_tables_or_labelled_paragraphs() {
    let sections = [
        "## Alternatives\n\n- **Cron**: It never retries.\n",
        "## Alternatives considered\n\n| Option | Why not |\n|-|-|\n| Cron | It never retries. |\n",
        "## Alternativen\n\n**Cron.** It never retries.\n",
        "## Options\n\n### Cron\n\nPros:\n\n- simple\n\nCons:\n\n- it never retries\n\n### Queue (chosen)\n\nFine.\n",
    ];
    for section in sections {
        let record = one("0001-a.md", nygard("A", "Accepted") + section);
        assert_eq!(options(&record), [("Cron", Some("It never retries."))], "{section}");
    }
    let undecided = one("0001-a.md", nygard("A", "Accepted") + "## Options\n\n- Red\n- Blue\n");
    assert_eq!(options(&undecided), []);
}

#[test]
fn the_passage_is_the_decision_wherever_it_stands() {
    let files = [
        ("0001-a.md", "# A\n\n## Decision\n\nTBD\n\n## Summary\n\nWe use a queue.\n"),
        ("0001-a.md", "# A\n\n## Decision\n\n> Say what was decided.\n\nWe use a [queue](q.md)\n"),
        (
            "0001-a.md",
            "# A\n\n- **Context:** Jobs get lost.\n- **Decision:** We use a queue.\n- **Status:** Accepted\n",
        ),
        ("0001-a.md", "# A\n\n## Kontext\n\nJa.\n\n## 2. Entscheidung\n\nWe use a queue.\n"),
        ("0001-a.md", "# A\n\nStatus: accepted\n\nWe use a queue.\n"),
        (
            "0001-a.md",
            "# A\n\nStatus: accepted\n\nIn short: we use a queue.\n\n## Decision\n\nWe use a queue.\n",
        ),
        ("0001-a.adoc", "= A\n\n== Decision\n\n// why?\nWe *use* a https://q.example[queue].\n"),
        ("0001-a.txt", "A\n\nStatus: accepted\nDecision: We use a queue.\nConsequences: More parts.\n"),
    ];
    check(&files.map(|file| (file, Some("We use a queue.".to_owned()))), |(name, text)| {
        one(name, text).passage
    });
}

#[test]
fn a_long_passage_is_cut_at_the_end_of_a_sentence() {
    for (sentence, end) in
        [("We keep jobs, e.g. mail, in a queue. ", "queue."), ("ジョブはキューに入れる。", "入れる。")]
    {
        let passage =
            one("0001-a.md", format!("# A\n\n## Decision\n\n{}\n", sentence.repeat(100))).passage.unwrap();
        assert!((600..=700).contains(&passage.chars().count()) && passage.ends_with(end), "{passage}");
    }
}

#[test]
fn titles_lose_their_numbering_and_nothing_else() {
    let cases = [
        ("7. Use a queue", "Use a queue"),
        ("7 Use a queue", "Use a queue"),
        ("[ADR-0007] Use a queue", "Use a queue"),
        ("ADR007 — Use a queue", "Use a queue"),
        ("ADR 7 : Use a queue", "Use a queue"),
        ("Acme - ACME-ADR-Web-0007 - Use a queue", "Use a queue"),
        ("Architecture Decision Record: Use a queue", "Use a queue"),
        ("Architecture Decision Record", "Job queue"),
        ("ADR 7", "Job queue"),
        ("Acme – ADR\u{a0}7 – Use a queue", "Use a queue"),
        ("작업 큐 사용", "작업 큐 사용"),
        ("3-tier layout", "3-tier layout"),
        ("Python 3: the plan", "Python 3: the plan"),
        ("Follow RFC 7807 for errors", "Follow RFC 7807 for errors"),
        ("Status and health pages", "Status and health pages"),
    ];
    check(&cases.map(|(heading, title)| (heading, Some(title.to_owned()))), |heading| {
        one("0007-job-queue.md", nygard(heading, "Accepted")).title
    });
}

#[test]
fn dates_in_the_usual_spellings() {
    let spellings = [
        "2024-03-25",
        "2024/3/25",
        "2024-03-25T10:00:00Z",
        "25/03/2024",
        "03/25/24",
        "25.3.2024",
        "25-Mar-2024",
        "March 25th, 2024",
        "Monday, 25 March 2024",
        "25. März 2024",
        "25 de marzo de 2024",
        "2024年3月25日",
        "20240325",
    ];
    let day = Some(jiff::civil::date(2024, 3, 25));
    check(&spellings.map(|date| (date, day)), |date| one("0001-a.md", format!("# A\n\nDate: {date}\n")).date);
    for name in ["adr/20240325-queue.md", "adr/2024-03-25-queue.md"] {
        let record = one(name, "# A\n");
        assert_eq!((record.date, record.fields.get("number")), (day, None));
    }
}

#[test]
fn an_ambiguous_date_is_not_guessed() {
    let reading = read(&[("0001-a.md", "# A\n\nDate: 03/04/2024\n")]);
    assert_eq!(reading.records[0].date, None);
    assert!(
        reading.warnings[0]
            .text
            .starts_with("0001-a.md: line 3: `03/04/2024` could be day/month or month/day")
    );
}

#[test]
fn templates_and_indexes_are_skipped_and_guides_are_notes() {
    let reading = read(&[
        ("adr/0000-template.md", nygard("Title", "Accepted")),
        ("adr/0001-use-a-template.md", nygard("Use a template", "Accepted")),
        ("adr/0002-email-templates.md", nygard("Email templates", "Accepted")),
        ("adr/0003-x.md", nygard("{short title}", "{proposed | accepted}")),
        ("adr/README.md", "# Decisions\n\nRead on.\n".into()),
        ("adr/log.md", "# Log\n\n- [a](0001-a.md)\n- [b](0002-b.md)\n- [c](0003-c.md)\n".into()),
        ("adr/setup.md", "# Setting up\n\nInstall it, then run it.\n".into()),
    ]);
    let kinds: Vec<_> = reading.records.iter().map(|record| (record.kind, record.authority)).collect();
    let decision = (Kind::Decision, Authority::Primary);
    assert_eq!(kinds, [decision, decision, (Kind::Note, Authority::Document)]);
    let expected = [
        "adr/0000-template.md: it is a template, not a decision",
        "adr/0003-x.md: it is a template, not a decision",
        "adr/README.md: it is an index, not a decision",
        "adr/log.md: it is an index, not a decision",
    ];
    assert_eq!(skipped(&reading), expected);
    assert_eq!(reading.without_status, 0);
}

#[test]
fn a_projects_front_page_is_a_current_note() {
    let record = one("parser-0.8.1/README.md", "# Parser\n\n## Status\n\nMany people use it every day.\n");
    assert_eq!(
        (record.kind, record.state, record.fields.len()),
        (Kind::Note, memcourt_core::State::Current, 0)
    );
}

#[test]
fn a_file_can_only_lower_its_authority() {
    assert_eq!(
        one("a.md", "---\nstatus: accepted\nauthority: Agent\n---\nText.").authority,
        Authority::Agent
    );
    assert_eq!(one("a.md", "---\nauthority: primary\n---\nA plain note.").authority, Authority::Document);
    assert_eq!(one("a.md", "---\nkind: fact\n---\nA plain note.").authority, Authority::Document);
}
