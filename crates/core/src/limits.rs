//! The most that Memcourt takes in. Each is far above real use, and is checked before the work that
//! it bounds. `docs/limits.md` states them for users.

// Cards and requests.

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
/// Every read of a branch replays all of it.
pub const BRANCH_REQUESTS: usize = 1_000;
/// Each write in an outbox names those that wait before it.
pub const WAITING_WRITES: usize = 1_000;

// Files.

/// A file that is one record, or one row of a file.
pub const RECORD_BYTES: usize = 8 << 20;
pub const ROWS_FILE_BYTES: u64 = 1 << 30;
/// A table is held whole, since its header and its dates are told from all of it.
pub const TABLE_BYTES: usize = 128 << 20;
pub const TABLE_COLUMNS: usize = 1_000;
pub const UNPACKED_WORKBOOK_BYTES: u64 = 512 << 20;
pub const ARCHIVE_FILES: usize = 200_000;
pub const UNPACKED_ARCHIVE_BYTES: u64 = 512 << 20;
pub const CITED_FILE_BYTES: u64 = 64 << 20;
/// Room for the largest card and its request, with every character escaped.
pub const LEDGER_LINE_BYTES: u64 = 128 << 20;
/// What `extract` reads.
pub const NOTES_BYTES: usize = 2 << 20;
pub const CASE_BYTES: usize = 1 << 20;
pub const AUDIT_BYTES: u64 = 32 << 20;

// Policies.

pub const POLICY_BYTES: usize = 1 << 20;
pub const POLICY_RULES: usize = 200;
pub const POLICY_EXAMPLES: usize = 1_000;
pub const RULE_NAME_CHARS: usize = 80;
pub const RULE_REASON_CHARS: usize = 500;
pub const CONDITION_CHARS: usize = 2_000;
/// Bounds the recursion of the parser, the compiler and the evaluator.
pub const CONDITION_DEPTH: u16 = 32;
pub const COMPILED_PATTERN_BYTES: usize = 2 << 20;
/// Work is counted in bytes read, not in time, so that a ruling is the same on every machine.
pub const EVALUATION_WORK: usize = 1 << 30;

// Doors.

/// Room for the largest card that the court takes.
pub const HTTP_BODY_BYTES: usize = TEXT_BYTES + 2 * DETAIL_BYTES;
/// On a public demo.
pub const VISITOR_BODY_BYTES: usize = 16 << 10;
pub const UPLOAD_BYTES: usize = 256 << 20;
pub const UPLOAD_FILES: usize = 5_000;
/// A payload holds the whole of a file that is being written.
pub const HOOK_PAYLOAD_BYTES: usize = 64 << 20;
/// One message on standard input.
pub const MCP_MESSAGE_BYTES: usize = 64 << 20;
pub const BATCH_LINE_BYTES: usize = 4 << 20;

/// A limit as a message states it, such as "8 MiB".
pub fn size(bytes: impl TryInto<u64>) -> String {
    let bytes = bytes.try_into().unwrap_or(u64::MAX);
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    let (shift, unit) =
        units.into_iter().find(|(shift, _)| bytes % (1 << shift) == 0).unwrap_or((0, "bytes"));
    format!("{} {unit}", bytes >> shift)
}
