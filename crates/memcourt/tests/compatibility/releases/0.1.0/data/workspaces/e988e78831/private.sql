PRAGMA journal_mode = wal;
PRAGMA application_id = 0;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blobs (id INTEGER PRIMARY KEY, salt BLOB NOT NULL, content TEXT NOT NULL) STRICT;
INSERT INTO "blobs" VALUES(131072,X'2E33BBB1CDD0F9F7F15ACB9251505A47','{"date":"2026-12-29","text":"My desk is by the window"}');
CREATE TABLE cards (doc INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, seq INTEGER NOT NULL,
        state TEXT NOT NULL, tier INTEGER, source INTEGER, date TEXT);
INSERT INTO "cards" VALUES(1,'qm258c2zy0',2,'current',0,NULL,'2026-12-29');
CREATE TABLE corpus (tier INTEGER PRIMARY KEY, cards INTEGER, heading INTEGER, lead INTEGER, body INTEGER);
INSERT INTO "corpus" VALUES(0,1,2,2,2);
INSERT INTO "corpus" VALUES(1,0,0,0,0);
CREATE TABLE events (seq INTEGER PRIMARY KEY, envelope TEXT NOT NULL, signature BLOB NOT NULL) STRICT;
INSERT INTO "events" VALUES(1,'{"act":"genesis","actor":{"authority":"primary","door":"cli"},"effective":"2026-12-29T04:38:19.593Z","format":1,"guard":null,"ledger":"c635d27c37352172eb651be200153875","prev":null,"recorded":"2026-12-29T04:38:19.593Z","seq":1,"signer":"8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","validation":{"ok":true}}',X'717C1572FD7BE3EE68D084CAF092A6F49330B9E2D09CE24D349C05375BF860580669CBC2DBEF5E0C31CF7C900C3AAE5250F5753AF1ABF3A73FB13C8A34E0150E');
INSERT INTO "events" VALUES(2,'{"act":"remember","actor":{"authority":"primary","door":"cli"},"blobs":[{"card":"qm258c2zy0","hash":"cd0a8af3053208e6a1490188a14c83e257894f6aa4e98063ee9b36a7b0660769"}],"changes":[{"authority":"primary","before":null,"body":{"hash":"cd0a8af3053208e6a1490188a14c83e257894f6aa4e98063ee9b36a7b0660769","seq":2},"card":"qm258c2zy0","kind":"decision","priority":0,"standing":"primary","state":"current"}],"effective":"2026-12-29T04:38:19.647Z","format":1,"guard":{"policy":"da506c8a9c8a9f31aa00eaeef23d49764b9ace97158a1a0a7aa628e6d446b0fb","verdict":"COMMIT"},"ledger":"c635d27c37352172eb651be200153875","prev":"0034969c9016c92d9a22a0888f5fc3342290f605477b2071d7d4dde5765df9c0","proposal":{"id":"d7a09d7c3abcf8988ecd0b1ce9e923b1","subject":"qm258c2zy0"},"recorded":"2026-12-29T04:38:19.647Z","seq":2,"signer":"8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","validation":{"ok":true}}',X'8491D788E77483847D1C7F429A7895A04E425B2357022A31EE335449F7BC4887A741FF099289554B97075082B4A6F69B3C10650FAA1B0A47B8875B29C1942905');
CREATE TABLE lookups (key INTEGER, state INTEGER, tier INTEGER, doc INTEGER,
        PRIMARY KEY (key, state, tier, doc DESC)) WITHOUT ROWID;
INSERT INTO "lookups" VALUES(693655331698233844,0,0,1);
INSERT INTO "lookups" VALUES(2356902607388483277,0,0,1);
CREATE TABLE mentions (key INTEGER, seq INTEGER, PRIMARY KEY (key, seq)) WITHOUT ROWID;
INSERT INTO "mentions" VALUES(147320599479357562,2);
CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "meta" VALUES('projection',1);
CREATE TABLE postings (tier INTEGER, term TEXT, upto INTEGER, holders INTEGER NOT NULL, block BLOB NOT NULL,
        PRIMARY KEY (tier, term, upto)) WITHOUT ROWID;
INSERT INTO "postings" VALUES(0,'desk',4294967295,1,X'01000000010101131313');
INSERT INTO "postings" VALUES(0,'window',4294967295,1,X'01000000010101131313');
CREATE TABLE vectors (doc INTEGER PRIMARY KEY, tier INTEGER NOT NULL, vector BLOB NOT NULL);
COMMIT;
