//! Says that a stale card still holds.

use super::submit::proposal;
use memcourt_core::view::{EvidenceView, stale_among};
use memcourt_core::{Action, Actor, Card, CardView, Cards, Evidence, Link, LinkType, NextStep, Nonce};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{CardRequest, Error, ErrorKind, ReadView, Result, Ruling, Seen, Service, Shown, evidence};

const LINES_SHOWN: usize = 12;

/// Say that a stale card still holds
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Affirm {
    /// A card's ID
    pub card: String,
    pub why: String,
    /// What bears it out now, as PATH or PATH:FROM-TO, if its cited lines are gone
    #[serde(default)]
    pub evidence: Vec<String>,
    /// The card's `drift` as you read it. If its files have changed again, the write is not applied.
    pub drift: Option<String>,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    #[serde(default)]
    pub saw: Seen,
}

impl Affirm {
    pub fn action(&self, service: &Service) -> Result<Action> {
        match self.evidence.as_slice() {
            [] => service.affirmation(&self.card, self.drift.as_deref()),
            citations => service.affirmation_citing(&self.card, citations),
        }
    }
}

impl CardRequest for Affirm {
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling> {
        service.submit(actor, proposal(id, self.action(service)?, Some(self.why), self.saw))
    }
}

impl Service {
    fn affirmation_citing(&self, card: &str, citations: &[String]) -> Result<Action> {
        let card = self.view().and_then(|view| Ok(view.require(view.identify(card)?)?))?;
        let checked = self.view().and_then(|view| Ok(CardView::brief(&card, &view)?))?;
        refuse_changed_record(&card, &checked)?;
        Ok(Action::Affirm { card: card.id, evidence: self.cite(citations)? })
    }

    /// The action that cites a card's evidence afresh, if that is still as `saw_drift` or the terminal showed it. A
    /// card that is stale only through what it was derived from is parted from the sources that no longer stand.
    fn affirmation(&self, card: &str, saw_drift: Option<&str>) -> Result<Action> {
        let id = self.view()?.identify(card)?;
        let shown = self.last_shown(Shown::Drift(id))?;
        let view = self.view()?;
        let card = view.require(id)?;
        let checked = CardView::brief(&card, &view)?;
        if checked.stale && checked.drift.is_none() {
            return Ok(Action::Unlink { card: card.id, links: fallen_sources(&card, &view)? });
        }
        refuse_changed_record(&card, &checked)?;
        if self.root().is_none() && checked.stale {
            return Err(Error::invalid(
                "this server has no files; affirm the card on a laptop that has the change",
            ));
        }
        let next = |error: Error| error.then(NextStep::AffirmWithEvidence { card: card.id });
        let cited = card.body.evidence.iter().zip(&checked.evidence).map(|(cited, now)| {
            evidence::cite_again(self.evidence_root()?, &Evidence { path: now.path.clone(), ..cited.clone() })
        });
        let evidence = cited.collect::<Result<Vec<_>>>().map_err(next)?;
        let is_as_checked = evidence
            .iter()
            .zip(&checked.evidence)
            .all(|(cited, checked)| cited.sha256 == checked.now_sha256.unwrap_or(checked.sha256));
        let saw = saw_drift.or(shown.as_deref()).filter(|_| checked.drift.is_some());
        if !is_as_checked || saw.is_some_and(|saw| Some(saw) != checked.drift.as_deref()) {
            self.note_shown([&checked]);
            return Err(self.changed_again(&checked));
        }
        Ok(Action::Affirm { card: card.id, evidence })
    }

    fn changed_again(&self, card: &CardView) -> Error {
        let now = card.evidence.iter().filter(|cited| cited.has_drifted()).map(|cited| {
            match cited.lines.and_then(|_| self.cited_lines(cited, LINES_SHOWN)) {
                Some(lines) => format!("{} now reads:\n{lines}", cited.citation()),
                None => format!("{} is different.", cited.citation()),
            }
        });
        let (id, now) = (card.id, now.collect::<Vec<_>>().join("\n"));
        Error::new(
            ErrorKind::Outdated,
            format!(
                "what card {id} cites has changed since it was shown, so it was not affirmed. If it still holds, affirm it again.\n{now}"
            ),
        )
    }
}

/// An imported card is its file's words. Affirming would pass the old words off as the new file's.
fn refuse_changed_record(card: &Card, checked: &CardView) -> Result<()> {
    let is_own_file = |cited: &&EvidenceView| {
        cited.status == Some(memcourt_core::view::EvidenceStatus::Changed)
            && card.body.is_from_its_first_evidence()
    };
    match checked.evidence.first().filter(is_own_file) {
        Some(EvidenceView { path, .. }) => Err(Error::invalid(format!(
            "card {} holds what {path} used to say, so it cannot be affirmed. Retire it if it no longer holds",
            card.id
        )).then(NextStep::Import { path: path.clone() })),
        None => Ok(()),
    }
}

fn fallen_sources(card: &Card, view: &ReadView) -> Result<Vec<Link>> {
    let mut fallen = Vec::new();
    for to in card.linked(LinkType::DerivedFrom) {
        fallen.extend(stale_among(vec![to], view)?.map(|_| Link { to, kind: LinkType::DerivedFrom }));
    }
    Ok(fallen)
}
