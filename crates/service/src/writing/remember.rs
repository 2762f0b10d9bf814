//! Records a new card. A request names cards as people do and evidence by path, and here becomes a proposal.

use std::path::Path;

use jiff::civil::Date;
use memcourt_core::card::Handoff;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{
    Action, Actor, Authority, Body, Cards, Draft, Evidence, Fields, Kind, Link, LinkType, Lookup, Nonce,
    Proposal, State, limits, rivalry, schema,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::submit::proposal;
use crate::{CardRequest, Error, ReadView, Result, Ruling, Seen, Service, evidence, scopes};

/// Remember something
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["text"]))]
pub struct Remember {
    /// One statement that stands alone
    pub text: String,
    pub title: Option<String>,
    /// The question it settles, such as api/timeout
    pub topic: Option<String>,
    /// By default a decision, or a principle if it supersedes one
    pub kind: Option<Kind>,
    pub why: Option<String>,
    /// Named numbers, booleans or text
    pub fields: Fields,
    /// A claim, which the entry point caps.
    pub authority: Option<Authority>,
    pub priority: i64,
    #[schemars(extend("enum" = ["current", "proposed", "rejected"]))]
    pub state: State,
    /// Supersede whatever is current on the topic.
    pub replace: bool,
    /// IDs of the cards it replaces
    pub supersedes: Vec<String>,
    pub amends: Vec<String>,
    pub governed_by: Vec<String>,
    pub alternative_to: Vec<String>,
    pub derived_from: Vec<String>,
    /// Project files, as PATH or PATH:FROM-TO; hashed now, re-checked at each recall
    pub evidence: Vec<String>,
    /// Globs of the files it governs
    pub scope: Vec<String>,
    /// Regexes that no added line in its scope may match, once a person confirms it
    pub forbid: Vec<String>,
    /// Regexes that no shell command may match, once a person confirms it
    pub forbid_command: Vec<String>,
    /// The user wants it to hold in all their projects
    pub global: bool,
    pub source: Option<String>,
    /// When it was decided, if not today.
    #[schemars(with = "Option<schema::Day>")]
    pub date: Option<Date>,
    #[schemars(with = "Option<schema::Day>")]
    pub valid_from: Option<Date>,
    #[schemars(with = "Option<schema::Day>")]
    pub valid_until: Option<Date>,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    pub saw: Seen,
    /// How many events the ledger had when you last looked. `replace` displaces no card that is newer.
    pub saw_events: Option<u64>,
}

impl Remember {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(super) fn proposal(mut self, service: &Service, id: Nonce) -> Result<Proposal> {
        let mut saw = std::mem::take(&mut self.saw);
        if let Some((topic, events)) = self.topic.as_deref().filter(|_| self.replace).zip(self.saw_events) {
            for card in service.view()?.load(&Lookup::topic(topic), &[State::Current], NO_LIMIT)? {
                if card.version.seq > events {
                    // No event has the default ID, so the guard finds that the card is not as it was seen.
                    saw.entry(card.id).or_default();
                }
            }
        }
        Ok(proposal(id, Action::Remember { draft: self.draft(service)? }, None, saw))
    }

    /// Finds the cards that it names, and hashes its evidence.
    pub fn draft(self, service: &Service) -> Result<Draft> {
        let named = [
            (LinkType::Supersedes, &self.supersedes),
            (LinkType::Amends, &self.amends),
            (LinkType::GovernedBy, &self.governed_by),
            (LinkType::AlternativeTo, &self.alternative_to),
            (LinkType::DerivedFrom, &self.derived_from),
        ];
        let mut links = Vec::new();
        for (kind, names) in named.into_iter().filter(|(_, names)| !names.is_empty()) {
            links.extend(service.view()?.links(kind, names)?);
        }
        if let Some(topic) = self.topic.as_deref().filter(|_| self.replace && links.is_empty()) {
            service.view()?.refuse_mistyped_topic(topic.trim())?;
        }
        let replaced =
            links.iter().find(|link| link.kind == LinkType::Supersedes).filter(|_| self.kind.is_none());
        let replaced =
            replaced.map(|link| Ok::<_, Error>(service.view()?.require(link.to)?.kind)).transpose()?;
        let kind = self.kind.or(replaced.filter(|kind| *kind == Kind::Principle)).unwrap_or_default();
        let body = Body {
            title: trimmed(self.title),
            topic: self.topic.map(|topic| topic.trim().to_owned()),
            rationale: trimmed(self.why),
            fields: self.fields,
            evidence: service.cite(&self.evidence)?,
            scope: service.checked_scope(self.scope)?,
            forbid: self.forbid,
            forbid_command: self.forbid_command,
            source: trimmed(self.source),
            date: self.date,
            valid_from: self.valid_from,
            valid_until: self.valid_until,
            git: service.workspace().and_then(crate::Workspace::git_position),
            ..Body::new(self.text)
        };
        Ok(Draft {
            kind,
            state: self.state,
            authority: self.authority,
            priority: self.priority,
            links,
            replace: self.replace,
            body,
        })
    }
}

