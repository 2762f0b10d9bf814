//! Every number that was chosen by measurement. `docs/evaluation.md` has the commands that score a change to one.

/// Heading (title and topic), lead (the passage that states the decision) and body.
pub const ZONES: usize = 3;

// Words

/// What a word such as "currently" counts for, beside one that names the subject.
pub const FRAMING_WEIGHT: f32 = 0.2;
/// For the heading, the lead and the body.
pub const ZONE_WEIGHTS: [f32; ZONES] = [4.0, 2.0, 1.0];
/// BM25's k1. It is high so that a word in the heading counts for much more than a passing mention.
pub const SATURATION: f32 = 4.0;
/// BM25's b.
pub const LENGTH_EFFECT: f32 = 0.5;
/// In a memory of a few cards no word looks rare, so rarity is judged as if it held this many more.
pub const UNSEEN_CARDS: f32 = 10.0;
/// A long prompt is represented by this many of its rarest terms.
pub const MOST_TERMS: usize = 24;
/// Of a longer text, only this many distinct terms are even looked up.
pub const MOST_TERMS_WEIGHED: usize = 200;
pub const POSTINGS_BUDGET: i64 = 8_000;
/// How many candidates the commoner terms are looked up for, at least.
pub const RESCORED: usize = 32;
/// The libraries' lists of stop words are long, and hold some numbers and nouns too.
pub const FOREIGN_STOP_WORD_WEIGHT: f32 = 0.1;
/// What the start or the end of a long word counts for.
pub const COMPOUND_PART_WORTH: f32 = 0.6;
/// What a synonym of a word counts for, beside the word itself.
pub const SYNONYM_WORTH: f32 = 0.8;

// Words, meaning and context together

/// How many cards each way of searching nominates, at least.
pub const POOL: usize = 30;
/// The part of a fit that comes from meaning, where a card has a vector.
pub const MEANING_WEIGHT: f32 = 0.5;
/// A turn of a conversation, or another part of a source, means less when it is read alone.
pub const MEANING_WEIGHT_OF_A_PART: f32 = 0.3;
/// In a conversation the answer is often next to the turn that has the question's words.
pub const NEIGHBOUR_REACH: u32 = 2;
pub const NEIGHBOUR_WEIGHT: f32 = 0.5;
pub const SOURCE_WEIGHT: f32 = 0.5;
pub const DATE_FACTOR: f32 = 2.0;

// Which matches could be the answer

pub const MATCHES: usize = 12;
/// A match this close to the best could be the answer.
pub const CANDIDATE_SHARE: f32 = 0.8;
/// A match this close to the best is worth showing.
pub const SHOWN_SHARE: f32 = 0.6;
/// How many cards are `near` a new one.
pub const CLOSEST: usize = 3;
/// How many of the best matches the cross-encoder reads. It is one more than are shown, because a card and what
/// replaced it often take two places.
pub const JUDGED: usize = 4;
/// It does not read a match that is further behind the best.
pub const JUDGED_SHARE: f32 = 0.5;
/// A short card answers if the cross-encoder's log odds, with these added, reach [`ODDS_TO_ANSWER`].
pub const ODDS_PER_SIMILARITY: f32 = 4.0;
pub const ODDS_PER_COVERAGE: f32 = 1.0;
/// For a card that holds every word of the question, as no near miss does.
pub const ODDS_OF_EVERY_WORD: f32 = 4.0;
pub const ODDS_TO_ANSWER: f32 = 2.0;
/// These put the odds on the scale of a record's score, so that the two can be ranked together.
pub const JUDGED_SCORE: f32 = 0.4;
pub const SCORE_PER_ODDS: f32 = 0.04;
pub const LEAST_JUDGED_SCORE: f32 = 0.001;
/// Without the cross-encoder, a short card must hold this share of the question.
pub const COVERAGE_TO_ANSWER: f32 = 0.6;
pub const COVERAGE_AND_SIMILARITY_TO_ANSWER: f32 = 1.0;
/// A card that falls short of answering by no more than this still bears on the question.
pub const ODDS_OF_DOUBT: f32 = 3.0;
pub const COVERAGE_OF_DOUBT: f32 = 0.35;
pub const FIT_OF_DOUBT: f32 = 0.1;
/// A fit below this, times the square root of the number of cards, is taken for chance.
pub const CHANCE_PER_ROOT_CARD: f32 = 0.02;
/// The bounds on that.
pub const CHANCE: [f32; 2] = [0.15, 0.45];

/// What makes a record the answer: its fit, plus each of these times its weight, must reach `to_answer`.
pub struct RecordWeights {
    pub coverage: f32,
    pub lead: f32,
    pub chance: f32,
    pub to_answer: f32,
}

pub const RECORD_BY_WORDS: RecordWeights =
    RecordWeights { coverage: 0.0, lead: 1.0, chance: 0.75, to_answer: 0.42 };
pub const RECORD_WITH_MEANING: RecordWeights =
    RecordWeights { coverage: 0.1, lead: 0.5, chance: 0.5, to_answer: 0.29 };
/// A lead over the next record, as a share of the score, counts up to this.
pub const MOST_LEAD: f32 = 0.3;

// Whether one card may have replaced another

/// The cross-encoder's log odds that two cards fill one slot. The first stops a question, so it must seldom be wrong.
/// The last only shows a card, so it must seldom miss.
pub const SLOT_IS_LIKELY: f32 = 2.0;
pub const SLOT_IS_PLAUSIBLE: f32 = -1.0;
pub const SLOT_IS_POSSIBLE: f32 = -4.5;
/// From here on, one only repeats the other.
pub const VALUE_IS_SAME: f32 = -0.3;
/// Without a model: the share of a card's words that another must hold to be shown beside it.
pub const SHARED_WITH_A_LATER_CARD: f32 = 0.08;
pub const SHARED_WITH_A_PERSONS_CARD: f32 = 0.05;

// How much a prompt must share with a card

/// Two words, allowing for the parts of compounds and unspaced scripts weighing a little less.
pub const TWO_WORDS: f32 = 1.6;
pub const ONE_WORD: f32 = 0.5;
pub const SHARE_OF_CARD: f32 = 0.5;
pub const SHARE_OF_OPTION: f32 = 0.7;
pub const SHARE_OF_SENTENCE: f32 = 0.6;
pub const SHARE_OF_QUESTION: f32 = 0.4;
/// A record bears on a prompt as a whole if its fit, times the prompt's words, is this many times chance.
pub const MATCHED_BY_WORDS: f32 = 7.0;
pub const MATCHED_WITH_MEANING: f32 = 9.0;
/// A shorter prompt must name what a card is about.
pub const WORDS_OF_A_SHORT_PROMPT: f32 = 4.0;
/// More words than this count for no more, or any long prompt would recall something.
pub const WORDS_OF_A_FULL_PROMPT: f32 = 12.0;
pub const RECORDS_FOR_A_PROMPT: usize = 3;

// What is on a subject

/// A card without the subject's words goes to the cross-encoder if it is this near in meaning.
pub const SIMILARITY_OF_A_SUBJECT: f32 = 0.55;
pub const JUDGED_FOR_A_SUBJECT: usize = 24;

// Which sentences of some notes state a decision

/// The log odds from which one is ticked.
pub const ODDS_OF_A_DECISION: f32 = -0.5;
/// The same where the notes call it a decision, which still leaves out "Decision: none yet".
pub const ODDS_OF_A_LABELLED_DECISION: f32 = -3.5;

/// How many of the vectors whose sketches look nearest are read. A smaller memory is searched exactly.
pub const COMPARED_IN_FULL: usize = 4_000;
