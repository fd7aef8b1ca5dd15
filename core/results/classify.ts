import { isObject, type Json } from '../base/json';
import type { Asked } from './asked';
import { isWrite, looksCorrectable, provesNoEffect } from './evidence';
import { isMcpResult, mcpContent } from './mcpResult';
import { isOnlyAnError, reportsFailure } from './reportsFailure';
import { hidesFailures, UNKNOWN_NODE, type ErrorFacts, type RespondingNode } from './responder';
import type { Exchange, Expectation, Failure, Outcome, Responder } from './types';

const TRY_LATER = [425, 429];
/** A time-out, a conflict (often: the same key is being processed), a failed dependency, a hang-up. */
const MAY_HAVE_ACTED = [408, 409, 424, 499];
const MULTI_STATUS = 207;
const WEB_PAGE = /^<(!doctype|html)/i;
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
	return declared || (status >= 400 && !MAY_HAVE_ACTED.includes(status)) ? 'refused' : 'ambiguous';
}

/** Reads what one node gave for one call, by what the tool is and by how the node is set. */
export class AnswerReader {
	readonly #node: RespondingNode;
	readonly #noEffectStatuses: number[];

	constructor(
		private readonly expected: Expectation,
		private readonly responder: Responder = {},
	) {
		this.#node = responder.node ?? UNKNOWN_NODE;
		this.#noEffectStatuses = [...expected.noEffectStatuses, ...this.#node.noEffectStatuses];
	}

	/** An error that has only words. They can suggest a mistake in the call, and prove nothing. */
	worded(detail: string): Failure {
		const { status = 0 } = this.#lastExchange() ?? {};
		if (status >= 400) return this.#ofStatus(status, this.#withBody(detail));
		return { kind: 'ambiguous', detail, correctable: looksCorrectable(detail, this.responder) };
	}

	error(error: unknown): Failure {
		return this.#ofError(this.#node.readError(error, this.expected.arguments ?? {}));
	}

	/** What became of the call, from all the items that the node emitted for it. */
	items(items: Json[]): Outcome {
		const outcome = this.#combined(items);
		return (outcome.kind === 'success' && this.#hiddenFailure(outcome.body)) || outcome;
	}

	#combined(items: Json[]): Outcome {
		if (items.length === 0) {
			// HTTP Request gives no item for the answer `[]`, and throws if it fails.
			const wrote = this.#node.request?.isGet === false;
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

	/** The request that ended the call, if that is known. A relay's may be of any of its steps. */
	#lastExchange(): Exchange | undefined {
		const { exchanges, complete } = this.responder;
		return complete && this.#node.kind !== 'relay' ? exchanges?.at(-1) : undefined;
	}

	#asked(): Asked {
		const { exchanges, complete } = this.responder;
		return { ...this.expected, request: complete ? exchanges?.findLast(isWrite) : undefined };
	}

