//! Word lists that are hashed at compile time, so that a fresh process pays nothing for them.

/// Words separated by white space, in groups that each end at a `;`. A word that is listed twice belongs to
/// its first group. `SLOTS` must be at least twice the number of words, or compilation fails.
pub(crate) struct WordTable<const SLOTS: usize> {
    text: &'static str,
    slots: [Slot; SLOTS],
}

/// Offsets rather than references, which the loader would have to relocate at every start.
#[derive(Clone, Copy)]
struct Span {
    start: u16,
    end: u16,
}

#[derive(Clone, Copy)]
struct Slot {
    word: Span,
    head: Span,
}

const NOWHERE: Span = Span { start: 0, end: 0 };

impl<const SLOTS: usize> WordTable<SLOTS> {
    pub(crate) const fn new(text: &'static str) -> Self {
        let bytes = text.as_bytes();
        assert!(bytes.len() <= u16::MAX as usize, "the word list is too long");
        let mut slots = [Slot { word: NOWHERE, head: NOWHERE }; SLOTS];
        let (mut at, mut count, mut head) = (0, 0, NOWHERE);
        while at < bytes.len() {
            let start = at;
            while at < bytes.len() && !bytes[at].is_ascii_whitespace() && bytes[at] != b';' {
                at += 1;
            }
            if at > start {
                count += 1;
                assert!(count * 2 <= SLOTS, "the word list needs more slots");
                let word = Span { start: start as u16, end: at as u16 };
                if head.end == 0 {
                    head = word;
                }
                let mut slot = hash(bytes.split_at(at).0.split_at(start).1) % SLOTS;
                while slots[slot].word.end != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = Slot { word, head };
            }
            if at < bytes.len() && bytes[at] == b';' {
                head = NOWHERE;
            }
            at += 1;
        }
        Self { text, slots }
    }

    /// The first word of the group that holds `word`.
    pub(crate) fn head(&self, word: &str) -> Option<&'static str> {
        let read = |span: Span| self.text.get(usize::from(span.start)..usize::from(span.end));
        let first = hash(word.as_bytes()) % SLOTS;
        (first..first + SLOTS)
            .map(|slot| self.slots[slot % SLOTS])
            .take_while(|slot| slot.word.end != 0)
            .find(|slot| read(slot.word) == Some(word))
            .and_then(|slot| read(slot.head))
    }

    pub(crate) fn contains(&self, word: &str) -> bool {
        self.head(word).is_some()
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = &'static str> {
        self.text.split(';')
    }
}

/// FNV-1a. The tables are fixed, so input cannot lengthen a probe.
const fn hash(mut bytes: &[u8]) -> usize {
    let mut hash: u32 = 0x811c_9dc5;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        bytes = rest;
    }
    (hash ^ (hash >> 16)) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_leads_to_the_head_of_its_first_group() {
        let table = WordTable::<16>::new("pay paid;\n go went paid");
        let heads = ["pay", "paid", "went", "wen", ""].map(|word| table.head(word));
        assert_eq!(heads, [Some("pay"), Some("pay"), Some("go"), None, None]);
    }
}
