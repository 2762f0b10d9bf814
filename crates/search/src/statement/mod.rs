//! What a short statement says, as far as that can be told without a model.
//!
//! Text becomes tokens (`token`, `number`), tokens a clause around one verb (`clause`), and a clause a
//! subject with a value (`reading`). The grammar is English. Whatever it cannot place stays in the subject,
//! so an unfamiliar sentence contradicts nothing and restates only its own words.

mod amount;
mod clause;
mod compare;
mod families;
mod lexicon;
mod number;
mod reading;
mod repeat;
mod subject;
mod synonyms;
mod token;
mod value;

pub use compare::{Contradiction, Statement, contradiction};
pub use repeat::{advocates, restates};
pub use synonyms::synonyms;
