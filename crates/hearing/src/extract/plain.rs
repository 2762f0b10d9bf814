//! Finds decisions that are plainly worded as such, in English, with no model.

use memcourt_core::{Kind, text};

use super::Found;

/// As in "Decision: …", or as the heading of a list.
const LABELS: [&str; 7] =
    ["decision", "decisions", "decided", "agreed", "resolved", "final decision", "decisions made"];
const CUES: [&str; 27] = [
    "decided to",
    "decided that",
    "decided on",
    "decided against",
    "decided not to",
    "we decided",
    "the decision is",
    "the decision was",
    "we agreed",
    "have agreed",
    "we've agreed",
    "was agreed",
    "everyone agreed",
    "team agreed",
    "we chose",
    "we've chosen",
    "we have chosen",
    "we picked",
    "settled on",
    "we will use",
    "we'll use",
    "we'll go with",
    "we will go with",
    "we're going with",
    "we are going with",
    "let's go with",
    "from now on",
];
/// Before a cue, one of these makes it a hope, a condition or a denial.
const DOUBTS: [&str; 26] = [
    "if", "unless", "once", "when", "until", "whether", "suppose", "assuming", "maybe", "perhaps",
    "probably", "think", "thought", "guess", "hope", "wish", "should", "could", "would", "might", "not",
    "never", "nobody", "nothing", "no one", "yet",
];
/// Anywhere in a statement, one of these leaves it open.
const UNSETTLED: [&str; 8] =
    ["tbd", "tbc", "undecided", "not yet", "none yet", "to be decided", "maybe", "probably"];
const MOST_STATEMENT_BYTES: usize = 700;
const MOST_LEAD_WORDS: usize = 5;
/// A line this long that stops in mid-sentence was wrapped.
const WRAPPED_CHARS: usize = 60;

/// A list item, a chat message or a paragraph.
#[derive(Default)]
struct NoteBlock {
    /// Its lines without their markers, joined by spaces.
    text: String,
    /// The number of each line, and where it starts in `text`.
    lines: Vec<(usize, usize)>,
    /// A label or its heading calls it a decision.
    is_labelled: bool,
}

pub(super) fn find(notes: &str) -> Vec<Found> {
    let blocks = if is_json(notes) { messages(notes) } else { blocks(notes.lines().zip(1..)) };
    blocks.iter().flat_map(decisions).collect()
}

fn is_json(mut notes: &str) -> bool {
    // A log that was copied from somewhere may begin with a fence or a comment.
    if let Some((first, rest)) = notes.trim_start().split_once('\n')
        && ["```", "//", "#"].iter().any(|mark| first.starts_with(mark))
    {
        notes = rest;
    }
    let mut values = serde_json::Deserializer::from_str(notes).into_iter::<serde::de::IgnoredAny>();
    let starts_as_json = notes
        .trim_start()
        .strip_prefix(['{', '['])
        .is_some_and(|rest| rest.trim_start().starts_with(['{', '"']));
    starts_as_json && values.next().is_some_and(|first| first.is_ok())
}

/// The blocks in each string of a JSON or JSON Lines chat log.
fn messages(log: &str) -> Vec<NoteBlock> {
    let mut found = Vec::new();
    for (mut rest, number) in log.lines().zip(1..) {
        while let Some(start) = rest.find('"') {
            rest = rest.split_at(start).1;
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            let Some(Ok(message)) = strings.next() else { break };
            found.extend(blocks(message.lines().map(|line| (line, number))));
            rest = rest.split_at(strings.byte_offset()).1;
        }
    }
    found
}

