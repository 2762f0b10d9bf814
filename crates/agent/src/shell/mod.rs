//! What a shell command runs, whether it could write, and which files it names. Whatever is not understood could write.

mod powershell;
mod programs;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use brush_parser::ast::{
    Command, CommandPrefixOrSuffixItem as Part, CompoundCommand, CompoundList, IoFileRedirectKind,
    IoFileRedirectTarget, IoRedirect, SimpleCommand,
};
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str, unquote_str};

use programs::Effect;

/// The parser recurses and backtracks, so what it is given is bounded.
const MOST_BYTES: usize = 256 << 10;
const MOST_EXPANSIONS: usize = 100;
const MOST_PARENTHESES: usize = 6;
const MOST_BLOCKS: usize = 12;
const MOST_TOKENS: usize = 2_000;
const MOST_DEPTH: usize = 3;
const BLOCK_OPENERS: [&str; 10] =
    ["{", "if", "for", "while", "until", "case", "[[", "!", "coproc", "function"];
/// Where a command that is not understood is cut.
const SEPARATORS: [char; 6] = [';', '&', '|', '\n', '(', '`'];
const SINKS: [&str; 4] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"];

/// A word that may name a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PossiblePath {
    /// From the folder that the command starts in.
    pub path: PathBuf,
    pub changed: bool,
    /// It names a file whether or not that exists yet.
    pub is_surely_file: bool,
}

/// The entry for fuzzing. Hooks also need the files, and so call `read_in_any_shell`.
pub fn could_write(command: &str) -> bool {
    read_in_any_shell(command, false).0
}

/// [`read`], for a tool that may run PowerShell whatever it is called, as Codex's does on Windows.
pub(crate) fn read_in_any_shell(command: &str, is_surely_powershell: bool) -> (bool, Vec<PossiblePath>) {
    let (could_write, named) = read(command);
    // A backslash escapes nothing in PowerShell, so there the other reading may have missed a command.
    if could_write || is_surely_powershell {
        return powershell::only_reads(command, is_surely_powershell)
            .map_or((true, named), |read| (false, read));
    }
    (false, named)
}

/// Whether the command could write, and the words in it that may name files.
fn read(command: &str) -> (bool, Vec<PossiblePath>) {
    let mut reading = Reading::default();
    reading.script(command);
    (reading.can_write, reading.mentions)
}

/// The whole command, and each one that it runs, so that `^npm` matches `cd web && CI=1 npm test` and not a quoted "npm".
pub(crate) fn commands(command: &str) -> Vec<String> {
    let (mut reading, whole) =
        (Reading { commands: Some(Vec::new()), ..Reading::default() }, command.replace("\\\n", " "));
    reading.script(command);
    let pieces =
        whole.split(SEPARATORS).filter(|_| reading.has_unread_parts).map(|piece| piece.trim().to_owned());
    reading
        .commands
        .into_iter()
        .flatten()
        .chain(pieces)
        .chain([whole.clone()])
        .filter(|part| !part.is_empty())
        .collect()
}

#[derive(Default)]
struct Reading {
    /// These are gathered only when they are asked for.
    commands: Option<Vec<String>>,
    has_unread_parts: bool,
    can_write: bool,
    mentions: Vec<PossiblePath>,
    /// Where `cd` has led.
    folder: PathBuf,
    depth: usize,
    options: ParserOptions,
}

impl Reading {
    fn script(&mut self, script: &str) {
        let expansions =
            ["$(", "${", "$["].iter().map(|opener| script.matches(opener).count()).sum::<usize>();
        let is_bounded = script.len() <= MOST_BYTES
            && expansions <= MOST_EXPANSIONS
            && self.depth < MOST_DEPTH
            && !may_have_an_empty_tag(script);
        let parsed = || {
            let tokens = uncached_tokenize_str(script, &self.options.tokenizer_options()).ok();
            parse_tokens(&tokens.filter(|tokens| is_shallow(tokens))?, &self.options).ok()
        };
        // The parser panics on some malformed here-documents, and hard rules must still be tried on such a command.
        let program = is_bounded.then(|| catch_unwind(AssertUnwindSafe(parsed)).ok().flatten()).flatten();
        let Some(program) = program else { return self.give_up_if(true) };
        self.depth += 1;
        self.apart(&program.complete_commands);
        self.depth -= 1;
    }

