import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'n8n-workflow';
import type { WakeUp } from '../../core/review';

const TRIES = 8;
const TIMEOUT_MS = 5000;

/** n8n's public address may be behind a sign-in, or out of n8n's own reach, so this process is asked first. */
function addressesOf({ to, url }: WakeUp, port: number | undefined): string[] {
	const {
		N8N_ENDPOINT_WEBHOOK,
		N8N_ENDPOINT_WEBHOOK_WAIT,
		N8N_PORT,
		N8N_LISTEN_ADDRESS,
		EXECUTIONS_MODE,
	} = process.env;
	const endpoint =
		to === 'inbox'
			? (N8N_ENDPOINT_WEBHOOK ?? 'webhook')
			: (N8N_ENDPOINT_WEBHOOK_WAIT ?? 'webhook-waiting');
	const { pathname, search } = new URL(url);
	const path = pathname.slice(Math.max(0, pathname.indexOf(`/${endpoint}/`)));
	const host = /^[1-9][\d.]+$/.test(N8N_LISTEN_ADDRESS ?? '') ? N8N_LISTEN_ADDRESS : '127.0.0.1';
	// A worker serves no pages.
	const own = port ?? (EXECUTIONS_MODE === 'queue' ? undefined : (N8N_PORT ?? 5678));
	return own ? [`http://${host}:${own}${path}${search}`, url] : [url];
}

/** Whether n8n has dealt with it. It answers 409 while the execution is still on its way to the wait. */
async function deliver(wakeUp: WakeUp, port: number | undefined): Promise<boolean> {
	for (const address of addressesOf(wakeUp, port)) {
		const options = {
			headers: wakeUp.headers,
			redirect: 'manual',
			signal: AbortSignal.timeout(TIMEOUT_MS),
		} as const;
		const response = await fetch(address, options).catch(() => undefined);
		await response?.body?.cancel();
		if (response) return response.status !== 409 && response.status < 500;
	}
	return false;
}

/** Resolves after the first try, and goes on trying. One that is lost is sent again at the next visit. */
export async function sendWakeUps(wakeUps: WakeUp[], logger: Logger, port?: number): Promise<void> {
	async function keepTrying(wakeUp: WakeUp): Promise<void> {
		for (let tries = 1; tries < TRIES; tries++) {
			await sleep(125 * 2 ** tries, undefined, { ref: false });
			if (await deliver(wakeUp, port)) return;
		}
		logger.warn(`Tool Guard could not reach the ${wakeUp.to} that a decision is for`);
	}
	await Promise.all(
		wakeUps.map(async (wakeUp) => (await deliver(wakeUp, port)) || void keepTrying(wakeUp)),
	);
}