	/** A node's error quotes one field of the service's answer, which is seldom the whole reason. */
	#withBody(detail: string): string {
		const { status = 0, body } = this.#lastExchange() ?? {};
		const text = status >= 400 ? (body?.().trim() ?? '') : '';
		const isQuoted = [text, JSON.stringify(text)].some((form) => detail.includes(form));
		return isQuoted || WEB_PAGE.test(text) ? detail : `${detail}\nThe service answered: ${text}`;
	}

	/** Decides by the protocol, the status and the code alone, as the message may quote the service. */
	#ofError({ detail, verdict, status, headers, neverConnected }: ErrorFacts): Failure {
		if (verdict) return { kind: verdict, detail: this.#withBody(detail) };
		if (status !== undefined) return this.#ofStatus(status, this.#withBody(detail), headers);
		return neverConnected ? this.#ifProved({ kind: 'transient', detail }) : this.worded(detail);
	}

	#ifProved(failure: Failure): Failure {
		const { role } = this.expected;
		if (failure.kind === 'ambiguous' || role !== 'write') return failure;
		if (provesNoEffect(failure, this.responder, this.#noEffectStatuses)) return failure;
		const correctable = failure.kind === 'refused' && looksCorrectable('', this.responder);
		return { kind: 'ambiguous', detail: failure.detail, correctable };
	}

	#ofStatus(status: number, detail: string, headers?: Json): Failure {
		const kind = kindOfStatus(status, this.#noEffectStatuses);
		const failure: Failure = { kind, detail, status };
		const wait = isObject(headers) ? asText(headers['retry-after']) : '';
		if (status === 404 || status === 410) failure.notFound = true;
		if (kind === 'transient' && /^\d{1,7}$/.test(wait)) failure.retryAfterSeconds = Number(wait);
		return this.#ifProved(failure);
	}

	/** What HTTP Request's settings keep out of the item: the status, or with Optimize Response the body. */
	#hiddenFailure(shown: Json): Failure | undefined {
		const { exchanges = [], complete } = this.responder;
		const { role, statesSuccess } = this.expected;
		const { request } = this.#node;
		if (!request || role === 'read') return undefined;
		const last = complete ? exchanges.at(-1) : exchanges.find((one) => one.status === MULTI_STATUS);
		if (last?.status && !isSuccess(last.status) && !request.showsStatus) {
			return this.#ofStatus(last.status, `${last.status} ${asText(shown)}`);
		}
		if (!last && hidesFailures(this.#node) && role === 'write') {
			return { kind: 'ambiguous', detail: 'Never Error hides whether the service accepted it.' };
		}
		const judged = request.trimsBody && role === 'write' && !statesSuccess;
		const body = judged && last && isWrite(last) && last.body?.();
		return body && reportsFailure(body, this.#asked())
			? { kind: 'ambiguous', detail: body }
			: undefined;
	}

	/** A body can raise a doubt, but never settle one: the service may have acted before it failed. */
	#body(answer: Json): Outcome {
		const { role, statesSuccess } = this.expected;
		let body = answer;
		if (isMcpResult(answer)) {
			const content = mcpContent(answer.content);
			if (answer.isError === true) return this.worded(asText(content || answer.structuredContent));
			body = answer.structuredContent ?? content;
		}
		const judged = !statesSuccess && this.#node.kind !== 'rows';
		const failed =
			role === 'write'
				? judged && reportsFailure(body, this.#asked())
				: role === 'lookup' && isOnlyAnError(body);
		return failed ? { kind: 'ambiguous', detail: asText(body), body } : { kind: 'success', body };
	}

	#item(item: Json): Outcome {
		const { kind, request } = this.#node;
		const { role, statesSuccess, arguments: args = {} } = this.expected;
		if (kind === 'relay' && isObject(item) && item.noEffect === true && !args.noEffect) {
			const said = item.error ?? item.message;
			const detail = said ? this.#node.readError(said, args).detail : 'Nothing was done.';
			return { kind: 'refused', detail };
		}
		const error = this.#node.errorIn(item, args);
		if (error) return { ...this.#ofError(error), ...(error.body && { body: error.body }) };
		if (!isObject(item)) return this.#body(item ?? null);
		const verdict = role === 'write' && !statesSuccess && this.#node.verdictOn(item);
		if (verdict) return { ...verdict, body: item };
		if (isObject(item.toolCall)) {
			const detail = 'The call came back unchanged: the node that acts on it failed or is off.';
			return { kind: 'ambiguous', detail };
		}
		const { statusCode: status, headers } = item;
		// The body is under `body`, or under a name of the user's choice when it is text.
		const others = Object.keys(item).filter((key) => !RESPONSE_FIELDS.includes(key));
		const mayBeResponse = kind === 'relay' || request?.showsStatus;
		if (!mayBeResponse || typeof status !== 'number' || !isObject(headers) || others.length > 1) {
			return this.#body(item);
		}
		const body = others.length === 1 ? item[others[0]] : undefined;
		if (isSuccess(status)) return this.#body(body ?? {});
		const failed = this.#ofStatus(status, `${status} ${asText(body)}`.trim(), headers);
		return { ...failed, body };
	}
}
