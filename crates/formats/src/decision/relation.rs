//! What a record says about superseding or amending others, and how it names them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use memcourt_core::{LinkType, State};
use percent_encoding::percent_decode_str;

use super::name::{self, Id};
use super::outline::Outline;
use super::prose;
use super::status::Status;
use crate::markup::{Block, Shape, inline};
use crate::words::sections::{CONJUNCTIONS, Role};
use crate::words::statuses::{
    AMENDED, FILLER, HEDGES, ITSELF, NOTHING, PARTLY, RELATIONS, Relation, STATUSES, SUPERSEDED_BY,
};
use crate::words::{self, Word, part, words};
use crate::{date, pattern, walk};

/// More than this in one record is not a decision's history.
const MAX_CLAIMS: usize = 200;

pub struct StatedRelation {
    pub relation: Relation,
    pub reference: Reference,
    pub line: usize,
}

/// Another record, as this one names it.
#[derive(Default)]
pub struct Reference {
    /// The link's label, or the words that name it.
    pub text: String,
    /// A link's target, or a bare file name.
    pub target: Option<String>,
    pub id: Option<Id>,
}

impl Reference {
    /// The file that a relative link leads to.
    pub fn path_from(&self, file: &Path) -> Option<PathBuf> {
        let target = self
            .target
            .as_ref()
            .filter(|target| !target.contains(':') && !target.starts_with(['/', '\\']))?;
        Some(walk::absolute(&file.parent()?.join(target)))
    }
}

/// Where a sentence stands, which decides how far it is trusted to be about the record itself.
#[derive(Clone, Copy, PartialEq)]
enum SentencePlace {
    Header,
    /// A banner or a list of links: `Supersedes ADR 3` needs no subject.
    Margin,
    /// Running text, which must say `This decision supersedes …`.
    Body,
}

pub fn claims(outline: &Outline, status: Option<&Status>) -> Vec<StatedRelation> {
    let mut claims = Vec::new();
    for field in &outline.fields {
        let name = words(&field.name);
        if let Some(relation) = RELATIONS.exact(PARTLY.skip(&name)) {
            let entries = field.value.split("\n\n").filter(|entry| !is_nothing(entry));
            for entry in entries {
                let is_partial = PARTLY.occurs_in(&name) || is_partial(relation, entry);
                let named = references(entry, SentencePlace::Header);
                claims.extend(
                    named.into_iter().map(|reference| claim(relation, is_partial, reference, field.line)),
                );
            }
        } else if field.role == Some(Role::Links) {
            in_text(&field.value, field.line, SentencePlace::Margin, &mut claims);
        }
    }
    if let Some(status) = status.filter(|status| !status.is_unfilled) {
        in_text(&status.text, status.line, SentencePlace::Header, &mut claims);
        // `Superseded, see ADR 9`: whatever it names and has not otherwise explained is the successor.
        if status.state == Some(State::Superseded) && !claims.iter().any(|claim| claim.relation.passive) {
            let unexplained = references(&status.text, SentencePlace::Margin)
                .into_iter()
                .find(|reference| claims.iter().all(|claim| claim.reference.text != reference.text));
            claims.extend(unexplained.map(|reference| claim(SUPERSEDED_BY, false, reference, status.line)));
        }
        // `Accepted (revised in March: … → ADR 9)` names what amends it.
        let all = words(&inline::masked(&status.text));
        if let Some((_, span)) =
            AMENDED.find(&all).first().filter(|_| claims.is_empty() && status.state == Some(State::Current))
        {
            let (before, after) = status.text.split_at(all[span.start].span.start);
            let named = [after, before]
                .into_iter()
                .find_map(|side| references(side, SentencePlace::Margin).into_iter().find(is_a_record));
            claims.extend(named.map(|reference| claim(SUPERSEDED_BY, true, reference, status.line)));
        }
    }
    let mut in_blocks = |blocks: &[Block], place| {
        for block in blocks.iter().filter(|block| block.shape != Shape::Code).take(30) {
            in_text(&block.text(), block.line, place, &mut claims);
        }
    };
    in_blocks(&outline.lead, SentencePlace::Margin);
    // A notice is often given a heading of its own, ahead of the usual sections.
    in_blocks(outline.body.get(..3).unwrap_or(&outline.body), SentencePlace::Body);
    for (role, place) in [
        (Role::Links, SentencePlace::Margin),
        (Role::Decision, SentencePlace::Body),
        (Role::Context, SentencePlace::Body),
        (Role::Summary, SentencePlace::Body),
        (Role::Motivation, SentencePlace::Body),
    ] {
        outline.sections(role).for_each(|section| in_blocks(&section.blocks, place));
    }
    claims.truncate(MAX_CLAIMS);
    claims
}

