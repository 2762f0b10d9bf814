//! A bounded pool of connections, which recovers when the database restarts.
//!
//! Nothing is kept in a session, neither settings nor prepared statements, because a pooler may give each transaction
//! another one.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use memcourt_store::{Error, ErrorKind, Result};
use postgres::error::SqlState;
use postgres::types::{ToSql, Type};
use postgres::{Client, Row, SimpleQueryMessage, SimpleQueryRow};

use crate::address::Address;
use crate::migrations;

const MOST_CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(20);
/// A server that freezes while it holds a workspace is cut off, and no write is acknowledged early.
const SETTINGS: &str = "
    SET LOCAL lock_timeout = '20s';
    SET LOCAL idle_in_transaction_session_timeout = '120s';
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";

pub type Parameter<'a> = (&'a (dyn ToSql + Sync), Type);

/// What a transaction is for.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Write,
    /// Sees one moment throughout.
    Read,
}

#[derive(Clone)]
pub struct Database(Arc<ConnectionPool>);

struct ConnectionPool {
    address: Address,
    /// Quoted.
    schema: OnceLock<String>,
    stock: Mutex<Connections>,
    returned: Condvar,
}

#[derive(Default)]
struct Connections {
    idle: Vec<Client>,
    lent: usize,
}

/// Goes back to the pool when it is dropped, after rolling back what was not committed.
pub struct Connection<'a> {
    pool: &'a ConnectionPool,
    /// `None` once it has failed.
    session: Option<Client>,
    in_transaction: bool,
}

impl Database {
    /// Connects, and brings the tables up to date.
    pub fn open(url: &str) -> Result<Self> {
        let pool = ConnectionPool {
            address: Address::parse(url)?,
            schema: OnceLock::new(),
            stock: Mutex::default(),
            returned: Condvar::new(),
        };
        let database = Self(Arc::new(pool));
        let schema = migrations::schema(&database)?;
        migrations::run(&database, database.0.schema.get_or_init(|| schema))?;
        Ok(database)
    }

    /// For a statement that is safe to repeat, and in which a table follows each `FROM`.
    pub fn read(&self, sql: &str, values: &[Parameter]) -> Result<Vec<Row>> {
        self.read_as_written(&sql.replace("FROM ", &format!("FROM {}.", self.schema())), values)
    }

    pub(crate) fn read_as_written(&self, sql: &str, values: &[Parameter]) -> Result<Vec<Row>> {
        self.first(|connection| connection.query(sql, values)).map(|(_, rows)| rows)
    }

    /// Fails on a standby.
    pub fn check_writable(&self) -> Result<()> {
        if self.read("SELECT 1 WHERE current_setting('transaction_read_only') = 'on'", &[])?.is_empty() {
            return Ok(());
        }
        // Another server of the address may have become the primary.
        self.close_idle();
        Err(read_only())
    }

    pub fn begin(&self) -> Result<Connection<'_>> {
        self.begin_with(Access::Write, "").map(|(connection, _)| connection)
    }

    /// Opens a transaction and runs `sql`, in one round trip. Gives the last row.
    pub(crate) fn begin_with(
        &self,
        access: Access,
        sql: &str,
    ) -> Result<(Connection<'_>, Option<SimpleQueryRow>)> {
        let isolation = match access {
            Access::Write => "READ COMMITTED",
            Access::Read => "REPEATABLE READ READ ONLY",
        };
        let script = format!(
            "BEGIN ISOLATION LEVEL {isolation}; SET LOCAL search_path = {}; {SETTINGS}; {sql}",
            self.schema()
        );
        self.first(|connection| {
            connection.in_transaction = true;
            connection.script(&script)
        })
    }

    fn schema(&self) -> &str {
        self.0.schema.get().map_or("", String::as_str)
    }

    fn close_idle(&self) {
        let idle = std::mem::take(&mut lock(&self.0.stock).idle);
        drop(idle);
    }

    /// An idle connection may have died with the database, so the first thing done on one gets a second try.
    fn first<T>(&self, work: impl Fn(&mut Connection) -> Result<T>) -> Result<(Connection<'_>, T)> {
        let attempt = |mut connection| work(&mut connection).map(|done| (connection, done));
        match attempt(self.connection()?) {
            Err(error) if error.kind() == ErrorKind::Unreachable => {
                self.close_idle();
                attempt(self.connection()?)
            }
            outcome => outcome,
        }
    }

    fn connection(&self) -> Result<Connection<'_>> {
        let pool = &*self.0;
        let waited = pool
            .returned
            .wait_timeout_while(lock(&pool.stock), PATIENCE, |stock| stock.lent >= MOST_CONNECTIONS);
        let (mut stock, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() {
            return Err(Error::new(ErrorKind::Busy, "every connection to the database is in use; try again"));
        }
        stock.lent += 1;
        let mut connection = Connection { pool, session: stock.idle.pop(), in_transaction: false };
        drop(stock);
        if connection.session.is_none() {
            connection.session = Some(pool.address.connect()?);
        }
        Ok(connection)
    }
}

