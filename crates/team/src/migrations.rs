//! The tables. A step that has been released is never edited; a change is a new step.

use memcourt_store::{Error, ErrorKind, Result};
use postgres::types::Type;

use crate::Database;
use crate::database::{Access, column};

const STEPS: [&str; 3] = [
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
    "
    -- What each laptop last found to have drifted. `citation` is a hash.
    CREATE TABLE drift (
        workspace text NOT NULL,
        laptop text NOT NULL,
        citation text NOT NULL,
        status text NOT NULL,
        reported timestamptz NOT NULL DEFAULT now()
    );
    CREATE INDEX ON drift (workspace, laptop);",
];

/// The schema of the tables, quoted: `memcourt`, unless the role cannot have that one and owns another.
pub fn schema(database: &Database) -> Result<String> {
    let sql = "
        SELECT quote_ident(nspname) FROM pg_namespace
        WHERE pg_has_role(nspowner, 'USAGE') AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND (
            nspname = 'memcourt'
            OR to_regclass(quote_ident(nspname) || '.workspaces') IS NOT NULL
                AND to_regclass(quote_ident(nspname) || '.hearings') IS NOT NULL
            OR NOT has_database_privilege(current_database(), 'CREATE') AND to_regnamespace('memcourt') IS NULL)
        AND (nspname IN ('memcourt', current_schema()) OR pg_get_userbyid(nspowner) = current_user)
        ORDER BY nspname <> 'memcourt', nspname IS DISTINCT FROM current_schema(), oid LIMIT 1";
    database.read_as_written(sql, &[])?.first().map_or(Ok("memcourt".into()), |row| column(row, 0))
}

/// Servers that start together take turns, and each step is applied once, whole or not at all. Tables that are up to
/// date are only read, so a standby can be opened.
pub fn run(database: &Database, schema: &str) -> Result<()> {
    let (mut connection, _) = database
        .begin_with(Access::Write, "SELECT pg_advisory_xact_lock(hashtext('memcourt migrations'))")?;
    // `IF NOT EXISTS` would ask for the right to create, even where there is nothing to do.
    // `to_regclass` answers from a cache, which may not know what the lock's last holder created.
    let exists = "SELECT EXISTS (SELECT FROM pg_namespace WHERE quote_ident(nspname) = $1),
        EXISTS (SELECT FROM pg_tables WHERE quote_ident(schemaname) = $1 AND tablename = 'migrations')";
    for row in connection.query(exists, &[(&schema, Type::TEXT)])? {
        if !column::<bool>(&row, 0)? {
            connection.script("CREATE SCHEMA memcourt").map_err(|error| {
                error.reworded(|cause| format!("{cause}. Its owner can run CREATE SCHEMA memcourt AUTHORIZATION with this role's name"))
            })?;
        }
        if !column::<bool>(&row, 1)? {
            connection.script("CREATE TABLE migrations (step integer PRIMARY KEY)")?;
        }
    }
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
        connection.query("INSERT INTO migrations VALUES ($1)", &[(&step, Type::INT4)])?;
    }
    connection.commit()
}
