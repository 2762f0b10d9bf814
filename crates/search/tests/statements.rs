//! Measures the statement checks on the labelled cases in `cases/`. Run with `--nocapture` for the figures.

use memcourt_core::text;
use memcourt_search::statement::{Contradiction, Statement, advocates, contradiction, restates};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A set's name and its files, each with the part that it played.
macro_rules! cases {
    ($name:literal) => {
        [
            (concat!($name, ", development"), include_str!(concat!("cases/", $name, ".tsv"))),
            (concat!($name, ", held out"), include_str!(concat!("cases/", $name, ".held-out.tsv"))),
        ]
    };
}

fn rows(file: &str) -> impl Iterator<Item = (&str, &str, bool)> {
    file.lines().skip(1).map(|line| {
        let fields: Vec<_> = line.split('\t').collect();
        assert!(matches!(fields[..], [_, _, "true" | "false"]), "malformed case: {line}");
        (fields[0], fields[1], fields[2] == "true")
    })
}

/// Percentages: of the `true` verdicts, those that were right; of the `true` cases, those found.
struct Score {
    precision: f64,
    recall: f64,
}

fn score(name: &str, file: &str, judge: impl Fn(&str, &str) -> bool) -> Score {
    let mut counts = [[0.0; 2]; 2];
    for (a, b, expected) in rows(file) {
        let verdict = judge(a, b);
        counts[usize::from(expected)][usize::from(verdict)] += 1.0;
        if verdict != expected {
            println!("  should be {expected}: {a} | {b}");
        }
    }
    let [[cleared, false_alarms], [missed, found]] = counts;
    let share = |right: f64, wrong: f64| 100.0 * right / (right + wrong);
    let (precision, recall, specificity) =
        (share(found, false_alarms), share(found, missed), share(cleared, false_alarms));
    let (positives, negatives) = (found + missed, cleared + false_alarms);
    println!(
        "{name}: true {found}/{positives} ({recall:.1}%), false {cleared}/{negatives} ({specificity:.1}%), precision {precision:.1}%"
    );
    Score { precision, recall }
}

#[test]
fn contradictions_are_found() {
    for (name, file) in cases!("contradictions") {
        let score = score(name, file, |a, b| contradiction(a, b).is_some());
        assert!(score.precision >= 95.0 && score.recall >= 85.0, "{name}");
    }
}

#[test]
fn nothing_new_is_taken_for_a_restatement() {
    for (name, file) in cases!("restatements") {
        let score = score(name, file, restates);
        assert!(score.precision == 100.0 && score.recall >= 85.0, "{name}");
    }
}

#[test]
fn rejected_ideas_are_recognised() {
    for (name, file) in cases!("revivals") {
        let score = score(name, file, advocates);
        assert!(score.precision >= 90.0 && score.recall >= 85.0, "{name}");
    }
}

#[test]
fn findings_quote_the_words_as_written() {
    let quoted = |left: &str, right: &str| Some(Contradiction { left: left.into(), right: right.into() });

    assert_eq!(
        contradiction("Pro costs $20 a month.", "Pro is $25/month"),
        quoted("$20 a month", "$25/month")
    );
    assert_eq!(contradiction("Zoë lives in Köln", "Zoë lives in São Paulo"), quoted("Köln", "São Paulo"));
    assert_eq!(contradiction("Jo likes tea", "Jo doesn't like tea"), quoted("likes tea", "doesn't like tea"));
}

#[test]
fn unrelated_statements_have_their_own_keys() {
    for pattern in [
        "Room {} seats 8",
        "The timeout of service-{} is 30 s",
        "Jo likes dish{}",
        "We use tool{}",
        "note {}",
    ] {
        let key = |n: u32| Statement::parse(&pattern.replace("{}", &n.to_string())).unwrap().subject_keys();
        assert_eq!((1..=200).map(key).collect::<std::collections::HashSet<_>>().len(), 200, "{pattern}");
    }
}

/// Words from the cases in any order, mixed with arbitrary characters.
fn jumble() -> impl Strategy<Value = String> {
    let words: Vec<_> = cases!("contradictions")
        .iter()
        .chain(&cases!("restatements"))
        .flat_map(|(_, file)| file.split_whitespace())
        .collect();
    let word = prop_oneof![
        8 => prop::sample::select(words).prop_map(str::to_owned),
        2 => "[-,:;()\\[\\]/$'\".=#0-9\n]{1,3}",
        1 => any::<String>().prop_map(|text| text.chars().take(4).collect()),
    ];
    prop::collection::vec((word, prop::sample::select(&[" ", " ", " ", ""][..])), 0..12)
        .prop_map(|words| words.into_iter().map(|(word, gap)| word + gap).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_judged_consistently(start in jumble(), a in jumble(), b in jumble()) {
        let (a, b) = (format!("{start} {a}"), format!("{start} {b}"));
        let mirrored = contradiction(&b, &a).map(|found| Contradiction { left: found.right, right: found.left });
        prop_assert_eq!(contradiction(&a, &b), mirrored);
        prop_assert_eq!(contradiction(&a, &a), None);
        let extended = format!("{a} xylophonist");
        prop_assert!(!restates(&extended, &a) && !advocates(&a, "Use Xylophonist"));
    }

    #[test]
    fn any_text_gives_sound_terms(text in jumble(), limit in 0..60_usize) {
        prop_assert!(memcourt_search::terms::terms(&text).iter().all(|term| !term.is_empty() && !term.contains(' ')));
        prop_assert!(memcourt_search::terms::query_terms(&text).iter().all(|term| term.weight > 0.0 && term.weight <= 1.0));
        prop_assert_eq!(text::fold(&text::fold(&text)), text::fold(&text));
        let excerpt = text::excerpt(&text, limit);
        prop_assert!(excerpt.len() <= limit && text.trim().starts_with(excerpt));
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(text::sentences(&text).map(unspaced).collect::<String>(), unspaced(&text));
    }
}
