//! A status that is written into a heading, a list item or a cell: as a tag, a remark or by striking it through.

use memcourt_core::State;

use super::status;
use crate::pattern;
use crate::words::sections::{Role, role};
use crate::words::statuses::RELATIONS;
use crate::words::{head, part, words};

/// Remarks stand near the start of a long text.
const BYTES_READ: usize = 4_000;

#[derive(Default)]
pub struct Remarked {
    /// The text without its status.
    pub rest: String,
    /// With its wording.
    pub status: Option<(State, String)>,
    /// The remarks that may name another record.
    pub clauses: Vec<String>,
}

/// `text` has no markup but `~~`.
pub fn read(text: &str) -> Remarked {
    let Some(struck) = pattern!(r"(?s)^(.{0,40}?)~~(.+?)~~(.*)").captures(text) else {
        return unstruck(text);
    };
    let (before, after) = (&struck[1], &struck[3]);
    let whole = unstruck(&format!(
        "{before}{} — {}",
        &struck[2],
        after.replace("~~", "").trim_start_matches([' ', '-', '–', '—', ':'])
    ));
    let kept = pattern!(r"(?s)~~.+?~~\s*(?:→|->|=>)?\s*").replace_all(text, "");
    let has_words_before = before
        .split_whitespace()
        .any(|word| word.contains(char::is_lowercase) && !word.contains(char::is_numeric));
    // New words in place of the struck ones are a correction. A remark after them is not.
    let is_corrected = has_words_before
        || (whole.status.is_none()
            && pattern!(r"^\s*(?:→|->|=>)?\s*[^\s(\[（:–—-]")
                .is_match(&pattern!(r"(?s)~~.+?~~").replace_all(after, ""))
            && !struck[2].ends_with(['.', '。']));
    if is_corrected {
        return unstruck(kept.trim());
    }
    let status = whole.status.or(Some((State::Retired, "struck out".into())));
    Remarked { rest: whole.rest.trim_end_matches([' ', '—']).to_owned(), status, ..whole }
}

/// The state that a cell beside the decision's gives: it is a status, or is struck through, or has a tag.
pub fn of_cell(cell: &str, is_for_remarks: bool) -> Option<State> {
    let is_struck = cell.len() > 4 && cell.starts_with("~~") && cell.ends_with("~~");
    let opening = cell.split(['.', ';', '。', '\n']).next().unwrap_or_default();
    let in_brackets = || {
        pattern!(r"[(\[（【]([^()\[\]（）【】:]+)[)\]）】]")
            .captures_iter(cell)
            .find_map(|tag| status::of_remark(&tag[1]).filter(|state| *state == State::Superseded))
    };
    // `Replaced by the new tool` may be the reason for dropping the old one.
    let is_definite =
        is_for_remarks || status::of_phrase(opening).is_some() || opening.contains(char::is_numeric);
    let bare = status::of_remark(opening)
        .filter(|_| is_definite)
        .filter(|state| *state != State::Rejected || !opening.contains([':', '：']));
    bare.or_else(in_brackets).or(is_struck.then_some(State::Retired))
}

fn unstruck(text: &str) -> Remarked {
    let clauses = pattern!(
        r"(?x) [(\[（【] (?<within>[^()\[\]（）【】]+) [)\]）】] :?
        | (?:\s[-–—]\s|\s?[→⇒※]\s?|[.;。\n]\s*) (?<after>[^.;。\n(\[（【–—]+)"
    );
    let (mut remarked, mut cut) = (Remarked::default(), 0..0);
    let lead = pattern!(r"^\W*(?<lead>[^:：–—(\[]{1,60}?)(?:[:：]|\s[-–—]\s)").captures(text);
    for found in lead.into_iter().chain(clauses.captures_iter(head(text, BYTES_READ))) {
        let Some((whole, clause)) = found.get(0).zip(found.iter().skip(1).flatten().next()) else { continue };
        let is_tag = found.name("within").is_some() && !whole.as_str().starts_with(['(', '（']);
        let is_lead = found.name("lead").is_some();
        let labelled =
            clause.as_str().split_once([':', '：']).filter(|(name, _)| role(name) == Some(Role::Status));
        let wording = labelled.map_or(clause.as_str(), |(_, value)| value).trim();
        if RELATIONS.occurs_in(&words(wording)) {
            remarked.clauses.push(wording.to_owned());
        }
        let state = match status::of_remark(wording) {
            _ if labelled.is_some() => status::of_value(wording).or(Some(State::Proposed)),
            // `(rejected: MongoDB)` is about another option.
            Some(State::Rejected) if !is_lead && !is_tag && wording.contains([':', '：']) => None,
            Some(state) if state.is_closed() || is_tag => Some(state),
            // `Sign-in (experimental)` and `Review: every change` describe the subject.
            Some(State::Proposed) if status::is_plainly_open(wording) => Some(State::Proposed),
            Some(State::Current)
                if found.name("within").is_some()
                    && status::of_phrase(wording).is_some()
                    && wording.starts_with(char::is_uppercase) =>
            {
                Some(State::Current)
            }
            _ => None,
        };
        if let Some(state) =
            state.filter(|_| !remarked.status.as_ref().is_some_and(|(known, _)| known.is_closed()))
        {
            remarked.status = Some((state, wording.to_owned()));
            // The sentence before it keeps its full stop.
            cut = whole.start()
                + if whole.as_str().starts_with(['.', '。']) {
                    whole.as_str().chars().next().map_or(0, char::len_utf8)
                } else {
                    0
                }..whole.end();
        }
    }
    let (before, after) = (part(text, ..cut.start).trim_end(), part(text, cut.end..).trim_start());
    let after =
        if before.ends_with(['.', '。']) { after.trim_start_matches(['.', '。', ' ']) } else { after };
    let gap = if before.is_empty() || after.is_empty() || after.starts_with(['.', ',', ':', '。']) {
        ""
    } else {
        " "
    };
    let rest = format!("{before}{gap}{after}");
    Remarked { rest: if rest.contains(char::is_alphanumeric) { rest } else { text.to_owned() }, ..remarked }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remark_about_the_entry_is_its_status_and_any_other_is_text() {
        for (text, rest, state) in [
            ("Open late [Status: Proposed]", "Open late", Some(State::Proposed)),
            ("Use cron (superseded by D-7)", "Use cron", Some(State::Superseded)),
            ("Use cron. Withdrawn on 2024-03-01.", "Use cron.", Some(State::Rejected)),
            ("REJECTED: Sell ads", "Sell ads", Some(State::Rejected)),
            ("【廃止】紙の会員証", "紙の会員証", Some(State::Retired)),
            ("~~Use cron~~", "Use cron", Some(State::Retired)),
            ("~~Use cron~~ superseded by D-7", "Use cron", Some(State::Superseded)),
            ("The fee is ~~20~~ 30 cents", "The fee is 30 cents", None),
            ("~~Use cron~~ → Use a queue", "Use a queue", None),
            ("Use Postgres (replaced MySQL)", "Use Postgres (replaced MySQL)", None),
            ("Use Postgres (rejected: MongoDB)", "Use Postgres (rejected: MongoDB)", None),
            ("Review: every change", "Review: every change", None),
            ("Use cron (partly superseded by D-7)", "Use cron (partly superseded by D-7)", None),
            ("Keep v1. Deprecated calls log a warning.", "Keep v1. Deprecated calls log a warning.", None),
        ] {
            let remarked = read(text);
            assert_eq!(
                (remarked.rest.as_str(), remarked.status.map(|(state, _)| state)),
                (rest, state),
                "{text}"
            );
        }
    }
}
