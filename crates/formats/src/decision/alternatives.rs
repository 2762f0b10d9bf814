//! The options that a record weighed and did not choose.

use std::collections::HashSet;

use memcourt_core::record::Alternative;

use super::name::{capitalised, is_placeholder};
use super::outline::Outline;
use super::prose::{clip, prose, sentences};
use crate::markup::{Block, Shape, inline};
use crate::pattern;
use crate::words::sections::Role;
use crate::words::statuses::NOTHING;
use crate::words::tables::{AGAINST, BECAUSE, CHOSEN, NOT_OPTIONS, OPTION_LABELS};
use crate::words::{normal, part, words};

const MAX_ALTERNATIVES: usize = 12;
const NAME_CHARS: usize = 160;
const REASON_CHARS: usize = 300;

/// An option's name and what the record says under it.
struct Candidate {
    name: String,
    details: Vec<Block>,
}

pub fn alternatives(outline: &Outline, title: Option<&str>) -> Vec<Alternative> {
    let listed = |role| outline.section(role).map(|section| candidates(&section.blocks)).unwrap_or_default();
    let (mut options, weighed) = (listed(Role::Options), listed(Role::ProsAndCons));
    for option in &mut options {
        if let Some(at) = best_match(&weighed, &option.name) {
            option.details.extend(weighed[at].details.iter().cloned());
        }
    }
    let decision =
        outline.section(Role::Decision).and_then(|section| prose(&section.blocks, 400)).unwrap_or_default();
    // Listing the winner among the losers would be worse than listing nothing.
    match chosen(&options, &decision).or_else(|| best_match(&options, title?)) {
        Some(winner) => drop(options.remove(winner)),
        None => options.clear(),
    }
    let mut others = listed(Role::Alternatives);
    let picked = label(statement(&decision));
    others.retain(|option| {
        !is_marked_chosen(&option.name) && (picked.is_none() || label(&option.name) != picked)
    });
    let lost = options.into_iter().chain(others).take(MAX_ALTERNATIVES);
    lost.map(|option| Alternative { name: clip(&option.name, NAME_CHARS), reason: reason(&option.details) })
        .collect()
}

/// Options come as subsections, list items, table rows or paragraphs, in that order of preference.
fn candidates(blocks: &[Block]) -> Vec<Candidate> {
    let is_name = |name: &str| {
        let name_words = words(name);
        !name_words.is_empty()
            && !NOT_OPTIONS.skip(&name_words).is_empty()
            && NOTHING.exact(&name_words).is_none()
            && !is_placeholder(name)
    };
    let headings = blocks.iter().filter(|block| block.level().is_some() && is_name(&block.plain()));
    let depth = |block: &Block| if let Shape::Item(depth) = block.shape { Some(depth) } else { None };
    let is_labelled = |block: &Block| block.shape == Shape::Paragraph && label(block.opening()).is_some();
    // A list that follows a long paragraph belongs to that paragraph's argument.
    let opens_with_list = blocks
        .iter()
        .take_while(|block| depth(block).is_none())
        .map(|block| block.plain().len())
        .sum::<usize>()
        < 300;
    let shape = headings
        .filter_map(Block::level)
        .min()
        .map(Shape::Heading)
        .or_else(|| blocks.iter().any(is_labelled).then_some(Shape::Paragraph))
        .or_else(|| blocks.iter().filter_map(depth).min().filter(|_| opens_with_list).map(Shape::Item))
        .or_else(|| blocks.iter().any(|block| block.shape == Shape::Row).then_some(Shape::Row))
        .unwrap_or(Shape::Paragraph);
    let has_labels = blocks.iter().any(is_labelled);
    let opens = |block: &Block| {
        block.shape == shape && (shape != Shape::Paragraph || !has_labels || is_labelled(block))
    };
    let groups = blocks.chunk_by(|_, next| !opens(next)).filter(|group| opens(&group[0]));
    let groups = groups.skip(usize::from(shape == Shape::Row)).take(4 * MAX_ALTERNATIVES);
    let candidates = groups.filter_map(|group| {
        let (name, rest) = split_name(&group[0]);
        // Running text names an option only where it leads with a short name.
        let is_running_text =
            shape == Shape::Paragraph && !has_labels && (name.split(' ').count() > 6 || rest.is_empty());
        let mut details =
            Vec::from_iter((!rest.is_empty()).then(|| Block::new(Shape::Paragraph, group[0].line, rest)));
        let belongs =
            |block: &&Block| !matches!(shape, Shape::Item(_) | Shape::Row) || depth(block).is_some();
        details.extend(group[1..].iter().take_while(belongs).take(40).cloned());
        (is_name(&name) && !is_running_text).then_some(Candidate { name, details })
    });
    candidates.collect()
}

