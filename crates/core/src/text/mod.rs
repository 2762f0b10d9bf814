//! Compares and cuts texts, whatever their language.

mod case;
mod normalize;
mod script;
mod sentence;

pub use case::{differs_in_case, is_spelled_the_same};
pub use normalize::{fold, is_picture, is_word_char, plain, push_lower, skeleton};
pub use script::{is_han, is_unspaced};
pub use sentence::{excerpt, sentences};
