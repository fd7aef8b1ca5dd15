/** Ends an insert into `records`, on either database. */
export const REPLACE_RECORD = `ON CONFLICT (key) DO UPDATE SET state = excluded.state,
	owner = excluded.owner, due_at = excluded.due_at, prune_at = excluded.prune_at, body = excluded.body`;
