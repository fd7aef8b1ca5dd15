import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { parse, stringify } from 'yaml';
import { run } from '../../cli/run';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { node, webhook, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import type { Stage } from '../../harness/stage';
import { guardedCalls } from '../agentAnswers';
import type { Played, Story } from '../story';

async function toolGuard(args: string[], input: string): Promise<{ out: string; err: string }> {
	const [stdout, stderr] = [new PassThrough(), new PassThrough()];
	const reading = Promise.all([text(stdout), text(stderr)]);
	await run(args, { stdin: Readable.from([Buffer.from(input)]), stdout, stderr, env: {} });
	for (const stream of [stdout, stderr]) stream.end();
	const [out, err] = await reading;
	return { out, err };
}

/** An agent as its builder has it today, with no guard. */
function plainAgent({ shop, credentials, load }: Stage): WorkflowJson {
	const model = load('order-agent.json').nodes.find(({ name }) => name === 'Model')!;
	const agent = node('Agent', 'ai.agent', 3.1, {
		promptType: 'define',
		text: '={{ $json.body.message }}',
	});
	const refund = node(
		'Refund',
		'httpRequestTool',
		4.3,
		{
			toolDescription: 'Refund an order',
			method: 'POST',
			url: `${shop.url}/refunds`,
			authentication: 'genericCredentialType',
			genericAuthType: 'httpHeaderAuth',
			sendBody: true,
			specifyBody: 'json',
			jsonBody: "={{ { orderId: $fromAI('orderId'), amount: $fromAI('amount', '', 'number') } }}",
		},
		{ credentials: [credentials['Shop: refunds only']] },
	);
	return workflow('An agent that works already')
		.chain(webhook(), agent)
		.attach(model, 'ai_languageModel', agent)
		.attach(refund, 'ai_tool', agent);
}

async function exportCases({ n8n }: Stage, { id }: SavedWorkflow): Promise<[string, string]> {
	const parameters = { resource: 'case', filters: { workflow: id } };
	const [cases, registry] = ['data', 'registry'].map((name) =>
		node(name, 'extractFromFile', 1.1, {
			operation: 'text',
			binaryPropertyName: name,
			destinationKey: name,
			options: { keepSource: 'both' },
		}),
	);
	const ledger = node('Export', 'guard.guardLedger', 1, parameters);
	const flow = await n8n.publish(
		workflow('Export cases').chain(webhook(), ledger, cases, registry),
	);
	const { body } = await n8n.call(flow, {});
	const files = body as { data: string; registry: string };
	return [files.data, files.registry];
}

export const protectWatchEnforce: Story = {
	title: 'Guard an existing agent: protect, watch, try a rule, enforce',
	async setUp(stage) {
		const { n8n, shop, model } = stage;
		const { out } = await toolGuard(['protect', '--watch', '-'], JSON.stringify(plainAgent(stage)));
		const guarded = JSON.parse(out) as WorkflowJson;
		let flow = await n8n.publish(guarded);
		let registry = '';

		async function refund(amount: number): Promise<Played> {
			const { id: orderId } = shop.addOrder({ total: 1000 });
			const message = `Please refund ${amount} on order ${orderId}.`;
			const toolCalls = [{ name: 'Refund', arguments: { orderId, amount } }];
			model.on(message, { toolCalls }, { text: 'That is all I can do.' });
			const before = (await n8n.executions(flow)).length;
			await n8n.call(flow, { message });
			return guardedCalls((await n8n.awaitExecutions(flow, before + 1)).at(-1)!);
		}

		async function tryRule(): Promise<Played> {
			const [cases, exported] = await exportCases(stage, flow);
			const document = parse(exported) as { tools: { Refund: { rules?: object[] } } };
			document.tools.Refund.rules = [{ id: 'small-refunds', require: 'args.amount <= 100' }];
			registry = stringify(document);
			const folder = mkdtempSync(join(tmpdir(), 'tool-guard-demo-'));
			const file = join(folder, 'tools.yaml');
			writeFileSync(file, registry);
			const { err } = await toolGuard(['check', '--registry', file], cases);
			rmSync(folder, { recursive: true });
			const summary = err.slice(err.lastIndexOf('tool-guard: ') + 'tool-guard: '.length);
			return { proposal: 'tool-guard check', decision: summary.replace(/\s+/g, ' ').trim() };
		}

		async function refundWithRule(watch: boolean, amount: number): Promise<Played> {
			const guard = guarded.nodes.find(({ name }) => name === 'Guard Tools')!;
			guard.parameters = { watch, registrySource: 'text', registry };
			Object.assign(guarded.nodes[0], webhook());
			flow = await n8n.publish(guarded);
			return await refund(amount);
		}

		return [
			{
				title: 'Protected and watching, it refunds 40 as before',
				expected: { decision: 'confirmed', effects: ['refund 40'] },
				play: () => refund(40),
			},
			{
				title: 'It refunds 900 too',
				expected: { decision: 'confirmed', effects: ['refund 900'] },
				play: () => refund(900),
			},
			{
				title: 'A new rule, "at most 100", is tried on the exported cases',
				expected: {
					decision:
						'1 of 2 recorded calls would be decided differently. 1 rule.small-refunds: now deny',
					effects: [],
				},
				play: tryRule,
			},
			{
				title: 'With the rule and still watching, 800 is logged and goes through',
				expected: { decision: 'confirmed', effects: ['refund 800'] },
				play: () => refundWithRule(true, 800),
			},
			{
				title: 'With Watch Only turned off, 900 is refused',
				expected: { decision: 'rule_denied', effects: [] },
				play: () => refundWithRule(false, 900),
			},
		];
	},
};
