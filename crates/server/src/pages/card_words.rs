//! How a card is put into words.

use askama::filters::Safe;
use jiff::civil::Date;
use memcourt_core::ledger::Act;
use memcourt_core::view::MotionView;
use memcourt_core::{CardView, State};
use memcourt_service::{is_undoing, subject_of};

use super::language::t;
use super::words::{self, Labelled, Pair, clipped};
use super::{card_names, prose};
use crate::carried::address;

const GIST_BYTES: usize = 220;

/// Where a card stands on some day: the class of its badge, and the word on it.
pub type Standing = (&'static str, &'static str);

pub trait Shown {
    fn is(&self, id: &str) -> bool;
    /// What it says, in a line or two.
    fn gist(&self) -> Safe<String>;
    /// The same, where no other card can be named.
    fn plain_gist(&self) -> String;
    fn html(&self) -> Safe<String>;
    fn standing(&self, today: Date) -> Standing;
    fn timeline_address(&self) -> String;
    /// The version on the page, for a form to send back.
    fn seen(&self) -> String;
    /// All else that adopting it would put in force.
    fn particulars(&self) -> Vec<Pair>;
}

impl Shown for CardView {
    fn is(&self, id: &str) -> bool {
        self.id.as_str() == id
    }

    fn gist(&self) -> Safe<String> {
        match self.motion.as_ref().and_then(|motion| Some((request(motion), motion.card?))) {
            Some((request, card)) => card_names::unlinked(&request.replace("{card}", card.as_str())),
            None => Safe(words::escaped(&self.plain_gist())),
        }
    }

    fn plain_gist(&self) -> String {
        match &self.title {
            _ if self.state == State::Forgotten => t("Its words were erased.").into(),
            _ if self.motion.as_ref().is_some_and(|motion| motion.card.is_some()) => t("A request").into(),
            Some(title) if !title.is_empty() && (self.abridged || self.key.is_some()) => {
                clipped(title, GIST_BYTES)
            }
            Some(title) if !title.is_empty() => clipped(self.headline(), GIST_BYTES),
            _ => clipped(&self.text, GIST_BYTES),
        }
    }

    fn html(&self) -> Safe<String> {
        Safe(match &self.motion {
            Some(motion) if motion.card.is_some() => format!("<p>{}</p>", self.gist().0),
            // The importer has taken the markup out of a passage.
            _ => prose::to_html(&self.text, self.key.as_deref().filter(|_| !self.abridged)),
        })
    }

    fn standing(&self, today: Date) -> Standing {
        match self.state {
            State::Current if self.valid_until.is_some_and(|until| until < today) => {
                ("retired", t("Expired"))
            }
            State::Current if self.valid_from.is_some_and(|from| today < from) => {
                ("upcoming", t("Not yet in force"))
            }
            State::Retired if self.motion.is_some() => ("retired", t("Granted")),
            State::Retired if self.state_reason.as_deref().is_some_and(is_undoing) => {
                ("retired", t("Undone"))
            }
            state => (state.as_str(), state.label()),
        }
    }

    fn timeline_address(&self) -> String {
        match &self.topic {
            Some(topic) => address("/subjects/timeline", &[("subject", subject_of(topic))]),
            None => address("/subjects/timeline", &[("card", self.id.as_str())]),
        }
    }

    fn seen(&self) -> String {
        format!("{}:{}", self.id, self.event)
    }

    fn particulars(&self) -> Vec<Pair> {
        let mut pairs = Vec::from_iter(self.fields.iter().map(|(name, value)| Pair::new(name, value)));
        for (name, all) in
            [("scope", &self.scope), ("forbid", &self.forbid), ("forbid_command", &self.forbid_command)]
        {
            pairs.extend(all.iter().map(|each| Pair::new(words::part(name), each)));
        }
        pairs.extend((self.priority != 0).then(|| Pair::new(words::part("priority"), self.priority)));
        if let Some(motion) = &self.motion {
            let mut asked = motion.requested.clone();
            asked.retain(|name, _| {
                name != "text" && (name != "state" || matches!(motion.act, Act::Import | Act::Remember))
            });
            pairs.extend(words::listed(&asked));
        }
        pairs
    }
}

/// With a gap for the card that it is about.
fn request(motion: &MotionView) -> &'static str {
    match motion.act {
        Act::Adopt => t("A request to adopt {card}"),
        Act::Reject => t("A request to reject {card}"),
        Act::Reopen => t("A request to reopen {card}"),
        Act::Retire => t("A request to retire {card}"),
        Act::Forget => t("A request to forget {card}"),
        Act::Affirm => t("A request to affirm {card}"),
        Act::Link | Act::Unlink => t("A request to change the links of {card}"),
        _ => t("A request to correct {card}"),
    }
}
