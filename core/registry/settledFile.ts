import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigurationError } from '../base/errors';
import { RecentCache } from '../base/recentCache';

const POLL_MS = 250;
const QUIET_MS = 2000;
/** For content that has lost its end, as a copy that has stalled leaves it. */
const QUIET_IF_CUT_MS = 10_000;
const END_BYTES = 16;
const GIVE_UP_MS = 20_000;

const believed = new RecentCache<string, Buffer>(32);

function looksCut(bytes: Buffer, last: Buffer): boolean {
	if (bytes.length >= last.length) return false;
	const endsAlike = last.subarray(-END_BYTES).equals(bytes.subarray(-END_BYTES));
	return !endsAlike || last.subarray(0, bytes.length).equals(bytes);
}

/**
 * A file's content once it has stopped changing: half of a registry can be a valid one with fewer
 * rules. It goes by content, since the times of a mounted file come from another clock.
 */
export async function settledFile(
	path: string,
	read: () => Promise<Buffer>,
	wait: (ms: number) => Promise<unknown> = sleep,
): Promise<Buffer> {
	let bytes = await read();
	let quietMs = 0;
	for (let waitedMs = 0; waitedMs < GIVE_UP_MS; waitedMs += POLL_MS) {
		const last = believed.get(path);
		if (last?.equals(bytes)) return bytes;
		const neededMs = last && looksCut(bytes, last) ? QUIET_IF_CUT_MS : QUIET_MS;
		if (quietMs >= neededMs) return believed.set(path, bytes);
		await wait(POLL_MS);
		const next = await read();
		quietMs = next.equals(bytes) ? quietMs + POLL_MS : 0;
		bytes = next;
	}
	throw new ConfigurationError(
		`The registry file "${path}" is still being written`,
		'Try again when it is complete. To change it at once, write it under another name and rename it.',
	);
}
