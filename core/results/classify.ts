import { isObject, type Json, type JsonObject } from '../base/json';
import { isWrite, looksCorrectable, provesNoEffect } from './evidence';
import { isMcpResult, mcpContent } from './mcpResult';
import { describeError, isNodeError, readError } from './readError';
import { isOnlyAnError, reportsFailure } from './reportsFailure';
import { continuesOnError, hidesFailures, responderKind, showsStatus } from './responder';
import type { Expectation, Failure, Outcome, Responder } from './types';

const TRY_LATER = [425, 429];
/** A time-out, a conflict (often: the same key is being processed), a failed dependency, a hang-up. */
const DOUBTFUL = [408, 409, 424, 499];
const MULTI_STATUS = 207;
const RESPONSE_FIELDS = ['statusCode', 'statusMessage', 'headers'];

const isSuccess = (status: number): boolean =>
	status >= 200 && status < 300 && status !== MULTI_STATUS;

function asText(value: Json | undefined): string {
	try {
		return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
	} catch {
		return 'The answer cannot be read.';
	}
}

function kindOfStatus(status: number, noEffectStatuses: number[]): Failure['kind'] {
	const declared = noEffectStatuses.includes(status);
	if (TRY_LATER.includes(status)) return 'transient';
	if (status >= 500 || status === 408) return declared ? 'transient' : 'ambiguous';
	return declared || (status >= 400 && !DOUBTFUL.includes(status)) ? 'refused' : 'ambiguous';
}

/** Reads what one node gave for one call, by what the tool is and by how the node is set. */
export class AnswerReader {
	constructor(
		private readonly expected: Expectation,
		private readonly responder: Responder = {},
	) {}

	/** An error that has only words. They can suggest a mistake in the call, and prove nothing. */
	worded(detail: string): Failure {
		const { exchanges = [], complete, node } = this.responder;
		const { status = 0 } = (complete && responderKind(node) !== 'relay' && exchanges.at(-1)) || {};
		if (status >= 400) return this.#ofStatus(status, detail);
		return { kind: 'ambiguous', detail, correctable: looksCorrectable(detail, this.responder) };
	}

	/** Decides by an error's status and code alone, as its message may quote the service. */
	error(error: unknown): Failure {
		const { status, headers, neverConnected } = readError(error);
		// For a 429, HTTP Request puts advice about its own settings in place of the message.
		const detail = status === 429 ? '429 Too many requests' : describeError(error);
		if (status !== undefined) return this.#ofStatus(status, detail, headers);
		return neverConnected ? this.#ifProved({ kind: 'transient', detail }) : this.worded(detail);
	}

	/** What became of the call, from all the items that the node emitted for it. */
	items(items: Json[]): Outcome {
		const outcome = this.#combined(items);
		return (outcome.kind === 'success' && this.#hiddenFailure(outcome.body)) || outcome;
	}

	#combined(items: Json[]): Outcome {
		if (items.length === 0) {
			// HTTP Request gives no item for the answer `[]`, and throws if it fails.
			const { node } = this.responder;
			const wrote = responderKind(node) === 'http' && (node!.parameters?.method ?? 'GET') !== 'GET';
			return wrote || this.expected.role !== 'write'
				? { kind: 'success', body: [] }
				: { kind: 'ambiguous', detail: 'The tool gave no answer.' };
		}
		const outcomes = items.map((item) => this.#item(item));
		if (outcomes.length === 1) return outcomes[0];

		const bodies = outcomes.flatMap((one) => (one.kind === 'success' ? [one.body] : []));
		const failures = outcomes.filter((one) => one.kind !== 'success');
		if (failures.length === 0) return { kind: 'success', body: bodies };
		if (bodies.length > 0) {
			const detail = `${failures.length} of ${items.length} parts failed: ${failures[0].detail}`;
			return { kind: 'ambiguous', detail };
		}
		return (
			failures.find(({ kind }) => kind === 'ambiguous') ??
			failures.find(({ kind }) => kind === 'refused') ??
			failures[0]
		);
	}

	#ifProved(failure: Failure): Failure {
		const { role, noEffectStatuses } = this.expected;
		if (failure.kind === 'ambiguous' || role !== 'write') return failure;
		if (provesNoEffect(failure, this.responder, noEffectStatuses)) return failure;
		const correctable = failure.kind === 'refused' && looksCorrectable('', this.responder);
		return { kind: 'ambiguous', detail: failure.detail, correctable };
	}

