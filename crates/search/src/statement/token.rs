//! Cuts a statement into classified words.

use std::ops::Range;
use std::sync::LazyLock;

use super::amount::Amount;
use super::families::Family;
use super::lexicon::{COMPOUNDS, FUNCTION_WORDS, PHRASES, VERBS, look_up};
use super::number;
use super::synonyms::concept;
use crate::terms::{base_form, stem};
use memcourt_core::FastSet;
use memcourt_core::text::{is_picture, is_unspaced, is_word_char, plain};

/// How far to look ahead for the end of a URL, path or email address.
const MAX_ADDRESS_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Class {
    Word,
    Amount(Amount),
    /// A number that says which one is meant: the 12 of "room 12".
    Label,
    Definite,
    Indefinite,
    Pronoun,
    Copula,
    Auxiliary,
    Negation,
    Preposition,
    /// "and", "or" or a comma.
    Joiner,
    /// Starts a reason or another statement.
    Break,
    /// Starts a condition or a relative clause.
    Condition,
    Question,
    Filler,
    Hedge,
    /// Shows that the subject has several values: "also".
    Additive,
    Colon,
    Bracket,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    /// Where it is written in the text.
    pub span: Range<usize>,
    /// In lower case, without accents.
    pub word: String,
    pub class: Class,
    pub capital: bool,
    /// Written as a name: capitalised inside a sentence, quoted, or shaped like an identifier.
    pub name: bool,
    /// Joined to the token before it by a hyphen, slash or underscore, or by nothing.
    pub joined: bool,
}

impl Token {
    pub(super) fn is(&self, words: &[&str]) -> bool {
        words.contains(&self.word.as_str())
    }

    pub(super) fn is_word(&self) -> bool {
        self.class == Class::Word
    }

    pub(super) fn is_content(&self) -> bool {
        matches!(self.class, Class::Word | Class::Label | Class::Amount(_))
    }

    pub(super) fn amount(&self) -> Option<&Amount> {
        if let Class::Amount(amount) = &self.class { Some(amount) } else { None }
    }

    pub(super) fn concept(&self) -> &str {
        concept(&self.word)
    }

    /// Equal for inflections of one word, and for equal amounts however they are written.
    pub(super) fn term(&self) -> String {
        self.amount().map_or_else(|| stem(&self.word).into_owned(), Amount::key)
    }

    /// Like `term`, and equal for synonyms too.
    pub(super) fn idea(&self) -> String {
        self.amount().map_or_else(|| stem(self.concept()).into_owned(), Amount::key)
    }

    pub(super) fn family(&self) -> Option<Family> {
        Family::of(self.concept()).filter(|_| self.is_word())
    }

    pub(super) fn verb_group(&self) -> Option<&'static str> {
        if !self.is_word() || self.name {
            return None;
        }
        look_up(&VERBS, if self.is(&["has", "had"]) { "have" } else { &self.word })
    }

    pub(super) fn is_plural(&self) -> bool {
        let regular =
            self.word.ends_with('s') && !["ss", "us", "sis"].iter().any(|end| self.word.ends_with(end));
        self.is_word() && (regular || self.is(&["people", "children", "staff"]))
    }

    pub(super) fn is_past(&self) -> bool {
        let regular = self.word.len() > 3 && self.word.ends_with("ed") && !self.word.ends_with("eed");
        let irregular =
            || base_form(&self.word) != self.word && !self.word.ends_with('s') && self.verb_group().is_some();
        self.is_word() && !self.name && (regular || self.is(&["born", "had", "saw"]) || irregular())
    }
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = split(text);
    merge_phrases(&mut tokens);
    for at in 0..tokens.len() {
        tokens[at].class = classify(&tokens, at);
    }
    number::read_all(&mut tokens);
    tokens
}

/// The text from the first of `tokens` to the last.
pub(super) fn written<'a>(text: &'a str, tokens: &[Token]) -> &'a str {
    let span = tokens.first().zip(tokens.last()).map(|(first, last)| first.span.start..last.span.end);
    span.and_then(|span| text.get(span)).unwrap_or_default()
}