/// What a remark such as `(supersedes D-3)` says.
pub fn in_remark(clause: &str) -> Vec<StatedRelation> {
    let mut claims = Vec::new();
    in_text(clause, 1, SentencePlace::Margin, &mut claims);
    claims
}

/// The record that a cell names as its row's successor or predecessor.
pub fn in_cell(passive: bool, name: &str, line: usize) -> Vec<StatedRelation> {
    let relation = Relation { link: LinkType::Supersedes, passive };
    let named = references(name, SentencePlace::Header).into_iter().filter(|_| !is_nothing(name));
    named.map(|reference| claim(relation, false, reference, line)).collect()
}

fn is_a_record(reference: &Reference) -> bool {
    reference.target.is_some() || reference.id.as_ref().is_some_and(|id| id.series.is_some())
}

fn claim(relation: Relation, is_partial: bool, reference: Reference, line: usize) -> StatedRelation {
    let link = if is_partial { LinkType::Amends } else { relation.link };
    StatedRelation { relation: Relation { link, ..relation }, reference, line }
}

pub fn is_nothing(text: &str) -> bool {
    let plain = inline::plain(text.trim_start_matches([':', '：']));
    let all = words(&plain);
    // `None yet` and `not superseded` go on, but `No. 7` names a record.
    let opens_with_nothing = (1..=all.len().min(2)).any(|length| NOTHING.exact(&all[..length]).is_some());
    let is_blank = (opens_with_nothing || HEDGES.leading(&all).is_some())
        && references(text, SentencePlace::Margin).is_empty();
    all.is_empty()
        || is_blank
        || name::is_placeholder(&plain)
        || (plain.starts_with('(') && plain.ends_with(')') && !plain.contains(char::is_numeric))
}

/// `partly`, `section 2 of ADR 3` or `ADR 3's retry rule`, outside any link's label.
fn is_partial(relation: Relation, object: &str) -> bool {
    let masked = inline::masked(object);
    let clause = prose::sentences(&masked).next().unwrap_or_default();
    // To be superseded by a section of another record is still to be superseded whole.
    if relation.passive {
        return has_partial_remark(&format!("({clause}"));
    }
    let clause = pattern!(r"(?i)decisions? (?:[a-z]+ )?(?:of|in|from) ").replace_all(clause, "");
    PARTLY.occurs_in(&words(&clause))
        || pattern!(r"§|[0-9_]['’]s\s|\s(?:of|in|from) (?:_|[A-Z]{2,4}[- ]?[0-9])").is_match(&clause)
}

/// `(in part)` or `, partly`, as a clause of its own.
pub fn has_partial_remark(text: &str) -> bool {
    text.split(['(', ')', ',', '—']).skip(1).any(|remark| PARTLY.exact(&words(remark)).is_some())
}

