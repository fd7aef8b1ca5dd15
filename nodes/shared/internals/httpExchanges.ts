import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import type { Exchange } from '../../../core';

// n8n does not say whether a request was redirected, or how many a node made. Node.js does, for as
// long as n8n uses its HTTP client. If it stops, no request is seen, and so no failure frees a key.

const MAX_NOTED = 5000;
const MAX_BODY_BYTES = 65_536;

interface Watch {
	exchanges: Exchange[];
	keepsBodies: boolean;
}

const watches = new AsyncLocalStorage<Watch>();
const watched = new WeakMap<ClientRequest, { exchange: Exchange; watch: Watch }>();
/** The latest requests of this process that got no plain success, oldest first. */
const noted: Array<Exchange & { at: number }> = [];
let notedSince = Date.now();

function exchangeOf(request: ClientRequest): Exchange {
	const host = String(request.getHeader('host') ?? request.host).toLowerCase();
	return { method: request.method, host, path: request.path.split('?')[0] };
}

function note(request: ClientRequest, status?: number): void {
	// A path may hold a secret, and is not needed here.
	noted.push({ ...exchangeOf(request), path: '', status, at: Date.now() });
	if (noted.length > 2 * MAX_NOTED) notedSince = noted.splice(0, MAX_NOTED).at(-1)!.at + 1;
}

/** Copies the bytes as they arrive, since a listener would take them from n8n. */
function keepBody(response: IncomingMessage, exchange: Exchange): void {
	const chunks: Buffer[] = [];
	let size = 0;
	const encoding = response.headers['content-encoding'] ?? 'identity';
	const push = response.push.bind(response);
	response.push = (chunk: Buffer | null): boolean => {
		size += chunk?.length ?? 0;
		if (chunk && size <= MAX_BODY_BYTES) chunks.push(chunk);
		if (!chunk && size <= MAX_BODY_BYTES) {
			const decode = encoding === 'br' ? brotliDecompressSync : unzipSync;
			try {
				const bytes = Buffer.concat(chunks);
				const limit = { maxOutputLength: 16 * MAX_BODY_BYTES };
				exchange.body = String(encoding === 'identity' ? bytes : decode(bytes, limit));
			} catch {
				// n8n reports a body that cannot be read.
			}
		}
		return push(chunk);
	};
}

subscribe('http.client.request.created', (message) => {
	const { request } = message as { request: ClientRequest };
	const watch = watches.getStore();
	if (!watch) return;
	const exchange = exchangeOf(request);
	watch.exchanges.push(exchange);
	watched.set(request, { exchange, watch });
});

subscribe('http.client.request.error', (message) =>
	note((message as { request: ClientRequest }).request),
);

subscribe('http.client.response.finish', (message) => {
	const { request, response } = message as { request: ClientRequest; response: IncomingMessage };
	const status = response.statusCode!;
	if (status >= 300 || status === 207) note(request, status);
	const { exchange, watch } = watched.get(request) ?? {};
	if (!exchange) return;
	exchange.status = status;
	if (watch!.keepsBodies) keepBody(response, exchange);
});

/** Adds each request that `work` makes to `watch.exchanges`. */
export function watchRequests<Result>(watch: Watch, work: () => Result): Result {
	return watches.run(watch, work);
}

/** The requests of any execution that failed or were redirected in this time, if all are known. */
export function requestsBetween(from: number, to: number): Exchange[] | undefined {
	return from < notedSince ? undefined : noted.filter(({ at }) => at >= from && at <= to);
}
