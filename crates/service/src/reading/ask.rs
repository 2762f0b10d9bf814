//! Questions and searches.

use std::collections::HashSet;

use jiff::civil::Date;
use memcourt_core::resolve::{DEFAULT_BUDGET, Packet, Query, resolve};
use memcourt_core::{Actor, Tier, limits, schema};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{CardList, Error, Operation, ReadView, Result, Service, Work};

const USUAL_MATCHES: usize = 10;

/// Answer with what is current, or stop
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// One plain question
    pub question: String,
    /// Another day to answer for, YYYY-MM-DD
    #[schemars(with = "Option<schema::Day>")]
    pub as_of: Option<Date>,
    /// Add what each of the eight stages kept and dropped
    #[serde(default)]
    pub explain: bool,
    /// About how many bytes of JSON the packet may take
    pub budget: Option<usize>,
}

impl Ask {
    pub fn new(question: impl Into<String>) -> Self {
        Self { question: question.into(), ..Self::default() }
    }
}

impl Operation for Ask {
    type Response = Packet;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<Packet> {
        service.models().inspect(|models| models.prepare_to_judge());
        let (view, not_embedded) = service.view_for(&self.question, self.as_of)?;
        let budget = self.budget.unwrap_or(DEFAULT_BUDGET);
        let mut packet = resolve(&Query { question: &self.question, budget, explain: self.explain }, &view)?;
        service.keep_comparisons(view);
        packet.coverage.not_embedded = not_embedded;
        packet.coverage.replica = service.replica()?;
        packet.coverage.complete &= not_embedded.is_none();
        Ok(packet)
    }
}

/// Find cards in any state, best match first
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pub query: String,
    /// Default 10
    pub limit: Option<usize>,
}

impl Operation for Search {
    type Response = CardList;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<CardList> {
        let (view, _) = service.view_for(&self.query, None)?;
        let limit = self.limit.unwrap_or(USUAL_MATCHES);
        let (mut found, mut seen) = (view.named(&self.query, limit)?, HashSet::new());
        found.extend(view.matches(&self.query, &Tier::ALL, limit)?.iter().map(|found| found.card));
        found.retain(|id| seen.len() < limit && seen.insert(*id));
        Ok(CardList { cards: view.briefs(&found)?, next: None })
    }
}

impl Service {
    /// A view that can compare cards with the question by meaning, and how many cards it cannot.
    pub(super) fn view_for(
        &self,
        question: &str,
        as_of: Option<Date>,
    ) -> Result<(ReadView<'_>, Option<usize>)> {
        check_question(question)?;
        self.catch_up_on_vectors()?;
        let mut view = if as_of.is_some() { ReadView::new(self, as_of)? } else { self.view_with_pulled()? };
        let not_embedded = view.embed_question(question)?;
        Ok((view, (not_embedded > 0).then_some(not_embedded)))
    }
}

pub(super) fn check_question(question: &str) -> Result<()> {
    if question.trim().is_empty() {
        return Err(Error::invalid(
            "the question is empty; ask something, such as \"which database do we use?\"",
        ));
    }
    if question.len() > limits::QUESTION_BYTES {
        return Err(Error::invalid(format!(
            "the question is longer than {} bytes; shorten it",
            limits::QUESTION_BYTES
        )));
    }
    Ok(())
}