    /// A part that is not understood could run anything.
    fn give_up_if(&mut self, is_unclear: bool) {
        self.can_write |= is_unclear;
        self.has_unread_parts |= is_unclear;
    }

    /// Commands in a shell of their own, whose `cd` ends with them.
    fn apart<'a>(&mut self, lists: impl IntoIterator<Item = &'a CompoundList>) {
        let folder = self.folder.clone();
        lists.into_iter().for_each(|list| self.list(list));
        self.folder = folder;
    }

    fn list(&mut self, list: &CompoundList) {
        for command in list.0.iter().flat_map(|item| item.0.iter()).flat_map(|(_, pipeline)| &pipeline.seq) {
            match command {
                Command::Simple(simple) => self.simple(simple),
                Command::Compound(compound, redirects) => {
                    self.compound(compound);
                    redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect));
                }
                Command::ExtendedTest(test, None) => {
                    let test = test.to_string();
                    self.give_up_if(["$(", "`", "<(", ">("].iter().any(|opener| test.contains(opener)));
                }
                _ => self.give_up_if(true),
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.apart([&subshell.list]),
            CompoundCommand::ForClause(each) => {
                self.can_write |= !programs::is_harmless_variable(&each.variable_name);
                each.values.iter().flatten().for_each(|value| drop(self.word(&value.value)));
                self.list(&each.body.list);
            }
            CompoundCommand::IfClause(choice) => {
                let others = choice
                    .elses
                    .iter()
                    .flatten()
                    .flat_map(|other| other.condition.iter().chain([&other.body]));
                [&choice.condition, &choice.then].into_iter().chain(others).for_each(|list| self.list(list));
            }
            CompoundCommand::WhileClause(repeat) | CompoundCommand::UntilClause(repeat) => {
                [&repeat.0, &repeat.1.list].into_iter().for_each(|list| self.list(list));
            }
            _ => self.give_up_if(true),
        }
    }

    fn simple(&mut self, command: &SimpleCommand) {
        for part in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            if let Part::AssignmentWord(assignment, _) = part {
                self.can_write |= !programs::is_harmless_variable(&assignment.name.to_string());
            }
            self.part(part);
        }
        let mut words: Vec<Option<String>> =
            command.word_or_name.iter().map(|name| self.word(&name.value)).collect();
        words.extend(command.suffix.iter().flat_map(|suffix| &suffix.0).filter_map(|part| self.part(part)));
        let words: Vec<Option<&str>> = words.iter().map(Option::as_deref).collect();
        let effect = programs::effect(&words);
        if let Some(commands) = &mut self.commands {
            commands.push(command.to_string());
            let typed = command.suffix.iter().flat_map(|suffix| &suffix.0).map(ToString::to_string);
            let typed = Vec::from_iter(command.word_or_name.iter().map(ToString::to_string).chain(typed));
            for start in programs::possible_starts(&words) {
                let rest = typed.get(start..).unwrap_or_default();
                let unquoted = Vec::from_iter(rest.iter().map(|word| unquote_str(word))).join(" ");
                let folder =
                    unquoted.split(' ').next().and_then(|program| program.rfind('/')).map_or(0, |at| at + 1);
                commands.extend([rest.join(" "), unquoted.split_at(folder).1.to_owned()]);
            }
            self.has_unread_parts |= !matches!(effect, Effect::Runs(_)) && programs::runs_text(&words);
        }
        let (changed, is_surely_file) = match effect {
            Effect::Runs(script) => return self.script(script),
            Effect::Enters(folder) => return self.folder.push(folder),
            Effect::Reads => (false, false),
            Effect::Unknown => (true, false),
            Effect::WritesOperands => (true, true),
        };
        self.can_write |= changed;
        for operand in words.iter().skip(1).flatten().filter(|word| !word.starts_with('-')) {
            self.mention(operand, changed, is_surely_file);
        }
    }

    /// The argument that the part gives, if it gives one.
    fn part(&mut self, part: &Part) -> Option<Option<String>> {
        match part {
            Part::Word(word) | Part::AssignmentWord(_, word) => return Some(self.word(&word.value)),
            Part::IoRedirect(redirect) => self.redirect(redirect),
            Part::ProcessSubstitution(_, subshell) => self.apart([&subshell.list]),
        }
        None
    }

    fn redirect(&mut self, redirect: &IoRedirect) {
        use IoFileRedirectKind::{DuplicateInput, Read};
        let (target, writes) = match redirect {
            IoRedirect::File(_, kind, IoFileRedirectTarget::Filename(target)) => {
                (target, !matches!(kind, Read))
            }
            IoRedirect::File(_, kind, IoFileRedirectTarget::Duplicate(target)) => {
                let is_descriptor = target.value.chars().all(|c| c.is_ascii_digit() || c == '-');
                (target, !is_descriptor && !matches!(kind, DuplicateInput))
            }
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => {
                return self.apart([&subshell.list]);
            }
            IoRedirect::File(_, _, IoFileRedirectTarget::Fd(_)) => return,
            IoRedirect::OutputAndError(target, _) => (target, true),
            IoRedirect::HereString(_, text) => return drop(self.word(&text.value)),
            IoRedirect::HereDocument(_, here) => {
                let runs = ["$(", "`"].iter().any(|opener| here.doc.value.contains(opener));
                return self.give_up_if(here.requires_expansion && runs);
            }
        };
        match self.word(&target.value) {
            Some(path) if SINKS.contains(&path.as_str()) => return,
            Some(path) => self.mention(&path, writes, writes),
            None => {}
        }
        self.can_write |= writes;
    }

    /// The word's value, unless only running the command would tell. Commands inside it are read too.
    fn word(&mut self, word: &str) -> Option<String> {
        if !word.contains(['$', '`']) {
            return Some(unquote_str(word));
        }
        let is_shallow = word.matches(['(', '{', '[']).count() <= MOST_PARENTHESES;
        let is_quoted = word
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''))
            .is_some_and(|inside| !inside.contains('\''));
        let pieces = if is_quoted {
            Some(Vec::new())
        } else {
            is_shallow.then(|| word::parse(word, &self.options).ok()).flatten()
        };
        self.give_up_if(pieces.is_none());
        self.are_literal(word, &pieces?).then(|| unquote_str(word))
    }

    fn are_literal(&mut self, word: &str, pieces: &[WordPieceWithSource]) -> bool {
        let mut are_literal = true;
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            are_literal &= match piece {
                WordPiece::Text(_) | WordPiece::SingleQuotedText(_) | WordPiece::EscapeSequence(_) => true,
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.are_literal(word, inner)
                }
                WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                    self.script(script);
                    false
                }
                _ => {
                    let inside = word.get(start_index + 2..*end_index).unwrap_or_default();
                    self.give_up_if(inside.contains("$(") || inside.contains('`'));
                    false
                }
            };
        }
        are_literal
    }

    fn mention(&mut self, word: &str, changed: bool, is_surely_file: bool) {
        if !word.is_empty() && !word.starts_with('~') {
            let is_surely_file = is_surely_file && !word.contains(['*', '?', '{']);
            self.mentions.push(PossiblePath { path: self.folder.join(word), changed, is_surely_file });
        }
    }
}

