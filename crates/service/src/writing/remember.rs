//! Requests as people and agents word them, with cards by name and evidence by path, and how
//! they become proposals.

use std::path::Path;

use jiff::civil::Date;
use memcourt_core::card::Handoff;
use memcourt_core::{
    Action, Actor, Authority, Body, Cards, Draft, Evidence, Fields, Kind, Link, LinkType, Lookup, Patch,
    State, limits,
};
use serde::Deserialize;

use crate::{Error, ReadView, Result, Ruling, Service, evidence};

/// Something to remember. Only `text` is needed.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NewCard {
    pub text: String,
    pub title: Option<String>,
    pub topic: Option<String>,
    pub kind: Kind,
    pub why: Option<String>,
    pub fields: Fields,
    /// A claim, which the door caps.
    pub authority: Option<Authority>,
    pub priority: i64,
    pub state: State,
    /// Supersede whatever is current on the topic.
    pub replace: bool,
    pub supersedes: Vec<String>,
    pub amends: Vec<String>,
    pub governed_by: Vec<String>,
    pub alternative_to: Vec<String>,
    pub derived_from: Vec<String>,
    /// `PATH` or `PATH:FROM-TO`, absolute or relative to the workspace.
    pub evidence: Vec<String>,
    pub scope: Vec<String>,
    pub source: Option<String>,
    /// When it was decided, if not today.
    pub date: Option<Date>,
    pub valid_from: Option<Date>,
    pub valid_until: Option<Date>,
}

impl NewCard {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// A correction to a card. What it leaves out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Amendment {
    pub text: Option<String>,
    pub title: Option<String>,
    pub topic: Option<String>,
    pub rationale: Option<String>,
    pub priority: Option<i64>,
    pub fields: Fields,
    /// Fields to remove.
    pub unset: Vec<String>,
    /// Replaces all of the card's evidence.
    pub evidence: Option<Vec<String>>,
    /// Replaces the card's scope.
    pub scope: Option<Vec<String>>,
    pub valid_from: Option<Date>,
    pub valid_until: Option<Date>,
}

impl Service {
    pub fn remember(&self, actor: &Actor, new: NewCard) -> Result<Ruling> {
        self.submit(actor, self.propose(Action::Remember { draft: self.draft(new)? }, None)?)
    }

    /// Records a handoff or checkpoint, which supersedes the same session's earlier one.
    pub fn hand_off(&self, actor: &Actor, new: NewCard, handoff: Handoff) -> Result<Ruling> {
        self.submit(actor, self.propose(self.handing_off(actor, new, handoff)?, None)?)
    }

    /// The action of [`Service::hand_off`].
    pub fn handing_off(&self, actor: &Actor, new: NewCard, handoff: Handoff) -> Result<Action> {
        let mut draft = self.draft(NewCard { kind: Kind::Handoff, ..new })?;
        if let Some(session) = &handoff.session {
            let earlier =
                self.view()?.load(&Lookup::Session(session.clone()), &[State::Current], limits::ITEMS)?;
            let replaceable = earlier.iter().filter(|card| card.standing <= actor.authority());
            draft.links.extend(replaceable.map(|card| Link { to: card.id, kind: LinkType::Supersedes }));
        }
        draft.body.handoff = Some(handoff);
        Ok(Action::Remember { draft })
    }

    pub fn amend(&self, actor: &Actor, card: &str, amendment: Amendment, why: &str) -> Result<Ruling> {
        let patch = self.patch(amendment)?;
        self.act(actor, card, |card| Action::Amend { card, patch }, why)
    }

    /// Adds links from `card` to each of `others`, or with `remove` takes them away.
    pub fn link(
        &self,
        actor: &Actor,
        card: &str,
        kind: LinkType,
        others: &[String],
        remove: bool,
        why: &str,
    ) -> Result<Ruling> {
        self.submit(actor, self.propose(self.linking(card, kind, others, remove)?, Some(why))?)
    }

    /// The action of [`Service::link`].
    pub fn linking(&self, card: &str, kind: LinkType, others: &[String], remove: bool) -> Result<Action> {
        let view = self.view()?;
        let (links, card) = (view.links(kind, others)?, view.identify_subject(card)?);
        Ok(if remove { Action::Unlink { card, links } } else { Action::Link { card, links } })
    }

    /// Finds the cards that `new` names, and hashes its evidence.
    pub fn draft(&self, new: NewCard) -> Result<Draft> {
        let named = [
            (LinkType::Supersedes, &new.supersedes),
            (LinkType::Amends, &new.amends),
            (LinkType::GovernedBy, &new.governed_by),
            (LinkType::AlternativeTo, &new.alternative_to),
            (LinkType::DerivedFrom, &new.derived_from),
        ];
        let mut links = Vec::new();
        for (kind, names) in named.into_iter().filter(|(_, names)| !names.is_empty()) {
            links.extend(self.view()?.links(kind, names)?);
        }
        if let Some(topic) = new.topic.as_deref().filter(|_| new.replace && links.is_empty()) {
            self.view()?.refuse_mistyped_topic(topic.trim())?;
        }
        let body = Body {
            title: trimmed(new.title),
            topic: new.topic.map(|topic| topic.trim().to_owned()),
            rationale: trimmed(new.why),
            fields: new.fields,
            evidence: self.cite(&new.evidence)?,
            scope: checked_scope(new.scope)?,
            source: trimmed(new.source),
            date: new.date,
            valid_from: new.valid_from,
            valid_until: new.valid_until,
            git: self.workspace().and_then(crate::Workspace::git_position),
            ..Body::new(new.text)
        };
        Ok(Draft {
            kind: new.kind,
            state: new.state,
            authority: new.authority,
            priority: new.priority,
            links,
            replace: new.replace,
            body,
        })
    }

    /// Hashes an amendment's evidence, and checks its scope.
    pub fn patch(&self, amendment: Amendment) -> Result<Patch> {
        let Amendment {
            text,
            title,
            topic,
            rationale,
            priority,
            fields,
            unset,
            evidence,
            scope,
            valid_from,
            valid_until,
        } = amendment;
        let (evidence, scope) =
            (evidence.map(|cited| self.cite(&cited)).transpose()?, scope.map(checked_scope).transpose()?);
        Ok(Patch {
            text,
            title,
            topic,
            rationale,
            priority,
            fields,
            unset,
            evidence,
            scope,
            valid_from,
            valid_until,
        })
    }

    pub(crate) fn cite(&self, citations: &[String]) -> Result<Vec<Evidence>> {
        at_most(citations, "files")?
            .iter()
            .map(|citation| evidence::cite(self.evidence_root()?, citation))
            .collect()
    }

    pub(crate) fn evidence_root(&self) -> Result<&Path> {
        self.root().ok_or_else(|| {
            Error::invalid("this memory has no folder, so it cannot cite files; leave the evidence out")
        })
    }
}

impl ReadView<'_> {
    fn links(&self, kind: LinkType, names: &[String]) -> Result<Vec<Link>> {
        at_most(names, "cards")?.iter().map(|name| Ok(Link { to: self.identify(name)?, kind })).collect()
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

fn checked_scope(scope: Vec<String>) -> Result<Vec<String>> {
    for glob in at_most(&scope, "globs")?.iter().filter(|glob| glob.len() <= limits::NAME_BYTES) {
        globset::Glob::new(glob).map_err(|error| {
            Error::invalid(format!(
                "the scope `{glob}` is not a glob: {}; try one like src/**/*.rs",
                error.kind()
            ))
        })?;
    }
    Ok(scope)
}
