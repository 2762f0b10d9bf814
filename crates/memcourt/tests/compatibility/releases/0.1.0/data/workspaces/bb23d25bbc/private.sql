PRAGMA journal_mode = wal;
PRAGMA application_id = 0;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blobs (id INTEGER PRIMARY KEY, salt BLOB NOT NULL, content TEXT NOT NULL) STRICT;
INSERT INTO "blobs" VALUES(131072,X'774289E6FAAC9A00193E44A4DC5EAFD9','{"date":"2026-12-29","text":"My desk is by the window"}');
CREATE TABLE cards (doc INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, seq INTEGER NOT NULL,
        state TEXT NOT NULL, tier INTEGER, source INTEGER, date TEXT);
INSERT INTO "cards" VALUES(1,'xarwcb1q0b',2,'current',0,NULL,'2026-12-29');
CREATE TABLE corpus (tier INTEGER PRIMARY KEY, cards INTEGER, heading INTEGER, lead INTEGER, body INTEGER);
INSERT INTO "corpus" VALUES(0,1,2,2,2);
INSERT INTO "corpus" VALUES(1,0,0,0,0);
CREATE TABLE events (seq INTEGER PRIMARY KEY, envelope TEXT NOT NULL, signature BLOB NOT NULL) STRICT;
INSERT INTO "events" VALUES(1,'{"act":"genesis","actor":{"authority":"primary","door":"cli"},"effective":"2026-12-29T06:56:26.988Z","format":1,"guard":null,"ledger":"91fd24dc23a09bdd8d01a350c748c421","prev":null,"recorded":"2026-12-29T06:56:26.988Z","seq":1,"signer":"8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","validation":{"ok":true}}',X'EB08DB4F82934369DF63F101FBA93E6CC35D20F68C9594C710A7CAD8CA839E0A7026F5F9C01EA595C398BD3A3BF924350271AA5593B6FA92D8C5538A3C462606');
INSERT INTO "events" VALUES(2,'{"act":"remember","actor":{"authority":"primary","door":"cli"},"blobs":[{"card":"xarwcb1q0b","hash":"0bf51ddc49e02e38f74b865a1d1bf4059492773d6076d43b4aa76b81aac40a7d"}],"changes":[{"authority":"primary","before":null,"body":{"hash":"0bf51ddc49e02e38f74b865a1d1bf4059492773d6076d43b4aa76b81aac40a7d","seq":2},"card":"xarwcb1q0b","kind":"decision","priority":0,"standing":"primary","state":"current"}],"effective":"2026-12-29T06:56:26.996Z","format":1,"guard":{"policy":"da506c8a9c8a9f31aa00eaeef23d49764b9ace97158a1a0a7aa628e6d446b0fb","verdict":"COMMIT"},"ledger":"91fd24dc23a09bdd8d01a350c748c421","prev":"4fb99007d6cf1b4ce0cef5614494c065075d903914443fd5048888bc98d30844","proposal":{"id":"ad9739e49b98565ad688abbc6e38507a","subject":"xarwcb1q0b"},"recorded":"2026-12-29T06:56:26.996Z","seq":2,"signer":"8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","validation":{"ok":true}}',X'543F7B9663B6E30A1E5DD81255A6C18EF5C173F39AA8205F3C2698F4283BED743A8D6DBA3CA859E6AC99D2996F9331135719B53604AA77851892272DE719B101');
CREATE TABLE lookups (key INTEGER, state INTEGER, tier INTEGER, doc INTEGER,
        PRIMARY KEY (key, state, tier, doc DESC)) WITHOUT ROWID;
INSERT INTO "lookups" VALUES(220601959926740104,0,0,1);
INSERT INTO "lookups" VALUES(693655331698233844,0,0,1);
INSERT INTO "lookups" VALUES(2356902607388483277,0,0,1);
CREATE TABLE mentions (key INTEGER, seq INTEGER, PRIMARY KEY (key, seq)) WITHOUT ROWID;
INSERT INTO "mentions" VALUES(893491835546893834,2);
CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "meta" VALUES('projection',2);
CREATE TABLE postings (tier INTEGER, term TEXT, upto INTEGER, holders INTEGER NOT NULL, block BLOB NOT NULL,
        PRIMARY KEY (tier, term, upto)) WITHOUT ROWID;
INSERT INTO "postings" VALUES(0,'desk',4294967295,1,X'01000000010101131313');
INSERT INTO "postings" VALUES(0,'window',4294967295,1,X'01000000010101131313');
CREATE TABLE vectors (doc INTEGER PRIMARY KEY, tier INTEGER NOT NULL, vector BLOB NOT NULL);
COMMIT;
