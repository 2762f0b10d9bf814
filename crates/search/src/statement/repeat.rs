//! Whether a text says again what another has said.

use super::clause::{Relation, find_verb, polarity, without_lead_in};
use super::compare::MAX_STATEMENT_BYTES;
use super::lexicon::{DETAILS, LEAD_INS, look_up};
use super::token::{Class, Token, tokens};
use crate::terms::{WordTable, is_framing, stem};
use memcourt_core::text::{excerpt, fold, plain, sentences};

/// Recalled text can be several cards long.
const MAX_NEW_BYTES: usize = 2_000;
const MAX_STORED_BYTES: usize = 16_000;
/// The role of what a choice replaces or beats.
const DISPLACED: &str = "instead";

/// Words with which a clause turns an idea down (`reject`) or only entertains it (`consider`).
static STANCES: WordTable = WordTable::new(
    "reject decline refuse abandon ditch avoid against veto dismiss discard scrap forbid ban prohibit bad poor
       wrong mistake unsuitable risky fail away slow overkill unreliable drop remove discontinue deprecate;
     consider evaluate propose suggest option alternative idea investigate discuss whether",
);

/// Whether `new` says nothing that `stored` does not. When in doubt, it says something new.
pub fn restates(new: &str, stored: &str) -> bool {
    let is_identical = new.trim() == stored.trim();
    if is_identical || new.len() > MAX_NEW_BYTES {
        return is_identical;
    }
    let (new, stored) = (without_references(new), excerpt(stored, MAX_STORED_BYTES));
    let claims = claims(&new);
    // Most pairs fail here, before the long text is parsed.
    let (spelled_new, spelled) = (lower_case(&new), lower_case(stored));
    let mut cues = claims.iter().flat_map(|claim| &claim.terms).filter_map(Term::cue);
    if claims.is_empty() || cues.any(|cue| spelled_new.contains(cue) && !spelled.contains(cue)) {
        return false;
    }
    let known = self::claims(&without_references(stored));
    claims.iter().all(|claim| known.iter().any(|known| claim.follows_from(known)))
        || fold(&new) == fold(stored)
}

/// Whether `new` puts forward the idea of the `rejected` statement.
pub fn advocates(new: &str, rejected: &str) -> bool {
    if new.len() > MAX_NEW_BYTES || rejected.len() > MAX_STATEMENT_BYTES {
        return false;
    }
    let ideas = claims(rejected);
    let Some(idea) = ideas.first() else { return false };
    let claims = claims(new);
    // "X and Y" is one idea; a reason or a later sentence is not part of it.
    let mut parts = std::iter::once(idea).chain(ideas.iter().skip(1).take_while(|part| part.continues));
    parts.all(|part| claims.iter().any(|claim| claim.puts_forward(part)))
}

fn lower_case(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { plain(text).to_lowercase() }
}

/// Blanks out references such as `[a1b2c3]`, `[1]` and `[card 7, current]`.
fn without_references(text: &str) -> String {
    let mut pieces = text.split('[');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_reference = |inside: &str| {
            let first = inside.split([' ', ',']).next().unwrap_or_default();
            // A card's ID is ten letters and digits, and now and then has no digit.
            let is_id =
                (first.len() > 4 && first.contains(char::is_alphabetic) && first.contains(char::is_numeric))
                    || (first.len() == 10
                        && first.bytes().all(|b| b.is_ascii_lowercase() && !b"ilou".contains(&b)));
            let is_footnote =
                first.len() == inside.len() && first.parse::<u8>().is_ok() && kept.trim().is_empty();
            is_id || is_footnote || LEAD_INS.contains(&first.to_lowercase())
        };
        match piece.split_once(']') {
            Some((inside, after)) if is_reference(inside) => kept.push_str(after),
            _ => kept.extend(["[", piece]),
        }
    }
    kept
}

