use std::fmt;

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. Its message names the cause and the next step.
///
/// The guard's refusal of a write is not an error, but a [`Ruling`](crate::Ruling).
#[derive(Debug, Clone)]
pub struct Error(pub(crate) memcourt_service::Error);

/// What sort of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request, or a file that it names, is not usable.
    Invalid,
    /// No card has that ID or key.
    NotFound,
    /// The folder has no memory.
    NoMemory,
    /// Only a person may do this.
    Refused,
    /// The memory or a ledger fails verification.
    Damaged,
    /// A later release wrote the memory.
    TooNew,
    /// Another process holds the memory. Try again.
    Busy,
    /// The memory cannot be written from here.
    ReadOnly,
    /// The team's server cannot be reached.
    Unreachable,
    /// The write is safe in the outbox, and the team's server has yet to rule on it. Do not repeat it.
    Pending,
    /// Anything else, such as a full disk.
    Failed,
}

impl Error {
    pub(crate) fn invalid(cause: String) -> Self {
        Self(memcourt_service::Error::invalid(cause))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        use memcourt_service::ErrorKind as Inner;
        match self.0.kind() {
            Inner::Invalid => ErrorKind::Invalid,
            Inner::NotFound => ErrorKind::NotFound,
            Inner::NoMemory => ErrorKind::NoMemory,
            Inner::Refused => ErrorKind::Refused,
            Inner::Damaged => ErrorKind::Damaged,
            Inner::TooNew => ErrorKind::TooNew,
            Inner::Busy => ErrorKind::Busy,
            Inner::ReadOnly => ErrorKind::ReadOnly,
            Inner::Unreachable => ErrorKind::Unreachable,
            Inner::Pending => ErrorKind::Pending,
            _ => ErrorKind::Failed,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&memcourt_service::commands::with_commands(&self.0))
    }
}

impl std::error::Error for Error {}
