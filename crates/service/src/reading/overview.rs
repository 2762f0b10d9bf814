//! The cards of a period, and those on a subject.

use std::collections::HashSet;

use jiff::civil::Date;
use memcourt_core::view::ViewContext;
use memcourt_core::{Card, CardId, Tier, text};
use memcourt_search::period::Period;
use memcourt_search::relevance::on_subject;

use crate::{Error, ReadView, Result};

/// Of each tier.
const MOST_ON_A_SUBJECT: usize = 1_000;

impl ReadView<'_> {
    /// The first day of a date, a month, or words such as "last month".
    pub(super) fn first_day(&self, written: &str) -> Result<Date> {
        let named = || Period::named_in(written, self.today()).map(|(period, _)| *period.days().start());
        // In a question the word means "currently", so it names no period there.
        let today = written.trim().eq_ignore_ascii_case("today").then(|| self.today());
        written.trim().parse().ok().or(today).or_else(named).ok_or_else(|| {
            Error::invalid(format!(
                "`{}` names no day; write YYYY-MM-DD, YYYY-MM or \"last month\"",
                text::excerpt(written, 80)
            ))
        })
    }

    pub(super) fn has_changed_since(&self, card: &Card, day: Date) -> bool {
        // A request that has been settled shows in the card that it was about.
        let is_spent = (card.body.motion.is_some() && !card.state.is_pending()) || card.is_withdrawn();
        !is_spent && (card.body.date >= Some(day) || card.version.effective_day(&self.service.zone()) >= day)
    }

    pub(super) fn about(&self, subject: &str) -> Result<HashSet<CardId>> {
        let mut cards = HashSet::new();
        for tier in Tier::ALL {
            cards.extend(on_subject(
                subject,
                &self.matches(subject, &[tier], MOST_ON_A_SUBJECT)?,
                self,
                self.service.models(),
            )?);
        }
        Ok(cards)
    }
}
