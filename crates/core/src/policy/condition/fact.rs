//! The members of `card` and `actor`, and `action`.

use super::value::{Type, Value};
use crate::policy::Situation;
use crate::policy::situation::{ACTIONS, DOORS};
use crate::text::fold;
use crate::{Authority, Kind, State};

#[derive(Debug)]
pub(super) struct Fact {
    pub name: &'static str,
    pub domain: Domain,
    pub read: Read,
}

type Read = for<'a> fn(&Situation<'a>) -> Value<'a>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Domain {
    Words(&'static [&'static str]),
    Number,
    /// Of any length.
    Prose,
    Name,
    /// Folded, or writing to `Price/x` would get round a rule on `price/x`, which is the same topic.
    Topic,
}

const fn fact(name: &'static str, domain: Domain, read: Read) -> Fact {
    Fact { name, domain, read }
}

pub(super) const FACTS: &[Fact] = &[
    fact("action", Domain::Words(ACTIONS), |s| s.action.into()),
    fact("actor.authority", Domain::Words(Authority::WORDS), |s| s.actor.authority.as_str().into()),
    fact("actor.door", Domain::Words(DOORS), |s| s.actor.door.into()),
    fact("actor.member", Domain::Name, |s| s.actor.member.into()),
    fact("card.kind", Domain::Words(Kind::WORDS), |s| s.card.kind.as_str().into()),
    fact("card.state", Domain::Words(State::WORDS), |s| s.card.state.as_str().into()),
    fact("card.authority", Domain::Words(Authority::WORDS), |s| s.card.authority.as_str().into()),
    fact("card.priority", Domain::Number, |s| Value::Int(s.card.priority)),
    fact("card.topic", Domain::Topic, |s| Value::Text(fold(s.card.topic).into())),
    fact("card.title", Domain::Prose, |s| s.card.title.into()),
    fact("card.text", Domain::Prose, |s| s.card.text.into()),
    fact("card.rationale", Domain::Prose, |s| s.card.rationale.into()),
    fact("card.evidence", Domain::Number, |s| s.card.evidence.into()),
];

impl Fact {
    pub fn kind(&self) -> Type {
        if self.domain == Domain::Number { Type::Number } else { Type::Text }
    }
}
