//! The tables, in the schema `memcourt`. A step that has been released is never edited; a change is a new step.

use memcourt_store::{Error, ErrorKind, Result};

use crate::Database;
use crate::database::column;

const STEPS: [&str; 2] = [
    "
    CREATE TABLE workspaces (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        name text NOT NULL UNIQUE,
        ledger text NOT NULL UNIQUE
    );
    -- `line` is the event as an export has it. `signer` is the key that is due after it.
    CREATE TABLE events (
        workspace bigint NOT NULL,
        seq bigint NOT NULL,
        hash text NOT NULL,
        signer text NOT NULL,
        line bytea NOT NULL,
        PRIMARY KEY (workspace, seq)
    );
    -- The rest is the servers' working state. Times are seconds since 1970.
    CREATE TABLE credentials (
        hash bytea PRIMARY KEY,
        id text NOT NULL,
        kind text NOT NULL,
        role text NOT NULL,
        name text,
        created bigint NOT NULL,
        expires bigint,
        revoked bigint,
        workspace text NOT NULL
    );
    CREATE TABLE uses (key text NOT NULL, expires bigint NOT NULL);
    CREATE INDEX ON uses (key, expires);
    CREATE INDEX ON uses (expires);
    CREATE TABLE hearings (
        id text PRIMARY KEY,
        workspace text NOT NULL,
        owner text NOT NULL,
        place bigint NOT NULL,
        expires bigint NOT NULL,
        sitting_until bigint NOT NULL,
        quotes_cards bigint NOT NULL,
        content text NOT NULL,
        turn_keys text NOT NULL
    );
    CREATE INDEX ON hearings (owner);
    CREATE TABLE claims (
        workspace text,
        key text,
        task text NOT NULL,
        holder text NOT NULL,
        member text NOT NULL,
        session text NOT NULL,
        expires bigint NOT NULL,
        PRIMARY KEY (workspace, key)
    );",
    "
    -- The secrets that tombstones' fingerprints are salted with, parted by spaces.
    ALTER TABLE workspaces ADD COLUMN salts text NOT NULL DEFAULT replace(gen_random_uuid()::text, '-', '');",
];

/// Servers that start together take turns, and each step is applied once, whole or not at all.
pub fn run(database: &Database) -> Result<()> {
    let (mut connection, _) = database.begin_with(
        "BEGIN; SELECT pg_advisory_xact_lock(hashtext('memcourt migrations'));
         CREATE SCHEMA IF NOT EXISTS memcourt; CREATE TABLE IF NOT EXISTS migrations (step integer PRIMARY KEY)",
    )?;
    let mut done = 0;
    for row in connection.query("SELECT step FROM migrations", &[])? {
        done = done.max(column::<i32>(&row, 0)?);
    }
    if done as usize > STEPS.len() {
        let message = "the database was set up by a later release; upgrade Memcourt. Nothing was changed";
        return Err(Error::new(ErrorKind::TooNew, message));
    }
    for (step, sql) in (1..).zip(STEPS).filter(|(step, _): &(i32, _)| *step > done) {
        connection.script(sql)?;
        connection.query("INSERT INTO migrations VALUES ($1)", &[&step])?;
    }
    connection.commit()
}
