//! The passage that states a decision, and the reason for it.

use memcourt_core::State;

use super::name::capitalised;
use super::outline::Outline;
use super::prose::{clip, prose, sentences};
use crate::markup::{Block, Shape, inline};
use crate::pattern;
use crate::words::sections::{Role, role};
use crate::words::statuses::{ITSELF, STATUSES};
use crate::words::tables::{BECAUSE, SERIES};
use crate::words::{part, words};

const PASSAGE_CHARS: usize = 700;
const RATIONALE_CHARS: usize = 400;

pub fn passage(outline: &Outline) -> Option<String> {
    // A `Decision` heading buried below the summary's level settles some detail, not the record.
    let summary_level = outline.section(Role::Summary).map_or(usize::MAX, |summary| summary.level);
    let decision = outline.section(Role::Decision).filter(|decision| decision.level <= summary_level);
    let described =
        || outline.fields.iter().find(|field| field.is_front_matter && field.name == "description");
    decision
        .and_then(|decision| prose(&decision.blocks, PASSAGE_CHARS))
        .or_else(|| first_of(outline, &[Role::Summary, Role::Proposal], PASSAGE_CHARS))
        .or_else(|| {
            described().map(|field| clip(&field.plain(), PASSAGE_CHARS)).filter(|text| !text.is_empty())
        })
        .or_else(|| first_paragraphs(&outline.lead))
        .or_else(|| first_of(outline, &[Role::Context], PASSAGE_CHARS))
        .or_else(|| first_paragraphs(&outline.body))
        .or_else(|| prose(&outline.lead, PASSAGE_CHARS))
        .or_else(|| prose(&outline.body, PASSAGE_CHARS))
        .or_else(|| pointer(outline))
}

/// A record that is only a link to the real document can at least say where that is.
fn pointer(outline: &Outline) -> Option<String> {
    outline.lead.iter().find_map(|block| {
        let text = block.text();
        let link = inline::links(&text).find(|link| !link.label.is_empty())?;
        let shown = if link.label == link.target {
            link.target.to_owned()
        } else {
            format!("{}: {}", link.label, link.target)
        };
        Some(clip(&shown, PASSAGE_CHARS))
    })
}

/// An entry of a log is written once the matter is settled, and a proposal before.
pub fn rationale(outline: &Outline, state: State, passage: Option<&str>, is_entry: bool) -> Option<String> {
    let notice = (state == State::Rejected).then(|| rejection_notice(outline)).flatten();
    // The case that a proposal made for itself would read as the reason for turning it down.
    if state == State::Rejected && !outline.has(Role::Decision) && !is_entry {
        return notice;
    }
    let decision = || prose(&outline.section(Role::Decision)?.blocks, 2 * PASSAGE_CHARS);
    let stated = || outline.fields(Role::Rationale).next().map(|field| clip(&field.plain(), RATIONALE_CHARS));
    // In a proposal, `Rationale` defends the design's details and `Motivation` says why it is wanted.
    let reasons = if outline.has(Role::Decision) {
        [Role::Rationale, Role::Motivation]
    } else {
        [Role::Motivation, Role::Rationale]
    };
    notice
        .or_else(|| because(&decision()?))
        .or_else(|| first_of(outline, &reasons, RATIONALE_CHARS))
        .or_else(stated)
        .or_else(|| reason_in(passage.filter(|passage| is_entry || passage.contains("the context of"))?))
        .filter(|rationale| {
            (is_entry && state == State::Rejected)
                || !passage.is_some_and(|passage| passage.starts_with(rationale))
        })
}

pub fn of_text(text: &str) -> String {
    clip(text, PASSAGE_CHARS)
}

/// The reason that a sentence or two give: after a label, after `because`, or as the aim of a Y-statement.
pub fn reason_in(text: &str) -> Option<String> {
    let mut labels =
        pattern!(r"(?:[.;。(]|\s[-–—])\s*([^\s.;:：。(][^.;:：。(]{0,20})[:：]\s*").captures_iter(text);
    let labelled =
        labels.find(|label| role(&label[1]) == Some(Role::Rationale)).and_then(|label| label.get(0));
    let aim = || {
        pattern!(r"(?is)the context of .+ (to achieve .+?)(?:,? (?:and )?accepting |$)")
            .captures(text)?
            .get(1)
    };
    let stated = labelled.map(|label| part(text, label.end()..)).or_else(|| Some(aim()?.as_str()));
    stated.map(|reason| clip(&capitalised(reason), RATIONALE_CHARS)).or_else(|| because(text))
}

fn first_of(outline: &Outline, roles: &[Role], limit: usize) -> Option<String> {
    roles.iter().find_map(|&role| prose(&outline.section(role)?.blocks, limit))
}

/// From the first paragraph that is a sentence, to the end of its section.
fn first_paragraphs(blocks: &[Block]) -> Option<String> {
    let start =
        blocks.iter().position(|block| block.shape == Shape::Paragraph && block.plain().len() > 60)?;
    prose(blocks[start..].split(|block| block.level().is_some()).next()?, PASSAGE_CHARS)
}

/// What follows `because`, if it stands in the first two sentences.
fn because(text: &str) -> Option<String> {
    let opening: String = sentences(text).take(2).collect();
    let all = words(&opening);
    let (_, span) = BECAUSE.find(&all).into_iter().next()?;
    let reason = part(text, all[span.start].span.start..);
    (reason.len() > 20).then(|| clip(&capitalised(reason), RATIONALE_CHARS))
}

/// A section on the rejection, or else the banner, status or opening paragraph that tells of it.
fn rejection_notice(outline: &Outline) -> Option<String> {
    let tells_of_it = |block: &Block| {
        sentences(&block.plain()).any(|sentence| {
            let all = words(sentence);
            let verdict = STATUSES.find(&all).into_iter().find(|&(state, _)| state == State::Rejected);
            let names_the_act = pattern!(r"(?i)rejection|withdraw").is_match(sentence);
            // `Bad input is rejected` is not about the record.
            let is_about_itself = ITSELF.occurs_in(&all) || SERIES.occurs_in(&all);
            let opens_with_it =
                verdict.as_ref().is_some_and(|(_, span)| span.start == 0 && sentence.len() > 20);
            opens_with_it || (is_about_itself && (verdict.is_some() || names_the_act))
        })
    };
    let as_prose = |blocks: &[Block]| {
        let own: Vec<_> = blocks.iter().take_while(|block| block.level().is_none()).cloned().collect();
        prose(&own, RATIONALE_CHARS)
    };
    let in_status = || {
        let status = outline.fields(Role::Status).find(|field| field.plain().len() > 60)?;
        Some(clip(&inline::plain(&status.value.replace("\n\n", ". ").replace("..", ".")), RATIONALE_CHARS))
    };
    let banner =
        || as_prose(&outline.lead[outline.lead.iter().position(|block| block.shape == Shape::Aside)?..]);
    let opening = || {
        [&outline.lead, &outline.body].into_iter().find_map(|blocks| {
            let at = blocks.iter().take(8).position(tells_of_it)?;
            as_prose(if blocks[at].shape == Shape::Aside { &blocks[at..=at] } else { &blocks[at..] })
        })
    };
    first_of(outline, &[Role::Rejection], RATIONALE_CHARS).or_else(in_status).or_else(banner).or_else(opening)
}
