//! Answers the core's questions about a text, by the rules in `statement`.

use std::cell::RefCell;
use std::rc::Rc;

use memcourt_core::{FastMap, Language};

use crate::statement::{self, Statement};
use crate::terms::stem;

/// Enough for the largest group of cards that are compared with each other.
const MOST_KEPT: usize = 2_000;
/// A longer text is never read as a statement, so it is not kept either.
const LONGEST_KEPT_BYTES: usize = 2_000;

/// It keeps what it has parsed, since each card of a group is compared with every other.
#[derive(Default)]
pub struct WordRules(RefCell<FastMap<Box<str>, Option<Rc<Statement>>>>);

impl WordRules {
    fn parsed(&self, text: &str) -> Option<Rc<Statement>> {
        if text.len() > LONGEST_KEPT_BYTES {
            return Statement::parse(text).map(Rc::new);
        }
        let mut kept = self.0.borrow_mut();
        if let Some(known) = kept.get(text) {
            return known.clone();
        }
        if kept.len() == MOST_KEPT {
            kept.clear();
        }
        kept.entry(text.into()).or_insert(Statement::parse(text).map(Rc::new)).clone()
    }
}

impl Language for WordRules {
    fn subjects(&self, statement: &str) -> Vec<String> {
        self.parsed(statement).iter().flat_map(|said| said.subject_keys()).collect()
    }

    fn contradicts(&self, a: &str, b: &str) -> bool {
        self.parsed(a).is_some_and(|a| self.parsed(b).is_some_and(|b| a.contradicts(&b).is_some()))
    }

    fn restates(&self, new: &str, old: &str) -> bool {
        statement::restates(new, old)
    }

    fn advocates(&self, text: &str, idea: &str) -> bool {
        statement::advocates(text, idea)
    }

    fn stem(&self, word: &str) -> String {
        stem(word).into_owned()
    }
}
