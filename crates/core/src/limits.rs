//! The most that one card may hold. Each is far above real use, and is checked before any work.

pub const TEXT_BYTES: usize = 8 << 20;
/// A reason, a rationale, a passage or a text field.
pub const PROSE_BYTES: usize = 64 << 10;
/// A topic, a title, a key, a path, a glob or a field's name.
pub const NAME_BYTES: usize = 4 << 10;
/// Fields, links, evidence, scopes or alternatives on one card, each.
pub const ITEMS: usize = 1_000;
/// All of a request but its text.
pub const DETAIL_BYTES: usize = 1 << 20;
pub const PRIORITY: i64 = 1_000_000_000;
pub const QUESTION_BYTES: usize = 64 << 10;
/// Agents' proposals that may wait against one card.
pub const PROPOSALS_PER_CARD: usize = 20;
