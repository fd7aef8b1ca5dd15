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
	`
	ALTER TABLE @meta ADD id text NOT NULL DEFAULT '', ADD epoch bigint NOT NULL DEFAULT 0,
		ADD doubt text, ADD retired text NOT NULL DEFAULT '';
	UPDATE @meta SET id = key_check;
	INSERT INTO @records (key, body)
		SELECT 'documentUse:' || substr(key, 10), '{"id":"' || substr(key, 10) || '"}'
		FROM @records WHERE key >= 'document:' AND key < 'document;';

	CREATE TABLE @pending (
		id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
		time bigint NOT NULL,
		trace text NOT NULL,
		entry text NOT NULL,
		seal text NOT NULL
	);

	-- Its plans are kept, and one made while a table was empty would go on scanning it.
	CREATE FUNCTION @write_part(store text, part jsonb, bodies text[]) RETURNS boolean
	LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
	DECLARE
		wanted jsonb;
	BEGIN
		PERFORM set_config('search_path', format('%I, pg_temp', store), true);
		IF part->'start' IS NOT NULL THEN
			-- Under a stricter level, what follows would not see the commits that it waited for.
			IF current_setting('transaction_isolation') <> 'read committed' THEN RETURN false; END IF;
			PERFORM set_config('lock_timeout', part#>>'{start,lock_timeout}', true),
				CASE WHEN current_setting('synchronous_commit') = 'off'
					THEN set_config('synchronous_commit', 'on', true) END;
			FOR wanted IN SELECT jsonb_array_elements(part#>'{start,locks}') LOOP
				IF (wanted->>1)::boolean THEN
					PERFORM pg_advisory_xact_lock(hashtext(store), (wanted->>0)::integer);
				ELSE
					PERFORM pg_advisory_xact_lock_shared(hashtext(store), (wanted->>0)::integer);
				END IF;
			END LOOP;
			IF NOT EXISTS (
				SELECT FROM meta, jsonb_populate_record(NULL::meta, part#>'{start,meta}') AS seen
				WHERE (meta.format, meta.key_check, meta.epoch) = (seen.format, seen.key_check, seen.epoch)
					AND meta.head_seq >= seen.head_seq AND meta.doubt IS NULL
			) THEN RETURN false; END IF;
		END IF;
		IF EXISTS (
			SELECT FROM jsonb_array_elements(part->'readRecords') AS seen
			WHERE seen->>1 IS DISTINCT FROM (SELECT xmin::text FROM records WHERE key = seen->>0)
		) OR EXISTS (
			SELECT FROM jsonb_array_elements(part->'readCounters') AS seen
			WHERE seen->>1 IS DISTINCT FROM (SELECT xmin::text FROM counters WHERE counter = seen->>0)
		) THEN RETURN false; END IF;

		IF part->'removedRecords' IS NOT NULL THEN
			DELETE FROM records WHERE key = ANY (ARRAY(SELECT jsonb_array_elements_text(part->'removedRecords')));
		END IF;
		IF part->'records' IS NOT NULL THEN
			INSERT INTO records (key, state, owner, due_at, prune_at, body)
			SELECT key, state, owner, due_at, prune_at, whole FROM ROWS FROM (
				jsonb_populate_recordset(NULL::records, part->'records'), unnest(bodies)
			) AS given (key, state, owner, due_at, prune_at, body, whole)
			ON CONFLICT (key) DO UPDATE SET state = excluded.state, owner = excluded.owner,
				due_at = excluded.due_at, prune_at = excluded.prune_at, body = excluded.body;
		END IF;
		IF part->'removedCounters' IS NOT NULL THEN
			DELETE FROM counters WHERE counter = ANY (ARRAY(SELECT jsonb_array_elements_text(part->'removedCounters')));
		END IF;
		IF part->'counters' IS NOT NULL THEN
			INSERT INTO counters SELECT * FROM jsonb_populate_recordset(NULL::counters, part->'counters')
			ON CONFLICT (counter) DO UPDATE SET total = excluded.total;
		END IF;
		FOR wanted IN SELECT jsonb_array_elements(part->'expired') LOOP
			DELETE FROM spends WHERE counter = wanted->>0 AND expires_at <= (wanted->>1)::float8;
		END LOOP;
		FOR wanted IN SELECT jsonb_array_elements(part->'givenBack') LOOP
			DELETE FROM spends WHERE counter = wanted->>'counter' AND ref = wanted->>'ref';
		END LOOP;
		IF part->'spends' IS NOT NULL THEN
			INSERT INTO spends SELECT * FROM jsonb_populate_recordset(NULL::spends, part->'spends');
		END IF;
		IF part->'log' IS NOT NULL THEN
			INSERT INTO pending (time, trace, entry, seal)
			SELECT time, trace, entry, seal FROM jsonb_populate_recordset(NULL::pending, part->'log');
		END IF;
		RETURN true;
	END $$;
	`,
	// The core finishes this step, in upgradeRecords.
	`
	INSERT INTO @records (key, body) SELECT 'upgrade:all', '{}' WHERE EXISTS (SELECT 1 FROM @records);
	-- The console's lists are made anew from the log.
	DELETE FROM @records WHERE key >= 'call:' AND key < 'call;' OR key >= 'callIndex:' AND key < 'callIndex;'
		OR key >= 'nearLimit:' AND key < 'nearLimit;' OR key >= 'callCounts:' AND key < 'callCounts:totals';
	`,
];