fn blocks<'a>(lines: impl Iterator<Item = (&'a str, usize)>) -> Vec<NoteBlock> {
    let mut blocks: Vec<NoteBlock> = Vec::new();
    let (mut in_code, mut under_label, mut previous) = (false, false, String::new());
    for (line, number) in lines {
        let line = console::strip_ansi_codes(line)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("**", "");
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        in_code ^= is_fence;
        let is_rule = !line.contains(char::is_alphanumeric);
        let is_heading =
            line.starts_with("# ") || line.starts_with("##") || line.ends_with(':') || is_label(&line);
        if in_code || is_fence || is_rule || is_heading {
            if is_heading && !in_code {
                under_label = is_label(&line);
            }
            previous.clear();
            continue;
        }
        let item = without_marker(&line);
        let (words, is_labelled) = without_lead(item);
        let was_wrapped = previous.chars().count() >= WRAPPED_CHARS || words.starts_with(char::is_lowercase);
        let goes_on = words.len() == line.len() && !previous.is_empty() && was_wrapped;
        if !goes_on {
            let is_listed = item.len() < line.len();
            blocks.push(NoteBlock { is_labelled: is_labelled || under_label, ..NoteBlock::default() });
            // The label covers a list, or else one paragraph.
            under_label &= is_listed;
        }
        if let Some(block) = blocks.last_mut() {
            block.lines.push((number, block.text.len()));
            block.text.extend([words, " "]);
        }
        previous = line;
    }
    blocks
}

fn is_label(words: &str) -> bool {
    let bare = words.trim_matches(|c: char| !c.is_alphabetic());
    LABELS.iter().any(|label| bare.eq_ignore_ascii_case(label))
}

fn without_marker(line: &str) -> &str {
    let is_marker = |word: &str| {
        let number = word.strip_suffix(['.', ')']).unwrap_or_default();
        matches!(word, "-" | "*" | "+" | "•" | ">" | "–") || number.parse::<u8>().is_ok()
    };
    let item = line.split_once(' ').filter(|(first, _)| is_marker(first)).map_or(line, |(_, rest)| rest);
    item.strip_prefix("[x] ").unwrap_or(item)
}

/// A line without its time, speaker and label. Says whether there was a label.
fn without_lead(line: &str) -> (&str, bool) {
    let mut words = line;
    for (open, close) in [('[', "] "), ('<', "> ")] {
        let lead = words.strip_prefix(open).and_then(|rest| rest.split_once(close));
        words = lead.map_or(words, |(_, rest)| rest);
    }
    for is_first in [true, false] {
        let Some((lead, rest)) = words.split_once(": ") else { break };
        if is_label(lead) {
            return (rest, true);
        }
        // A speaker cannot be told from a subject, as in "Database: we chose …". The cited line keeps it.
        if is_first && lead.split(' ').count() <= MOST_LEAD_WORDS && cue_in(&spaced(lead)).is_none() {
            words = rest;
        }
    }
    (words, false)
}

fn decisions(block: &NoteBlock) -> Vec<Found> {
    let line_at = |at: usize| {
        let index = block.lines.partition_point(|(_, start)| *start <= at).saturating_sub(1);
        block.lines.get(index).map_or(1, |(number, _)| *number)
    };
    let sentences = text::sentences(&block.text).enumerate();
    let settled =
        sentences.filter(|(index, sentence)| is_decision(sentence, block.is_labelled && *index == 0));
    let found = settled.map(|(_, sentence)| {
        let start = sentence.as_ptr().addr() - block.text.as_ptr().addr();
        let (what, why) =
            sentence.split_once(" because ").map_or((sentence, None), |(what, why)| (what, Some(why)));
        Found {
            text: as_sentence(what),
            kind: Kind::Decision,
            topic: None,
            why: why.map(|why| {
                as_sentence(&if why.starts_with("of ") { format!("because {why}") } else { why.into() })
            }),
            quote: sentence.to_owned(),
            lines: [line_at(start), line_at(start + sentence.len() - 1)],
        }
    });
    found.collect()
}

fn is_decision(sentence: &str, is_labelled: bool) -> bool {
    if sentence.len() > MOST_STATEMENT_BYTES || sentence.ends_with('?') || !sentence.contains(' ') {
        return false;
    }
    let words = spaced(sentence);
    let has = |words: &str, any: &[&str]| any.iter().any(|phrase| position(words, phrase).is_some());
    let is_firm = |cue: usize| {
        let before = words.split_at(cue + 1).0;
        !has(before, &DOUBTS) && !before.contains("n't ")
    };
    !has(&words, &UNSETTLED) && (is_labelled || cue_in(&words).is_some_and(is_firm))
}

