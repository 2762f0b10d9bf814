//! What a question asks for.

use super::amount::{Amount, Dimension, SECONDS};
use super::lexicon::look_up;
use super::token::{Class, Token, tokens};
use crate::text::{WordTable, is_framing};

/// The kind of value that would answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Money,
    Duration,
    Frequency,
    Time,
    Number,
    Person,
    Place,
}

/// Words that ask for a kind of value.
static ANSWERS: WordTable<256> = WordTable::new(
    "price expensive cheap pay budget salary rent spend;
     duration timeout expire retention lifespan;
     frequency often cadence interval;
     time date day deadline schedule month year birthday hour;
     number count size capacity amount port version percentage percent rate big large weight heavy height width
       age old temperature dose maximum minimum far threshold quantity share;
     owner lead manager maintainer author editor contact;
     location address city country venue region place",
);

/// Words that a question can add without asking about anything else.
static PADDING: WordTable<512> = WordTable::new(
    "have take give put set run come work look mean call name keep hold stay last happen occur apply expect plan
     allow permit require accept include support provide offer rely base build configure schedule handle serve
     store save live locate host deploy write send receive find reach follow prefer select standardize land end
     exact actual official usual normal typical standard default general overall total right correct proper main
     new next upcoming regular long soon early late quickly fast good best appropriate recommended preferred
     policy rule convention guideline setting value option detail info information situation status story deal
     technology tech tool software system service solution product stack platform library framework engine
     provider vendor company firm brand type method mechanism team project people user customer someone folks
     app data subscription level period window point moment before back down off",
);

pub(super) struct Question {
    pub tokens: Vec<Token>,
    /// It proposes a value, or asks why one was chosen.
    pub proposes: bool,
    /// With the place of the word that asks for it.
    pub wants: Option<(Answer, usize)>,
    /// The noun in "which database" or "how many seats".
    pub category: Option<usize>,
}

impl Question {
    pub(super) fn of(text: &str) -> Self {
        let tokens = tokens(text);
        let asking = tokens.iter().position(|t| t.class == Class::Question && t.word != "whether");
        let is_inverted = tokens
            .first()
            .is_some_and(|t| matches!(t.class, Class::Copula | Class::Auxiliary) || t.is(&["has", "have"]));
        let is_polite = tokens.iter().take(4).any(|t| t.is(&["tell", "know", "remind", "remember"]));
        let asking = asking.filter(|_| !is_inverted || is_polite);
        let word = |at: usize| tokens.get(at).map_or("", |t| t.word.as_str());
        let named = || (0..tokens.len()).rev().find_map(|at| Some((answer_of(&tokens[at])?, at)));
        let category = asking.and_then(|at| {
            let start = match (word(at), word(at + 1)) {
                ("how", "many" | "much") => at + 2,
                ("what" | "which", "kind" | "type" | "sort") => at + 3,
                ("what" | "which", _) => at + 1,
                _ => return None,
            };
            let is_noun = |(offset, t): &(usize, &Token)| {
                t.is_word() && (*offset == 0 || !(t.verb_group().is_some() && t.is_plural()))
            };
            let len = tokens.iter().skip(start).enumerate().take_while(is_noun).count();
            len.checked_sub(1).map(|last| start + last)
        });
        let wants = match asking.map(|at| (word(at), word(at + 1), at)) {
            Some(("who" | "whom" | "whose", _, at)) => Some((Answer::Person, at)),
            Some(("where", _, at)) => Some((Answer::Place, at)),
            Some(("when", _, at)) => Some((Answer::Time, at)),
            Some(("how", "often" | "frequently", at)) => Some((Answer::Frequency, at + 1)),
            Some(("how", "much", at)) => {
                named().filter(|(answer, _)| *answer == Answer::Money).or(Some((Answer::Number, at + 1)))
            }
            Some(("how", "many" | "long" | "big" | "large" | "old" | "far" | "heavy", at)) => {
                Some((Answer::Number, at + 1))
            }
            Some(("why" | "how", ..)) => None,
            None if is_inverted => None,
            _ => category.map_or_else(named, |at| Some((answer_of(&tokens[at])?, at))),
        };
        let proposes = asking.map_or(is_inverted, |at| word(at) == "why");
        Self { tokens, proposes, wants, category }
    }

