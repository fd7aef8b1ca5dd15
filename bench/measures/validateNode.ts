import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { startN8n } from '../../harness/n8n/startN8n';
import { node, webhook, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import { baseline, hasBaseline, stockRefund } from '../baseline';
import { compare, perSecond, type Measure } from '../measure';
import { showNodeTimes } from '../nodeTimes';

/** The checks that the stock Code node makes. */
const REGISTRY = `
tools:
  refund:
    input:
      type: object
      required: [orderId, reason, amount, email, date, items]
      properties:
        orderId: { type: string, pattern: '^[A-Z0-9-]{6,32}$' }
        reason: { enum: [customer_request, duplicate, fraud_review] }
        amount: { type: number, exclusiveMinimum: 0, maximum: 500 }
        email: { type: string, format: email }
        date: { type: string, format: date }
        items:
          type: array
          minItems: 1
          items:
            type: object
            required: [sku, qty]
            properties: { sku: { type: string, minLength: 1 }, qty: { type: integer, minimum: 1 } }
`;

function guarded(): WorkflowJson {
	const validate = node('Validate', 'guard.validateToolCall', 1, {
		registrySource: 'text',
		registry: REGISTRY,
		inputHolds: 'arguments',
		tool: 'refund',
		callerSource: 'workflow',
	});
	return workflow('Validate Tool Call').chain(
		webhook(),
		node('Split', 'splitOut', 1, { fieldToSplitOut: 'body.items' }),
		[validate, 1],
		node('End', 'noOp', 1),
	);
}

export async function* validateNode(): AsyncIterable<Measure> {
	if (!hasBaseline('validateNode')) return;
	const n8n = await startN8n();
	try {
		const ours = await n8n.publish(guarded());
		const stock = await n8n.publish(baseline('code-validator.json'));
		for (const [count, times] of [
			[1, 20],
			[1000, 4],
		]) {
			const items = Array.from({ length: count }, (_, i) => stockRefund(`ORD-${1000 + i}`));
			const send = async (flow: SavedWorkflow): Promise<void> => {
				const reply = JSON.stringify((await n8n.call(flow, { items })).body);
				if (!/"valid":true|"seal":/.test(reply)) throw new Error(`Not valid: ${reply}`);
			};
			const each = (flow: SavedWorkflow) => async (): Promise<number> =>
				1000 / (await perSecond(times, 1, () => send(flow)));
			yield await compare({
				name: `Validate Tool Call against a Code node, ${count} at a time`,
				target: { atMost: 1 },
				subject: each(ours),
				against: each(stock),
				unit: 'ms an execution',
				rounds: 11,
			});
			for (const flow of [ours, stock]) await showNodeTimes(n8n, flow);
		}
	} finally {
		await n8n.stop();
	}
}