	#ofStatus(status: number, detail: string, headers?: Json): Failure {
		const kind = kindOfStatus(status, this.expected.noEffectStatuses);
		const failure: Failure = { kind, detail, status };
		const wait = isObject(headers) ? asText(headers['retry-after']) : '';
		if (status === 404 || status === 410) failure.notFound = true;
		if (kind === 'transient' && /^\d{1,7}$/.test(wait)) failure.retryAfterSeconds = Number(wait);
		return this.#ifProved(failure);
	}

	/** What HTTP Request's settings keep out of the item: the status, or with Optimize Response the body. */
	#hiddenFailure(shown: Json): Failure | undefined {
		const { node, exchanges = [], complete } = this.responder;
		const { role, statesSuccess, arguments: args } = this.expected;
		if (responderKind(node) !== 'http' || role === 'read') return undefined;
		const last = complete ? exchanges.at(-1) : exchanges.find((one) => one.status === MULTI_STATUS);
		if (last?.status && !isSuccess(last.status) && !showsStatus(node!)) {
			return this.#ofStatus(last.status, `${last.status} ${asText(shown)}`);
		}
		if (!last && hidesFailures(node!) && role === 'write') {
			return { kind: 'ambiguous', detail: 'Never Error hides whether the service accepted it.' };
		}
		const body = role === 'write' && !statesSuccess && last && isWrite(last) && last.body;
		return body && reportsFailure(body, args) ? { kind: 'ambiguous', detail: body } : undefined;
	}

	/** A body can raise a doubt, but never settle one: the service may have acted before it failed. */
	#body(answer: Json): Outcome {
		const { role, statesSuccess, arguments: args } = this.expected;
		let body = answer;
		if (isMcpResult(answer)) {
			const content = mcpContent(answer.content);
			if (answer.isError === true) return this.worded(asText(content || answer.structuredContent));
			body = answer.structuredContent ?? content;
		}
		const judged = !statesSuccess && responderKind(this.responder.node) !== 'rows';
		const failed =
			role === 'write'
				? judged && reportsFailure(body, args)
				: role === 'lookup' && isOnlyAnError(body);
		return failed ? { kind: 'ambiguous', detail: asText(body), body } : { kind: 'success', body };
	}

	/** n8n's own report that the node failed. On the error output the input's fields are merged in. */
	#nodeError(item: JsonObject): Failure | undefined {
		const { node } = this.responder;
		const mayHoldOne = !node || continuesOnError(node) || responderKind(node) === 'relay';
		if (!item.error || !mayHoldOne) return undefined;
		if (isNodeError(item.error)) return this.error(item.error);
		if (!isOnlyAnError(item) && !isObject(item.toolCall)) return undefined;
		const detail = [item.message, item.error].filter(Boolean).map(describeError).join(': ');
		return { ...this.worded(detail), body: item };
	}

	#item(item: Json): Outcome {
		if (!isObject(item)) return this.#body(item ?? null);
		const { node } = this.responder;
		const kind = responderKind(node);
		if (kind === 'relay' && item.noEffect === true && !this.expected.arguments?.noEffect) {
			const said = item.error ?? item.message;
			const detail = said ? describeError(said) : 'Nothing was done.';
			return { kind: 'refused', detail, declared: true };
		}
		const failure = this.#nodeError(item);
		if (failure) return failure;
		if (isObject(item.toolCall)) {
			const detail = 'The call came back unchanged: the node that acts on it failed or is off.';
			return { kind: 'ambiguous', detail };
		}
		const { statusCode: status, headers } = item;
		// The body is under `body`, or under a name of the user's choice when it is text.
		const others = Object.keys(item).filter((key) => !RESPONSE_FIELDS.includes(key));
		const mayBeResponse = kind === 'relay' || (kind === 'http' && showsStatus(node!));
		if (!mayBeResponse || typeof status !== 'number' || !isObject(headers) || others.length > 1) {
			return this.#body(item);
		}
		const body = others.length === 1 ? item[others[0]] : undefined;
		if (isSuccess(status)) return this.#body(body ?? {});
		const failed = this.#ofStatus(status, `${status} ${asText(body)}`.trim(), headers);
		return { ...failed, body };
	}
}