    pub(super) fn is_padding(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        !token.name
            && (is_framing(&token.word)
                || look_up(&PADDING, token.concept()).is_some()
                || token.is(&["has", "had"]))
    }

    /// Whether the word at `at` is the question's verb, which a paraphrase is free to replace.
    pub(super) fn is_verb(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        let previous = self.tokens[..at].iter().rfind(|t| t.class != Class::Filler || t.word == "'s");
        let ends_phrase = !self.tokens.get(at + 1).is_some_and(|next| next.is_word() && !next.name);
        let awaits_verb =
            self.tokens[..at].iter().rposition(|t| t.class == Class::Auxiliary).is_some_and(|auxiliary| {
                let between = &self.tokens[auxiliary + 1..at];
                let later_verb = self.tokens[at + 1..]
                    .iter()
                    .any(|t| t.verb_group().is_some() || t.class == Class::Copula);
                previous.is_some_and(Token::is_content)
                    && !between.iter().any(|t| t.class == Class::Pronoun)
                    && !later_verb
            });
        let follows_subject =
            previous.is_some_and(|t| t.is(&["we", "i", "you", "they", "it", "he", "she", "who", "be"]));
        let is_known =
            token.verb_group().is_some() && previous.is_some_and(|t| t.is_content() || t.word == "to");
        let is_participle =
            token.is_past() || (token.word.ends_with("ing") && previous.is_some_and(Token::is_content));
        !token.name
            && (follows_subject
                || token.word.ends_with("ly")
                || (ends_phrase && (is_participle || awaits_verb))
                || (is_known && (ends_phrase || token.is_plural())))
    }
}

pub(super) fn answer_of(token: &Token) -> Option<Answer> {
    Some(match look_up(&ANSWERS, token.concept()).filter(|_| token.is_word())? {
        "price" => Answer::Money,
        "duration" => Answer::Duration,
        "frequency" => Answer::Frequency,
        "time" => Answer::Time,
        "number" => Answer::Number,
        "owner" => Answer::Person,
        _ => Answer::Place,
    })
}

impl Answer {
    /// Whether the token at `at` is a value of this kind.
    pub(super) fn is_given(self, tokens: &[Token], at: usize) -> bool {
        let token = &tokens[at];
        let amount = |test: fn(&Amount) -> bool| token.amount().is_some_and(test);
        let is_timing = || {
            amount(|a| a.says_when() || a.dimension == SECONDS || a.dimension == Dimension::Ordinal)
                || token.is(&[
                    "after", "before", "when", "until", "every", "each", "during", "whenever", "tomorrow",
                    "weekdays", "weekends", "spring",
                ])
                || token.family().is_some_and(|family| matches!(family.noun(), "season" | "daytime"))
        };
        match self {
            Self::Money => {
                amount(|a| a.is_money() || matches!(a.dimension, Dimension::Count | Dimension::Unit("%")))
                    || token.word == "free"
            }
            Self::Duration => {
                amount(|a| a.dimension == SECONDS || a.says_when() || a.dimension == Dimension::Count)
                    || token.is(&["never", "forever", "indefinitely"])
            }
            Self::Frequency => is_timing() || amount(|a| a.per.is_some()),
            Self::Time => is_timing(),
            Self::Number => {
                amount(|a| !a.is_date())
                    || token.class == Class::Label
                    || token.is(&["unlimited", "free", "no", "until", "forever"])
            }
            Self::Person => {
                token.is_word()
                    && token.family().is_none()
                    && (token.capital
                        || token.is(&["team"])
                        || (at > 0 && tokens[at - 1].word == "by")
                        || token.is_plural())
            }
            Self::Place => {
                token.is(&["in", "at", "on", "to", "under", "from", "inside"])
                    && tokens.get(at + 1).is_some_and(|next| next.amount().is_none())
                    || token.name && token.is_word()
            }
        }
    }
}
