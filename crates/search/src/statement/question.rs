//! What a question asks for.

use super::amount::{Amount, Dimension, SECONDS};
use super::lexicon::look_up;
use super::number::is_unit;
use super::token::{Class, Token, tokens};
use crate::terms::{WordTable, is_framing};

/// The kind of value that would answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Money,
    Duration,
    Frequency,
    Time,
    /// How long, in time, distance or words.
    Length,
    Count,
    /// Any amount but money or a time.
    Size,
    /// Any amount at all.
    Number,
    /// An amount in this group of units.
    Measure(&'static [&'static str]),
    Person,
    Place,
}

/// Words that ask for a kind of value.
static ANSWERS: WordTable = WordTable::new(
    "price expensive cheap pay budget salary rent spend;
     duration timeout expire retention lifespan;
     frequency often frequently cadence interval;
     time date day night deadline schedule month year birthday hour week;
     length;
     size count capacity big large port version height width age old far quantity;
     number amount rate dose maximum minimum threshold share percentage percent;
     weight heavy; temperature cold hot warm;
     owner lead manager maintainer author contact;
     location address city country venue region place",
);

/// Words that a question can add without asking about anything else.
static PADDING: WordTable = WordTable::new(
    "have take give put set run come work look mean call name keep hold stay last happen occur apply expect plan
     allow permit require accept include support provide offer rely base build configure schedule handle serve
     store save live locate host deploy write send receive find reach follow prefer select standardize land end
     exact actual official usual normal typical standard default general overall total right correct proper main
     new next upcoming regular long soon early late quickly fast good best appropriate recommended preferred
     policy rule convention guideline setting value option detail info information situation status story deal
     technology tech tool software system service solution product stack platform library framework engine
     provider vendor company firm brand type method mechanism team project people user customer someone folks
     app data item entry record subscription level period window point moment before back down on off part
     idea decision reason rationale routine charge single whole entire specific particular available involved supposed responsible",
);

/// Words for the making and unmaking of a decision.
static DECIDING: WordTable = WordTable::new(
    "decide choose pick settle agree propose suggest ask request insist want say
     approve authorize authorise sign adopt accept reject refuse veto drop abandon scrap cancel retire reverse
     consider think",
);

pub(super) struct Question {
    pub tokens: Vec<Token>,
    /// It proposes a value, or asks why one was chosen.
    pub proposes: bool,
    /// It asks why, by whom or when something was decided, which every card records.
    pub is_about_deciding: bool,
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

            Some(("how", "much", at)) => {
                named().filter(|(answer, _)| *answer == Answer::Money).or(Some((Answer::Number, at + 1)))
            }
            Some(("how", "many", at)) => {
                let counts_units = category.is_none_or(|at| is_unit(word(at)));
                Some((if counts_units { Answer::Number } else { Answer::Count }, at + 1))
            }
            Some(("how", _, at)) => tokens.get(at + 1).and_then(answer_of).map(|answer| (answer, at + 1)),
            Some(("why", ..)) => None,
            None if is_inverted => None,
            _ => category.map_or_else(named, |at| Some((answer_of(&tokens[at])?, at))),
        };
        let proposes = asking.map_or(is_inverted, |at| word(at) == "why");
        let speaks_of_deciding = tokens.iter().any(|t| {
            t.is_past() && look_up(&DECIDING, &t.word).is_some() || t.is(&["idea", "decision", "rule"])
        });
        let is_about_deciding = match asking.map(word) {
            Some("why") => true,
            Some("who" | "whose" | "when") => speaks_of_deciding,
            _ => tokens.iter().any(|t| t.is(&["reason", "rationale"])),
        };
        Self { tokens, proposes, is_about_deciding, wants, category }
    }

    pub(super) fn is_padding(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        let in_compound = token.joined || self.tokens.get(at + 1).is_some_and(|next| next.joined);
        let is_listed = || {
            is_framing(&token.word)
                || look_up(&PADDING, &token.word).is_some()
                || token.is(&["has", "had"])
                || is_comparing(token)
        };
        (at > 0 && self.tokens[at - 1].word == "how") || (!token.name && !in_compound && is_listed())
    }

    /// Whether the word at `at` is the question's verb, which a paraphrase is free to replace.
    pub(super) fn is_verb(&self, at: usize) -> bool {
        let (before, token, after) = (&self.tokens[..at], &self.tokens[at], &self.tokens[at + 1..]);
        let is_skipped = |t: &Token| {
            matches!(t.class, Class::Filler | Class::Negation | Class::Auxiliary) && t.word != "'s"
        };
        let Some(previous) = before.iter().rfind(|t| !is_skipped(t)).filter(|_| !token.name) else {
            return false;
        };
        let ends_phrase = after
            .first()
            .is_none_or(|next| !next.is_word() || next.name || next.is(&["up", "out", "off", "on"]));
        // "When does the shop close", but not "when does the shop".
        let awaits_verb = before.iter().any(|t| t.class == Class::Auxiliary)
            && previous.is_content()
            && !token.is_plural()
            && !before.iter().any(|t| t.class == Class::Pronoun)
            && !after.iter().any(|t| t.verb_group().is_some() || t.class == Class::Copula);
        let follows_subject = previous.is(&["we", "i", "you", "they", "it", "he", "she", "who", "be", "to"]);
        let is_known = token.verb_group().is_some() && previous.is_content();
        let is_participle = token.is_past() || (token.word.ends_with("ing") && previous.is_content());
        (follows_subject
            && (previous.word != "to"
                || token.verb_group().is_some()
                || after.first().is_some_and(|t| t.class == Class::Definite)))
            || token.word.ends_with("ly")
            || (ends_phrase && (is_participle || awaits_verb))
            || (is_known && (awaits_verb || token.is_plural()))
    }

    /// The last noun of the first phrase after the verb: "limit" in "what is the plan's storage limit".
    pub(super) fn head(&self) -> Option<usize> {
        let start = self.tokens.iter().position(Token::is_content)?;
        let continues = |t: &&Token| t.is_content() || t.word == "'s";
        let len = self.tokens[start..].iter().take_while(continues).count();
        let asks_what = self.tokens[..start]
            .iter()
            .all(|t| !matches!(t.class, Class::Question | Class::Auxiliary) || t.is(&["what", "which"]));
        self.category.or(asks_what.then_some(start + len - 1))
    }
}

