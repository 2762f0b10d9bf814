//! Finds the verb of a clause, and where one clause ends.

use super::lexicon::{LEAD_INS, POLAR, look_up};
use super::token::{Class, Token};

/// How a verb ties its subject to a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Relation {
    /// "The font is Garamond."
    Be,
    /// "We use Postgres for orders."
    Use,
    /// "We switched orders to MySQL."
    Change,
    /// "Orders are stored in MySQL." The group of verbs says what kind of place it is.
    Place(&'static str),
    /// "Alerts are sent to PagerDuty." The verb is part of what the statement is about.
    Manner,
    /// "Ana owns billing." The value comes first.
    Role,
    /// "Stripe handles payments." The value comes first, and the verb adds nothing.
    Serve,
    /// "The build takes ten minutes."
    Have,
    /// "The app supports CSV." Another value would be true as well.
    Many,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Verb {
    /// The first auxiliary, or the verb itself.
    pub start: usize,
    pub at: usize,
    pub relation: Relation,
    pub passive: bool,
    pub past: bool,
}

pub(super) fn find_verb(tokens: &[Token]) -> Option<Verb> {
    let opens_clause = |t: &Token| matches!(t.class, Class::Condition | Class::Question);
    let main = tokens.iter().skip(1).position(opens_clause).map_or(tokens, |end| &tokens[..=end]);
    let start = verb_start(main).or_else(|| verb_start(tokens))?;
    let is_helper = |t: &&Token| {
        matches!(
            t.class,
            Class::Auxiliary | Class::Copula | Class::Negation | Class::Filler | Class::Additive
        )
    };
    let helpers = &tokens[start..start + tokens[start..].iter().take_while(is_helper).count()];
    let next = start + helpers.len();
    let copula = helpers.iter().rposition(|t| t.class == Class::Copula).map(|at| start + at);
    let follows_copula = |t: &Token| {
        let modifies_noun = tokens.get(next + 1).is_some_and(Token::is_word) && t.verb_group().is_none();
        let is_participle = t.is_past()
            || t.is(&["set", "run", "cut", "typeset"])
            || (t.word.ends_with("ing") && t.verb_group().is_some());
        (is_participle && !modifies_noun && (t.family().is_none() || next + 1 < tokens.len()))
            || polarity(t).is_some()
    };
    let is_verb = tokens.get(next).is_some_and(|t| t.is_word() && (copula.is_none() || follows_copula(t)));
    let at = if is_verb { next } else { copula.unwrap_or(start) };
    let relation = if is_verb { relation(&tokens[at]) } else { Relation::Be };
    let passive = is_verb && copula.is_some() && !tokens[at].word.ends_with("ing");
    // A change or a choice that was made still holds.
    let lasts = relation == Relation::Change || (relation == Relation::Use && tokens[at].word != "used");
    let past = helpers.iter().any(|t| t.is(&["was", "were", "did", "had"]))
        || (helpers.is_empty() && tokens[at].is_past());
    Some(Verb { start, at, relation, passive, past: past && !lasts })
}

fn verb_start(tokens: &[Token]) -> Option<usize> {
    let is_skipped =
        |t: &Token| matches!(t.class, Class::Filler | Class::Negation | Class::Additive) && t.word != "'s";
    let previous = |at: usize| tokens[..at].iter().rfind(|t| !is_skipped(t));
    let is_numbered = |at: usize| tokens.get(at + 1).is_some_and(|next| next.class == Class::Label);
    let is_candidate =
        |&at: &usize| tokens[at].is_word() && !tokens[at].name && !tokens[at].joined && !is_numbered(at);
    let words = || (0..tokens.len()).filter(is_candidate);
    let is_inflected = |at: usize| tokens[at].is_plural() || tokens[at].is_past();
    let agrees = |at: usize| {
        previous(at).is_some_and(|subject| subject.is_content() && (is_inflected(at) || subject.is_plural()))
    };
    let is_known = |at: usize| tokens.get(at).is_some_and(|t| t.verb_group().is_some());
    // In "release builds use LTO", the first of two possible verbs is a noun.
    let is_noun = |at: usize| {
        tokens[at].is_plural() && is_known(at + 1) && !tokens[at + 1].is_plural() && at + 2 < tokens.len()
    };

    let helper = tokens.iter().position(|t| matches!(t.class, Class::Copula | Class::Auxiliary));
    let after_pronoun = words()
        .find(|&at| previous(at).is_some_and(|t| t.is(&["we", "i", "you", "they", "he", "she", "it"])));
    let imperative = words().next().filter(|&at| previous(at).is_none() && is_known(at) && !is_inflected(at));
    let plain_imperative = imperative.filter(|&at| {
        tokens[at].is(&["use", "prefer", "avoid"])
            || tokens.get(at + 1).is_some_and(|t| t.class == Class::Definite)
    });
    (helper.into_iter().chain(after_pronoun).min())
        .or(plain_imperative)
        .or_else(|| {
            words().find(|&at| {
                is_known(at) && agrees(at) && !is_noun(at) && (at + 1 < tokens.len() || imperative.is_none())
            })
        })
        .or_else(|| tokens.iter().position(|t| t.class == Class::Colon))
        .or(imperative)
        .or_else(|| words().find(|&at| agrees(at) && at + 1 < tokens.len()))
}

fn relation(verb: &Token) -> Relation {
    match verb.verb_group() {
        _ if polarity(verb) == Some(("use", false)) => Relation::Use,
        Some("equal") => Relation::Be,
        Some("use") => Relation::Use,
        Some("set") => Relation::Change,
        Some(group @ ("store" | "host" | "live" | "write" | "work")) => Relation::Place(group),
        Some("send") => Relation::Manner,
        Some("own") => Relation::Role,
        Some("handle") => Relation::Serve,
        Some("have") => Relation::Have,
        Some("support") => Relation::Many,
        _ => Relation::Other,
    }
}

/// For a word with an opposite: the affirming word of the pair, and whether this one affirms.
pub(super) fn polarity(token: &Token) -> Option<(&'static str, bool)> {
    let head =
        look_up(&POLAR, &token.word).filter(|_| token.is_word() && !token.is(&["opens", "opening"]))?;
    Some(head.strip_prefix('-').map_or((head, true), |denied| (denied, false)))
}

/// Drops an opening such as "Update:" or "As noted earlier,".
pub(super) fn without_lead_in(mut tokens: &[Token]) -> &[Token] {
    loop {
        let is_lead_in =
            |t: &&Token| !t.is_content() || (t.is_word() && look_up(&LEAD_INS, &t.word).is_some());
        let opening = &tokens
            [..tokens.iter().take_while(is_lead_in).take_while(|t| t.class != Class::Negation).count()];
        let ends = |t: &Token| t.is(&[",", ":", ";", "that", "says", "said", "states", "shows"]);
        match opening.iter().position(ends) {
            // What is left must stand by itself, as it does not in "Memory: 4 GB".
            Some(end) if tokens[end + 1..].iter().filter(|t| t.is_content()).count() > 1 => {
                tokens = &tokens[end + 1..]
            }
            _ => return tokens,
        }
    }
}

/// The tokens of the first statement, without its lead-in, asides and reasons.
pub(super) fn main_clause(tokens: &[Token]) -> Vec<Token> {
    let mut tokens = without_lead_in(tokens);
    if tokens.first().is_some_and(|t| {
        t.class == Class::Break || t.is(&["after", "following", "starting", "effective", "according", "per"])
    }) && let Some(comma) = tokens.iter().position(|t| t.word == ",")
    {
        tokens = &tokens[comma + 1..];
    }
    let mut clause = Vec::with_capacity(tokens.len());
    for (index, part) in tokens.split(|t| t.class == Class::Bracket).enumerate() {
        // A word or two in brackets may say which thing is meant: "(staging)".
        if index % 2 == 0 || (part.len() <= 2 && part.iter().all(Token::is_word)) {
            clause.extend_from_slice(part);
        }
    }
    let ends_at = |at: usize| match clause[at].class {
        Class::Break => true,
        Class::Joiner => find_verb(&clause[..at]).is_some() && find_verb(&clause[at + 1..]).is_some(),
        _ => false,
    };
    let end = (1..clause.len()).find(|&at| ends_at(at));
    clause.truncate(end.unwrap_or(clause.len()));
    clause
}
