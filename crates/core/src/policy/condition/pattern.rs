//! The regular expression of a `matches` call, compiled once and only when needed.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

const MAX_COMPILED_BYTES: usize = 2 << 20;

#[derive(Debug)]
pub(super) struct Pattern {
    source: String,
    ignore_case: bool,
    compiled: OnceLock<Result<Regex, String>>,
}

impl Pattern {
    pub fn new(source: String, ignore_case: bool) -> Self {
        Self { source, ignore_case, compiled: OnceLock::new() }
    }

    pub fn is_match(&self, text: &str) -> Result<bool, String> {
        let compile = || {
            let mut builder = RegexBuilder::new(&self.source);
            builder.case_insensitive(self.ignore_case).size_limit(MAX_COMPILED_BYTES).build().map_err(
                |error| {
                    // The lines before the last draw the pattern, which the caller points at anyway.
                    let drawn = error.to_string();
                    let cause = drawn.lines().last().unwrap_or_default().trim_start_matches("error: ");
                    format!("the regular expression cannot be used: {cause}")
                },
            )
        };
        self.compiled.get_or_init(compile).as_ref().map(|regex| regex.is_match(text)).map_err(String::clone)
    }
}