/// One clause, as the terms that it relates.
#[derive(Default)]
struct Claim {
    terms: Vec<Term>,
    /// What a pronoun in it may stand for.
    antecedents: Vec<Term>,
    /// The term of its verb, unless that is "to be".
    action: Option<String>,
    /// Its verb says only that something is chosen or used.
    chooses: bool,
    passive: bool,
    negated: bool,
    /// It says what will or should be done.
    urges: bool,
    /// A guess, a condition, an option or a former state.
    tentative: bool,
    is_question: bool,
    /// It goes on from the claim before it with "and".
    continues: bool,
}

#[derive(Clone)]
struct Term {
    token: Token,
    term: String,
    /// The preposition that gives it a role which cannot be swapped.
    role: Option<&'static str>,
    preposition: Option<String>,
    /// Whether it does the action, rather than undergoing it.
    acts: bool,
    is_verb: bool,
}

impl Term {
    /// Letters that the word's regular forms share.
    fn cue(&self) -> Option<&str> {
        let is_plain = self.token.is_word() && !self.is_verb && self.term != "use";
        self.term.get(..self.term.len().saturating_sub(1).clamp(3, 6)).filter(|_| is_plain)
    }

    fn is_essential(&self) -> bool {
        self.token.name || !self.token.is_word() || self.token.family().is_some()
    }
}

fn claims(text: &str) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    for sentence in sentences(text).filter(|sentence| sentence.len() <= MAX_NEW_BYTES) {
        let tokens = tokens(sentence);
        let first = claims.len();
        for (clause, continues) in clauses(without_source(without_lead_in(&tokens))) {
            let mut claim = Claim::of(clause);
            (claim.continues, claim.is_question) =
                (continues && claims.len() > first, sentence.ends_with('?'));
            if let Some(previous) = claims.last() {
                if clause.iter().any(|t| t.is(&["it", "its", "they", "this", "which", "he", "she"])) {
                    claim.antecedents.clone_from(&previous.terms);
                } else if claim.continues {
                    claim.inherit(previous, clause);
                }
            }
            let is_lead_in = |term: &Term| look_up(&LEAD_INS, &term.token.word).is_some();
            let is_aside = claim.terms.len() < 2
                || clause.first().is_some_and(|t| t.is(&["as", "according", "per", "from"]));
            if !(is_aside && claim.terms.iter().all(is_lead_in)) {
                claims.push(claim);
            }
        }
    }
    claims
}

/// Drops a closing aside such as "(from memory)".
fn without_source(tokens: &[Token]) -> &[Token] {
    let is_source = |t: &Token| !t.is_content() || look_up(&LEAD_INS, &t.word).is_some();
    let aside = tokens
        .iter()
        .rposition(|t| t.word == "(")
        .filter(|&at| tokens[at..].iter().all(|t| is_source(t) && t.class != Class::Negation));
    &tokens[..aside.unwrap_or(tokens.len())]
}

/// Splits at "and", commas and reasons. An opening phrase such as "For orders," stays with its clause.
fn clauses(tokens: &[Token]) -> Vec<(&[Token], bool)> {
    let mut clauses = Vec::new();
    let (mut start, mut continues) = (0, false);
    for (at, token) in tokens.iter().enumerate() {
        let is_opening = start == 0
            && tokens[0].class == Class::Preposition
            && at < 8
            && !tokens[..at].iter().any(|t| t.word == ",");
        let is_conditional = tokens[start].class == Class::Condition && token.word == ",";
        let in_date = token.word == "," && at > 0 && tokens[at - 1].amount().is_some_and(|a| a.is_date());
        let adds_condition = tokens[at + 1..]
            .iter()
            .find(|next| next.word != "but")
            .is_some_and(|next| next.is(&["if", "unless", "only", "except", "when", "provided"]));
        let is_list =
            token.class == Class::Joiner && token.word != "or" && !is_opening && !is_conditional && !in_date;
        if (token.class == Class::Break || is_list) && !adds_condition {
            clauses.push((&tokens[start..at], continues));
            (start, continues) = (at + 1, token.class == Class::Joiner);
        }
    }
    clauses.push((&tokens[start..], continues));
    clauses
}

