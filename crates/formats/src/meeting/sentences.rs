//! Cuts notes or a chat into sentences, each with its speaker, its heading and its day.

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Date;
use memcourt_core::text;

use crate::decision::passage;
use crate::markup::{inline, plain_words};
use crate::pages::{names_a_log, undated};
use crate::words::sections::{ROLES, Role};
use crate::words::{part, words};
use crate::{DateOrder, date, pattern};

const MOST_BYTES: usize = 700;
const FEWEST_BYTES: usize = 5;
/// A line this long that stops in mid-sentence was wrapped.
const WRAPPED_CHARS: usize = 60;
/// The day of a meeting is among its first lines, in one that is no longer than this.
const HEADER_LINES: usize = 6;
const HEADER_CHARS: usize = 70;

#[derive(Debug, Clone, PartialEq)]
pub struct Sentence {
    /// Without its speaker or its label.
    pub text: String,
    /// With them.
    pub quote: String,
    pub why: Option<String>,
    pub heading: String,
    /// What the heading is about, if it is more than a part of any meeting.
    pub subject: Option<String>,
    /// Its first and last line, counted from 1.
    pub lines: [usize; 2],
    pub date: Option<Date>,
    /// A label, or its heading, calls it a decision.
    pub is_labelled: bool,
}

/// A list item, a chat message or a paragraph.
#[derive(Default)]
struct Block {
    /// Its lines, joined.
    text: String,
    /// The number of each line, and where it starts in `text`.
    lines: Vec<(usize, usize)>,
    speaker: Option<String>,
    heading: String,
    subject: Option<String>,
    date: Option<Date>,
}

pub fn of(text: &str, day: Option<Date>, order: Option<DateOrder>) -> Vec<Sentence> {
    let text = inline::evened(text);
    let lines = json_strings(&text).unwrap_or_else(|| text.lines().map(str::to_owned).zip(1..).collect());
    let order = order
        .or_else(|| date::order_of(lines.iter().map(|(line, _)| line.trim_start_matches(['[', '#', ' ']))));
    blocks(&lines, day, order).iter().flat_map(sentences).collect()
}

