//! The closed sets of words. Each mirrors an internal enum, so a change there fails to compile here.

macro_rules! mirror {
    ($(#[$meta:meta])* $name:ident = $inner:ty { $($(#[$doc:meta])* $variant:ident,)+ }) => {
        $(#[$meta])*
        ///
        /// It is displayed as the command's JSON spells it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            pub(crate) fn of(inner: $inner) -> Self {
                match inner {
                    $(<$inner>::$variant => Self::$variant,)+
                }
            }

            pub(crate) fn inner(self) -> $inner {
                match self {
                    $(Self::$variant => <$inner>::$variant,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.inner().fmt(f)
            }
        }
    };
}

mirror! {
    /// What sort of thing a card remembers.
    Kind = memcourt_core::Kind {
        /// A choice. A topic has one current decision or fact at a time.
        Decision,
        /// A rule that decisions follow from.
        Principle,
        /// Something that is so. It competes on its topic as a decision does.
        Fact,
        /// A failure and what it taught.
        Lesson,
        /// Where a piece of work was left.
        Handoff,
        /// Anything else.
        Note,
    }
}

mirror! {
    /// Where a card stands.
    State = memcourt_core::State {
        /// In force. No other card is ever given as an answer.
        Current,
        /// Waiting for a person to adopt or reject it.
        Proposed,
        /// Reopened, and waiting to be adopted or rejected again.
        Reconsidering,
        /// Ruled out.
        Rejected,
        /// Replaced by another card.
        Superseded,
        /// Ended with no successor.
        Retired,
        /// Its content has been erased.
        Forgotten,
    }
}

mirror! {
    /// On whose word a card stands, from lowest to highest.
    Authority = memcourt_core::Authority {
        /// A model wrote it, and no person has confirmed it.
        Agent,
        /// A digest of other sources.
        Summary,
        /// A maintained master text.
        Document,
        /// A person's own decision, or an original decision log.
        Primary,
    }
}

mirror! {
    /// What the guard ruled on a request.
    Verdict = memcourt_core::Verdict {
        /// Applied as requested.
        Commit,
        /// Applied in a changed form, such as a proposal in place of a decision.
        Repair,
        /// Nothing changed.
        Reject,
        /// The request was dropped, and the fields that the policy names were unset.
        Forget,
    }
}

mirror! {
    /// Whether a question has an answer, or why it has none.
    Status = memcourt_core::resolve::Status {
        /// Current cards answer it.
        Answered,
        /// What was asked about is on record, but rejected, retired, expired or only proposed.
        NotCurrent,
        /// Cards of equal standing disagree.
        Conflict,
        /// Nothing on record answers it.
        Unknown,
    }
}

mirror! {
    /// How one card relates to another.
    LinkType = memcourt_core::LinkType {
        /// It replaces the other.
        Supersedes,
        /// It replaces a part of the other, which stays current.
        Amends,
        /// It follows from the other, which is a principle.
        GovernedBy,
        /// It is another answer to the same question.
        AlternativeTo,
        /// It was drawn from the other, and goes stale with it.
        DerivedFrom,
        /// The two cannot both hold.
        ConflictsWith,
/// Both hold, however alike they look.
Compatible,
    }
}