fn in_text(text: &str, line: usize, place: SentencePlace, claims: &mut Vec<StatedRelation>) {
    let text = words::head(text, 4000);
    let masked = inline::masked(text);
    let all = words(&masked);
    let phrases = RELATIONS.find(&all);
    for (index, (relation, span)) in phrases.iter().enumerate() {
        let (start, end) = (all[span.start].span.start, all[span.end - 1].span.end);
        let limit = phrases.get(index + 1).map_or(text.len(), |(_, next)| all[next.start].span.start);
        let stop = pattern!(r"[;。]|\.\s|\n\n|\n[A-Z][a-z]").find(part(&masked, end..limit));
        // `Superseded by:` can have its list below it, and `by 12. Use a queue` a number before its title.
        let stop =
            stop.filter(|stop| !part(&masked, end..end + stop.start()).trim_matches([':', ' ']).is_empty());
        let object = part(text, end..stop.map_or(limit, |stop| end + stop.start()));
        let breaks = if place == SentencePlace::Header {
            pattern!(r"[;。,(（\n—–]|\.\s|\s-\s")
        } else {
            pattern!(r"[;。—]|\.\s|\n\n")
        };
        let opening = breaks.find_iter(part(&masked, ..start)).last().map_or(0, |found| found.end());
        let subject = part(text, opening..start);
        // Japanese names the other record first.
        let is_postfix = all[span.start].text.starts_with(words::is_unspaced);
        let (object, is_own, is_partial) = if is_postfix && place != SentencePlace::Body {
            let named = if references(subject, SentencePlace::Margin).is_empty() { object } else { subject };
            let line_start = part(&masked, ..start).rfind(['\n', '。']).unwrap_or_default();
            let is_reversed = ITSELF.occurs_in(&words(subject));
            (named, !is_reversed, PARTLY.occurs_in(&words(part(&masked, line_start..limit))))
        } else {
            let before = words(&inline::plain(subject));
            // `It` is the record if the sentence before was about that.
            let earlier = prose::sentences(part(&masked, ..opening)).last().map(words).unwrap_or_default();
            let is_named =
                ITSELF.occurs_in(&before) || (!before.is_empty() && ITSELF.leading(&earlier).is_some());
            let is_own = is_itself(&before, subject) && (place != SentencePlace::Body || is_named);
            let is_partial = PARTLY.occurs_in(&before)
                || PARTLY.occurs_in(&all[span.clone()])
                || is_partial(*relation, object);
            (object, is_own, is_partial)
        };
        // In a status, `the retry rule is superseded by …` is about a part of this record.
        let is_about_a_part = !is_own
            && !is_postfix
            && place == SentencePlace::Header
            && relation.passive
            && !HEDGES.occurs_in(&words(subject));
        if (is_own || is_about_a_part) && !is_nothing(object) {
            let named = references(object, place).into_iter();
            claims.extend(
                named.map(|reference| claim(*relation, is_partial || is_about_a_part, reference, line)),
            );
        }
    }
}

/// The words before a relation leave the record itself as its subject.
fn is_itself(mut before: &[Word], subject: &str) -> bool {
    if inline::links(subject).next().is_some()
        || pattern!(r"[A-Za-z]{3}[- ]?[0-9]{1,4}\s+(?:[a-z]|$)").is_match(subject)
    {
        return false;
    }
    loop {
        let rest = STATUSES.skip(PARTLY.skip(FILLER.skip(before)));
        if rest.len() == before.len() {
            return rest.is_empty();
        }
        before = rest;
    }
}

