//! The patterns of hard rules. A hook tries every rule on every tool call, so one is compiled only for a text that
//! could match it.

use std::cell::OnceCell;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};

use crate::limits::COMPILED_PATTERN_BYTES;
use crate::{secrets, text};

pub struct Pattern<'a> {
    source: &'a str,
    /// Every match holds one of these. `None` if no such texts are known.
    needles: Option<Vec<String>>,
    compiled: OnceCell<Option<Regex>>,
}

impl<'a> Pattern<'a> {
    pub fn new(source: &'a str) -> Self {
        let needles = regex_syntax::parse(source).ok().and_then(|parsed| needles(&parsed));
        Self { source, needles, compiled: OnceCell::new() }
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.needles.as_ref().is_none_or(|needles| needles.iter().any(|needle| text.contains(needle)))
            && self
                .compiled
                .get_or_init(|| compile(self.source).ok())
                .as_ref()
                .is_some_and(|regex| regex.is_match(text))
    }
}

/// The error says why `source` cannot be a rule's pattern.
pub fn check(source: &str) -> Result<(), String> {
    let named = format!("the pattern `{}`", text::excerpt(source, 80));
    if !secrets::redact(source).found.is_empty() || source.contains("[redacted") {
        return Err(
            "a pattern reads as a credential, which is never stored; match a shorter part of it".into()
        );
    }
    match compile(source) {
        Ok(regex) if ["", " ", "x"].iter().all(|text| regex.is_match(text)) => {
            Err(format!("{named} matches everything; narrow it"))
        }
        Ok(_) => Ok(()),
        Err(error) => {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Err(format!(
                "{named} is not a regular expression: {cause}; put a backslash before a sign that stands for itself"
            ))
        }
    }
}

fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).size_limit(COMPILED_PATTERN_BYTES).build()
}

/// Each part of a sequence must match, so the part with the longest fixed starts is taken.
fn needles(pattern: &Hir) -> Option<Vec<String>> {
    let parts = match pattern.kind() {
        HirKind::Concat(parts) => parts.as_slice(),
        _ => &[],
    };
    let starts = |part: &Hir| -> Option<Vec<String>> {
        let found = Extractor::new().extract(part);
        found.literals()?.iter().map(|start| String::from_utf8(start.as_bytes().into()).ok()).collect()
    };
    parts.iter().chain([pattern]).filter_map(starts).max_by_key(|starts| starts.iter().map(String::len).min())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_never_changes_the_outcome() {
        let patterns = [
            r"\bnpm\b",
            r"^\s*(npm|yarn) (i|add)",
            r"(?i)todo",
            r"\w+\.only\(",
            r"x?\d{4}",
            "é+|^$",
            r"[^a]*日本",
        ];
        let texts =
            ["npm i", "pnpm i", "  yarn add x", "// ToDo", "it.only(", "2024", "é", "", "は日本語", "plain"];
        for source in patterns {
            for text in texts {
                assert_eq!(
                    Pattern::new(source).is_match(text),
                    compile(source).unwrap().is_match(text),
                    "{source} {text}"
                );
            }
        }
    }

    #[test]
    fn refuses_what_cannot_serve_as_a_rule() {
        for (source, problem) in
            [("console.log(", "unclosed group"), (".*", "everything"), ("npm|", "everything")]
        {
            assert!(check(source).unwrap_err().contains(problem), "{source}");
        }
        for source in [r"console\.log\(", r"AKIA[0-9A-Z]{16}", r#"password\s*=\s*""#, "^$"] {
            assert_eq!(check(source), Ok(()));
        }
    }
}