impl Connection<'_> {
    pub fn query(&mut self, sql: &str, values: &[Parameter]) -> Result<Vec<Row>> {
        self.with(|session| session.query_typed(sql, values))
    }

    /// If this fails as `Unreachable`, the transaction may have been committed or not.
    pub fn commit(&mut self) -> Result<()> {
        self.script("COMMIT")?;
        self.in_transaction = false;
        Ok(())
    }

    pub(crate) fn script(&mut self, sql: &str) -> Result<Option<SimpleQueryRow>> {
        let messages = self.with(|session| session.simple_query(sql))?;
        Ok(messages.into_iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => Some(row),
            _ => None,
        }))
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Client) -> Result<T, postgres::Error>) -> Result<T> {
        // A connection that has failed is closed, so nothing can commit what followed the failure.
        let mut session =
            self.session.take().ok_or_else(|| Error::failed("the database connection failed; try again"))?;
        let done = work(&mut session).map_err(|error| described(&error))?;
        self.session = Some(session);
        Ok(done)
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        if self.in_transaction {
            self.script("ROLLBACK").ok();
        }
        let mut stock = lock(&self.pool.stock);
        stock.lent -= 1;
        stock.idle.extend(self.session.take());
        self.pool.returned.notify_one();
    }
}

/// Only the database's headline is kept: its detail may quote a row.
fn described(error: &postgres::Error) -> Error {
    let Some(refusal) = error.as_db_error() else { return unreachable(&cause_of(error)) };
    match *refusal.code() {
        SqlState::READ_ONLY_SQL_TRANSACTION => read_only(),
        SqlState::LOCK_NOT_AVAILABLE => {
            Error::new(ErrorKind::Busy, "another server is holding the workspace; try again")
        }
        _ if refusal.severity() != "ERROR" || refusal.code().code().starts_with("57") => {
            unreachable(&cause_of(error))
        }
        _ => Error::failed(format!("the database refused, and nothing was written: {}", refusal.message())),
    }
}

pub(crate) fn cause_of(error: &postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

pub(crate) fn unreachable(cause: &str) -> Error {
    let next = match cause {
        _ if cause.contains("password") => {
            "check the user and the password, which may also come from PGPASSWORD or .pgpass"
        }
        _ if cause.contains("certificate") => {
            "if its certificate is private or self-signed, name that or its authority in `sslrootcert`"
        }
        _ => "check that it is running, and its address, with `sslmode` if TLS failed",
    };
    Error::new(ErrorKind::Unreachable, format!("the database cannot be reached ({cause}); {next}"))
}

fn read_only() -> Error {
    Error::new(
        ErrorKind::ReadOnly,
        "the database only reads, as a standby does, and nothing was written; name the primary, or add target_session_attrs=read-write to its address",
    )
}

/// No lock here guards an invariant that a panic could leave broken.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A column of a row that this crate's own tables gave.
pub(crate) fn column<'a, T: postgres::types::FromSql<'a>>(row: &'a Row, at: usize) -> Result<T> {
    row.try_get(at).map_err(|_| mangled())
}

pub(crate) fn mangled() -> Error {
    Error::new(ErrorKind::Damaged, "the database's tables are not as Memcourt left them; restore a backup")
}
