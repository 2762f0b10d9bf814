//! What the rules ask about the sense of a text. `memcourt-search` answers.

/// Its answers follow from the words alone, and never from a model, because signed rulings depend on them.
pub trait Language {
    /// Keys for what a statement is about. Two that could contradict each other share one.
    fn subjects(&self, statement: &str) -> Vec<String>;

    /// Whether two statements plainly cannot both hold.
    fn contradicts(&self, a: &str, b: &str) -> bool;

    /// Whether `new` says nothing that `old` does not.
    fn restates(&self, new: &str, old: &str) -> bool;

    /// Whether `text` puts `idea` forward.
    fn advocates(&self, text: &str, idea: &str) -> bool;

    /// What a word in lower case has in common with its other forms.
    fn stem(&self, word: &str) -> String;
}
