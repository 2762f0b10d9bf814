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

const REPAIR: &str = "`memcourt rebuild` repairs all that the ledger can vouch for; otherwise restore a copy";
const READ_ONLY: &str = "the memory cannot be written from here. In an agent's sandbox, use Memcourt's MCP tools \
    (`remember`, `handoff`); otherwise check the folder's permissions";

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

    /// For `map_err`: `doing` is a verb such as "read".
    pub fn io(doing: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::failed(format!("cannot {doing} {}: {cause}", path.display()))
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
                Self::new(ErrorKind::ReadOnly, READ_ONLY)
            }
            Some(ErrorCode::DiskFull) => {
                Self::failed("the disk is full, and nothing was written; free some space and try again")
            }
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
            _ if error.to_string().starts_with("no such ") => Self::damaged(error),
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
            format!("the ledger fails verification: {error}. Use a copy that verifies"),
        )
    }
}

impl From<SealError> for Error {
    fn from(error: SealError) -> Self {
        Self::failed(error.to_string())
    }
}
