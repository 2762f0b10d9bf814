//! The files in which people write rules for agents, and the block that an export keeps in one.

use std::ops::Range;
use std::path::Path;

use memcourt_core::{Card, CardId};

use crate::Erased;
use crate::words::part;

const NAMES: [&str; 7] = [
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "copilot-instructions.md",
    ".cursorrules",
];
/// A host's folder, and the folder within it whose every page is rules.
const FOLDERS: [(&str, &str); 3] = [(".claude", "rules"), (".cursor", "rules"), (".github", "instructions")];
const BEGIN: &str = "<!-- memcourt:begin";
const END: &str = "<!-- memcourt:end -->";

pub fn is_rule_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_page = path.extension().is_some_and(|extension| extension == "md" || extension == "mdc");
    NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
        || (is_page && path.ancestors().any(is_rules_folder))
}

/// Whether a walk has to enter `path` to find rules, though it may be hidden or lie in a host's folder.
pub(crate) fn leads_to_rules(path: &Path) -> bool {
    is_host_folder(path) || is_rules_folder(path) || is_rule_file(path)
}

pub(crate) fn is_host_folder(path: &Path) -> bool {
    FOLDERS.iter().any(|(host, _)| path.ends_with(host))
}

fn is_rules_folder(path: &Path) -> bool {
    FOLDERS.iter().any(|(host, rules)| path.ends_with(Path::new(host).join(rules)))
}

/// The package that the rule file at `key` is for. `None` at the workspace's top, and outside it.
pub(crate) fn governed_folder(key: &str) -> Option<&str> {
    let path = Path::new(key);
    let folder = path.ancestors().find(|folder| is_host_folder(folder)).unwrap_or(path).parent()?;
    folder.to_str().filter(|folder| !folder.is_empty() && path.is_relative())
}

/// Where the exported block lies. One that has lost its end mark runs to the end of the file.
pub fn exported_block(text: &str) -> Option<Range<usize>> {
    let line_with = |mark: &str, from: usize| {
        let mut places = part(text, from..).match_indices(mark).map(|(at, _)| from + at);
        places.find(|at| *at == 0 || part(text, ..*at).ends_with(['\n', '\u{feff}']))
    };
    let start = line_with(BEGIN, 0)?;
    Some(start..line_with(END, start).map_or(text.len(), |end| end + END.len()))
}

/// `text` with a block that lists `cards`, in the place of any earlier one. `None` if that has no end.
pub fn with_block(text: &str, cards: &[Card]) -> Option<String> {
    let lines: String = cards.iter().map(line).collect();
    let block = format!(
        "{BEGIN} (each export writes this block again, so change the cards instead) -->\n## Decided in this project\n\n{lines}{END}"
    );
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = block.replace('\n', line_end);
    match exported_block(text) {
        Some(old) if !part(text, old.clone()).ends_with(END) => None,
        Some(old) => Some(format!("{}{block}{}", part(text, ..old.start), part(text, old.end..))),
        None => {
            let gap = if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) };
            Some(format!("{text}{}{block}{line_end}", line_end.repeat(gap)))
        }
    }
}

/// `text` without the block's lines for erased cards.
pub fn without(text: &str, erased: &Erased) -> String {
    let card_of =
        |line: &str| line.trim_end().strip_suffix(" -->")?.rsplit_once("<!-- ")?.1.parse::<CardId>().ok();
    text.split_inclusive('\n')
        .filter(|line| card_of(line).is_none_or(|card| !erased.cards.contains(&card)))
        .collect()
}

/// Each card is one line that ends in its ID, so that `forget` can take it out.
fn line(card: &Card) -> String {
    let body = &card.body;
    let listed = |label: &str, items: &[String]| {
        (!items.is_empty()).then(|| {
            format!(
                "{label} {}.",
                Vec::from_iter(items.iter().map(|item| format!("`` {item} ``"))).join(", ")
            )
        })
    };
    let parts = [
        listed("In", &body.scope).map(|place| format!("{}:", place.trim_end_matches('.'))),
        Some(body.headline()).map(|said| {
            if body.forbids() && said.ends_with(char::is_alphanumeric) { said + "." } else { said }
        }),
        body.rationale.as_ref().map(|why| format!("(Why: {why})")),
        listed("Add no line that matches", &body.forbid),
        listed("Run no command that matches", &body.forbid_command),
    ];
    let words: Vec<&str> = parts.iter().flatten().flat_map(|part| part.split_whitespace()).collect();
    let said = words.join(" ").replace(char::is_control, "").replace("<!--", "&lt;!--");
    format!("- {said} <!-- {} -->\n", card.id)
}
