//! Recognises PowerShell commands that only read. Whatever is not understood could write.

use std::iter::Peekable;
use std::path::PathBuf;
use std::str::Chars;

use super::programs::{self, Effect, is_among};
use super::{MOST_BLOCKS, MOST_BYTES, PossiblePath};

const CMDLETS: &str = "compare-object convertfrom-csv convertfrom-json convertto-json format-hex format-list \
format-table format-wide get-childitem get-command get-content get-date get-filehash get-item get-itemproperty \
get-location get-member get-process get-unique group-object import-csv join-path measure-object out-host out-null \
out-string pop-location push-location resolve-path select-object select-string set-location sort-object split-path \
start-sleep test-path where-object write-host write-output";
const ALIASES: &str = "? dir fl ft gc gci gcm gi gl group measure select sl sls where";
const ENTERS: &str = "cd push-location set-location sl";
const LOOPS: [&str; 3] = ["foreach-object", "foreach", "%"];
const DISCARDS: [&str; 4] = ["2>&1", "2>$null", "*>$null", ">$null"];

#[derive(PartialEq)]
enum Word {
    Bare(String),
    Quoted(String),
    /// Commands in brackets, which have been found only to read.
    Nested,
}

struct Reading<'a> {
    rest: Peekable<Chars<'a>>,
    depth: usize,
    has_cmdlet: bool,
    /// Where the commands so far have gone, from the folder that they started in.
    folder: PathBuf,
    named: Vec<PathBuf>,
}

/// The words that may name files, if the command only reads. Unless it `is_surely_powershell`, it must name a cmdlet,
/// since the aliases mean other things in other shells.
pub(super) fn only_reads(command: &str, is_surely_powershell: bool) -> Option<Vec<PossiblePath>> {
    let mut reading = Reading {
        rest: command.chars().peekable(),
        depth: 0,
        has_cmdlet: false,
        folder: PathBuf::new(),
        named: Vec::new(),
    };
    (command.len() <= MOST_BYTES).then(|| reading.statements(None))??;
    let path = |path| PossiblePath { path, changed: false, is_surely_file: false };
    (is_surely_powershell || reading.has_cmdlet).then(|| reading.named.into_iter().map(path).collect())
}

impl Reading<'_> {
    fn statements(&mut self, closer: Option<char>) -> Option<()> {
        let mut words = Vec::new();
        loop {
            match self.rest.next() {
                end if end == closer => return self.command(&words),
                Some(';' | '|' | '\n' | '\r') => self.command(&std::mem::take(&mut words))?,
                Some('&') if self.rest.next_if_eq(&'&').is_some() => {
                    self.command(&std::mem::take(&mut words))?
                }
                Some('$' | '@') if self.rest.peek() == Some(&'(') => {}
                Some(opener @ ('(' | '{')) if self.depth < MOST_BLOCKS => {
                    self.depth += 1;
                    self.statements(Some(if opener == '(' { ')' } else { '}' }))?;
                    self.depth -= 1;
                    words.push(Word::Nested);
                }
                Some(quote @ ('\'' | '"')) => words.push(Word::Quoted(self.quoted(quote)?)),
                Some(' ' | '\t') => {}
                first => words.extend(self.bare(first?)?),
            }
        }
    }

    fn quoted(&mut self, quote: char) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.rest.next().filter(|c| !is_curly_quote(*c))? {
                c if c == quote && self.rest.next_if_eq(&quote).is_none() => break,
                c => text.push(c),
            }
        }
        let is_inert = quote == '\'' || !(text.contains("$(") || text.ends_with('`'));
        (is_inert && self.rest.peek() != Some(&'(')).then_some(text)
    }

    /// `Some(None)` for a redirection that discards.
    fn bare(&mut self, first: char) -> Option<Option<Word>> {
        let rest = std::iter::from_fn(|| self.rest.next_if(|c| !" \t\r\n;|(){}'\"".contains(*c)));
        let word = String::from_iter([first].into_iter().chain(rest));
        if DISCARDS.contains(&word.as_str()) {
            return Some(None);
        }
        // A bracket or a quote straight after a word calls a method, or opens a here-string.
        let is_call = self
            .rest
            .peek()
            .is_some_and(|next| "({".contains(*next) || (word == "@" && "'\"".contains(*next)));
        let is_unclear =
            word.contains(|c: char| "&<>`#(){}".contains(c) || is_curly_quote(c) || c.is_whitespace());
        (!is_call && !is_unclear).then_some(Some(Word::Bare(word)))
    }

    fn command(&mut self, words: &[Word]) -> Option<()> {
        let (name, arguments) = match words {
            [Word::Bare(variable), Word::Bare(sign), value @ ..] if sign == "=" => {
                let is_plain = variable.strip_prefix('$')?.chars().all(char::is_alphanumeric);
                return (is_plain && !value.contains(&Word::Bare("=".into())))
                    .then(|| self.command(value))?;
            }
            [Word::Bare(name), arguments @ ..] if !name.starts_with('$') && name.parse::<u64>().is_err() => {
                (name.to_lowercase(), arguments)
            }
            expression => {
                return expression
                    .iter()
                    .all(|word| !matches!(word, Word::Bare(word) if word.contains('=')))
                    .then_some(());
            }
        };
        let values = Vec::from_iter(arguments.iter().map(|word| match word {
            Word::Bare(text) if text.starts_with('@') => None,
            Word::Bare(text) | Word::Quoted(text) => Some(text.as_str()).filter(|text| !text.contains('$')),
            Word::Nested => None,
        }));
        let operands = values.iter().flatten().filter(|word| !word.starts_with('-'));
        let paths = Vec::from_iter(operands.map(|word| self.folder.join(word.replace('\\', "/"))));
        match paths.first() {
            Some(folder) if is_among(&name, ENTERS) => self.folder.clone_from(folder),
            _ => self.named.extend(paths),
        }
        self.has_cmdlet |= is_among(&name, CMDLETS);
        let reads = match name.strip_suffix(".exe").unwrap_or(&name) {
            // Windows has a program of this name, whose options are not those of POSIX.
            "sort" if name.ends_with(".exe") => false,
            // Given a name in place of a block, a loop calls that method of each item.
            name if LOOPS.contains(&name) => arguments == [Word::Nested],
            "if" => arguments.iter().all(|word| match word {
                Word::Bare(word) => word == "else" || word == "elseif",
                word => *word == Word::Nested,
            }),
            name if is_among(name, CMDLETS) || is_among(name, ALIASES) => true,
            "powershell" | "pwsh" => match values[..] {
                [ref options @ .., Some("-Command" | "-c"), Some(script)] => {
                    let are_plain = options
                        .iter()
                        .all(|option| matches!(option, Some("-NoProfile" | "-NoLogo" | "-NonInteractive")));
                    self.has_cmdlet = true;
                    let is_innermost =
                        !["pwsh", "powershell"].iter().any(|shell| script.to_lowercase().contains(shell));
                    let inner = (are_plain && is_innermost).then(|| only_reads(script, true)).flatten();
                    self.named.extend(inner.iter().flatten().map(|named| self.folder.join(&named.path)));
                    inner.is_some()
                }
                _ => false,
            },
            name => {
                let words = Vec::from_iter([Some(name)].into_iter().chain(values));
                matches!(programs::effect(&words), Effect::Reads | Effect::Enters(_))
            }
        };
        reads.then_some(())
    }
}

/// PowerShell takes these for quotes too.
fn is_curly_quote(c: char) -> bool {
    ('\u{2018}'..='\u{201e}').contains(&c)
}