fn split(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 4);
    let (mut at, mut starts_sentence, mut quoted) = (0, true, false);
    while let Some(c) = text.split_at(at).1.chars().next() {
        let (before, rest) = text.split_at(at);
        let len = token_len(before, rest, c);
        let (raw, after) = rest.split_at(len);
        let span = at..at + len;
        at += len;
        let spaced = before.ends_with(char::is_whitespace) && after.starts_with(char::is_whitespace);
        let word = match raw {
            "\"" | "`" | "“" | "”" => {
                quoted = !quoted;
                continue;
            }
            "." if tokens
                .last()
                .is_some_and(|t| t.is(&["dr", "mr", "mrs", "ms", "prof", "st", "vs", "a.m", "p.m"])) =>
            {
                continue;
            }
            "." | "!" | "?" | ";" | "—" | "。" => ";".to_owned(),
            "-" | "–" if spaced && !after.trim_start().starts_with(char::is_numeric) => ";".to_owned(),
            "→" | "->" => "to".to_owned(),
            "<" | "≤" | "<=" => "maximum".to_owned(),
            ">" | "≥" | ">=" => "minimum".to_owned(),
            _ if len > c.len_utf8() || is_word_char(c) || is_picture(c) || ",:=()&%$€£¥₹#".contains(c) => {
                if raw.is_ascii() {
                    raw.to_ascii_lowercase()
                } else {
                    plain(raw).to_lowercase()
                }
            }
            "/" if tokens.last().is_some_and(|last| last.span.end + 1 >= span.start)
                && number::follows_per(after) =>
            {
                "per".to_owned()
            }
            _ => continue,
        };
        let capital = c.is_uppercase();
        let shaped = raw.chars().skip(1).any(|c| c.is_uppercase() || c.is_numeric() || "./@".contains(c));
        let gap = tokens.last().and_then(|last| text.get(last.span.end..span.start));
        let joined = is_word_char(c)
            && matches!(gap, Some("" | "-" | "–" | "_" | "/"))
            && tokens.last().is_some_and(|last| last.word.ends_with(is_word_char) && last.word != "per");
        let name = quoted || shaped || (capital && !starts_sentence);
        starts_sentence = word == ";" || (starts_sentence && !is_word_char(c));
        push_expanded(Token { span, word, class: Class::Word, capital, name, joined }, &mut tokens);
    }
    while tokens.pop_if(|last| last.word == ";").is_some() {}
    tokens
}

fn token_len(before: &str, rest: &str, first: char) -> usize {
    let chunk = || {
        let near = rest.split_at(rest.floor_char_boundary(MAX_ADDRESS_BYTES)).0;
        near.split(char::is_whitespace).next().unwrap_or(near)
    };
    let starts_chunk = !before.ends_with(|c: char| !c.is_whitespace() && !"\"`'(=".contains(c));
    if starts_chunk && (is_word_char(first) || "/~.".contains(first)) {
        let whole = chunk().trim_end_matches(|c| !is_word_char(c));
        let is_address = whole.contains("://") || whole.contains('@') || !is_word_char(first);
        if !whole.is_empty() && (is_address || number::is_numeric_date(whole)) {
            return whole.len();
        }
    }
    let is_copula = |c: char| matches!(c, '是' | '为' | '為' | 'は');
    let is_minus =
        starts_chunk && matches!(first, '-' | '−') && rest.chars().nth(1).is_some_and(|c| c.is_ascii_digit());
    if !(is_word_char(first) || is_minus) || is_copula(first) {
        return if ["->", "<=", ">="].iter().any(|sign| rest.starts_with(sign)) {
            2
        } else {
            first.len_utf8()
        };
    }
    let mut previous = first;
    let mut chars = rest.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map_or(' ', |(_, next)| *next);
        let continues = match c {
            '.' | '\'' | '’' => next.is_alphanumeric() && !is_unspaced(next),
            ',' | ':' => previous.is_ascii_digit() && next.is_ascii_digit(),
            '+' | '#' => at <= 2 && first.is_ascii_alphabetic() && !next.is_alphabetic(),
            _ => is_word_char(c) && !is_copula(c) && is_unspaced(c) == is_unspaced(first),
        };
        if !continues {
            return at;
        }
        previous = c;
    }
    rest.len()
}

/// Pushes a token, as two if it is a contraction.
fn push_expanded(mut token: Token, tokens: &mut Vec<Token>) {
    let (first, second) = match token.word.rsplit_once('\'') {
        None if token.word == "cannot" => ("can", "not"),
        Some(("can", "t")) => ("can", "not"),
        Some(("won", "t")) => ("will", "not"),
        Some((verb, "t")) => (verb.strip_suffix('n').unwrap_or(verb), "not"),
        Some(("let", "s")) => ("we", "will"),
        Some((word, "s")) if FUNCTION_WORDS.contains(word) => (word, "is"),
        Some((word, "s")) => (word, "'s"),
        Some((word, "re" | "m")) => (word, "is"),
        Some((word, "ll" | "d")) => (word, "will"),
        Some((word, "ve")) => (word, "have"),
        _ => return tokens.push(token),
    };
    let second =
        Token { word: second.to_owned(), capital: false, name: false, joined: false, ..token.clone() };
    token.word = first.to_owned();
    tokens.extend([token, second]);
}

