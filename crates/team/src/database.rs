//! A bounded pool of connections, which recovers when the database restarts.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use memcourt_store::{Error, ErrorKind, Result};
use postgres::error::SqlState;
use postgres::types::ToSql;
use postgres::{Client, Row, SimpleQueryMessage, SimpleQueryRow, Statement};

use crate::address::Address;
use crate::migrations;

const MOST_CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(20);
/// A server that freezes while it holds a workspace is cut off, and no write is acknowledged early.
const SETTINGS: &str = "
    SET search_path = memcourt;
    SET lock_timeout = '20s';
    SET idle_in_transaction_session_timeout = '120s';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

#[derive(Clone)]
pub struct Database(Arc<ConnectionPool>);

struct ConnectionPool {
    address: Address,
    stock: Mutex<Connections>,
    returned: Condvar,
}

#[derive(Default)]
struct Connections {
    idle: Vec<Session>,
    lent: usize,
}

struct Session {
    client: Client,
    statements: HashMap<String, Statement>,
}

/// Goes back to the pool when it is dropped, after rolling back what was not committed.
pub struct Connection<'a> {
    pool: &'a ConnectionPool,
    /// `None` once it has failed.
    session: Option<Session>,
    in_transaction: bool,
}

impl Database {
    /// Connects, and brings the tables up to date.
    pub fn open(url: &str) -> Result<Self> {
        let pool = ConnectionPool {
            address: Address::parse(url)?,
            stock: Mutex::default(),
            returned: Condvar::new(),
        };
        let database = Self(Arc::new(pool));
        migrations::run(&database)?;
        Ok(database)
    }

    /// For a statement that is safe to repeat.
    pub fn read(&self, sql: &str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>> {
        self.first(|connection| connection.query(sql, values)).map(|(_, rows)| rows)
    }

    pub fn begin(&self) -> Result<Connection<'_>> {
        self.begin_with("BEGIN").map(|(connection, _)| connection)
    }

    /// Sends `sql`, which opens a transaction, in one round trip. Gives its last row.
    pub(crate) fn begin_with(&self, sql: &str) -> Result<(Connection<'_>, Option<SimpleQueryRow>)> {
        self.first(|connection| {
            connection.in_transaction = true;
            connection.script(sql)
        })
    }

    /// An idle connection may have died with the database, so the first thing done on one gets a second try.
    fn first<T>(&self, work: impl Fn(&mut Connection) -> Result<T>) -> Result<(Connection<'_>, T)> {
        let attempt = |mut connection| work(&mut connection).map(|done| (connection, done));
        match attempt(self.connection()?) {
            Err(error) if error.kind() == ErrorKind::Unreachable => {
                let stale = std::mem::take(&mut lock(&self.0.stock).idle);
                drop(stale);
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
            let client = pool.address.connect().map_err(|error| unreachable(&error))?;
            connection.session = Some(Session { client, statements: HashMap::new() });
            connection.script(SETTINGS)?;
        }
        Ok(connection)
    }
}

impl Connection<'_> {
    pub fn query(&mut self, sql: &str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>> {
        self.with(|Session { client, statements }| {
            if let Some(statement) = statements.get(sql) {
                return client.query(statement, values);
            }
            let statement = client.prepare(sql)?;
            statements.insert(sql.to_owned(), statement.clone());
            client.query(&statement, values)
        })
    }

    /// If this fails as `Unreachable`, the transaction may have been committed or not.
    pub fn commit(&mut self) -> Result<()> {
        self.script("COMMIT")?;
        self.in_transaction = false;
        Ok(())
    }

    pub(crate) fn script(&mut self, sql: &str) -> Result<Option<SimpleQueryRow>> {
        let messages = self.with(|session| session.client.simple_query(sql))?;
        Ok(messages.into_iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => Some(row),
            _ => None,
        }))
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Session) -> Result<T, postgres::Error>) -> Result<T> {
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
    let Some(refusal) = error.as_db_error() else { return unreachable(error) };
    match refusal.code() {
        &SqlState::LOCK_NOT_AVAILABLE => {
            Error::new(ErrorKind::Busy, "another server is holding the workspace; try again")
        }
        _ if refusal.severity() != "ERROR" || refusal.code().code().starts_with("57") => unreachable(error),
        _ => Error::failed(format!("the database refused, and nothing was written: {}", refusal.message())),
    }
}

fn unreachable(error: &postgres::Error) -> Error {
    let cause = match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    };
    Error::new(
        ErrorKind::Unreachable,
        format!("the database cannot be reached ({cause}); check that it is running, and its URL"),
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