/// The parser never finishes a here-document whose tag comes to nothing, as in `<<''` or `$(cat << )`.
fn may_have_an_empty_tag(script: &str) -> bool {
    let joined = script.replace("\\\n", "");
    // Only the end of a run of `<` can be followed by a tag.
    let mut rests = joined.split("<<").skip(1).filter(|rest| !rest.is_empty());
    rests.any(|rest| {
        let rest = rest.strip_prefix('<').unwrap_or(rest);
        let mut tag = rest.strip_prefix('-').unwrap_or(rest).trim_start_matches([' ', '\t']).chars();
        match (tag.next(), tag.next()) {
            (Some('\'' | '"'), second) => second.is_some_and(|second| "'\"\\".contains(second)),
            (Some('\\'), first) | (first, _) => {
                !first.is_some_and(|first| first.is_alphanumeric() || "_$".contains(first))
            }
        }
    })
}

fn is_shallow(tokens: &[Token]) -> bool {
    let count = |is_opener: fn(&str) -> bool| tokens.iter().filter(|token| is_opener(token.to_str())).count();
    tokens.len() <= MOST_TOKENS
        && count(|token| token == "(") <= MOST_PARENTHESES
        && count(|token| BLOCK_OPENERS.contains(&token)) <= MOST_BLOCKS
}
