import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import type { Exchange } from '../../core';
import { unlessChanged } from './changes';

// n8n does not say whether a request was redirected, or how many a node made. Node.js does, for as
// long as n8n uses its HTTP client. If it stops, no request is seen, and so no failure frees a key.

const MAX_BODY_BYTES = 65_536;

interface Watch {
	exchanges: Exchange[];
	keepsBodies: boolean;
}

/** A timer or a connection that was made during the work keeps this, so it is emptied afterwards. */
const watches = new AsyncLocalStorage<{ watch?: Watch }>();
const watched = new WeakMap<ClientRequest, { exchange: Exchange; watch: Watch }>();

function decoded(bytes: Buffer, encoding: string): string {
	const decode = encoding === 'br' ? brotliDecompressSync : unzipSync;
	try {
		const limit = { maxOutputLength: 16 * MAX_BODY_BYTES };
		return String(encoding === 'identity' ? bytes : decode(bytes, limit));
	} catch {
		// n8n reports a body that cannot be read.
		return '';
	}
}

/** Copies the bytes as they arrive, since a listener would take them from n8n. */
function keepBody(response: IncomingMessage, exchange: Exchange): void {
	const chunks: Buffer[] = [];
	let size = 0;
	const encoding = response.headers['content-encoding'] ?? 'identity';
	const push = response.push.bind(response);
	response.push = (chunk: Buffer | null, ...rest): boolean => {
		size += chunk?.length ?? 0;
		if (chunk && size <= MAX_BODY_BYTES) chunks.push(chunk);
		if (!chunk && size <= MAX_BODY_BYTES) {
			exchange.body = () => decoded(Buffer.concat(chunks), encoding);
		}
		return push(chunk, ...rest);
	};
}

function noteRequest(message: unknown): void {
	const watch = watches.getStore()?.watch;
	if (!watch) return;
	// Listed before it is read: a request that cannot be read was still sent.
	const exchange: Exchange = { method: '', path: '' };
	watch.exchanges.push(exchange);
	const { request } = message as { request: ClientRequest };
	Object.assign(exchange, { method: request.method, path: request.path.split('?')[0] });
	watched.set(request, { exchange, watch });
}

function noteResponse(message: unknown): void {
	const { request, response } = message as { request: ClientRequest; response: IncomingMessage };
	const { exchange, watch } = watched.get(request) ?? {};
	if (!exchange) return;
	const status = (exchange.status = response.statusCode!);
	const isPlainRead = exchange.method === 'GET' && status < 400;
	if (watch!.keepsBodies && !isPlainRead) keepBody(response, exchange);
}

/** These hear of every request in the process, and an error in one would end n8n. */
const LISTENERS = Object.entries({
	'http.client.request.created': noteRequest,
	'http.client.response.finish': noteResponse,
}).map(([channel, note]) => ({
	channel,
	listener: (message: unknown) => unlessChanged('requests', () => note(message)),
}));
let openWatches = 0;

/** Adds each request that `work` makes to `watch.exchanges`. Between watches, nothing listens. */
export async function watchRequests<Result>(
	watch: Watch,
	work: () => Result,
): Promise<Awaited<Result>> {
	const open: { watch?: Watch } = { watch };
	if (openWatches++ === 0)
		for (const { channel, listener } of LISTENERS) subscribe(channel, listener);
	try {
		return await watches.run(open, work);
	} finally {
		open.watch = undefined;
		if (--openWatches === 0)
			for (const { channel, listener } of LISTENERS) unsubscribe(channel, listener);
	}
}

export function unwatched<Result>(work: () => Result): Result {
	return watches.run({}, work);
}
