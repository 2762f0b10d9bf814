//! The one error type of a memory. Its kind sets the exit status; its message names the next step.

use std::io;
use std::path::Path;

use memcourt_core::ledger::{ChainError, SealError};
use memcourt_core::{ReadError, words};
use rusqlite::ErrorCode;

words! {
    /// What sort of thing went wrong.
    #[non_exhaustive]
    ErrorKind, "error code" {
        /// The request or a file that it names is not usable.
        Invalid = "invalid",
        NotFound = "not_found",
        /// This folder has no memory.
        NoMemory = "no_memory",
        /// Only a person may do this.
        Refused = "refused",
        /// What the act bears on has changed since it was shown, so nothing was done.
        Outdated = "outdated",
        /// A store, ledger or audit fails verification.
        Damaged = "damaged",
        /// Written by a later release.
        TooNew = "too_new",
        Busy = "busy",
        ReadOnly = "read_only",
        /// The team's server or its database cannot be reached.
        Unreachable = "unreachable",
        /// The write is safe in the outbox, and nothing has ruled on it yet.
        Pending = "pending",
        Failed = "failed",
    }
}

/// Why something could not be done.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

const REPAIR: &str =
    "Use `memcourt restore BACKUP` if you have one, and otherwise `memcourt doctor --repair`";
const NO_WRITING: &str = "In an agent's sandbox, use Memcourt's MCP tools (`remember`, `handoff`); otherwise check \
    the folder's permissions, and that the disk is not full";
const NO_ROOM: &str = "free some space and try again";

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    /// The store differs from what was signed.
    pub fn damaged(finding: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::Damaged, format!("the memory fails verification: {finding}. {REPAIR}"))
    }

    pub(crate) fn read_only() -> Self {
        Self::new(ErrorKind::ReadOnly, format!("the memory cannot be written from here. {NO_WRITING}"))
    }

    /// For `map_err`: `doing` is a verb such as "read".
    pub fn io(doing: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        move |cause| {
            let problem = format!("cannot {doing} {}: {cause}", path.display());
            match cause.kind() {
                StorageFull | QuotaExceeded | FileTooLarge => Self::failed(format!("{problem}; {NO_ROOM}")),
                PermissionDenied | ReadOnlyFilesystem if matches!(doing, "write" | "create" | "remove") => {
                    Self::new(ErrorKind::ReadOnly, format!("{problem}. {NO_WRITING}"))
                }
                _ => Self::failed(problem),
            }
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{
            FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error,
        };
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::new(
                ErrorKind::Busy,
                "another process is holding the memory; try again when it has finished",
            ),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                Self::read_only()
            }
            Some(ErrorCode::DiskFull) => {
                Self::failed(format!("the disk is full, and nothing was written; {NO_ROOM}"))
            }
            // SQLite reports a quota, and some ways of running out of space, only as this.
            Some(ErrorCode::SystemIoFailure) => Self::failed(format!(
                "the disk is full, over its quota or failing, and nothing was written; {NO_ROOM}"
            )),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::damaged(error),
            _ if matches!(
                error,
                FromSqlConversionFailure(..)
                    | IntegralValueOutOfRange(..)
                    | InvalidColumnType(..)
                    | Utf8Error(..)
            ) =>
            {
                Self::damaged(error)
            }
            _ if ["no such ", "unsupported file format"]
                .iter()
                .any(|sign| error.to_string().starts_with(sign)) =>
            {
                Self::damaged(error)
            }
            _ => Self::failed(format!("the database failed, and nothing was written: {error}")),
        }
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Damaged(finding) if finding.ends_with(REPAIR) => {
                Self::new(ErrorKind::Damaged, finding)
            }
            ReadError::Damaged(finding) => Self::damaged(finding),
            ReadError::Unavailable(message) => Self::failed(message),
        }
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        if error.kind == ErrorKind::Damaged {
            Self::Damaged(error.message)
        } else {
            Self::Unavailable(error.message)
        }
    }
}

impl From<ChainError> for Error {
    fn from(error: ChainError) -> Self {
        Self::new(
            ErrorKind::Damaged,
            format!(
                "the ledger fails verification: {error}. Use a copy that verifies; if this is the folder's own memory, see `memcourt doctor`"
            ),
        )
    }
}

impl From<SealError> for Error {
    fn from(error: SealError) -> Self {
        Self::failed(error.to_string())
    }
}