/// The lines of each string in a JSON or JSON Lines chat log, with the number of the file's line.
fn json_strings(log: &str) -> Option<Vec<(String, usize)>> {
    // A log that was copied from somewhere may begin with a fence or a comment.
    let start = pattern!(r#"\A\s*(?:(?:```|//|#).*\n\s*)?([\[{]\s*["{])"#).captures(log)?.get(1)?.start();
    serde_json::Deserializer::from_str(part(log, start..))
        .into_iter::<serde::de::IgnoredAny>()
        .next()?
        .ok()?;
    let mut lines = Vec::new();
    for (line, number) in log.lines().zip(1..) {
        let strings = pattern!(r#""(?:[^"\\]|\\.)*""#)
            .find_iter(line)
            .filter_map(|found| serde_json::from_str::<String>(found.as_str()).ok());
        // A name or an ID has no space.
        for message in strings.filter(|message| message.contains(' ') || !message.is_ascii()) {
            lines.extend(message.lines().chain([""]).map(|line| (line.to_owned(), number)));
        }
    }
    Some(lines)
}

/// A line of a chat: its time stamp, and the rest.
fn split_stamp(line: &str) -> (&str, &str) {
    let stamp = pattern!(
        r"^[\[(]?(?:[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4},? )?[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[AaPp]\.? ?[Mm]\.?)?[\])]?(?:\s+[-–]\s+|\s+)"
    );
    line.split_at(stamp.find(line).map_or(0, |found| found.end()))
}

/// What may be a speaker's name, and the rest.
fn split_lead(line: &str) -> Option<(&str, &str)> {
    let lead = pattern!(r"^(?:<([^<>]{1,40})>|([^\s:：.,、。]{1,24}(?: [^\s:：,]{1,24}){0,2}?)(?: ?[\[(][0-9:]{4,8}[\])])?(?::\s|：|\t))\s*").captures(line)?;
    Some((lead.get(1).or(lead.get(2))?.as_str(), part(line, lead[0].len()..)))
}

fn role_of(label: &str) -> Option<Role> {
    ROLES.exact(&words(label))
}

fn calls_it_a_decision(label: &str) -> bool {
    role_of(label) == Some(Role::Decision)
        || crate::rows::says_decided(label)
        || (label.split(' ').count() <= 3 && names_a_log(label))
}

fn blocks(lines: &[(String, usize)], mut day: Option<Date>, order: Option<DateOrder>) -> Vec<Block> {
    let mut turns: HashMap<&str, usize> = HashMap::new();
    for (name, _) in lines.iter().filter_map(|(line, _)| split_lead(split_stamp(line).1)) {
        *turns.entry(name).or_default() += 1;
    }
    let is_chat = turns.iter().filter(|(name, count)| **count > 1 && role_of(name).is_none()).count() > 1;
    let date_in = |words: &str| date::find_in_order(words, order)?.date.ok();
    let mut blocks: Vec<Block> = Vec::new();
    let (mut in_code, mut is_open, mut heading, mut subject, mut seen) =
        (false, false, String::new(), None, 0);
    for (at, (line, number)) in lines.iter().enumerate() {
        let line = line.trim();
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        in_code ^= is_fence;
        let was_open = std::mem::take(&mut is_open);
        if in_code || is_fence || !line.contains(char::is_alphanumeric) {
            continue;
        }
        seen += 1;
        let (stamp, rest) = split_stamp(line);
        let marker = |line: &str| {
            pattern!(r"^(?:[-*+•–>]\s+|[・･●○◦▪]\s*|[0-9]{1,2}[.)]\s+|\[[ xX]\]\s+)*")
                .find(line)
                .map_or(0, |found| found.end())
        };
        let item = part(rest, marker(rest)..);
        let said = pattern!(r"~~.+?~~ ?")
            .replace_all(&plain_words(item.trim_start_matches(['#', ' '])), "")
            .into_owned();
        let is_short = said.chars().count() <= HEADER_CHARS && !said.ends_with(['.', '!', '。']);
        let lead = split_lead(item);
        let is_dateline = lead
            .is_some_and(|(label, _)| role_of(label) == Some(Role::Date) && !calls_it_a_decision(label))
            || (is_short && undated(&said).chars().count() < 12);
        let introduces_a_list = item.len() == line.len()
            && lead.is_none()
            && said.len() <= 50
            && lines.get(at + 1).is_some_and(|(next, _)| marker(next.trim_start()) > 0);
        let is_heading = pattern!(r"^#{1,6} |^[■◆□◇]|^【[^】]*】$|^\*\*[^*]+\*\*:?$").is_match(line)
            && (is_short || line.starts_with('#'))
            || (is_short
                && stamp.is_empty()
                && ((said.ends_with([':', '：']) && said.matches(':').count() < 2)
                    || calls_it_a_decision(&said)
                    || introduces_a_list));
        let is_header = day.is_none() && seen <= HEADER_LINES && is_short && item.len() == line.len();
        let dated = date_in(stamp).or_else(|| {
            date_in(&said).filter(|_| {
                (is_heading && !said.ends_with(':')) || (item.len() == line.len() && is_dateline) || is_header
            })
        });
        // Formal minutes give it in their first sentence.
        let in_opening =
            || date_in(&said).filter(|_| seen <= 3 && !heading.is_empty() && item.len() == line.len());
        day = dated.or(day).or_else(in_opening);
        if is_heading {
            heading = said.trim_matches(|c: char| !c.is_alphanumeric() && c != ')').to_owned();
            let is_a_subject = seen > 1
                && dated.is_none()
                && heading.chars().count() <= 40
                && role_of(&heading).is_none()
                && !names_a_log(&heading);
            let numbering = pattern!(r"^(?:[A-Z]{3} ?)?[0-9]{1,2}(?:\.[0-9]+)*[.):．]? *");
            subject = is_a_subject
                .then(|| numbering.replace(&heading, "").into_owned())
                .filter(|subject| !subject.is_empty());
            continue;
        }
        // Slack and Teams put the name and the time on a line of their own.
        if (dated.is_some() && stamp.is_empty())
            || pattern!(r"^[^:]{1,30}\s\[?[0-9]{1,2}:[0-9]{2}(?: ?[AP]M)?\]?$").is_match(line)
                && line.split(' ').count() <= 5
        {
            continue;
        }
        let is_speaker = |(name, _): &(&str, &str)| {
            role_of(name).is_none()
                && !calls_it_a_decision(name)
                && (!stamp.is_empty() || line.starts_with('<') || (is_chat && item.len() == line.len()))
        };
        let speaker = lead.filter(is_speaker);
        let said = speaker.map_or(said, |(_, rest)| plain_words(rest));
        if !(was_open
            && item.len() == line.len()
            && speaker.is_none()
            && (said.starts_with(char::is_lowercase)
                || at > 0 && lines[at - 1].0.chars().count() >= WRAPPED_CHARS && lead.is_none()))
        {
            let speaker = speaker.map(|(name, _)| name.to_owned());
            blocks.push(Block {
                speaker,
                heading: heading.clone(),
                subject: subject.clone(),
                date: day,
                ..Block::default()
            });
        }
        if let Some(block) = blocks.last_mut() {
            block.lines.push((*number, block.text.len()));
            block.text.extend([&said, " "]);
            is_open = block.speaker.is_none() && lines[at].0.chars().count() >= WRAPPED_CHARS / 2;
        }
    }
    blocks
}

fn sentences(block: &Block) -> Vec<Sentence> {
    let line_at = |at: usize| {
        let index = block.lines.partition_point(|(_, start)| *start <= at).saturating_sub(1);
        block.lines.get(index).map_or(1, |(number, _)| *number)
    };
    let sentence = |(index, span): (usize, Range<usize>)| {
        let (start, written) = (span.start, part(&block.text, span));
        let labelled =
            split_lead(written).filter(|(label, _)| calls_it_a_decision(label)).map(|(_, rest)| rest);
        let text = labelled.unwrap_or(written).trim_start_matches(['→', '⇒', ' ']).trim_start_matches("-> ");
        let speaker = block.speaker.as_ref().filter(|_| index == 0);
        Sentence {
            text: text.to_owned(),
            quote: speaker.map_or_else(|| written.to_owned(), |name| format!("{name}: {written}")),
            why: passage::reason_in(text),
            heading: block.heading.clone(),
            subject: block.subject.clone(),
            lines: [line_at(start), line_at(start + written.len() - 1)],
            date: block.date,
            is_labelled: labelled.is_some() || (index == 0 && calls_it_a_decision(&block.heading)),
        }
    };
    let mut spans: Vec<Range<usize>> = Vec::new();
    for written in text::sentences(&block.text) {
        let start = written.as_ptr().addr() - block.text.as_ptr().addr();
        // In `zum 1. August` the full stop makes an ordinal.
        match spans.last_mut().filter(|last| {
            pattern!(r"(?:^|\s)(?:am|zum|vom|ab|bis|den|dem|der|im|seit) [0-9]{1,2}\.$")
                .is_match(part(&block.text, (*last).clone()))
        }) {
            Some(last) => last.end = start + written.len(),
            None => spans.push(start..start + written.len()),
        }
    }
    spans.into_iter().enumerate().map(sentence).collect()
}

impl Sentence {
    /// Whether it could be a card at all.
    pub fn could_stand_alone(&self) -> bool {
        (FEWEST_BYTES..=MOST_BYTES).contains(&self.text.len()) && self.text.contains(char::is_alphabetic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(notes: &str, expected: &[&str]) {
        let line = |found: &Sentence| {
            let day = found.date.map(|day| format!(" @{day}")).unwrap_or_default();
            format!("{:?} {}{}{day}", found.lines, if found.is_labelled { "! " } else { "" }, found.text)
        };
        assert_eq!(Vec::from_iter(of(notes, None, None).iter().map(line)), expected, "{notes}");
    }

    #[test]
    fn prose_lists_and_chats_are_cut_into_what_was_said() {
        check(
            "We have chosen the blue cover for\nthe paperback. Ship on 2026-05-01.",
            &["[1, 2] We have chosen the blue cover for the paperback.", "[2, 2] Ship on 2026-05-01."],
        );
        check(
            "# Weekly, 3 March 2026\n- **Decision:** prices include tax\n- book a room",
            &["[2, 2] ! prices include tax @2026-03-03", "[3, 3] book a room @2026-03-03"],
        );
        check(
            "## 決定事項\n・定休日は水曜\n## 2026-04-01\n・棚を増やす",
            &["[2, 2] ! 定休日は水曜", "[4, 4] 棚を増やす @2026-04-01"],
        );
        check(
            "25/03/26, 10:02 - Ana: ready?\n25/03/26, 10:03 - Ben: Redis it is",
            &["[1, 1] ready? @2026-03-25", "[2, 2] Redis it is @2026-03-25"],
        );
        check(
            "Database: we chose \u{1b}[1mPostgres\u{1b}[0m\n```\nnot this\n```",
            &["[1, 1] Database: we chose Postgres"],
        );
        check(
            "{\"role\":\"user\"}\n{\"content\":\"Done.\\nWe chose \\\"Caddy\\\".\"}",
            &["[2, 2] Done.", "[2, 2] We chose \"Caddy\"."],
        );
    }
}
