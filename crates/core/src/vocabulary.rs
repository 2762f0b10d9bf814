//! The closed sets of words that cards and rulings are described with.

/// A word that is not in the set that it was read as.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{given}` is not a known {what}; use one of: {}", .known.join(", "))]
pub struct UnknownWordError {
    pub what: &'static str,
    pub given: String,
    pub known: &'static [&'static str],
}

/// Declares an enum whose variants are spelled the same in JSON, SQL, messages and flags.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];
            /// Every spelling, in the same order.
            pub const WORDS: &'static [&'static str] = &[$($word),+];

            /// How this variant is spelled.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn schema_id() -> std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($name)).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": Self::WORDS })
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::vocabulary::UnknownWordError;

            fn from_str(given: &str) -> std::result::Result<Self, Self::Err> {
                let spelled = given.trim().replace('-', "_");
                Self::ALL.iter().copied().find(|word| word.as_str().eq_ignore_ascii_case(&spelled)).ok_or_else(|| {
                    $crate::vocabulary::UnknownWordError { what: $what, given: given.to_owned(), known: Self::WORDS }
                })
            }
        }
    };
}

words! {
    /// What sort of thing a card remembers.
    #[derive(Default)]
    Kind, "kind" {
        #[default]
        Decision = "decision",
        Principle = "principle",
        Fact = "fact",
        /// A failure and what it taught.
        Lesson = "lesson",
        Handoff = "handoff",
        Note = "note",
    }
}

impl Kind {
    /// Decisions and facts on one topic exclude each other; the other kinds add up.
    pub fn competes(self) -> bool {
        matches!(self, Self::Decision | Self::Fact)
    }
}

words! {
    /// Where a card stands. Only a `current` card is ever given as an answer.
    #[derive(Default)]
    State, "state" {
        #[default]
        Current = "current",
        Proposed = "proposed",
        /// Reopened, and waiting to be adopted or rejected again.
        Reconsidering = "reconsidering",
        Rejected = "rejected",
        Superseded = "superseded",
        /// Ended with no successor.
        Retired = "retired",
        /// Its content has been erased.
        Forgotten = "forgotten",
    }
}

impl State {
    /// Waiting for a person to adopt or reject it.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Proposed | Self::Reconsidering)
    }

    /// Was on record and has been ruled out, so it must be reopened before it can be adopted.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Rejected | Self::Superseded | Self::Retired)
    }
}

words! {
    /// On whose word a card stands. Ordered from lowest to highest.
    Authority, "authority" {
        /// A model wrote it and no person has confirmed it.
        Agent = "agent",
        Summary = "summary",
        /// A maintained master text.
        Document = "document",
        /// A person's own decision, or an original decision log.
        Primary = "primary",
    }
}

words! {
    /// How one card relates to another.
    LinkType, "link type" {
        Supersedes = "supersedes",
        /// Replaces a part: the older card stays current, and never appears without the newer.
        Amends = "amends",
        GovernedBy = "governed_by",
        AlternativeTo = "alternative_to",
        DerivedFrom = "derived_from",
        ConflictsWith = "conflicts_with",
/// Both hold, however alike they look.
Compatible = "compatible",
    }
}

words! {
    /// What the guard ruled.
    Verdict, "verdict" {
        /// Applied as requested.
        Commit = "COMMIT",
        /// Applied in a changed form.
        Repair = "REPAIR",
        /// Nothing changed.
        Reject = "REJECT",
        /// The request was dropped, and named fields were unset.
        Forget = "FORGET",
    }
}
