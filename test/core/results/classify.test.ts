import { NodeApiError, NodeOperationError } from 'n8n-workflow';
import { AnswerReader } from '../../../core/results/classify';
import { respondingNode } from '../../../n8n/answers';

const node = {
	id: '1',
	name: 'Pay',
	type: 'http',
	typeVersion: 1,
	position: [0, 0],
	parameters: {},
};

/** HTTP Request as the templates set it, so that its answer is all that happened. */
const http = {
	name: 'Pay',
	type: 'n8n-nodes-base.httpRequest',
	onError: 'continueErrorOutput',
	parameters: {
		options: {
			redirect: { redirect: { followRedirects: false } },
			response: { response: { fullResponse: true } },
		},
	},
};
const reader = (
	noEffectStatuses: number[],
	responder: { node?: object } = { node: http },
	more = {},
) =>
	new AnswerReader(
		{ role: 'write', noEffectStatuses, ...more },
		{ ...responder, node: respondingNode(responder.node) },
	);
const classifyItems = (items, statuses: number[]) => reader(statuses).items(items);
const classifyError = (error, statuses: number[]) => reader(statuses).error(error);

const response = (statusCode: number, body: unknown = {}, headers = {}) => ({
	body,
	headers,
	statusCode,
	statusMessage: '',
});
const httpError = (status: number, body = 'no') =>
	Object.assign(new Error(`${status} - ${JSON.stringify(body)}`), {
		name: 'AxiosError',
		isAxiosError: true,
		status,
		statusCode: status,
		error: body,
		options: { headers: { 'x-shop': 'credential' } },
		response: { status, headers: { 'retry-after': '7' } },
	});
const networkError = (code: string) => Object.assign(new Error(code), { code });
const serialized = (error: Error) => ({ ...error, name: error.name, stack: error.stack });
const kindOf = (items, statuses: number[] = []) => classifyItems(items, statuses).kind;

/** The same failure as a live error item, as a stored one, and thrown. */
const kindsOf = (error, statuses: number[] = []) => [
	kindOf([{ error }], statuses),
	kindOf([{ toolCall: { id: 'c1' }, error: serialized(error) }], statuses),
	classifyError(new NodeApiError(node as never, error), statuses).kind,
];

