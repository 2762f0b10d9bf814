//! Whether a card only resembles the answer to a question.

use super::clause::Relation;
use super::compare::MAX_STATEMENT_BYTES;
use super::families::CONTRASTS;
use super::lexicon::{DETAILS, look_up};
use super::question::{Answer, Question, answer_of};
use super::reading::{Part, Reading, is_attribute};
use super::token::{Class, Token, tokens, written};
use crate::terms::{WordTable, is_unspaced};
use memcourt_core::text::sentences;

/// A statement with its topic and title.
const MAX_CARD_BYTES: usize = MAX_STATEMENT_BYTES + 200;

/// Words close enough that a question may use one for another, though a search should not.
static RELATED: WordTable = WordTable::new(
    "price pay expensive cheap bill rate spend sell rent budget; owner lead manager maintainer contact oversee;
     launch ship publish publication deploy rollout; expire timeout last duration idle; retention keep store delete purge;
     capacity fit hold accommodate people; deadline submit finish deliver; start open; end close shut;
     location live base address office city home reside; employer work job company; meeting meet sync call;
     like love enjoy favorite prefer fan hate dislike; allow permit forbid ban prohibit; require need mandatory optional;
     review approval reviewer approver; enable disable on off; retry attempt try; size big large;
     participant subject sample people enroll recruit; book novel manuscript title; study trial experiment;
     customer client user; employee worker people; login authentication; payment billing checkout; birthday born;
     rotate change renew refresh; vacation holiday leave pto; allergy allergic; email mail; site website web;
     server machine host node instance; trip travel flight fly; refund return; alert page notify notification alarm;
     storage space disk; memory ram; computer laptop; dose dosage; medication medicine drug pill; class lesson course;
     restaurant dinner meal; hotel accommodation stay; shop store retail; delivery shipping postage; invoice receipt;
     commission royalty cut share; discount reduction rebate; income revenue turnover sales; goal target aim objective;
     contract agreement lease; photo image illustration artwork art; cover jacket; protagonist hero heroine;
     villain antagonist; paper article preprint; survey questionnaire poll; grant funding fund; lab laboratory;
     mouse animal; dog puppy pet; spouse wife husband partner marry; exercise workout gym; drive car; speak language;
     frontend ui interface; queue broker messaging; monitor monitoring observability metric; secret credential password key;
     error exception crash; outage incident downtime; uptime availability sla; log logging; message chat communication;
     ticket issue bug; code source codebase; documentation manual guide; version edition; hire recruit newcomer",
);

/// The words of `question` that `card` is not about, when the card otherwise fits the question.
/// `card` is its topic, title and text on separate lines. A long card is never a near miss.
pub fn near_miss(question: &str, card: &str) -> Option<String> {
    if question.len() > MAX_STATEMENT_BYTES || card.len() > MAX_CARD_BYTES || question.contains(is_unspaced) {
        return None;
    }
    let pair = Pair::new(question, card);
    if pair.shared() == 0 {
        return None;
    }
    let at = (pair.other_instance()).or_else(|| pair.other_subject()).or_else(|| pair.other_side())?;
    let start = if pair.question.tokens[at].class == Class::Label { at.saturating_sub(1) } else { at };
    let asked = written(question, &pair.question.tokens[start..=at]);
    // One word can be read in two ways: "free" is a price in a statement, and a plain word in a question.
    let says_it = start == at
        && pair.missing.contains(&at)
        && card.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(asked));
    (!says_it).then(|| asked.to_owned())
}

/// A token with the forms under which it can match.
struct Sense {
    idea: String,
    related: Option<&'static str>,
}

impl Sense {
    fn of(token: &Token) -> Self {
        Self { idea: token.idea(), related: look_up(&RELATED, token.concept()) }
    }

    fn matches(&self, other: &Self) -> bool {
        let (a, b) = (self.idea.as_str(), other.idea.as_str());
        // "config" for "configuration", "printer" for "print".
        let shares_root = a.len().min(b.len()) >= 4
            && a.len().abs_diff(b.len()) <= 3
            && (a.starts_with(b) || b.starts_with(a))
            && !a.contains(char::is_numeric)
            && !b.contains(char::is_numeric);
        a == b || shares_root || (self.related.is_some() && self.related == other.related)
    }
}

struct Pair {
    question: Question,
    card: Vec<Token>,
    /// The card's last line, which is its text.
    reading: Reading,
    /// The places of the question's content words that the card lacks.
    missing: Vec<usize>,
    /// The places in `reading` of the words that say what the card is about and that the question lacks.
    unasked: Vec<usize>,
}

impl Pair {
    fn new(question: &str, card: &str) -> Self {
        let question = Question::of(question);
        let reading =
            Reading::of(card.lines().last().and_then(|text| sentences(text).next()).unwrap_or_default());
        let card: Vec<_> = card.lines().flat_map(tokens).collect();
        let missing = unmatched(&question.tokens, &card).collect();
        let unasked =
            unmatched(&reading.tokens, &question.tokens).filter(|&at| is_subject(&reading, at)).collect();
        Self { question, card, reading, missing, unasked }
    }

