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
/// How many of the best matches are shown even when none convinces.
pub const NEAREST: usize = 2;
/// A fit below this, times the square root of the number of cards, is taken for chance.
pub const CHANCE_PER_ROOT_CARD: f32 = 0.02;
/// The bounds on that: its least by words alone, its least with meaning, and its most.
pub const CHANCE_OF_RECORD: [f32; 3] = [0.15, 0.2, 0.45];
pub const CHANCE_OF_STATEMENT: [f32; 3] = [0.15, 0.24, 0.3];

// How much a prompt must share with a card

/// Two words, allowing for the parts of compounds and unspaced scripts weighing a little less.
pub const TWO_WORDS: f32 = 1.6;
pub const ONE_WORD: f32 = 0.5;
pub const SHARE_OF_CARD: f32 = 0.5;
pub const SHARE_OF_OPTION: f32 = 0.7;
pub const SHARE_OF_SENTENCE: f32 = 0.6;
pub const SHARE_OF_QUESTION: f32 = 0.4;
