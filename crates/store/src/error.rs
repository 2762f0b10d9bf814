//! The one error type of a memory. Its kind sets the exit status, and its message has the cause and the next steps.

use std::io;
use std::path::Path;

use memcourt_core::ledger::{ChainError, SealError};
use memcourt_core::{ErrorKind, Message, NextStep, ReadError};
use rusqlite::ErrorCode;

/// Why something could not be done.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Message,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

const NO_WRITING: &str = "Check the folder's permissions, and that the disk is not full";
const NO_ROOM: &str = "free some space and try again";

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn invalid(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn failed(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    /// The store differs from what was signed.
    pub fn damaged(finding: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::Damaged, format!("the memory fails verification: {finding}"))
            .then(NextStep::Restore)
            .then(NextStep::Repair)
    }

    pub(crate) fn read_only() -> Self {
        Self::new(ErrorKind::ReadOnly, format!("the memory cannot be written from here. {NO_WRITING}"))
            .then(NextStep::UseMcpTools)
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
                        .then(NextStep::UseMcpTools)
                }
                _ => Self::failed(problem),
            }
        }
    }

    pub fn then(self, step: NextStep) -> Self {
        Self { message: self.message.then(step), ..self }
    }

    /// The same kind and steps, under a text that is made from this one.
    pub fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: self.message.reworded(reword), ..self }
    }

    pub fn message(&self) -> &Message {
        &self.message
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
            ReadError::Damaged(finding) => Self::damaged(finding),
            ReadError::Failed(kind, message) => Self { kind, message },
        }
    }
}

impl From<Error> for ReadError {
    fn from(Error { kind, message }: Error) -> Self {
        Self::Failed(kind, message)
    }
}

impl From<ChainError> for Error {
    fn from(error: ChainError) -> Self {
        Self::new(
            ErrorKind::Damaged,
            format!("the ledger fails verification: {error}. Use a copy that verifies"),
        )
        .then(NextStep::Diagnose)
    }
}

impl From<SealError> for Error {
    fn from(error: SealError) -> Self {
        Self::failed(error.to_string())
    }
}