impl Claim {
    fn of(clause: &[Token]) -> Self {
        let verb = find_verb(clause);
        let mut claim = Self {
            action: verb.map(|verb| &clause[verb.at]).filter(|t| t.is_word()).map(Token::term),
            chooses: verb.is_none_or(|verb| !matches!(verb.relation, Relation::Other | Relation::Many)),
            tentative: verb.is_some_and(|verb| verb.past && verb.relation == Relation::Be),
            passive: verb.is_some_and(|verb| verb.passive),
            urges: clause
                .iter()
                .any(|t| t.is(&["will", "should", "must", "recommend", "propose", "suggest", "try", "put"])),
            ..Self::default()
        };
        let relation = verb.map(|verb| verb.relation);
        let (mut role, mut preposition) = (None, None);
        for (at, token) in clause.iter().enumerate() {
            if token.word == "," || verb.is_some_and(|verb| verb.start == at) {
                (role, preposition) = (None, None);
            } else if token.class == Class::Preposition {
                preposition = Some(token.word.clone());
            }
            let stance = look_up(&STANCES, &token.word).filter(|_| !token.name);
            claim.negated ^= token.class == Class::Negation || token.word == "without";
            claim.tentative |= token.class == Class::Hedge
                || token.is(&["if", "unless", "may", "or"])
                || (token.word == "only" && clause.get(at + 1).is_some_and(|t| !t.is_content()));
            match token.word.as_str() {
                "instead" => role = Some(DISPLACED),
                "over" if relation == Some(Relation::Use) => role = Some(DISPLACED),
                "from" if relation == Some(Relation::Change) && clause.iter().any(|t| t.word == "to") => {
                    role = Some(DISPLACED)
                }
                "over" | "than" => role = Some("over"),
                "under" => role = Some("under"),
                "until" => role = Some("until"),
                "from" => role = Some("from"),
                "before" => role = Some("before"),
                "after" => role = Some("after"),
                _ if token.class == Class::Preposition && token.word != "of" => role = None,
                _ => {}
            }
            let is_framing = token.is(&["decided", "agreed"]) && at + 1 < clause.len();
            if (token.is_content()
                || stance.is_some()
                || token.is(&["or", "he", "she", "only", "must", "except"]))
                && !is_framing
            {
                let is_verb = verb.is_some_and(|verb| verb.at == at);
                let term = match token.verb_group() {
                    Some("use") if !token.word.starts_with("prefer") => "use".to_owned(),
                    Some("have") if token.is(&["has", "had"]) => "have".to_owned(),
                    _ => token
                        .amount()
                        .and_then(|a| a.per)
                        .map_or_else(|| token.term(), |per| format!("{}/{per}", token.term())),
                };
                let acts = verb.is_some_and(|verb| (at < verb.at) != verb.passive);
                claim.terms.push(Term {
                    token: token.clone(),
                    term,
                    role,
                    preposition: preposition.clone(),
                    acts,
                    is_verb,
                });
            }
        }
        claim
    }

    /// Completes "and Redis for caching" with the subject and verb of the clause before.
    fn inherit(&mut self, previous: &Self, clause: &[Token]) {
        let verb = find_verb(clause);
        if verb.is_some_and(|verb| verb.start > 0) {
            return;
        }
        let end =
            previous.terms.iter().position(|term| term.is_verb || !term.acts).unwrap_or(previous.terms.len());
        let shares_verb = verb.is_none() && previous.terms.get(end).is_some_and(|term| term.is_verb);
        // A subject is a few words; the bound keeps a long list from growing with every item.
        self.terms.splice(..0, previous.terms[..end + usize::from(shares_verb)].iter().take(8).cloned());
        if verb.is_none() {
            self.negated |= previous.negated;
            self.tentative |= previous.tentative;
        }
    }

    fn stance(&self, wanted: &str) -> bool {
        self.terms.iter().any(|term| !term.token.name && look_up(&STANCES, &term.token.word) == Some(wanted))
    }

