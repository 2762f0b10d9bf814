//! The regular expression of a `matches` call, compiled once and only when needed.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::limits::COMPILED_PATTERN_BYTES;

#[derive(Debug)]
pub(super) struct Pattern {
    source: String,
    ignore_case: bool,
    unicode: OnceLock<Result<Regex, String>>,
    /// Gives the same answers on ASCII text, and compiles far sooner for want of Unicode's classes.
    ascii: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: String, ignore_case: bool) -> Self {
        Self { source, ignore_case, unicode: OnceLock::new(), ascii: OnceLock::new() }
    }

    pub fn check(&self) -> Result<(), String> {
        self.unicode().map(drop)
    }

    pub fn is_match(&self, text: &str) -> Result<bool, String> {
        let all_ascii = text.is_ascii() && self.source.is_ascii();
        let regex = match all_ascii.then(|| self.ascii.get_or_init(|| self.compile(false).ok())) {
            Some(Some(ascii)) => ascii,
            _ => self.unicode()?,
        };
        Ok(regex.is_match(text))
    }

    fn unicode(&self) -> Result<&Regex, String> {
        self.unicode.get_or_init(|| self.compile(true)).as_ref().map_err(String::clone)
    }

    fn compile(&self, unicode: bool) -> Result<Regex, String> {
        // A prefilter and a one-pass automaton take longer to build than most cards take to search.
        let engines = Regex::config()
            .auto_prefilter(false)
            .onepass(false)
            .dfa(false)
            .nfa_size_limit(Some(COMPILED_PATTERN_BYTES));
        let syntax = syntax::Config::new().unicode(unicode).utf8(unicode).case_insensitive(self.ignore_case);
        Regex::builder().configure(engines).syntax(syntax).build(&self.source).map_err(|error| {
            // The lines before the last draw the pattern, which the caller points at anyway.
            let drawn =
                error.syntax_error().map_or_else(|| "it is too large".to_owned(), ToString::to_string);
            let cause = drawn.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("the regular expression cannot be used: {cause}")
        })
    }
}
