import { randomUUID } from 'node:crypto';
import type { N8nClient, SavedWorkflow } from '../../harness/n8n/n8nClient';
import { node, webhook } from '../../harness/n8n/workflow';
import { validate } from './gates';

/** A webhook that answers with its execution's id at once, and Validate Tool Call after it. */
export function entry(registry: string, callerDetails = {}) {
	return [
		webhook({ responseMode: 'responseNode' }),
		node('Answer', 'respondToWebhook', 1.4, {
			respondWith: 'text',
			responseBody: '={{ $execution.id }}',
		}),
		[
			validate({
				registry,
				callerDetails: { request: '={{ $json.body.request }}', ...callerDetails },
			}),
			1,
		] as [ReturnType<typeof node>, number],
	];
}

/** Gives a function that delivers the same request each time it is called. */
export function delivery(n8n: N8nClient, flow: SavedWorkflow, body: object) {
	const request = randomUUID();
	return async () => {
		const reply = await n8n.call(flow, { tenant: 'acme', request, ...body });
		const execution = await n8n.awaitExecution(String(reply.body));
		expect(execution.error).toBeUndefined();
		const items = (name, ...outputs) =>
			execution.ran(name) ? outputs.flatMap((output) => execution.items(name)[output] ?? []) : [];
		// Every way by which a call can leave.
		const left = [
			...items('Validate', 0),
			...items('Policy', 0),
			...items('Execute', 0, 2),
			...items('Verify', 0, 1),
		];
		const said = left.map(
			({ json }) => json.refusal?.code ?? (json.duplicate ? 'duplicate' : 'confirmed'),
		);
		return { execution, said, item: left[0]?.json, items: left };
	};
}