/// The records that `text` lists. Only in a header can words alone be taken for a title.
fn references(text: &str, place: SentencePlace) -> Vec<Reference> {
    let text = text.trim_start_matches([':', '：', ' ', '\n']);
    let mut masked = inline::masked(text);
    let mut found: Vec<(Range<usize>, Reference)> = Vec::new();
    for link in inline::links(text).filter(|link| !link.label.is_empty()) {
        found.push((link.span, linked(link.label, link.target)));
    }
    let paths = pattern!(
        r"https?://\S+|[^\s,()\[\]]+\.(?:md|markdown|adoc|asciidoc|rst|txt)(?-u:\b)|[^\s,()\[\]]*/[0-9]+-[A-Za-z][^\s,()]*|(?-u:\b)[0-9]{3,8}-[a-z][a-z0-9-]+"
    );
    let written: Vec<_> = paths.find_iter(&masked).map(|path| path.range()).collect();
    for span in written {
        found.push((span.clone(), linked(part(text, span.clone()), part(text, span.clone()))));
        masked.replace_range(span.clone(), &"_".repeat(span.len()));
    }
    while let Some(span) = date::find(&masked).map(|written| written.span) {
        masked.replace_range(span.clone(), &" ".repeat(span.len()));
    }
    let mut series = None;
    for number in pattern!(r"(?:([A-Za-zÀ-ž]+)[-_ .]{0,2})?[#№]?([0-9]{1,6})(\.[0-9]|[A-Za-z0-9])?")
        .captures_iter(&masked)
    {
        let (Some(whole), Ok(value), None) = (number.get(0), number[2].parse(), number.get(3)) else {
            continue;
        };
        let word = number.get(1).map(|word| words::fold(word.as_str()));
        let before = part(&masked, ..whole.start()).trim_end();
        // A bare number counts at the start, or as the next of a list; `and 5` continues `ADR 4`.
        let continues = word.as_deref().map_or(before.ends_with([',', '&', '/']), is_connector);
        let is_named = number.get(1).is_some_and(|word| {
            is_series(word.as_str(), &number[2]) || is_one_letter(word.as_str(), whole.as_str())
        });
        let is_first = word.is_none()
            && place != SentencePlace::Body
            && before.trim_start_matches(['[', '"']).is_empty();
        if is_named {
            series = word;
        }
        if is_named || is_first || (continues && !found.is_empty()) {
            let id = Some(Id { series: series.clone(), number: value });
            let start =
                if is_named { whole.start() } else { number.get(2).map_or(0, |digits| digits.start()) };
            let text = part(text, start..whole.end()).to_owned();
            found.push((start..whole.end(), Reference { text, id, target: None }));
        }
    }
    found.sort_by_key(|(span, _)| span.start);
    if found.is_empty() && place == SentencePlace::Header {
        let title = inline::plain(text).trim_matches(['"', '“', '”', '.', '[', ']', ' ']).to_owned();
        return Vec::from_iter(
            (!title.is_empty()).then(|| Reference { text: title, ..Reference::default() }),
        );
    }
    listed(found, &masked, place)
}

/// The first reference and those that a comma or `and` joins to it, but not one in a remark.
fn listed(found: Vec<(Range<usize>, Reference)>, masked: &str, place: SentencePlace) -> Vec<Reference> {
    let (mut list, mut end) = (Vec::new(), 0);
    for (span, reference) in found {
        let gap = part(masked, end..span.start);
        let between = words(gap);
        let is_listed = if list.is_empty() {
            let ends_in_preposition =
                between.last().is_some_and(|word| ["of", "in", "from"].contains(&word.text.as_str()));
            place != SentencePlace::Body || between.len() <= if ends_in_preposition { 8 } else { 1 }
        } else {
            let is_remark = gap.matches('(').count() > gap.matches(')').count();
            let is_joined = between.is_empty() || gap.trim_end().ends_with(',');
            !is_remark && (is_joined || between.last().is_some_and(|word| is_connector(&word.text)))
        };
        if is_listed {
            list.push(reference);
            end = span.end;
        }
    }
    list
}

fn is_connector(word: &str) -> bool {
    CONJUNCTIONS.exact(&words(word)).is_some()
}

fn is_series(word: &str, digits: &str) -> bool {
    let is_acronym = word.len() > 1 && !word.contains(char::is_lowercase) && word != "PR";
    let all = words(word);
    is_acronym
        || digits.starts_with('0')
        || words::tables::SERIES.occurs_in(&all)
        || words::tables::ANY_SERIES.occurs_in(&all)
}

/// `D-12` and `D12`, but not `a 12`.
fn is_one_letter(word: &str, written: &str) -> bool {
    word.len() == 1
        && !word.contains(char::is_lowercase)
        && (written.contains('-') || word == "D")
        && !written.contains(' ')
}

fn linked(label: &str, target: &str) -> Reference {
    let target = percent_decode_str(target.split(['#', '?']).next().unwrap_or_default()).decode_utf8_lossy();
    let text = inline::plain(label);
    let id = name::split_title(&text, None).0.or_else(|| name::numbered(&text).map(|(id, _)| id));
    // `[#12](https://…/pull/12)` is no record, whatever its number.
    let id = id.filter(|id| id.series.is_some() || !target.contains("://"));
    Reference { text, id, target: (!target.is_empty()).then(|| target.into_owned()) }
}