describe('classification', () => {
	it.each([
		[[{ id: 1, error: null }], { id: 1, error: null }],
		[[{ success: true }], { success: true }],
		[[{ id: 1, status: 'cancelled', errors: [] }], { id: 1, status: 'cancelled', errors: [] }],
		[[response(201, { id: 1 })], { id: 1 }],
		[[{ statusCode: 204, headers: {} }], {}],
		[[{ statusCode: 200, headers: {}, data: 'done' }], 'done'],
		[[{ content: [{ type: 'text', text: 'a' }], structuredContent: { id: 1 } }], { id: 1 }],
		[[{ content: [{ type: 'text', text: '{"id":1}' }], isError: false }], { id: 1 }],
		[
			[{ id: 1 }, { id: 2 }],
			[{ id: 1 }, { id: 2 }],
		],
	])('%j is a success', (items, body) => {
		expect(classifyItems(items as never, [])).toEqual({ kind: 'success', body });
	});

	it.each([
		[400, [], 'refused'],
		[404, [], 'refused'],
		[422, [], 'refused'],
		[429, [], 'transient'],
		[302, [], 'ambiguous'],
		[408, [], 'ambiguous'],
		[409, [], 'ambiguous'],
		[409, [409], 'refused'],
		[500, [503], 'ambiguous'],
		[503, [], 'ambiguous'],
		[503, [503], 'transient'],
	])('status %i with %j declared is %s in every form', (status, declared, kind) => {
		expect(kindOf([response(status)], declared)).toBe(kind);
		expect(kindsOf(httpError(status), declared)).toEqual([kind, kind, kind]);
	});

	it.each([
		['ECONNREFUSED', 'transient'],
		['ENOTFOUND', 'transient'],
		['CERT_HAS_EXPIRED', 'transient'],
		['ECONNRESET', 'ambiguous'],
		['ECONNABORTED', 'ambiguous'],
		['ETIMEDOUT', 'ambiguous'],
		['EHOSTUNREACH', 'ambiguous'],
	])('%s is %s in every form', (code, kind) => {
		expect(kindsOf(networkError(code))).toEqual([kind, kind, kind]);
	});

	it.each([
		[[]],
		[[{ ok: false }]],
		[[{ id: 1, status: 'failed' }]],
		[[{ errcode: 40001 }]],
		[[response(200, { success: false })]],
		[[response(200, { error: serialized(httpError(400)) })]],
		[[response(207)]],
		[[response(500, { statusCode: 400, code: 'ECONNREFUSED' })]],
		[[{ statusCode: 404, message: 'Not found' }]],
		[[{ error: { status: 400, code: 'ECONNREFUSED' } }]],
		[[{ error: 'connect ECONNREFUSED 127.0.0.1:5432' }]],
		[[{ ...response(400), details: { httpCode: '400' }, error: 'timeout' }]],
		[[{ data: null, errors: [{ message: 'no' }] }]],
		[[{ toolCall: { id: 'c1', idempotencyKey: 'k' } }]],
		[[{ id: 1 }, response(400)]],
		[[response(400), response(500)]],
	])('doubts %j', (items) => {
		expect(kindOf(items)).toBe('ambiguous');
	});

	it('lets no body text in an error settle a doubt', () => {
		expect(kindsOf(httpError(500, '400 - connect ECONNREFUSED'))).toEqual(
			Array(3).fill('ambiguous'),
		);
		for (const error of [
			new NodeApiError(node as never, { code: 400 }),
			new NodeOperationError(node as never, new Error('upstream said ECONNREFUSED')),
			'404 - no',
			undefined,
		]) {
			expect(classifyError(error, []).kind).toBe('ambiguous');
		}
	});

	it("gives an MCP error's own words", () => {
		const content = [{ type: 'text', text: 'out of stock' }];
		expect(
			classifyItems([{ isError: true, content, structuredContent: { code: 409 } }], []),
		).toEqual({
			kind: 'ambiguous',
			detail: 'out of stock',
			correctable: true,
		});
	});

	it('passes on Retry-After, and nothing of the request', () => {
		expect(classifyError(httpError(400), [])).toEqual({
			kind: 'refused',
			detail: '400 - "no"',
			status: 400,
		});
		expect(classifyError(httpError(429), [])).toEqual({
			kind: 'transient',
			detail: '429 Too many requests',
			status: 429,
			retryAfterSeconds: 7,
		});
	});
});

describe('a 400', () => {
	const app = { name: 'App', type: 'n8n-nodes-base.jira' };
	const plain = { ...http, parameters: {} };
	const sent = (...steps: string[]) =>
		steps.map((step) => {
			const [method, status, path = '/'] = step.split(' ');
			const body = () =>
				path === '/v2/auth' ? '{"access_token":"t","expires_in":60}' : '{"id":1}';
			return { method, path, status: Number(status) || undefined, body };
		});

	// prettier-ignore
	it.each([
		['from HTTP Request, with no request seen', { node: plain }, [], 'ambiguous'],
		['from HTTP Request, seen', { node: plain, exchanges: sent('POST 400') }, [], 'refused'],
		['after a 307', { node: plain, exchanges: sent('POST 307', 'POST 400') }, [], 'refused'],
		['after a 302, even if declared', { node: plain, exchanges: sent('POST 302', 'GET 400') }, [400], 'ambiguous'],
		['from an app node whose requests are not all known', { node: app, exchanges: sent('PUT 400') }, [], 'ambiguous'],
		['from the same, declared', { node: app }, [400], 'refused'],
		['after a read and a new token', { node: app, complete: true, exchanges: sent('GET 200', 'POST 200 /v2/auth', 'PUT 400') }, [], 'refused'],
		['after a write whose path looks like a sign-in', { node: app, complete: true, exchanges: sent('POST 200 /v1/token/transfer', 'PUT 400') }, [], 'ambiguous'],
		['after a write with no answer', { node: app, complete: true, exchanges: sent('POST -', 'PUT 400') }, [], 'ambiguous'],
		['from a workflow', { complete: true, exchanges: sent('POST 400') }, [], 'ambiguous'],
	])('%s', (_, responder, declared, kind) => {
		expect(reader(declared, responder).error(httpError(400)).kind).toBe(kind);
	});
});

it('takes a word that only repeats an argument for no failure', () => {
	const marked = reader([], { node: http }, { arguments: { newState: 'failed' } });
	expect(marked.items([{ id: 1, status: 'failed' }]).kind).toBe('success');
});
