import { lintWiring } from '../../workflowLint/lintWiring';
import { effectOf } from '../../n8n';
import { operationEffect } from '../../n8n/effect/operationEffect';
import { isEffect } from '../../n8n/nodeKind';
import { stockNodes, stockOperations } from '../../harness/n8n/stockOperations';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { sharedN8n } from '../support/sharedN8n';
import { validate } from './gates';

const n8n = sharedN8n();

test('a run from the editor shows what lint finds, and a production run does not', async () => {
	const start = node('Start', 'manualTrigger', 1);
	const gate = validate({ user: 'u1', tenant: 'acme', callerDetails: {} });
	const model = node('Agent', 'ai.agent', 3.1);
	// The agent is on no path, so it never runs.
	const flow = workflow('Miswired')
		.chain(start, gate)
		.chain(webhook(), gate)
		.attach(node('Save <b>', 'ai.toolCode', 1.3), 'ai_tool', model);
	const findings = lintWiring(flow);
	expect(findings.map(({ rule }) => rule)).toEqual(['unguarded-tool', 'no-error-workflow']);

	const saved = await n8n.publish(flow);
	const warnings = ({ data }) =>
		(data.resultData.runData.Validate[0].hints ?? []).filter(({ type }) => type === 'warning');
	await n8n.call(saved, {});
	const [production] = await n8n.awaitExecutions(saved);
	expect(warnings(production)).toEqual([]);
	const [hint] = warnings(await n8n.run(saved, 'Start'));
	expect(hint.message.split('<br>')).toEqual(
		findings.map(({ message }) => message.replace('<b>', '&#60;b&#62;')),
	);
});

test("none of n8n's operations that write passes for a lookup once it is exported", async () => {
	const operations = (await stockOperations()).map((entry) => ({
		...entry,
		does: effectOf({ node: { name: '', type: entry.type, parameters: entry.exported } }).does,
	}));
	const WRITES = /create|update|delete|insert|upsert|remove|upload|replace|^(send|add|post|set)/i;
	// Perplexity's "create" only asks a model, and Date & Time's "add" is a sum.
	const writing = operations
		.filter(({ type }) => !/\.(perplexity|dateTime)$/.test(type))
		.filter(
			({ does, operation: { value } }) =>
				does === 'reads' && WRITES.test(value) && !/^get/.test(value),
		);
	expect(writing).toEqual([]);
	// If this fails, scripts/stockEffects.ts has not been run for this n8n.
	const reads = operations.filter(({ operation }) => operationEffect(operation).does === 'reads');
	expect(reads.filter(({ does }) => does !== 'reads').length).toBeLessThan(reads.length / 100);
});

test("each of n8n's nodes that runs a model with tools is known as a model", async () => {
	const hosts = (await stockNodes('@n8n/n8n-nodes-langchain')).filter(
		({ inputs, outputs }) =>
			JSON.stringify(inputs).includes('ai_tool') && String(outputs) === 'main',
	);
	const unknown = hosts
		.filter(({ name }) => isEffect({ name, type: name }))
		.map(({ name }) => name);
	expect(hosts.length).toBeGreaterThan(5);
	expect(unknown).toEqual(['@n8n/n8n-nodes-langchain.toolExecutor']);
});
