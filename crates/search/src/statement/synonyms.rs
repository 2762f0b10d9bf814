//! Different words for one idea.

use std::sync::{LazyLock, OnceLock};

use super::lexicon::look_up;
use crate::terms::{WordTable, base_form, stem};

const MOST_WORDS: usize = 512;

static SYNONYMS: WordTable = WordTable::new(
    "price cost fee charge; deadline due; owner own responsible ownership; lead leader head;
     editor edit; author writer; manager manage boss supervisor supervise; maintainer maintain;
     maximum max limit cap ceiling quota; minimum min; retention retain; expire expiry expiration ttl lifetime valid;
     start begin commence kickoff; end finish; launch release; weight weigh; height tall; width wide; length long;
     capacity seat; salary wage earn; location locate; employer employ; approval approve; plan tier;
     people person attendee guest; employee staff headcount; child kid; customer buyer; vendor supplier;
     buy purchase; delete remove erase; retry reattempt; error failure; bug defect; car vehicle; phone telephone;
     doctor physician gp; mother mom mum; father dad; film movie; photo photograph picture; flat apartment;
     paperback softcover; hardcover hardback; font typeface; color colour; license licence; favorite favourite;
     database db datastore; repository repo; production prod; development dev; environment env;
     configuration config; documentation docs; authentication auth authenticate; app application;
     deploy deployment; indentation indent; retrospective retro; temperature temp; dose dosage; specification spec;
     synchronous synchronously; asynchronous async asynchronously; postgresql postgres; kubernetes k8s;
     mongodb mongo; javascript js; typescript ts; go golang; node nodejs node.js; jpeg jpg; yaml yml; gray grey",
);

/// Other index terms that often mean the same as `term`, which is itself an index term.
pub fn synonyms(term: &str) -> &'static [&'static str] {
    // Stemmed on first use, one word at a time: a process asks about few of them.
    static OTHERS: [OnceLock<Vec<&'static str>>; MOST_WORDS] = [const { OnceLock::new() }; MOST_WORDS];
    static WORDS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let in_group = |group: &'static str| group.split_ascii_whitespace().map(move |word| (group, word));
        SYNONYMS.groups().flat_map(in_group).collect()
    });
    let root = term.strip_suffix('i').unwrap_or(term);
    let found = WORDS.iter().zip(&OTHERS).find(|((_, word), _)| word.starts_with(root) && stem(word) == term);
    found.map_or(&[], |((group, _), others)| {
        others.get_or_init(|| {
            let mut stems: Vec<_> = group.split_ascii_whitespace().map(stem).filter(|s| s != term).collect();
            stems.sort();
            stems.dedup();
            stems.into_iter().map(|stem| &*stem.into_owned().leak()).collect()
        })
    })
}

/// The one word that stands for a lower-case word and its synonyms.
pub(super) fn concept(word: &str) -> &str {
    look_up(&SYNONYMS, word).unwrap_or(base_form(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn synonyms_are_other_index_terms() {
        assert_eq!(synonyms("cost"), ["charg", "fee", "price"]);
        assert_eq!(synonyms("salari"), ["earn", "wage"]);
        assert!(synonyms("pri").is_empty() && synonyms("").is_empty());
    }
}