fn cue_in(spaced: &str) -> Option<usize> {
    CUES.iter().filter_map(|cue| position(spaced, cue)).min()
}

/// Where the space before `phrase` is, if it occurs as whole words.
fn position(spaced: &str, phrase: &str) -> Option<usize> {
    let is_whole = |at: &usize| {
        let (before, rest) = spaced.split_at(*at);
        before.ends_with(' ') && rest.split_at(phrase.len()).1.starts_with(' ')
    };
    spaced.match_indices(phrase).map(|(at, _)| at).find(is_whole).map(|at| at - 1)
}

/// The words in lower case, each with a space on either side.
fn spaced(sentence: &str) -> String {
    let lower = sentence.to_lowercase().replace('’', "'");
    let words = lower.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    words.fold(" ".into(), |all, word| all + word + " ")
}

/// With a full stop, and a capital unless the first word may be a name such as `npm`.
fn as_sentence(words: &str) -> String {
    let words = words.trim_end_matches([',', ';', ' ']);
    let stop = if words.ends_with(['.', '!']) { "" } else { "." };
    let openers = ["we", "the", "let's", "it", "from", "because", "use", "decided", "ok", "so", "our", "a"];
    let first = words.split([' ', ',']).next().unwrap_or_default();
    let is_plain = openers.contains(&first) || first.starts_with("we'") || first.starts_with("we’");
    let (initial, rest) = words.split_at(usize::from(is_plain));
    format!("{}{rest}{stop}", initial.to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(notes: &str, expected: &[(&str, [usize; 2])]) {
        let found = find(notes);
        let found: Vec<_> = found.iter().map(|each| (each.text.as_str(), each.lines)).collect();
        assert_eq!(found, expected, "{notes}");
    }

    #[test]
    fn finds_decisions_in_prose_lists_and_chats() {
        check(
            "Lunch was late.\nWe decided to ship on Friday. Then we left.",
            &[("We decided to ship on Friday.", [2, 2])],
        );
        check(
            "\nWe have chosen the blue cover for\nthe paperback.\nCall the printer",
            &[("We have chosen the blue cover for the paperback.", [2, 3])],
        );
        check("- **Decision:** prices include tax\n- book a room", &[("prices include tax.", [1, 1])]);
        check(
            "## Decisions\n\n1. Backups run nightly.\n2. Logs are kept a month.\n\n## Ideas\n- Backups run hourly.",
            &[("Backups run nightly.", [3, 3]), ("Logs are kept a month.", [4, 4])],
        );
        check(
            "[10:02] ana: ready?\n[10:03] ben: let’s go with Redis\n[10:04] ana: fine",
            &[("let’s go with Redis.", [2, 2])],
        );
        check("We chose \u{1b}[1mCaddy\u{1b}[0m.", &[("We chose Caddy.", [1, 1])]);
        check("```json\n{\"text\": \"We chose Caddy.\"}\n```", &[("We chose Caddy.", [2, 2])]);
        check("ana: Decision: Drop the fax line", &[("Drop the fax line.", [1, 1])]);
        check(
            "{\"role\":\"user\",\"content\":\"Hi\"}\n{\"content\":\"Done.\\nWe chose \\\"Caddy\\\" as proxy.\"}",
            &[("We chose \"Caddy\" as proxy.", [2, 2])],
        );
    }

    #[test]
    fn leaves_what_is_not_settled() {
        for notes in [
            "Have we decided to ship on Friday?",
            "We haven't decided on a name.",
            "We have not settled on a date.",
            "If the test passes, we'll go with Redis.",
            "I think we decided to wait.",
            "Decision: TBD after the survey",
            "Nobody decided to do that.",
            "```\n// we decided to inline this\n```",
            "She was undecided on the matter.",
        ] {
            check(notes, &[]);
        }
    }

    #[test]
    fn keeps_the_reason_apart() {
        let found = find("We chose SQLite, because it needs no server.");
        assert_eq!(
            (found[0].text.as_str(), found[0].why.as_deref()),
            ("We chose SQLite.", Some("It needs no server."))
        );
    }
}
