/** Step N takes a store from format N - 1 to N. A released step never changes. */
export const MIGRATIONS = [
	`
	CREATE TABLE meta (
		format INTEGER NOT NULL,
		key_check TEXT NOT NULL,
		head_seq INTEGER NOT NULL DEFAULT 0,
		head_mac TEXT NOT NULL,
		anchor_seq INTEGER NOT NULL DEFAULT 0,
		anchor_mac TEXT NOT NULL DEFAULT '',
		anchor_seal TEXT NOT NULL DEFAULT '',
		moved_to TEXT
	) STRICT;

	CREATE TABLE records (
		key TEXT PRIMARY KEY,
		state TEXT,
		owner TEXT,
		due_at REAL,
		prune_at REAL,
		body TEXT NOT NULL
	) STRICT;
	CREATE INDEX records_state ON records (state, key) WHERE state IS NOT NULL;
	CREATE INDEX records_owner ON records (owner, key) WHERE owner IS NOT NULL;
	CREATE INDEX records_due ON records (due_at) WHERE due_at IS NOT NULL;
	CREATE INDEX records_prune ON records (prune_at) WHERE prune_at IS NOT NULL;

	CREATE TABLE counters (counter TEXT PRIMARY KEY, total TEXT NOT NULL) STRICT, WITHOUT ROWID;

	CREATE TABLE spends (
		counter TEXT NOT NULL,
		ref TEXT NOT NULL,
		amount TEXT NOT NULL,
		expires_at REAL
	) STRICT;
	CREATE INDEX spends_ref ON spends (counter, ref);
	CREATE INDEX spends_window ON spends (counter, expires_at) WHERE expires_at IS NOT NULL;
	CREATE INDEX spends_expiry ON spends (expires_at) WHERE expires_at IS NOT NULL;

	CREATE TABLE audit (
		seq INTEGER PRIMARY KEY,
		time INTEGER NOT NULL,
		trace TEXT NOT NULL,
		entry TEXT NOT NULL,
		mac TEXT NOT NULL
	) STRICT;
	CREATE INDEX audit_trace ON audit (trace);
	CREATE INDEX audit_time ON audit (time);

	CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit
	BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
	CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit WHEN OLD.seq > (SELECT anchor_seq FROM meta)
	BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
	-- INSERT OR REPLACE removes a row without firing a delete trigger.
	CREATE TRIGGER audit_no_replace BEFORE INSERT ON audit WHEN NEW.seq <= (SELECT head_seq FROM meta)
	BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
	`,
	`
	ALTER TABLE meta ADD id TEXT NOT NULL DEFAULT '';
	ALTER TABLE meta ADD epoch INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE meta ADD doubt TEXT;
	ALTER TABLE meta ADD retired TEXT NOT NULL DEFAULT '';
	UPDATE meta SET id = key_check;
	INSERT INTO records (key, body)
		SELECT 'documentUse:' || substr(key, 10), '{"id":"' || substr(key, 10) || '"}'
		FROM records WHERE key >= 'document:' AND key < 'document;';
	`,
	// The core finishes this step, in upgradeRecords.
	`
	INSERT INTO records (key, body) SELECT 'upgrade:all', '{}' WHERE EXISTS (SELECT 1 FROM records);
	-- The console's lists are made anew from the log.
	DELETE FROM records WHERE key >= 'call:' AND key < 'call;' OR key >= 'callIndex:' AND key < 'callIndex;'
		OR key >= 'nearLimit:' AND key < 'nearLimit;' OR key >= 'callCounts:' AND key < 'callCounts:totals';
	`,
];
