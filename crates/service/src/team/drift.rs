//! Drift for a server that has no files: laptops report what they find, as hashes.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use memcourt_core::lookup::MAIN_BRANCHES;
use memcourt_core::view::{EvidenceStatus, EvidenceView, ViewContext};
use memcourt_core::{Actor, Cards, Digest, Door, Evidence, GroupId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ureq::http::Method;

use super::Remote;
use super::client::BRIEF;
use crate::{CheckEvidence, Error, Result};

const MOST_CARDS: usize = 200;
const MOST_CITATIONS: usize = 1_000;

/// Say which citations have drifted on a laptop, in place of its last report
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DriftReport {
    /// The laptop's own ID for its replica
    pub seat: GroupId,
    pub drifted: Vec<DriftedCitation>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DriftedCitation {
    /// The SHA-256 of the cited hash and the path
    pub citation: Digest,
    pub status: EvidenceStatus,
}

impl DriftReport {
    pub fn checked(&self) -> Result<&[DriftedCitation]> {
        let is_usable =
            self.drifted.len() <= MOST_CITATIONS && self.drifted.iter().all(|each| each.status.is_drift());
        is_usable.then_some(&self.drifted[..]).ok_or_else(|| {
            Error::invalid(format!(
                "report at most {MOST_CITATIONS} citations, and only those that have drifted"
            ))
        })
    }
}

/// What all laptops have reported, shared by a server's connections.
#[derive(Clone, Default)]
pub struct ReportedDrift(Arc<RwLock<HashMap<Digest, EvidenceStatus>>>);

impl ReportedDrift {
    pub fn replace(&self, reported: HashMap<Digest, EvidenceStatus>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = reported;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.read().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Silence says nothing about whether a file has changed, so what nobody reports stays unchecked.
    pub(crate) fn check(&self, cited: &Evidence) -> EvidenceView {
        let mut view = EvidenceView::from(cited);
        view.status = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&citation(cited)).copied();
        view
    }
}

fn citation(cited: &Evidence) -> Digest {
    Digest::of(&[&cited.sha256.0, cited.path.as_bytes()])
}

impl Remote<'_> {
    /// Work on a branch is not yet the team's, and a checkout that never held what was cited is only behind. Neither is
    /// reported.
    pub fn report_drift(&self) -> Result<()> {
        let (service, person) = (self.service, Actor::person(Door::Library));
        let Some(workspace) = service.workspace().filter(|_| self.capped(&person).is_person()) else {
            return Ok(());
        };
        let is_on_main =
            workspace.git_branch().is_some_and(|branch| MAIN_BRANCHES.contains(&branch.as_str()));
        if workspace.repository().is_some() && !is_on_main {
            return Ok(());
        }
        let stale = service.call(&person, CheckEvidence { cursor: None, limit: Some(MOST_CARDS) })?.drifted;
        let (view, mut drifted) = (service.view()?, Vec::new());
        for shown in stale {
            let card = view.require(shown.id)?;
            for (cited, now) in card.body.evidence.iter().zip(view.evidence(&card)) {
                let status = now.status.filter(|status| status.is_drift() && service.once_held(&card, cited));
                drifted.extend(status.map(|status| DriftedCitation { citation: citation(cited), status }));
            }
        }
        drop(view);
        drifted.truncate(MOST_CITATIONS);
        let report = DriftReport { seat: workspace.id(), drifted };
        self.client().send::<serde_json::Value>(Method::PUT, "drift", &report, BRIEF).map(drop)
    }
}
