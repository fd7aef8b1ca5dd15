import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import type { Exchange } from '../../core';

// n8n does not say whether a request was redirected, or how many a node made. Node.js does, for as
// long as n8n uses its HTTP client. If it stops, no request is seen, and so no failure frees a key.

const MAX_BODY_BYTES = 65_536;

interface Watch {
	exchanges: Exchange[];
	keepsBodies: boolean;
}

const watches = new AsyncLocalStorage<Watch>();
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
	response.push = (chunk: Buffer | null): boolean => {
		size += chunk?.length ?? 0;
		if (chunk && size <= MAX_BODY_BYTES) chunks.push(chunk);
		if (!chunk && size <= MAX_BODY_BYTES) {
			exchange.body = () => decoded(Buffer.concat(chunks), encoding);
		}
		return push(chunk);
	};
}

subscribe('http.client.request.created', (message) => {
	const { request } = message as { request: ClientRequest };
	const watch = watches.getStore();
	if (!watch) return;
	const exchange = { method: request.method, path: request.path.split('?')[0] };
	watch.exchanges.push(exchange);
	watched.set(request, { exchange, watch });
});

subscribe('http.client.response.finish', (message) => {
	const { request, response } = message as { request: ClientRequest; response: IncomingMessage };
	const status = response.statusCode!;
	const { exchange, watch } = watched.get(request) ?? {};
	if (!exchange) return;
	exchange.status = status;
	const isPlainRead = exchange.method === 'GET' && status < 400;
	if (watch!.keepsBodies && !isPlainRead) keepBody(response, exchange);
});

/** Adds each request that `work` makes to `watch.exchanges`. */
export function watchRequests<Result>(watch: Watch, work: () => Result): Result {
	return watches.run(watch, work);
}