fn merge_phrases(tokens: &mut Vec<Token>) {
    let mut at = 0;
    while at + 1 < tokens.len() {
        if let Some((word, len)) = phrase_at(&tokens[at..]) {
            tokens[at].span.end = tokens[at + len - 1].span.end;
            word.clone_into(&mut tokens[at].word);
            tokens.drain(at + 1..at + len);
        } else if tokens[at].word == "used" && tokens[at + 1].word == "to" {
            // "We used to deploy", unlike "Redis is used to cache".
            if at == 0 || FUNCTION_WORDS.head(&tokens[at - 1].word) != Some("is") {
                "formerly".clone_into(&mut tokens[at].word);
            }
        }
        at += 1;
    }
}

fn phrase_at(tokens: &[Token]) -> Option<(&'static str, usize)> {
    static FIRST_WORDS: LazyLock<FastSet<&str>> = LazyLock::new(|| {
        let phrases = COMPOUNDS.iter().chain(&PHRASES).flat_map(|(_, phrases)| phrases.split('|'));
        phrases.filter_map(|phrase| phrase.split(' ').next()).collect()
    });
    let [first, second, ..] = tokens else { return None };
    FIRST_WORDS.get(first.word.as_str())?;
    let opening = [&first.word, " ", &second.word].concat();
    let mut candidates = COMPOUNDS.iter().chain(&PHRASES).filter(|(_, phrases)| phrases.contains(&opening));
    candidates.find_map(|(word, phrases)| {
        let fits = |phrase: &&str| {
            phrase
                .split(' ')
                .enumerate()
                .all(|(at, word)| tokens.get(at).is_some_and(|token| token.word == word))
        };
        phrases.split('|').find(fits).map(|phrase| (*word, phrase.split(' ').count()))
    })
}

fn classify(tokens: &[Token], at: usize) -> Class {
    let token = &tokens[at];
    let next = tokens.get(at + 1);
    let previous = at.checked_sub(1).map(|at| &tokens[at]);
    match token.word.as_str() {
        ";" => return Class::Break,
        ":" => return Class::Colon,
        "(" | ")" => return Class::Bracket,
        "has" | "have" | "had" => {
            let mut following =
                tokens.iter().skip(at + 1).filter(|t| !t.is(&["not", "never", "now", "just", "already"]));
            let is_perfect =
                following.next().is_some_and(|verb| verb.is_past() || verb.is(&["been", "set", "cut"]));
            return if is_perfect { Class::Auxiliary } else { Class::Word };
        }
        "stopped" | "quit" | "stop" if next.is_some_and(|next| next.word.ends_with("ing")) => {
            return Class::Negation;
        }
        _ => {}
    }
    let Some(group) = FUNCTION_WORDS.head(&token.word) else { return Class::Word };
    let in_compound = (token.joined || next.is_some_and(|next| next.joined)) && token.word.is_ascii();
    // "Plan A", "the US", "in May".
    let is_name = token.name
        && token.is(&["a", "us", "it", "may", "will", "est"])
        && previous.is_some_and(|p| p.word != ":");
    let ends_phrase = next.is_none_or(|next| {
        FUNCTION_WORDS.head(&next.word).is_some_and(|g| matches!(g, "in" | "now" | "and" | "because"))
            || next.word == ";"
    });
    let is_setting = token.is(&["on", "no"]) && ends_phrase;
    if is_name || is_setting || (in_compound && !token.is(&["non", "per"])) {
        return Class::Word;
    }
    match group {
        "the" => Class::Definite,
        "a" => Class::Indefinite,
        "we" => Class::Pronoun,
        "is" => Class::Copula,
        "do" => Class::Auxiliary,
        "not" => Class::Negation,
        "in" => Class::Preposition,
        "and" => Class::Joiner,
        "because" => Class::Break,
        "if" => Class::Condition,
        "what" => Class::Question,
        "maybe" => Class::Hedge,
        "also" => Class::Additive,
        _ => Class::Filler,
    }
}
