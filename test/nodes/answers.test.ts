import { execFileSync } from 'node:child_process';
import { classifyReply } from '../../core';
import { installN8n } from '../../harness/n8n/installN8n';
import { respondingNode } from '../../n8n/answers';

const nodeOf = (type: string, parameters = {}) => ({
	name: 'Tool',
	type: `n8n-nodes-base.${type}`,
	parameters,
	onError: 'continueRegularOutput',
});
const outcome = (node, reply, expected = {}) =>
	classifyReply(
		{ ...reply, node: respondingNode(node) },
		{ role: 'write', noEffectStatuses: [], ...expected },
	);

// Slack's host is fixed in its node. So n8n's own code for a request is run, on a stand-in's answer.
const ASK_SLACK = `
	const { slackApiRequest } = require('n8n-nodes-base/dist/nodes/Slack/V2/GenericFunctions.js');
	const ask = (error) => slackApiRequest.call({
		getNode: () => ({ name: 'Slack' }),
		getNodeParameter: () => 'accessToken',
		helpers: { requestWithAuthentication: async () => ({ ok: false, error }) },
	}, 'POST', '/chat.postMessage').catch((thrown) => thrown);
	Promise.all(process.argv.slice(1).map(ask)).then((all) => console.log(JSON.stringify(all)));`;

test("Slack's errors say whether anything was posted, thrown or on an item", async () => {
	const kinds = {
		channel_not_found: 'refused',
		not_in_channel: 'refused',
		invalid_auth: 'refused',
		missing_scope: 'refused',
		not_allowed_token_type: 'refused',
		ratelimited: 'transient',
		internal_error: 'ambiguous',
		fatal_error: 'ambiguous',
	};
	const printed = execFileSync(process.execPath, ['-e', ASK_SLACK, ...Object.keys(kinds)], {
		cwd: await installN8n(),
	});
	const errors: Error[] = JSON.parse(String(printed));
	for (const reply of [
		(threw) => ({ threw }),
		({ message }) => ({ returned: [{ error: message }] }),
	]) {
		const outcomes = errors.map((error) => outcome(nodeOf('slack'), reply(error)));
		expect(outcomes.map(({ kind }) => kind)).toEqual(Object.values(kinds));
		expect(outcomes.filter((one) => 'correctable' in one)).toEqual([]);
	}
}, 600_000);

const INSERT = 'INSERT INTO t VALUES ($1)';
test.each([
	[INSERT, "INSERT INTO t VALUES ('a;b')", 'ER_DUP_ENTRY', 'refused'],
	[INSERT, "INSERT INTO t VALUES ('a');INSERT INTO t VALUES ('b')", 'ER_DUP_ENTRY', 'ambiguous'],
	[`${INSERT}; ${INSERT}`, "INSERT INTO t VALUES ('a')", 'ER_DUP_ENTRY', 'ambiguous'],
	['CALL book($1)', "CALL book('a')", 'ER_SIGNAL_EXCEPTION', 'ambiguous'],
	[INSERT, "INSERT INTO t VALUES ('a')", 'PROTOCOL_CONNECTION_LOST', 'ambiguous'],
])('MySQL: %s, sent as %s, with %s is %s', (query, sent, code, kind) => {
	const error = { name: 'NodeOperationError', description: `sql: ${sent}, code: ${code}` };
	const node = nodeOf('mySql', { operation: 'executeQuery', query });
	expect(outcome(node, { returned: [{ message: 'No', error }] }).kind).toBe(kind);
});

test.each([
	["={{ $fromAI('sql') }}", 'INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING', 'refused'],
	["={{ $fromAI('sql') }}", 'CALL move_stock()', 'ambiguous'],
	['={{ $json.sql }}', '', 'ambiguous'],
])('PostgreSQL: a violation in %s, given %j, is %s', (query, sql, kind) => {
	const cause = { severity: 'ERROR', code: '23505' };
	const node = nodeOf('postgresTool', { operation: 'executeQuery', query });
	expect(outcome(node, { threw: new Error('No', { cause }) }, { arguments: { sql } }).kind).toBe(
		kind,
	);
});

test.each([
	['vonage', [{ status: '0' }, { status: '0' }], 'success'],
	['vonage', [{ status: '9', 'error-text': 'Quota Exceeded' }], 'refused'],
	['vonage', [{ status: '0' }, { status: '9' }], 'ambiguous'],
	['mandrill', [{ status: 'queued', reject_reason: null }], 'success'],
	['mandrill', [{ status: 'rejected', reject_reason: 'hard-bounce' }], 'refused'],
	['httpRequest', [{ status: 'rejected', reject_reason: 'hard-bounce' }], 'ambiguous'],
	['httpRequest', [{ messages: [{ status: '9', 'error-text': 'Quota Exceeded' }] }], 'ambiguous'],
	['httpRequest', [{ id: 'thread', messages: [{ status: 'failed' }] }], 'success'],
])('%s: %j is %s', (type, returned, kind) => {
	expect(outcome(nodeOf(type), { returned }).kind).toBe(kind);
});

// prettier-ignore
test.each([
	['edit', 'POST /charges/x1', { id: 'x1', note: 'n' }, 'failed', 'success'],
	['add_note', 'POST /orders/x1/notes', { id: 'x1', note: 'Will call back' }, 'failed', 'success'],
	['edit', 'PUT /orders/x1', { note: 'n' }, 'failed', 'success'],
	['Decline_Invitation', 'POST /answers', {}, 'declined', 'success'],
	['answer', 'POST /invitations/x1/decline', {}, 'declined', 'success'],
	['pay', 'POST /charges', { note: 'For the room' }, 'failed', 'ambiguous'],
	['pay', 'PUT /charges/x1', { id: 'x1', amount: 5 }, 'failed', 'ambiguous'],
	['confirm', 'POST /charges/x1/confirm', { id: 'x1', card: 'pm_1' }, 'declined', 'ambiguous'],
	['retry_failed_payment', 'POST /charges/x1/retry', { id: 'x1' }, 'failed', 'ambiguous'],
])('%s by %s with %j, answered as %s, is %s', (tool, request, args, status, kind) => {
	const [method, path] = request.split(' ');
	const reply = { returned: [{ id: 'x1', ...args, status }], complete: true, exchanges: [{ method, path, status: 200 }] };
	expect(outcome(nodeOf('httpRequest', { method }), reply, { tool, arguments: args }).kind).toBe(kind);
});