impl CardRequest for Remember {
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling> {
        service.models().inspect(|models| models.prepare_to_judge());
        let global = match self.global {
            true => service.ledger_for_global_card(actor)?,
            false => service.require_project().map(|()| None)?,
        };
        let service = global.as_ref().unwrap_or(service);
        service.submit(actor, self.proposal(service, id)?)
    }
}

/// A handoff or a checkpoint, which supersedes the same session's earlier one.
pub struct RecordHandoff {
    pub card: Remember,
    pub handoff: Handoff,
}

impl CardRequest for RecordHandoff {
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling> {
        service.require_project()?;
        let mut draft = Remember { kind: Some(Kind::Handoff), ..self.card }.draft(service)?;
        if let Some(session) = &self.handoff.session {
            let earlier =
                service.view()?.load(&Lookup::Session(session.clone()), &[State::Current], limits::ITEMS)?;
            let replaceable = earlier.iter().filter(|card| card.standing <= actor.authority());
            draft.links.extend(replaceable.map(|card| Link { to: card.id, kind: LinkType::Supersedes }));
        }
        draft.body.handoff = Some(self.handoff);
        service.submit(actor, Proposal::new(id, Action::Remember { draft }, None))
    }
}

impl Service {
    pub(crate) fn cite(&self, citations: &[String]) -> Result<Vec<Evidence>> {
        at_most(citations, "files")?
            .iter()
            .map(|citation| evidence::cite(self.evidence_root()?, citation))
            .collect()
    }

    pub(super) fn checked_scope(&self, scope: Vec<String>) -> Result<Vec<String>> {
        let placed = |glob: &String| match self.workspace() {
            Some(workspace) => scopes::from_the_top(workspace.root(), workspace.folder_within(), glob),
            None => glob.clone(),
        };
        let scope = Vec::from_iter(at_most(&scope, "globs")?.iter().map(placed));
        scopes::check(self.root(), &scope).map(|()| scope)
    }

    pub(crate) fn evidence_root(&self) -> Result<&Path> {
        self.root().ok_or_else(|| {
            Error::invalid("this memory has no folder, so it cannot cite files; leave the evidence out")
        })
    }
}

impl ReadView<'_> {
    pub(super) fn links(&self, kind: LinkType, names: &[String]) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        for name in at_most(names, "cards")? {
            let named = self.identify(name)?;
            // It holds here, and the ledger has it replaced by a card of an unmerged branch, which this replaces too.
            let is_back = kind == LinkType::Supersedes
                && self.unmerged()?.cards.get(&named).is_some_and(|card| card.state == State::Current);
            let heirs = if is_back { rivalry::final_successors(&self.snapshot, named)? } else { Vec::new() };
            links.extend(
                if heirs.is_empty() { vec![named] } else { heirs }.into_iter().map(|to| Link { to, kind }),
            );
        }
        Ok(links)
    }
}

fn at_most<'a>(items: &'a [String], what: &str) -> Result<&'a [String]> {
    match items.len() <= limits::ITEMS {
        true => Ok(items),
        false => {
            Err(Error::invalid(format!("a request may name at most {} {what}; split it", limits::ITEMS)))
        }
    }
}

fn trimmed(words: Option<String>) -> Option<String> {
    words.map(|words| words.trim().to_owned()).filter(|words| !words.is_empty())
}