/// Parts `Redis: needs another server` into the name and the rest.
fn split_name(block: &Block) -> (String, String) {
    if block.shape == Shape::Row {
        let text = block.text();
        let mut cells = text.split('\t').map(inline::plain).filter(|cell| cell.len() > 2);
        return (cells.next().unwrap_or_default(), cells.next_back().unwrap_or_default());
    }
    let text = block.plain();
    if block.level().is_some() {
        return (text, String::new());
    }
    let label_end =
        pattern!(r"^\S+ ?[0-9A-Z]{1,2}\s?[-:.)–—]\s*").find(&text).filter(|_| label(&text).is_some());
    let from = label_end.map_or(0, |found| found.end());
    let sentence_end = from + sentences(part(&text, from..)).next().map_or(0, str::len);
    let mark = pattern!(r":\s|：|\s[-–—]+\s").find(part(&text, from..sentence_end));
    let (end, rest) =
        mark.map_or((sentence_end, sentence_end), |mark| (from + mark.start(), from + mark.end()));
    (part(&text, ..end).trim_end_matches(['.', ':', ' ']).to_owned(), part(&text, rest..).trim().to_owned())
}

/// The `2` of `Option 2`, or the `b` of `Alternative B`.
fn label(text: &str) -> Option<String> {
    let all = words(crate::words::head(text, 200));
    OPTION_LABELS.find(&all).into_iter().find_map(|(_, span)| {
        let next = all.get(span.end).filter(|next| next.joined)?;
        let is_letter = next.text.len() == 1 && part(text, next.span.clone()) != next.text;
        (span.start < 6 && (next.is_number() || is_letter)).then(|| next.text.clone())
    })
}

fn is_marked_chosen(name: &str) -> bool {
    let mark = pattern!(r"[(\[（]([^()\[\]（）]*)[)\]）]\W*$|\s[-–—]\s(.*)$").find(name);
    name.contains('✅') || mark.is_some_and(|mark| CHOSEN.leading(&words(mark.as_str())).is_some())
}

/// The decision's first sentence, short of its `because`, which may well name the losers.
fn statement(decision: &str) -> &str {
    let sentence = sentences(decision).next().unwrap_or_default();
    let all = words(sentence);
    BECAUSE.find(&all).first().map_or(sentence, |(_, span)| part(sentence, ..all[span.start].span.start))
}

fn chosen(options: &[Candidate], decision: &str) -> Option<usize> {
    let statement = statement(decision);
    let by_label = || {
        let picked = label(statement)?;
        let by_position = picked
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1))
            .filter(|&at| at < options.len());
        options.iter().position(|option| label(&option.name).as_ref() == Some(&picked)).or(by_position)
    };
    let quoted = pattern!(r#"["“„«「](.+)["”“»」]"#).captures(statement);
    let by_words = || {
        best_match(
            options,
            quoted.as_ref().map_or(statement, |found| found.get(1).map_or("", |name| name.as_str())),
        )
    };
    options.iter().position(|option| is_marked_chosen(&option.name)).or_else(by_label).or_else(by_words)
}

/// The option that `text` names: the one that shares most with it, if it shares enough and is alone.
fn best_match(options: &[Candidate], text: &str) -> Option<usize> {
    let distinct = |text: &str| normal(text).split(' ').map(str::to_owned).collect::<HashSet<_>>();
    let wanted = distinct(text);
    let mut scores: Vec<_> = (0..)
        .zip(options)
        .map(|(at, option)| {
            let own = distinct(&option.name);
            let shared = own.intersection(&wanted).count();
            ((100 * shared / own.len().min(wanted.len()), shared, own == wanted), at)
        })
        .collect();
    scores.sort();
    let (best, at) = scores.pop()?;
    (best.0 >= 60 && scores.last().is_none_or(|(second, _)| *second < best)).then_some(at)
}

/// The arguments against an option, or failing those whatever is said of it.
fn reason(details: &[Block]) -> Option<String> {
    let (mut against, mut has_arguments, mut under_label) = (Vec::new(), false, None);
    for block in details {
        let text = block.plain();
        let opening = words(crate::words::head(&text, 80));
        let is_label_end = |length: usize| {
            opening.get(length).is_none_or(|next| !next.joined)
                || BECAUSE.leading(&opening[length..]).is_some()
        };
        if let Some((_, length)) = AGAINST.leading(&opening).filter(|&(_, length)| is_label_end(length)) {
            let length = length + BECAUSE.leading(&opening[length..]).map_or(0, |(_, length)| length);
            let rest = part(&text, opening[length - 1].span.end..)
                .trim_start_matches([':', '：', ',', '.', ' ', '-', '—']);
            under_label = rest.is_empty().then_some(block.shape);
            against.push(Block::new(Shape::Item(1), block.line, rest));
        } else if NOT_OPTIONS.leading(&opening).is_some_and(|(_, length)| is_label_end(length)) {
            (has_arguments, under_label) = (true, None);
        } else if under_label.is_some_and(|label| label != block.shape) {
            against.push(block.clone());
        }
    }
    // A paragraph on a rejected idea describes it first, and gives the verdict last.
    let verdict = || {
        let text = prose(details, 3000).filter(|_| !has_arguments)?;
        let is_verdict = |sentence: &&str| {
            pattern!(r"(?i)reject|however|(?-u:\b)but(?-u:\b)|because|unfortunately|decided|downside")
                .is_match(sentence)
        };
        let from_verdict: String = sentences(&text).skip_while(|sentence| !is_verdict(sentence)).collect();
        Some(clip(
            if from_verdict.is_empty() || text.len() <= REASON_CHARS { &text } else { &from_verdict },
            REASON_CHARS,
        ))
    };
    prose(&against, REASON_CHARS).or_else(verdict).map(|reason| capitalised(&reason))
}