    fn is_against(&self) -> bool {
        let denies = |term: &Term| term.is_verb && polarity(&term.token).is_some_and(|(_, affirms)| !affirms);
        self.negated != (self.stance("reject") || self.terms.iter().any(denies))
    }

    /// Whether two terms trade places, around one verb or between prepositions.
    fn swaps_roles(&self, other: &Self) -> bool {
        let moves = |place: fn(&Term) -> (bool, Option<&str>)| {
            let moved = self.terms.iter().filter(|term| !term.is_verb).filter_map(|term| {
                let mut places = other.terms.iter().filter(|known| known.term == term.term).map(place);
                let first = places.clone().next()?;
                places.all(|known| known != place(term)).then_some((first, place(term)))
            });
            let moved: Vec<_> = moved.collect();
            moved.iter().any(|&(from, to)| moved.contains(&(to, from)))
        };
        let crosses_verb = self.action.is_some() && moves(|term| (term.acts, None));
        let is_same_voice = self.passive == other.passive;
        self.action == other.action
            && (crosses_verb
                || (is_same_voice
                    && moves(|term| (false, term.preposition.as_deref().filter(|p| *p != "of")))))
    }

    fn follows_from(&self, known: &Self) -> bool {
        let is_known = |term: &Term| {
            // "$20" follows from "$20 a month".
            let is_same = |known: &Term| {
                known.term == term.term
                    || known
                        .term
                        .split_once('/')
                        .is_some_and(|(sum, _)| sum == term.term && known.token.amount().is_some())
            };
            known
                .terms
                .iter()
                .chain(&known.antecedents)
                .any(|known| is_same(known) && known.role == term.role)
        };
        self.terms.iter().all(is_known)
            && (self.negated, self.is_against(), self.is_question)
                == (known.negated, known.is_against(), known.is_question)
            && (self.tentative || !known.tentative)
            && self.stance("consider") == known.stance("consider")
            && !self.swaps_roles(known)
    }

    fn puts_forward(&self, idea: &Self) -> bool {
        let matters = |term: &&Term| {
            let is_light_verb =
                term.is_verb && idea.chooses && !matches!(term.token.verb_group(), Some("own" | "send"));
            let is_detail =
                look_up(&DETAILS, term.token.concept()).is_some() && !term.token.name && idea.terms.len() > 2;
            term.role != Some(DISPLACED)
                && !is_light_verb
                && !is_detail
                && !is_framing(&term.token.word)
                && look_up(&STANCES, &term.token.word).is_none()
        };
        let is_said = |wanted: &&Term| {
            let meaning = |term: &Term| {
                polarity(&term.token).map_or_else(|| term.token.idea(), |(word, _)| stem(word).into_owned())
            };
            let wanted = meaning(wanted);
            let mut said = self.terms.iter().chain(&self.antecedents);
            said.any(|term| term.role != Some(DISPLACED) && meaning(term) == wanted)
        };
        let (said, missing): (Vec<_>, Vec<_>) = idea.terms.iter().filter(matters).partition(is_said);
        // "By email" for "by fax".
        let is_replaced = |missing: &Term| {
            let is_new =
                |term: &&Term| !term.is_verb && !idea.terms.iter().any(|known| known.term == term.term);
            missing.preposition.is_some()
                && self.terms.iter().filter(is_new).any(|term| term.preposition == missing.preposition)
        };
        let is_reported = self.tentative && self.stance("consider")
            || self.terms.iter().any(|term| {
                term.is_verb
                    && term.token.is_past()
                    && look_up(&STANCES, &term.token.word) == Some("consider")
            });
        !said.is_empty()
            && missing.len() * 3 <= said.len()
            && !missing.iter().any(|term| term.is_essential() || is_replaced(term))
            && (self.chooses || self.urges || !idea.chooses || self.action == idea.action)
            && self.is_against() == idea.is_against()
            && !(self.is_question || is_reported || self.swaps_roles(idea))
    }
}
