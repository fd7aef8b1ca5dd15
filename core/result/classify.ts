import { isObject, type Json, type JsonObject } from '../json';
import { describeError, isNodeError, readError } from './readError';
import type { Outcome } from './types';

type Failure = Exclude<Outcome, { kind: 'success' }>;

const TRY_LATER = [425, 429];
/** A time-out, a conflict (often: the same key is being processed), a failed dependency, a hang-up. */
const DOUBTFUL = [408, 409, 424, 499];
const MULTI_STATUS = 207;

const RESPONSE_FIELDS = ['statusCode', 'statusMessage', 'headers'];
const MCP_FIELDS = ['content', 'structuredContent', 'isError', '_meta'];
const GRAPHQL_FIELDS = ['data', 'errors', 'extensions'];

function ambiguous(detail: string): Failure {
	return { kind: 'ambiguous', detail };
}

function asText(value: Json | undefined): string {
	try {
		return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
	} catch {
		return 'The answer cannot be read.';
	}
}

function hasOnly(object: JsonObject, fields: string[]): boolean {
	return Object.keys(object).every((key) => fields.includes(key));
}

function kindOfStatus(status: number, noEffectStatuses: number[]): Failure['kind'] {
	const declared = noEffectStatuses.includes(status);
	if (TRY_LATER.includes(status)) return 'transient';
	if (status >= 500 || status === 408) return declared ? 'transient' : 'ambiguous';
	return declared || (status >= 400 && !DOUBTFUL.includes(status)) ? 'refused' : 'ambiguous';
}

function failureOfStatus(
	status: number,
	headers: Json | undefined,
	detail: string,
	noEffectStatuses: number[],
): Failure {
	const kind = kindOfStatus(status, noEffectStatuses);
	if (status === 404 || status === 410) return { kind, detail, notFound: true };
	const wait = isObject(headers) ? asText(headers['retry-after']) : '';
	return kind === 'transient' && /^\d{1,7}$/.test(wait)
		? { kind, detail, retryAfterSeconds: Number(wait) }
		: { kind, detail };
}

/** Decides by an error's status and code alone, as its message may quote the service. */
export function classifyError(error: unknown, noEffectStatuses: number[]): Outcome {
	const { status, headers, neverConnected } = readError(error);
	// For a 429, HTTP Request puts advice about its own settings in place of the message.
	const detail = status === 429 ? '429 Too many requests' : describeError(error);
	if (status !== undefined) return failureOfStatus(status, headers, detail, noEffectStatuses);
	return { kind: neverConnected ? 'transient' : 'ambiguous', detail };
}

function hasError({ error }: JsonObject): boolean {
	return Array.isArray(error) ? error.length > 0 : Boolean(error);
}

function reportsFailure(body: Json): boolean {
	if (!isObject(body)) return false;
	return (
		hasError(body) ||
		body.ok === false ||
		body.success === false ||
		body.isError === true ||
		(typeof body.statusCode === 'number' && body.statusCode >= 400) ||
		(Array.isArray(body.errors) && body.errors.length > 0 && hasOnly(body, GRAPHQL_FIELDS))
	);
}

function isMcpResult(body: Json): body is JsonObject & { content: JsonObject[] } {
	return (
		isObject(body) &&
		hasOnly(body, MCP_FIELDS) &&
		Array.isArray(body.content) &&
		body.content.every((block) => isObject(block) && typeof block.type === 'string')
	);
}

/** n8n's MCP Client node parses a text block that holds JSON, so `text` may be any value. */
function contentOf(blocks: JsonObject[]): Json {
	if (!blocks.every((block) => block.type === 'text')) return blocks;
	if (blocks.length !== 1) return blocks.map((block) => asText(block.text)).join('\n');
	const text = blocks[0].text ?? '';
	try {
		return typeof text === 'string' && /^\s*[[{]/.test(text) ? (JSON.parse(text) as Json) : text;
	} catch {
		return text;
	}
}

/** A body can raise a doubt, but never settle one: the service may have acted before it failed. */
function classifyBody(answer: Json): Outcome {
	let body = answer;
	if (isMcpResult(answer)) {
		const content = contentOf(answer.content);
		if (answer.isError === true) return ambiguous(asText(content || answer.structuredContent));
		body = answer.structuredContent ?? content;
	}
	const failed = Array.isArray(body) ? body.some(reportsFailure) : reportsFailure(body);
	return failed ? ambiguous(asText(body)) : { kind: 'success', body };
}

function classifyItem(item: JsonObject, noEffectStatuses: number[]): Outcome {
	if (!isObject(item)) return classifyBody(item ?? null);
	// On the error output the input's fields are merged in, so nothing but `error` is believed.
	if (hasError(item)) {
		if (isNodeError(item.error)) return classifyError(item.error, noEffectStatuses);
		const parts = [item.message, item.error].filter(Boolean);
		return ambiguous(parts.map(describeError).join(': '));
	}
	if (isObject(item.toolCall)) {
		return ambiguous('The call came back unchanged: the node that acts on it failed or is off.');
	}
	const { statusCode: status, headers } = item;
	// The body is under `body`, or under a name of the user's choice when it is text.
	const others = Object.keys(item).filter((key) => !RESPONSE_FIELDS.includes(key));
	if (typeof status !== 'number' || !isObject(headers) || others.length > 1) {
		return classifyBody(item);
	}
	const body = others.length === 1 ? item[others[0]] : undefined;
	if (status >= 200 && status < 300 && status !== MULTI_STATUS) return classifyBody(body ?? {});
	return failureOfStatus(status, headers, `${status} ${asText(body)}`.trim(), noEffectStatuses);
}

/** What became of one call, from all the items that its side effect emitted. */
export function classifyItems(items: JsonObject[], noEffectStatuses: number[]): Outcome {
	if (items.length === 0) return { ...ambiguous('The tool gave no answer.'), empty: true };
	const outcomes = items.map((item) => classifyItem(item, noEffectStatuses));
	if (outcomes.length === 1) return outcomes[0];

	const bodies = outcomes.flatMap((outcome) => (outcome.kind === 'success' ? [outcome.body] : []));
	const failures = outcomes.filter((outcome) => outcome.kind !== 'success');
	if (failures.length === 0) return { kind: 'success', body: bodies };
	if (bodies.length > 0) {
		return ambiguous(`${failures.length} of ${items.length} parts failed: ${failures[0].detail}`);
	}
	return (
		failures.find(({ kind }) => kind === 'ambiguous') ??
		failures.find(({ kind }) => kind === 'refused') ??
		failures[0]
	);
}
