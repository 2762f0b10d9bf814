//! Holds edits and commands to the hard rules, and finds the decisions that a change bears on.

mod diff;

use memcourt_core::hard_rule::Pattern;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::ViewContext;
use memcourt_core::{Card, Cards, Lookup, Read, State};
use memcourt_formats::{rule_files, vault};

pub use self::diff::{CheckDiff, DiffReport, Violation};
use crate::ReadView;

/// The rules that a person has confirmed, and that hold today in this checkout.
pub struct HardRules<'v, 'a> {
    view: &'v ReadView<'a>,
    cards: Vec<Card>,
}

impl<'a> ReadView<'a> {
    pub fn hard_rules(&self) -> Read<HardRules<'_, 'a>> {
        let mut cards = self.load(&Lookup::Forbids, &[State::Current], NO_LIMIT)?;
        cards.retain(|card| card.is_hard_rule_on(self.today()));
        // A project's card prevails over the global one on its topic.
        let mut kept = Vec::new();
        for card in cards {
            let is_outranked =
                card.is_global && self.contest_for(&card, self.today())?.0.outranked.contains_key(&card.id);
            kept.extend((!is_outranked).then_some(card));
        }
        Ok(HardRules { view: self, cards: kept })
    }
}

impl HardRules<'_, '_> {
    pub fn is_empty(&self) -> bool {
        self.cards.is_empty()
    }

    /// `parts` are the commands that one shell command runs.
    pub fn broken_by_command(&self, parts: &[String]) -> Vec<&Card> {
        let matches = |source: &String| {
            let pattern = Pattern::new(source);
            parts.iter().any(|part| pattern.is_match(part))
        };
        self.cards.iter().filter(|card| card.body.forbid_command.iter().any(matches)).collect()
    }

    /// Each rule with the number of each `added` line that breaks it. `text` is all of the file, where that is known.
    pub fn broken_by_lines(&self, path: &str, text: &str, added: &[(usize, String)]) -> Vec<(&Card, usize)> {
        // A rule has to be able to name what it forbids.
        if path.ends_with(".md") && vault::recognise(text).is_some() {
            return Vec::new();
        }
        let line_at = |offset: usize| text.split_at(offset).0.lines().count();
        let block = rule_files::exported_block(text).filter(|_| path.ends_with(".md"));
        let exported =
            block.map(|block| line_at(block.start) + 1..line_at(block.end) + 1).unwrap_or_default();
        let (mut broken, files) = (Vec::new(), [path.to_owned()]);
        for card in self.cards.iter().filter(|card| !card.body.forbid.is_empty()) {
            let patterns = Vec::from_iter(card.body.forbid.iter().map(|source| Pattern::new(source)));
            let breaks = |(number, line): &&(usize, String)| {
                !exported.contains(number) && patterns.iter().any(|pattern| pattern.is_match(line))
            };
            let lines = Vec::from_iter(added.iter().filter(breaks).map(|(number, _)| (card, *number)));
            let is_its_source =
                card.body.is_from_a_record() && card.body.evidence.iter().any(|cited| cited.path == path);
            let is_in_scope = || {
                card.body.scope.is_empty()
                    || card.body.scope.iter().any(|glob| self.view.scope_covers(glob, &files))
            };
            if !lines.is_empty() && !is_its_source && is_in_scope() {
                broken.extend(lines);
            }
        }
        broken
    }
}
