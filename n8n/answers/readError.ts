import { isObject, type JsonObject } from '../../core';
import type { ErrorFacts } from '../../core/agent';

const MAX_CAUSES = 6;

/** Codes that arise only before a request is sent: refused, no such host, TLS handshake. */
const NEVER_CONNECTED =
	/^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EDNS|CERT_(?:HAS_EXPIRED|NOT_YET_VALID|REVOKED|UNTRUSTED)|DEPTH_ZERO_SELF_SIGNED_CERT|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT(?:_LOCALLY)?|ERR_TLS_CERT_ALTNAME_INVALID|ERR_SSL_WRONG_VERSION_NUMBER)$/;

/** Whether a value is an error as n8n puts one on an item, live or serialized, and not a body's own. */
export function isNodeError(value: unknown): boolean {
	if (!isObject(value)) return false;
	const { name, stack, isAxiosError } = value;
	if (typeof name !== 'string') return false;
	return (
		isAxiosError === true ||
		/^(?:Axios|Node(?:Api|Ssl|Operation))Error$/.test(name) ||
		// Axios names a network error after its cause.
		(typeof stack === 'string' && /^(?:Aggregate)?Error$/.test(name))
	);
}

export function withCauses(error: unknown): JsonObject[] {
	const chain: JsonObject[] = [];
	for (let link = error; isObject(link) && chain.length < MAX_CAUSES; link = link.cause) {
		chain.push(link);
	}
	return chain;
}

function statusOf({ response, statusCode, status, httpCode, name, message }: JsonObject): number[] {
	// n8n starts the message with the status, and a serialized cause keeps nothing else.
	const leading =
		name === 'AxiosError' && typeof message === 'string' && /^(\d{3}) - /.exec(message);
	return [
		isObject(response) && response.status,
		statusCode,
		status,
		httpCode,
		leading && leading[1],
	]
		.filter((value) => typeof value === 'number' || typeof value === 'string')
		.filter((value) => /^[1-5]\d\d$/.test(String(value)))
		.map(Number);
}

function failedToConnect({ code, httpCode, name, syscall }: JsonObject): boolean {
	return (
		name === 'NodeSslError' ||
		(syscall === 'connect' && code !== 'ETIMEDOUT') ||
		[code, httpCode].some((value) => typeof value === 'string' && NEVER_CONNECTED.test(value))
	);
}

export function readError(error: unknown): ErrorFacts {
	const chain = withCauses(error);
	const detail = describeError(error);
	// NodeApiError takes `httpCode` from a body when a node hands it one in place of an error.
	if (chain.some(({ errorResponse }) => errorResponse && !isNodeError(errorResponse))) {
		return { detail };
	}
	const statuses = new Set(chain.flatMap(statusOf));
	if (statuses.size === 0) return { detail, neverConnected: chain.some(failedToConnect) };
	const status = statuses.size === 1 ? [...statuses][0] : undefined;
	return {
		// For a 429, HTTP Request puts advice about its own settings in place of the message.
		detail: status === 429 ? '429 Too many requests' : detail,
		status,
		headers: chain.map(({ response }) => response).find(isObject)?.headers,
	};
}

/** Only the wording: the error object also holds the request, with its credentials. */
export function describeError(error: unknown): string {
	const { message, description, code } = isObject(error) ? error : ({} as JsonObject);
	const parts = (Array.isArray(error) ? error : [error, message || code, description]).filter(
		(part) => (typeof part === 'string' && part !== '') || typeof part === 'number',
	);
	// For a tool, n8n has already added the description to the message.
	const once = parts.filter((part, i) => !parts.slice(0, i).join().includes(String(part)));
	return once.join(': ') || 'The tool failed without saying why.';
}