    fn asked(&self) -> impl Iterator<Item = usize> {
        (0..self.question.tokens.len()).filter(|&at| self.question.tokens[at].is_content())
    }

    /// How many of the question's content words the card has.
    fn shared(&self) -> usize {
        self.asked().count() - self.missing.len()
    }

    fn missing(&self) -> impl Iterator<Item = (usize, &Token)> {
        self.missing.iter().map(|&at| (at, &self.question.tokens[at]))
    }

    fn gives(&self, answer: Answer) -> bool {
        let is_new = |token: &Token| {
            !token.is_word() || !self.question.tokens.iter().any(|asked| asked.word == token.word)
        };
        (0..self.card.len()).any(|at| answer.is_given(&self.card, at) && is_new(&self.card[at]))
    }

    /// "Room 14" for room 12, "staging" for production: the card names another of the same set.
    fn other_instance(&self) -> Option<usize> {
        let value: Vec<&Token> = self.reading.playing(Part::Value).collect();
        let rivals: Vec<&Token> = unmatched(&self.card, &self.question.tokens)
            .map(|at| &self.card[at])
            .filter(|rival| !value.iter().any(|value| value.word == rival.word))
            .collect();
        let is_proposed = |asked: &Token| {
            self.question.proposes && value.iter().any(|value| are_alternatives(asked, value))
        };
        let found =
            self.missing().filter(|(at, _)| self.question.category != Some(*at)).find(|(_, asked)| {
                !is_proposed(asked) && rivals.iter().any(|rival| are_alternatives(asked, rival))
            });
        found.map(|(at, _)| at)
    }

    /// Nouns in the question that the card lacks and that are not the value which it asks for or proposes.
    fn strangers(&self) -> impl Iterator<Item = (usize, &Token)> {
        let value = || self.reading.playing(Part::Value);
        self.missing().filter(move |&(at, token)| {
            let is_proposed = self.question.proposes
                && value().any(|value| are_alternatives(token, value) || (token.name && value.is_word()));
            token.is_word()
                && !is_proposed
                && !self.question.is_padding(at)
                && !self.question.is_verb(at)
                && !answer_of(token).is_some_and(|answer| self.gives(answer))
        })
    }

    /// "The Enterprise plan" for the Pro plan: the question names something else where the card names its subject.
    fn other_subject(&self) -> Option<usize> {
        let (asked, said) = (&self.question.tokens, &self.reading.tokens);
        let subject: Vec<_> = (0..said.len()).filter(|&at| is_subject(&self.reading, at)).collect();
        let telling: Vec<_> = subject.iter().copied().filter(|&at| is_telling(&said[at])).collect();
        let subject = if telling.is_empty() { subject } else { telling };
        let verb = self.reading.verb.map_or(0, |verb| verb.at);
        let has_topic = subject.iter().any(|&at| at < verb);
        let mut topic = subject.iter().filter(|&&at| at < verb || !has_topic).peekable();
        // A question that offers a value, or asks for reasons, names the idea and may leave its subject out.
        let names_the_idea = self.question.is_about_deciding || (self.question.proposes && self.shared() > 1);
        let is_unnamed = !names_the_idea
            && self.shared() < 3
            && topic.peek().is_some()
            && topic.all(|at| self.unasked.contains(at));
        let is_replaced_by = |at: usize| {
            let shares =
                |a: Option<&Token>, b: Option<&Token>| a.zip(b).is_some_and(|(a, b)| a.idea() == b.idea());
            self.unasked.iter().any(|&rival| {
                let (next, before) = (neighbour(asked[at + 1..].iter()), neighbour(asked[..at].iter().rev()));
                (shares(next, neighbour(said[rival + 1..].iter())) && next.is_some_and(Token::is_content))
                    || (is_telling(&said[rival]) && shares(before, neighbour(said[..rival].iter().rev())))
                    || (asked[at].name && said[rival].capital && is_telling(&said[rival]))
            })
        };
        let names_category = |at: usize| {
            let is_within = |end: usize| {
                at <= end && asked[at..=end].iter().all(Token::is_word) && self.missing.contains(&end)
            };
            self.question.category.is_some_and(is_within)
        };
        self.strangers()
            .map(|(at, _)| at)
            .find(|&at| !names_category(at) && (is_unnamed || is_replaced_by(at)))
    }

    /// The subject is the card's, but the question is about another side of it.
    fn other_side(&self) -> Option<usize> {
        let other = || self.other_attribute().or_else(|| self.other_kind_of_answer());
        (!self.question.is_about_deciding).then(other).flatten()
    }

