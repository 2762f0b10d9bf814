PRAGMA journal_mode = wal;
PRAGMA application_id = 0;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blobs (id INTEGER PRIMARY KEY, salt BLOB NOT NULL, content TEXT NOT NULL) STRICT;
INSERT INTO "blobs" VALUES(131072,X'D232ADB895A7EC6CF6728E5544242548','{"date":"2026-12-29","text":"My desk is by the window"}');
CREATE TABLE cards (doc INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, seq INTEGER NOT NULL,
        state TEXT NOT NULL, tier INTEGER, source INTEGER, date TEXT);
INSERT INTO "cards" VALUES(1,'qe41c1r9v1',2,'current',0,NULL,'2026-12-29');
CREATE TABLE corpus (tier INTEGER PRIMARY KEY, cards INTEGER, heading INTEGER, lead INTEGER, body INTEGER);
INSERT INTO "corpus" VALUES(0,1,2,2,2);
INSERT INTO "corpus" VALUES(1,0,0,0,0);
CREATE TABLE events (seq INTEGER PRIMARY KEY, envelope TEXT NOT NULL, signature BLOB NOT NULL) STRICT;
INSERT INTO "events" VALUES(1,'{"act":"genesis","actor":{"authority":"primary","door":"cli"},"effective":"2026-12-29T05:30:02.335Z","format":1,"guard":null,"ledger":"fcee39029ce0e7d8ce33e37128972a2c","prev":null,"recorded":"2026-12-29T05:30:02.335Z","seq":1,"signer":"8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","validation":{"ok":true}}',X'1263494034BB717CA323D634DD8134D06358D9A59D65B821F96E4CBD706C94CB129DE87D924BD7BF9CE61B0A1FC847ADC8FD03496B5C75BD46D7FC6BA696C80D');
INSERT INTO "events" VALUES(2,'{"act":"remember","actor":{"authority":"primary","door":"cli"},"blobs":[{"card":"qe41c1r9v1","hash":"4b1da41ac5a57121c760079e868a911bd733ea9cc401ed37d81b60e78221c213"}],"changes":[{"authority":"primary","before":null,"body":{"hash":"4b1da41ac5a57121c760079e868a911bd733ea9cc401ed37d81b60e78221c213","seq":2},"card":"qe41c1r9v1","kind":"decision","priority":0,"standing":"primary","state":"current"}],"effective":"2026-12-29T05:30:02.396Z","format":1,"guard":{"policy":"da506c8a9c8a9f31aa00eaeef23d49764b9ace97158a1a0a7aa628e6d446b0fb","verdict":"COMMIT"},"ledger":"fcee39029ce0e7d8ce33e37128972a2c","prev":"69689f4cc360b14cbaaa3270437c202dbbc9dca0925e5023dbc9171a3c3dc6cc","proposal":{"id":"47b2d3139d91b6d475e21d272b2fc4ee","subject":"qe41c1r9v1"},"recorded":"2026-12-29T05:30:02.396Z","seq":2,"signer":"8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","validation":{"ok":true}}',X'558A51C799C41F4F26745A20B1B9B0AAC91357CBCCE80B6A7A4843B5FBB61DEB762CC37FA8DD9C0B4087BC8ED29805137AF2677E6E8660342CB172C7B4627704');
CREATE TABLE lookups (key INTEGER, state INTEGER, tier INTEGER, doc INTEGER,
        PRIMARY KEY (key, state, tier, doc DESC)) WITHOUT ROWID;
INSERT INTO "lookups" VALUES(693655331698233844,0,0,1);
INSERT INTO "lookups" VALUES(2356902607388483277,0,0,1);
CREATE TABLE mentions (key INTEGER, seq INTEGER, PRIMARY KEY (key, seq)) WITHOUT ROWID;
INSERT INTO "mentions" VALUES(562833221762805639,2);
CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "meta" VALUES('projection',1);
CREATE TABLE postings (tier INTEGER, term TEXT, upto INTEGER, holders INTEGER NOT NULL, block BLOB NOT NULL,
        PRIMARY KEY (tier, term, upto)) WITHOUT ROWID;
INSERT INTO "postings" VALUES(0,'desk',4294967295,1,X'01000000010101131313');
INSERT INTO "postings" VALUES(0,'window',4294967295,1,X'01000000010101131313');
CREATE TABLE vectors (doc INTEGER PRIMARY KEY, tier INTEGER NOT NULL, vector BLOB NOT NULL);
COMMIT;
