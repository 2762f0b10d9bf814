//! How the guard and the resolver read stored cards, without knowing where they are kept.

use crate::{
    Authority, Card, CardId, Digest, ErrorKind, GroupId, Kind, Language, LinkType, Message, State, text,
};

/// Why stored cards could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// What is stored differs from what was signed.
    #[error("{0}")]
    Damaged(String),
    /// The store's own error, on its way through.
    #[error("{1}")]
    Failed(ErrorKind, Message),
}

pub type Read<T> = Result<T, ReadError>;

/// What people wrote is searched apart from what agents wrote, so that no number of agents'
/// cards can change how a person's cards rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Confirmed,
    Unconfirmed,
}

impl Tier {
    pub const ALL: [Self; 2] = [Self::Confirmed, Self::Unconfirmed];

    pub fn of(card: &Card) -> Self {
        // A person's ruling against an agent's idea is the person's word, also while they reconsider it.
        let word = if card.state.is_closed() || card.state == State::Reconsidering {
            card.standing
        } else {
            card.authority
        };
        if word == Authority::Agent { Self::Unconfirmed } else { Self::Confirmed }
    }
}

/// A property by which cards can be found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lookup {
    /// A topic's [`text::skeleton`], so look-alike topics are found with it.
    Topic(String),
    /// One of [`Language::subjects`].
    Subject(String),
    /// A [`crate::Body::wording`].
    Wording(String),
    Key(String),
    /// A [`crate::Body::number`].
    Number(i64),
    Session(String),
    Import(GroupId),
    /// The hash of the file that a record was imported from, by which a renamed file is known.
    Anchor(Digest),
    /// What a confirmed record's source said when it was last imported.
    Source(Digest),
    LinksTo(LinkType, CardId),
    /// The card whose topic it took.
    TopicFrom(CardId),
    Fingerprint(Digest),
    Kind(Kind),
    /// A file that it cites.
    Cites(String),
    HasScope,
    /// It has the pattern of a hard rule.
    Forbids,
    /// It rests on a Git branch that is not called as main branches are.
    RestsOnBranch,
    HasEvidence,
    IsDerived,
    /// A decision that is long enough to be a record.
    IsRecord,
    /// It replaces a card from a later day.
    IsScheduled,
    ClaimsConflict,
    Unconfirmed,
}

pub const MAIN_BRANCHES: [&str; 3] = ["main", "master", "trunk"];
const SERIES: [&str; 10] = ["d", "dec", "adr", "pep", "rfc", "rfd", "kep", "dr", "record", "decision"];

impl Lookup {
    pub fn topic(topic: &str) -> Self {
        Self::Topic(text::skeleton(topic))
    }

    /// For a record's name in its series, such as `ADR-0018` or `PEP 8`.
    pub fn numbered(name: &str) -> Option<Self> {
        let digits = name.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let series = name.strip_suffix(digits)?;
        let number: u32 = digits.trim_start_matches([' ', '-', '_', '#']).parse().ok()?;
        SERIES.iter().any(|known| known.eq_ignore_ascii_case(series)).then_some(Self::Number(number.into()))
    }

