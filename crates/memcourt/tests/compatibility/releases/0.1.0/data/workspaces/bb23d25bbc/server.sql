PRAGMA journal_mode = delete;
PRAGMA application_id = 0;
PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE claims (
        workspace TEXT,
        key TEXT,
        task TEXT NOT NULL,
        holder TEXT NOT NULL,
        member TEXT NOT NULL,
        session TEXT NOT NULL,
        expires INTEGER NOT NULL,
        PRIMARY KEY (workspace, key)
    ) WITHOUT ROWID;
CREATE TABLE credentials (
        hash BLOB PRIMARY KEY,
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        role TEXT NOT NULL,
        name TEXT,
        created INTEGER NOT NULL,
        expires INTEGER,
        revoked INTEGER,
        workspace TEXT NOT NULL
    ) WITHOUT ROWID;
INSERT INTO "credentials" VALUES(X'A0E35AE145245F52916CC93CAFB2059D40C8F0F3842836D06C537D8B078DCBEF','915ddcd8b8','token','reader','dashboard',1798527387,NULL,NULL,'default');
CREATE TABLE uses (key TEXT NOT NULL, expires INTEGER NOT NULL);
CREATE INDEX uses_by_key ON uses (key, expires);
CREATE INDEX uses_by_age ON uses (expires);
COMMIT;
