//! Turns notes or a chat log into proposed cards, each anchored to the lines that it quotes.

mod plain;
mod quoted;

use std::collections::BTreeSet;
use std::path::Path;

use memcourt_core::{Action, Actor, Body, CardView, Cards, Door, Draft, Kind, Lookup, Proposal, State, text};
use memcourt_service::{Result, Service, Submit, evidence, keys};
use serde::Serialize;

use crate::Model;
use crate::reply::redacted;

/// More than a person would review at one sitting. Running again brings the next ones.
const MOST_PROPOSED: usize = 200;

/// A file's text, with LF line ends.
pub struct Notes<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

/// Something worth remembering, and where the file says it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Found {
    pub text: String,
    pub kind: Kind,
    pub topic: Option<String>,
    pub why: Option<String>,
    pub quote: String,
    /// The first and last line of the quote, counted from 1.
    pub lines: [usize; 2],
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    pub text: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Extraction {
    /// The model that read the file. `None`: only plainly worded decisions were looked for.
    pub model: Option<String>,
    pub found: Vec<Found>,
    /// The cards that now wait for review.
    pub proposed: Vec<CardView>,
    /// How many of the findings were on record already.
    pub known: usize,
    pub dropped: Vec<Dropped>,
    pub warnings: Vec<String>,
}

impl Notes<'_> {
    /// How many requests it takes a model to read the notes.
    pub fn requests(&self) -> usize {
        quoted::parts(&redacted(self.text)).len()
    }

    /// Finds what is worth remembering. Nothing is written.
    pub fn read(&self, model: Option<&Model>) -> Result<Extraction> {
        let mut extraction = Extraction { model: model.map(Model::describe), ..Extraction::default() };
        let mut found = match model {
            Some(model) => quoted::find(self.text, model, &mut extraction.dropped)?,
            None => plain::find(self.text),
        };
        for each in &mut found {
            let words =
                [&mut each.text, &mut each.quote].into_iter().chain(&mut each.topic).chain(&mut each.why);
            words.for_each(|words| *words = redacted(words));
        }
        let mut seen = BTreeSet::new();
        found.retain(|each| seen.insert(text::fold(&each.text)));
        Ok(Extraction { found, ..extraction })
    }

    /// Puts what was found before the guard, as proposals at an agent's authority.
    pub fn propose(&self, service: &Service, extraction: &mut Extraction) -> Result<()> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let (mut is_uncited, mut submitted) = (false, 0);
        for (index, found) in extraction.found.iter().enumerate() {
            let mut body = Body::new(found.text.clone());
            // Whatever became of it: what a person has rejected is not proposed again.
            if !service.view()?.find(&Lookup::Wording(body.wording()), State::ALL, 1)?.is_empty() {
                extraction.known += 1;
                continue;
            }
            if submitted == MOST_PROPOSED {
                let left = extraction.found.len() - index;
                let warning = format!(
                    "Stopped at {MOST_PROPOSED} proposals, with {left} to go; review them, and run this again."
                );
                extraction.warnings.push(warning);
                break;
            }
            submitted += 1;
            let [from, to] = found.lines;
            let citation = format!("{}:{from}-{to}", self.path.display());
            body.evidence.extend(service.root().and_then(|root| evidence::cite(root, &citation).ok()));
            is_uncited |= body.evidence.is_empty();
            body.source =
                Some(if body.evidence.is_empty() { format!("{name}:{from}-{to}") } else { name.to_string() });
            (body.topic, body.rationale) = (found.topic.clone(), found.why.clone());
            let draft = Draft { kind: found.kind, state: State::Proposed, body, ..Draft::default() };
            let proposal = Proposal::new(keys::nonce()?, Action::Remember { draft }, None);
            let ruling = service.call(&Actor::agent(Door::Hearing), Submit(proposal))?;
            match (ruling.is_accepted(), ruling.record) {
                (true, record) if record.changes.is_empty() => extraction.known += 1,
                (true, _) => extraction.proposed.extend(ruling.card),
                (false, record) => {
                    let reason = record.validation.error.or(record.guard.map(|guard| guard.reason));
                    extraction
                        .dropped
                        .push(Dropped { text: found.text.clone(), reason: reason.unwrap_or_default() });
                }
            }
        }
        if is_uncited {
            extraction.warnings.push(format!(
                "{name} is not a file in the workspace, so the cards name its lines but cannot re-check them."
            ));
        }
        Ok(())
    }
}