/// "The oldest version" asks for a limit, and "the bigger budget" for the one that is on record.
fn is_comparing(token: &Token) -> bool {
    token.is(&[
        "oldest", "newest", "largest", "biggest", "smallest", "longest", "shortest", "highest", "lowest",
        "earliest", "most", "least", "older", "newer", "larger", "bigger", "smaller", "longer", "shorter",
        "higher", "lower", "upper", "earlier", "later", "old",
    ])
}

pub(super) fn answer_of(token: &Token) -> Option<Answer> {
    Some(match look_up(&ANSWERS, token.concept()).filter(|_| token.is_word())? {
        "price" => Answer::Money,
        "duration" => Answer::Duration,
        "frequency" => Answer::Frequency,
        "time" => Answer::Time,
        "length" => Answer::Length,
        "size" => Answer::Size,
        "number" => Answer::Number,
        "weight" => Answer::Measure(&["g"]),
        "temperature" => Answer::Measure(&["celsius", "fahrenheit"]),
        "owner" => Answer::Person,
        _ => Answer::Place,
    })
}

impl Answer {
    /// Whether the token at `at` is a value of this kind.
    pub(super) fn is_given(self, tokens: &[Token], at: usize) -> bool {
        let (token, next) = (&tokens[at], tokens.get(at + 1));
        if let Some(amount) = token.amount() {
            return self.accepts(amount);
        }
        let is_open_ended = token.is(&["unlimited", "no", "never", "until", "forever", "indefinitely"]);
        match self {
            Self::Money => token.word == "free",
            Self::Time | Self::Frequency => {
                token.is(&[
                    "after", "before", "when", "whenever", "if", "until", "every", "each", "during", "never",
                    "tomorrow", "spring",
                ]) || answer_of(token) == Some(Self::Time)
                    || token.word.starts_with("week")
                    || token.family().is_some_and(|family| matches!(family.noun(), "season" | "daytime"))
            }
            Self::Duration | Self::Length | Self::Measure(_) => is_open_ended,
            Self::Count | Self::Size | Self::Number => {
                is_open_ended || (token.class == Class::Label && !token.joined) || token.word == "free"
            }
            Self::Person => {
                let is_actor = next.is_some_and(|next| {
                    next.word == "'s" || next.class == Class::Auxiliary || next.verb_group().is_some()
                });
                let is_named = token.capital
                    || token.is(&["team", "staff"])
                    || (at > 0 && tokens[at - 1].is(&["by", "from"]));
                token.is_word() && token.family().is_none() && (is_named || is_actor)
            }
            Self::Place => {
                (token.is(&[
                    "in", "at", "on", "to", "under", "from", "inside", "by", "near", "beside", "behind",
                    "above", "below", "outside", "opposite",
                ]) && next.is_some_and(|next| next.amount().is_none()))
                    || (token.is_word() && (token.name || token.family().is_some()))
            }
        }
    }

    fn accepts(self, amount: &Amount) -> bool {
        let dimension = amount.dimension;
        let is_timing = amount.says_when() || dimension == SECONDS;
        match self {
            Self::Money => amount.is_money() || dimension == Dimension::Unit("%"),
            Self::Duration => is_timing,
            Self::Frequency => is_timing || amount.per.is_some(),
            Self::Time => is_timing || dimension == Dimension::Ordinal,
            Self::Length => {
                matches!(dimension, SECONDS | Dimension::Count | Dimension::Period | Dimension::Unit("m"))
            }
            Self::Size => !amount.is_money() && !amount.says_when(),
            Self::Count => matches!(dimension, Dimension::Count | Dimension::Period | Dimension::Unit("%")),
            Self::Number => !amount.is_date(),
            Self::Measure(units) => matches!(dimension, Dimension::Unit(unit) if units.contains(&unit)),
            Self::Person | Self::Place => false,
        }
    }
}
