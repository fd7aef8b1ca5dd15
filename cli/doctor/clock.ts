import type { Database } from '../../stores/postgres/database';
import { ok, problem, type Finding } from './finding';

export const MAX_SKEW_MS = 5000;
export const SET_CLOCK =
	'Turn on time synchronization (NTP). Waits, expiry and limits go by the clock.';

/** The store says when an approval expires, and n8n wakes for it by its own clock. */
export async function compareClocks(database: Database): Promise<Finding> {
	const sent = Date.now();
	const [{ now }] = await database.all<{ now: number }>(
		'SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now',
	);
	// The server read its clock at some time between the two readings here, so a slow line is no skew.
	const [behind, ahead] = [now - Date.now(), sent - now];
	const skew = Math.max(behind, ahead);
	if (skew <= MAX_SKEW_MS) return ok("This machine's clock agrees with the database's.");
	const side = behind > 0 ? 'behind' : 'ahead of';
	return problem(
		`This machine's clock is ${Math.round(skew / 1000)} s ${side} the database's.`,
		SET_CLOCK,
	);
}