    /// Every lookup that finds `card`.
    pub fn all_for(card: &Card, language: &dyn Language) -> Vec<Self> {
        let body = &card.body;
        let mut all: Vec<Self> = card.links.iter().map(|link| Self::LinksTo(link.kind, link.to)).collect();
        all.extend(card.fingerprints.iter().copied().map(Self::Fingerprint));
        if card.state == State::Forgotten {
            return all;
        }
        if !card.is_withdrawn() {
            all.extend(body.topic.as_deref().map(Self::topic));
            all.extend(
                card.claim().into_iter().flat_map(|claim| language.subjects(claim)).map(Self::Subject),
            );
            all.extend(body.number().map(Self::Number));
        }
        all.extend((body.key.is_none() || !body.is_record()).then(|| Self::Wording(body.wording())));
        all.extend(body.topic_from.map(|source| Self::TopicFrom(source.card)));
        all.extend(body.key.clone().map(Self::Key));
        all.extend(body.handoff.as_ref().and_then(|handoff| handoff.session.clone()).map(Self::Session));
        all.extend(body.import().map(Self::Import));
        all.extend(body.imported.as_ref().and(body.evidence.first()).map(|file| Self::Anchor(file.sha256)));
        let imported =
            body.imported.as_ref().filter(|_| body.is_record() && card.authority > Authority::Agent);
        all.extend(imported.map(|imported| Self::Source(imported.digest)));
        all.extend(body.evidence.iter().map(|cited| Self::Cites(cited.path.clone())));
        all.push(Self::Kind(card.kind));
        let flags = [
            (Self::Unconfirmed, card.authority == Authority::Agent),
            (Self::IsRecord, card.kind == Kind::Decision && body.is_record()),
            (Self::IsScheduled, crate::schedule::is_scheduled(card)),
            (Self::HasScope, !body.scope.is_empty()),
            (Self::Forbids, body.forbids()),
            (
                Self::RestsOnBranch,
                card.resting_branch().is_some_and(|branch| !MAIN_BRANCHES.contains(&branch)),
            ),
            (Self::HasEvidence, !body.evidence.is_empty()),
            (Self::IsDerived, card.linked(LinkType::DerivedFrom).next().is_some()),
            (Self::ClaimsConflict, card.linked(LinkType::ConflictsWith).next().is_some()),
        ];
        all.extend(flags.into_iter().filter(|(_, applies)| *applies).map(|(flag, _)| flag));
        all
    }
}

impl Card {
    /// Its text, if it is of a kind that another card could contradict.
    pub fn claim(&self) -> Option<&str> {
        let is_claim = (self.kind.competes() || self.kind == Kind::Principle) && self.body.motion.is_none();
        is_claim.then_some(&self.body.text)
    }
}

/// Stands for "all of them" in [`Cards::find`].
pub const NO_LIMIT: usize = usize::MAX;

/// Read access to one memory's cards.
pub trait Cards {
    /// The card, checked against the signed event that last changed it.
    fn card(&self, id: CardId) -> Read<Option<Card>>;

    /// The newest `limit` cards that `lookup` finds in any of `states`: all the confirmed ones
    /// before any unconfirmed, so that agents cannot crowd a person's card out.
    fn find(&self, lookup: &Lookup, states: &[State], limit: usize) -> Read<Vec<CardId>>;

    /// The cards of one tier that share the most words with `text`, best first.
    fn resembling(&self, text: &str, tier: Tier, limit: usize) -> Read<Vec<CardId>>;

    fn language(&self) -> &dyn Language;

    /// The tombstone of a card that had this wording, or this name in its source.
    fn forgotten_as(&self, _wording_or_name: &str) -> Read<Option<CardId>> {
        Ok(None)
    }

    /// A card that a link or an index names, and so must exist.
    fn require(&self, id: CardId) -> Read<Card> {
        self.card(id)?.ok_or_else(|| ReadError::Damaged(format!("card {id} is referred to, but is missing")))
    }

    /// [`Cards::find`], loaded.
    fn load(&self, lookup: &Lookup, states: &[State], limit: usize) -> Read<Vec<Card>> {
        self.find(lookup, states, limit)?.into_iter().map(|id| self.require(id)).collect()
    }

    /// The cards in `states` that are linked with `card` by `kind`, from either end.
    fn neighbours(&self, card: &Card, kind: LinkType, states: &[State], limit: usize) -> Read<Vec<Card>> {
        let mut found = self.load(&Lookup::LinksTo(kind, card.id), states, limit)?;
        for id in card.linked(kind) {
            found.extend(self.card(id)?.filter(|other| states.contains(&other.state)));
        }
        Ok(found)
    }
}
