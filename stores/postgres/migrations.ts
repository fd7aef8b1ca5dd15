/** Step N takes a store from format N - 1 to N. A released step never changes. */
export const MIGRATIONS = [
	`
	CREATE TABLE @meta (
		format integer NOT NULL,
		key_check text NOT NULL,
		head_seq bigint NOT NULL DEFAULT 0,
		head_mac text NOT NULL,
		anchor_seq bigint NOT NULL DEFAULT 0,
		anchor_mac text NOT NULL DEFAULT '',
		anchor_seal text NOT NULL DEFAULT '',
		moved_to text
	);

	CREATE TABLE @records (
		key text COLLATE "C" PRIMARY KEY,
		state text COLLATE "C",
		owner text COLLATE "C",
		due_at double precision,
		prune_at double precision,
		body text NOT NULL
	);
	CREATE INDEX records_state ON @records (state, key) WHERE state IS NOT NULL;
	CREATE INDEX records_owner ON @records (owner, key) WHERE owner IS NOT NULL;
	CREATE INDEX records_due ON @records (due_at) WHERE due_at IS NOT NULL;
	CREATE INDEX records_prune ON @records (prune_at) WHERE prune_at IS NOT NULL;

	CREATE TABLE @counters (counter text COLLATE "C" PRIMARY KEY, total text NOT NULL);

	CREATE TABLE @spends (
		counter text COLLATE "C" NOT NULL,
		ref text COLLATE "C" NOT NULL,
		amount text NOT NULL,
		expires_at double precision
	);
	CREATE INDEX spends_ref ON @spends (counter, ref);
	CREATE INDEX spends_window ON @spends (counter, expires_at) WHERE expires_at IS NOT NULL;
	CREATE INDEX spends_expiry ON @spends (expires_at) WHERE expires_at IS NOT NULL;

	-- Without a primary key, a table that logical replication publishes refuses changes.
	ALTER TABLE @meta REPLICA IDENTITY FULL;
	ALTER TABLE @spends REPLICA IDENTITY FULL;

	CREATE TABLE @audit (
		seq bigint PRIMARY KEY,
		time bigint NOT NULL,
		trace text COLLATE "C" NOT NULL,
		entry text NOT NULL,
		mac text NOT NULL
	);
	CREATE INDEX audit_trace ON @audit (trace, seq);
	CREATE INDEX audit_time ON @audit (time);

	CREATE FUNCTION @keep_audit() RETURNS trigger LANGUAGE plpgsql AS '
	DECLARE
		anchor bigint;
	BEGIN
		IF TG_OP = ''DELETE'' THEN
			EXECUTE format(''SELECT anchor_seq FROM %I.meta'', TG_TABLE_SCHEMA) INTO anchor;
			IF (SELECT coalesce(max(seq), 0) FROM removed) <= anchor THEN
				RETURN NULL;
			END IF;
		END IF;
		RAISE EXCEPTION ''The audit log is append-only'';
	END';
	CREATE TRIGGER audit_no_update BEFORE UPDATE OR TRUNCATE ON @audit
		FOR EACH STATEMENT EXECUTE FUNCTION @keep_audit();
	CREATE TRIGGER audit_no_delete AFTER DELETE ON @audit REFERENCING OLD TABLE AS removed
		FOR EACH STATEMENT EXECUTE FUNCTION @keep_audit();
	`,
];
