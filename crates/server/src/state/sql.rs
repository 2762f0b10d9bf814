//! The same statements on either database that a server's state may be in.
//!
//! Parameters are `$1`, `$2`, …, and values are integers, text, bytes or null.

use std::sync::Mutex;

use bytes::BytesMut;
use memcourt_service::{Error, Result};
use memcourt_team::{Database, Parameter};
use postgres::types::{self as pg, IsNull, Type};
use rusqlite::types::{FromSql, Value};
use rusqlite::{Connection, TransactionBehavior};

use super::lock;

pub enum Sql {
    Sqlite(Mutex<Connection>),
    Postgres(Database),
}

pub struct Row(Vec<Value>);

/// Runs one statement within a transaction.
pub type Run<'a> = dyn FnMut(&str, &[&dyn SqlParameter]) -> Result<Vec<Row>> + 'a;

/// A value for a parameter.
pub trait SqlParameter {
    fn value(&self) -> Value;
}

macro_rules! bound {
    ($($kind:ty: $convert:expr,)+) => {$(
        impl SqlParameter for $kind {
            fn value(&self) -> Value {
                $convert(self).into()
            }
        }
    )+};
}

bound! {
    i64: Clone::clone,
    Option<i64>: Clone::clone,
    String: Clone::clone,
    Option<String>: Clone::clone,
    &str: ToString::to_string,
    [u8; 32]: <[u8]>::to_vec,
}

impl Row {
    pub fn get<T: FromSql>(&self, at: usize) -> Result<T> {
        let value = self.0.get(at).and_then(|value| T::column_result(value.into()).ok());
        value
            .ok_or_else(|| Error::failed("the server's own tables are not as it left them; restore a backup"))
    }
}

impl Sql {
    pub fn read(&self, sql: &str, values: &[&dyn SqlParameter]) -> Result<Vec<Row>> {
        match self {
            Self::Sqlite(db) => on_sqlite(&lock(db), sql, values),
            Self::Postgres(database) => on_postgres(values, |values| database.read(sql, values)),
        }
    }

    pub fn write(&self, sql: &str, values: &[&dyn SqlParameter]) -> Result<Vec<Row>> {
        self.transaction(None, |run| run(sql, values))
    }

    /// Transactions that name the same `subject` take turns, whichever servers they are on.
    pub fn transaction<T>(
        &self,
        subject: Option<&str>,
        work: impl FnOnce(&mut Run) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Sqlite(db) => {
                let mut db = lock(db);
                let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
                let done = work(&mut |sql, values| on_sqlite(&transaction, sql, values))?;
                Ok(transaction.commit().map(|()| done)?)
            }
            Self::Postgres(database) => {
                let mut connection = database.begin()?;
                if let Some(subject) = subject {
                    connection.query(
                        "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))",
                        &[(&subject, Type::TEXT)],
                    )?;
                }
                let done =
                    work(&mut |sql, values| on_postgres(values, |values| connection.query(sql, values)))?;
                connection.commit().map(|()| done)
            }
        }
    }
}

fn on_sqlite(db: &Connection, sql: &str, values: &[&dyn SqlParameter]) -> Result<Vec<Row>> {
    let mut statement = db.prepare_cached(&sql.replace('$', "?"))?;
    let width = statement.column_count();
    let rows = statement
        .query_map(rusqlite::params_from_iter(values.iter().map(|value| value.value())), |row| {
            (0..width).map(|at| row.get(at)).collect::<Result<_, _>>().map(Row)
        })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn on_postgres(
    values: &[&dyn SqlParameter],
    run: impl FnOnce(&[Parameter]) -> Result<Vec<postgres::Row>>,
) -> Result<Vec<Row>> {
    let cells: Vec<SqlCell> = values.iter().map(|value| SqlCell(value.value())).collect();
    // PostgreSQL's text cannot hold one.
    if cells.iter().any(|SqlCell(value)| matches!(value, Value::Text(text) if text.contains('\0'))) {
        return Err(Error::invalid("the request holds a NUL character; take it out"));
    }
    let rows = run(&cells.iter().map(|cell| (cell as _, cell.kind())).collect::<Vec<_>>())?;
    let read =
        |row: &postgres::Row| (0..row.len()).map(|at| row.try_get(at).map(|SqlCell(value)| value)).collect();
    let rows = rows.iter().map(|row| Result::<Vec<Value>, postgres::Error>::map(read(row), Row));
    rows.collect::<Result<_, _>>()
        .map_err(|error| Error::failed(format!("the database's reply cannot be read: {error}")))
}

#[derive(Debug)]
struct SqlCell(Value);

type Converted<T> = Result<T, Box<dyn std::error::Error + Sync + Send>>;

impl SqlCell {
    fn kind(&self) -> Type {
        match self.0 {
            Value::Null => Type::UNKNOWN,
            Value::Integer(_) => Type::INT8,
            Value::Real(_) => Type::FLOAT8,
            Value::Text(_) => Type::TEXT,
            Value::Blob(_) => Type::BYTEA,
        }
    }
}

impl pg::ToSql for SqlCell {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match &self.0 {
            Value::Null => Ok(IsNull::Yes),
            Value::Integer(number) => number.to_sql_checked(kind, out),
            Value::Real(number) => number.to_sql_checked(kind, out),
            Value::Text(text) => text.to_sql_checked(kind, out),
            Value::Blob(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    pg::to_sql_checked!();
}

impl pg::FromSql<'_> for SqlCell {
    fn from_sql(kind: &Type, raw: &[u8]) -> Converted<Self> {
        Ok(Self(match *kind {
            Type::INT8 => Value::Integer(pg::FromSql::from_sql(kind, raw)?),
            Type::TEXT => Value::Text(pg::FromSql::from_sql(kind, raw)?),
            _ => Value::Blob(raw.to_vec()),
        }))
    }

    fn from_sql_null(_: &Type) -> Converted<Self> {
        Ok(Self(Value::Null))
    }

    fn accepts(kind: &Type) -> bool {
        matches!(*kind, Type::INT8 | Type::TEXT | Type::BYTEA)
    }
}
