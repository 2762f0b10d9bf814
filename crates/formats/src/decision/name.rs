//! A record's number and title, from its file name, header and heading.

use std::path::Path;

use jiff::civil::Date;
use memcourt_core::State;

use super::remark;

use crate::words::tables::{GENERIC, INDEX_NAMES, SERIES, TEMPLATE};
use crate::words::{self, part, words};
use crate::{date, pattern};

/// A record's number, with the folded word that stands before it (`adr`, `pep`), if any.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Id {
    pub series: Option<String>,
    pub number: u32,
}

pub struct FileName {
    /// Without the extension. For `0007-queue/README.md` it is the folder's name.
    pub stem: String,
    pub id: Option<Id>,
    pub date: Option<Date>,
    /// The stem without its number or date.
    pub subject: String,
    /// Called `README`, `index` or the like.
    pub is_index: bool,
    pub has_own_folder: bool,
    /// The name of the folder that holds it and its siblings.
    pub folder: String,
    /// It lies in or just under a folder called `adr`, `decisions` or the like.
    pub is_among_records: bool,
}

impl FileName {
    pub fn of(path: &Path) -> Self {
        let has_own_folder = has_own_folder(path);
        let name = if has_own_folder { path.parent().and_then(Path::file_name) } else { path.file_stem() };
        let stem = name.unwrap_or_default().to_string_lossy().into_owned();
        let spaced = stem.replace('_', "-");
        let unprefixed = pattern!("^[A-Za-z]{2,8}-").replace(&spaced, "");
        let (id, date, subject) = match date::find(&unprefixed).filter(|found| found.span.start == 0) {
            Some(found) => (None, found.date.ok(), part(&unprefixed, found.span.end..)),
            None => {
                numbered(&spaced).map_or((None, None, spaced.as_str()), |(id, rest)| (Some(id), None, rest))
            }
        };
        let subject = subject.replace('-', " ").trim().to_owned();
        let mut folders = record_folder(path).iter().rev().take(2);
        let is_among_records = folders.any(|folder| SERIES.occurs_in(&words(&folder.to_string_lossy())));
        let folder = record_folder(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { id, date, subject, folder, is_index: is_index(path), has_own_folder, is_among_records, stem }
    }
}

/// The folder that holds a record and its siblings.
pub fn record_folder(path: &Path) -> &Path {
    path.ancestors().nth(1 + usize::from(has_own_folder(path))).unwrap_or(path)
}

fn is_index(path: &Path) -> bool {
    INDEX_NAMES.exact(&words(&path.file_stem().unwrap_or_default().to_string_lossy())).is_some()
}

fn has_own_folder(path: &Path) -> bool {
    let folder = || path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    is_index(path) && (numbered(&folder()).is_some() || TEMPLATE.occurs_in(&words(&folder())))
}

/// Splits `0007-queue`, `adr-007` or `ACME-ADR-Web-0007-queue` into the number and the rest.
pub fn numbered(name: &str) -> Option<(Id, &str)> {
    let found = pattern!(r"^((?:[A-Za-z]+[-_ ]){0,3}[A-Za-z]*)([0-9]{1,6})(?:$|[-_ .:])").captures(name)?;
    let (prefix, digits) = (words(&found[1]), &found[2]);
    // `python-3-upgrade` has no number, but a padded one or a known series shows that one is meant.
    let is_meant = prefix.is_empty()
        || (digits.len() > 1 && digits.starts_with('0'))
        || SERIES.occurs_in(&prefix)
        || (found[1].len() > 2 && !found[1].contains(char::is_lowercase));
    let id = Id { series: prefix.last().map(|word| word.text.clone()), number: digits.parse().ok()? };
    is_meant.then(|| (id, part(name, found[0].len()..)))
}

/// The number in a header such as `PEP: 8` or `id: ADR-0008`.
pub fn header_id(name: &str, value: &str) -> Option<Id> {
    let (id, _) = numbered(value).filter(|(_, rest)| rest.is_empty())?;
    let series = words(name).into_iter().find(|word| SERIES.occurs_in(std::slice::from_ref(word)));
    Some(Id { series: id.series.or(series.map(|word| word.text)), ..id })
}

/// A heading, taken apart.
pub struct Title {
    pub id: Option<Id>,
    /// A status written into it, as in `[Superseded] Use cron`.
    pub tag: Option<String>,
    pub text: String,
}

pub fn title(heading: Option<&str>, file: &FileName) -> Title {
    let (outer_tag, untagged) = split_tag(heading.unwrap_or_default());
    let (id, title) = split_title(&untagged, file.id.as_ref());
    let (tag, title) = split_tag(title);
    // A heading left over from the template says less than the file's name.
    let last = words(title.rsplit(" - ").next().unwrap_or_default());
    let rest = TEMPLATE.skip(GENERIC.skip(&last));
    let is_leftover = title.is_empty() || (rest.is_empty() && last.len() > 1 && SERIES.occurs_in(&last));
    let title =
        if is_leftover && !file.subject.is_empty() { capitalised(&file.subject) } else { title.to_owned() };
    let title = if title.is_empty() { heading.unwrap_or(&file.stem).to_owned() } else { title };
    Title { id, tag: outer_tag.or(tag), text: super::prose::clip(&title, 300) }
}

fn split_tag(title: &str) -> (Option<String>, String) {
    let remarked = remark::read(title);
    // `Sign-in (Final)` may describe the subject.
    match remarked.status.filter(|(state, wording)| {
        *state != State::Current
            || title.contains(&format!(" {wording}]"))
            || title.contains(&format!("[{wording}"))
    }) {
        Some((_, wording)) => (Some(wording), remarked.rest),
        None => (None, title.to_owned()),
    }
}

/// `known` is the number that the record is known to have, which settles doubtful cases.
pub fn split_title<'a>(heading: &'a str, known: Option<&Id>) -> (Option<Id>, &'a str) {
    let numbering = pattern!(
        r"(?x)^(?:[^:]{1,40}?\ [-–—]\ )?? \[? (?<prefix>(?:[A-Za-zÀ-ž]+[-_\ ]){0,3}[A-Za-z]*) [\#№]?(?<digits>[0-9]{1,8})
        (?<mark>\]?\s*[:：–—|·]\s* | \]?\s*[-.)](?:\s+|$) | [-_](?<glued>[^\s0-9]) | \]\s* | \s+ | $)"
    );
    let numbered = numbering.captures(heading).and_then(|found| {
        let (prefix, digits) = (words(&found["prefix"]), &found["digits"]);
        let id = Id { series: prefix.last().map(|word| word.text.clone()), number: digits.parse().ok()? };
        let is_marked = !found["mark"].trim().is_empty();
        let is_own = known.is_some_and(|known| known.number == id.number);
        let starts_heading = found.name("prefix")?.start() <= 1;
        let is_series = SERIES.occurs_in(&prefix) && (prefix.len() == 1 || is_marked);
        let is_meant = (is_series && (is_own || known.is_none() || is_marked))
            || (digits.len() > 2 && digits.starts_with('0'))
            || (is_own && prefix.is_empty() && starts_heading)
            || (is_marked && starts_heading && (is_own || (prefix.is_empty() && digits.len() < 4)));
        // `3-tier design` has no number.
        let glued = found.name("glued");
        let is_meant = is_meant && (glued.is_none() || is_series || digits.starts_with('0'));
        is_meant.then(|| (id, part(heading, glued.map_or(found[0].len(), |first| first.start())..)))
    });
    let (id, title) = numbered.map_or((None, heading), |(id, title)| (Some(id), title));
    let label =
        pattern!(r"(?i)^(?:[^:]{1,40} [-–—] )?(?:ADR|(?:architect[a-z]+ )?decision record)\s*[-:–—]\s+");
    (id, part(title, label.find(title).map_or(0, |label| label.end())..).trim())
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// Text that a template left to be filled in: `{title}`, `[short title]`, `ADR-XXXX`.
pub fn is_placeholder(text: &str) -> bool {
    let blank = pattern!(
        r"^(?:[^:]{0,30}:\s*)?(?:\{.*\}|\[[^\[\]0-9]{4,}\]|<[^<>]*>)\W*$|(?-u:\b)(?:X{3,}|N{3,}|NUMBER|xxxx?|nnnn?)(?-u:\b)"
    );
    blank.is_match(words::head(text, 400))
}