    fn other_attribute(&self) -> Option<usize> {
        let value = || self.reading.playing(Part::Value);
        let is_amount = value().any(|t| t.amount().is_some());
        let is_role = self.reading.relation() == Relation::Role;
        let has_other_attribute = self.unasked.iter().any(|&at| is_attribute(&self.reading.tokens[at]));
        let has_family = value().any(|t| t.family().is_some());
        let head = self.question.head();
        let found = self.strangers().find(|&(at, token)| {
            let next = self.question.tokens.get(at + 1);
            // "The setup fee" is not the price.
            let narrows_answer = match next.filter(|_| head == Some(at + 1)).and_then(answer_of) {
                Some(Answer::Money) => true,
                Some(Answer::Size | Answer::Number) => {
                    is_amount && (!self.unasked.is_empty() || self.gives(Answer::Money))
                }
                _ => false,
            };
            if self.question.proposes {
                is_amount
                    && !self.question.tokens.iter().any(|t| t.amount().is_some())
                    && !self.question.tokens[0].is(&["why"])
            } else if head == Some(at) {
                is_amount
                    || answer_of(token).is_some()
                    || has_other_attribute
                    || (is_attribute(token) && (has_family || is_role))
            } else {
                narrows_answer
            }
        });
        found.map(|(at, _)| at)
    }

    fn other_kind_of_answer(&self) -> Option<usize> {
        let (answer, at) = self.question.wants?;
        let asking = self
            .missing()
            .map(|(at, _)| at)
            .find(|&at| self.question.is_verb(at) && !self.question.is_padding(at));
        let is_named = self.question.tokens[at].is_word() && !self.missing.contains(&at);
        (!is_named && !self.gives(answer)).then_some(asking.unwrap_or(at))
    }
}

fn is_subject(reading: &Reading, at: usize) -> bool {
    reading.parts[at] == Part::Subject
        && reading.tokens[at].is_word()
        && reading.verb.is_none_or(|verb| verb.at != at)
}

/// Whether a word says which thing is meant, rather than its kind or attribute.
fn is_telling(token: &Token) -> bool {
    let singular = token.concept().strip_suffix('s').unwrap_or(token.concept());
    !DETAILS.contains(singular) && !is_attribute(token) && answer_of(token).is_none()
}

/// The nearest content word or preposition, unless other grammar comes first.
fn neighbour<'a>(mut tokens: impl Iterator<Item = &'a Token>) -> Option<&'a Token> {
    let nearest = tokens.find(|t| !matches!(t.class, Class::Definite | Class::Indefinite | Class::Filler));
    nearest.filter(|t| t.is_content() || t.class == Class::Preposition)
}

/// The places of the content words in `tokens` that have no match in `others`.
fn unmatched<'a>(tokens: &'a [Token], others: &'a [Token]) -> impl Iterator<Item = usize> {
    let senses: Vec<_> = others.iter().filter(|t| t.is_content()).map(|t| (t, Sense::of(t))).collect();
    let joined = |pair: &[Token]| pair.iter().map(|t| t.word.as_str()).collect::<String>();
    (0..tokens.len()).filter(move |&at| {
        let token = &tokens[at];
        if !token.is_content() {
            return false;
        }
        let sense = Sense::of(token);
        let is_kind_of = |member: &Token, kind: &Token| {
            member.family().is_some_and(|family| family.noun() == kind.concept())
        };
        let is_match = senses.iter().any(|(other, other_sense)| {
            let is_same_amount =
                token.amount().zip(other.amount()).is_some_and(|(a, b)| a.is_comparable(b) && a.agrees(b));
            is_same_amount
                || (sense.matches(other_sense)
                    && (sense.idea == other_sense.idea || !are_alternatives(token, other)))
                || is_kind_of(other, token)
        });
        // "web site" for "website", "PR" for "pull request".
        let is_respelled = || {
            let spells = |pair: &[Token], whole: &Token| {
                let initials: String = pair.iter().filter_map(|t| t.word.chars().next()).collect();
                pair.iter().all(Token::is_word)
                    && (joined(pair) == whole.word
                        || (whole.name && initials == whole.word.trim_end_matches('s')))
            };
            others.windows(2).any(|pair| spells(pair, token))
                || tokens[at.saturating_sub(1)..tokens.len().min(at + 2)]
                    .windows(2)
                    .any(|pair| others.iter().any(|whole| spells(pair, whole)))
        };
        !is_match && !is_respelled()
    })
}

/// Whether two tokens are different members of one set.
fn are_alternatives(a: &Token, b: &Token) -> bool {
    let contrast = |token: &Token| look_up(&CONTRASTS, token.concept());
    match (&a.class, &b.class) {
        (Class::Label, Class::Label) => true,
        (Class::Amount(a), Class::Amount(b)) => a.dimension == b.dimension,
        (Class::Word, Class::Word) => {
            a.family().zip(b.family()).is_some_and(|(a, b)| a.can_replace(b))
                || (contrast(a).is_some() && contrast(a) == contrast(b))
        }
        _ => false,
    }
}
