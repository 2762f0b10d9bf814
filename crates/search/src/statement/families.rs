//! Words that are alternatives to one another.

use crate::terms::WordTable;

/// Qualities that exclude one another after any verb. Each group starts with its name.
static FAMILIES: WordTable = WordTable::new(
    "/color red green blue yellow orange purple pink black white gray brown navy teal silver gold;
     /theme dark light;
     /indentation tab space;
     /case camelcase snake kebab pascalcase uppercase lowercase;
     /visibility public private;
     /audience internal external;
     /timing synchronous asynchronous;
     /trigger manual manually automatic automatically automated;
     /direction ascending descending;
     /side left right;
     /state stateless stateful;
     /mutability mutable immutable;
     /orientation portrait landscape;
     /finish matte gloss glossy;
     /binding hardcover paperback ebook audiobook;
     /tense past present future;
     /level debug info warn warning error trace;
     /priority low medium high critical;
     /presence remote remotely onsite hybrid;
     /diet vegan vegetarian pescatarian;
     /marital single married divorced;
     /multiplicity double triple;
     /system metric imperial;
     /structure monolith microservice;
     /length concise verbose terse detailed;
     /register formal informal casual;
     /season summer autumn winter;
     /daytime morning afternoon evening night;
     /merge squash rebase",
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Family(&'static str);

impl Family {
    /// `concept` is the form that `synonyms::concept` gives.
    pub(super) fn of(concept: &str) -> Option<Self> {
        FAMILIES.head(concept).or_else(|| FAMILIES.head(concept.strip_suffix('s')?)).map(Self)
    }

    /// The noun for a member: "color".
    pub(super) fn noun(self) -> &'static str {
        self.0.trim_start_matches('/')
    }
}
