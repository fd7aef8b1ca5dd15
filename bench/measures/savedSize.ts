import type { INode } from 'n8n-workflow';
import { startN8n } from '../../harness/n8n/startN8n';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import type { Measure } from '../measure';

const CALLS = 10_000;
const REGISTRY = `
tools:
  refund:
    class: 4
    once: { key: [args.orderId] }
    input: { type: object, properties: { orderId: { type: string }, amount: { type: number } } }
`;

const gate = (type: string, parameters = {}): [INode, number] => [
	node(type, `guard.${type}`, 1, parameters),
	1,
];

/** Stands for the effect, and gives a small record as a service would. */
function effect(args: string): INode {
	const jsonOutput = `={{ { refundId: 'REF-' + ${args}.orderId, amount: ${args}.amount } }}`;
	return node('Refund', 'set', 3.4, { mode: 'raw', jsonOutput });
}

export async function* savedSize(): AsyncIterable<Measure> {
	const n8n = await startN8n();
	async function megabytes(
		field: string,
		...steps: Array<INode | [INode, number]>
	): Promise<number> {
		const rows = Array.from({ length: CALLS }, (_, i) => ({
			tool: 'refund',
			[field]: { orderId: `ORD-${100_000 + i}`, amount: 25 },
		}));
		const split = node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
		const flow = await n8n.publish(
			workflow('Saved').chain(webhook(), split, ...steps, node('End', 'noOp', 1)),
		);
		await n8n.call(flow, { rows });
		const [execution] = await n8n.awaitExecutions(flow);
		if (execution.outputs('End')[0].length !== CALLS) throw new Error('Not every call ran');
		const { data } = await n8n.rest<{ data: string }>('GET', `/executions/${execution.id}`);
		return Buffer.byteLength(data) / 1e6;
	}
	try {
		// n8n's expressions refuse to read a field named "arguments".
		const unguarded = await megabytes('args', effect('$json.args'));
		const guarded = await megabytes(
			'arguments',
			gate('validateToolCall', {
				registrySource: 'text',
				registry: REGISTRY,
				callerSource: 'workflow',
			}),
			gate('policyCheck'),
			gate('approvalGate', { approvers: 'finance@example.com' }),
			gate('idempotentExecute'),
			effect('$json.toolCall.args'),
			gate('verifyResult'),
		);
		yield {
			name: 'The saved execution of 10,000 calls through five gates, against unguarded',
			value: guarded / unguarded,
			unit: '×',
			target: { atMost: 5 },
			detail: `${guarded.toFixed(1)} against ${unguarded.toFixed(1)} MB`,
		};
	} finally {
		await n8n.stop();
	}
}
