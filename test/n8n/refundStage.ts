import { waitFor } from '../../harness/waitFor';
import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import type { AuditRow } from '../../core/model/auditRow';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { node, webhook, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import { deliver, loadRefundFlow, refundRequest, type RefundMode } from '../../demo/refundFlow';
import { linkIn } from '../../harness/reviewForm';
import { setStage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import { goodRefund } from './badRefunds';

export const MODES: RefundMode[] = ['nextNodes', 'subWorkflow'];

export function nodeOf(flow: WorkflowJson, name: string): INode {
	const found = flow.nodes.find((each) => each.name === name);
	if (!found) throw new Error(`No node is named "${name}"`);
	return found;
}

export function connect(flow: WorkflowJson, from: string, output: number, to: string) {
	const outputs = ((flow.connections[from] ??= {}).main ??= []);
	outputs[output] = [...(outputs[output] ?? []), { node: to, type: 'main', index: 0 }];
}

/** Puts a node in front of another, on every way that leads to it. */
export function insertBefore(flow: WorkflowJson, name: string, inserted: INode) {
	for (const target of Object.values(flow.connections).flatMap(({ main = [] }) => main.flat())) {
		if (target?.node === name) target.node = inserted.name;
	}
	flow.nodes.push(inserted);
	connect(flow, inserted.name, 0, name);
}

/** Runs a workflow as the editor does with these nodes pinned, which costs far less than publishing it. */
export async function runPinned(flow: WorkflowJson, pins: Record<string, object>) {
	const n8n = sharedN8n();
	const { name, nodes, connections } = flow;
	const pinData = Object.fromEntries(Object.entries(pins).map(([at, json]) => [at, [{ json }]]));
	const draft = { name, nodes, connections, pinData, settings: { executionOrder: 'v1' } };
	return await n8n.run(await n8n.rest<SavedWorkflow>('POST', '/workflows', draft));
}

export type RefundStage = Awaited<ReturnType<typeof setRefundStage>>;

/** The demo's stage, with what tests of the refund templates do on it. */
export async function setRefundStage() {
	const stage = await setStage(sharedN8n());
	const { n8n, shop, mail, model } = stage;
	let timelines: Promise<SavedWorkflow> | undefined;

	function propose(args: object, claims = {}, tool = 'issue_refund') {
		const request = refundRequest(`${randomUUID()}: order ${args['orderId']}`, claims);
		model.on(request.message, { output: { tool, arguments: args } });
		return request;
	}

	return {
		...stage,
		propose,

		/** The template as it ships, but for what `change` does to it. */
		async publishRefund(mode: RefundMode, change?: (flow: WorkflowJson) => unknown) {
			const flow = await loadRefundFlow(stage, mode);
			await change?.(flow);
			return await n8n.publish(flow);
		},

		/** A new order, and a valid request to refund this much of it. */
		refund(flow: SavedWorkflow, amount: number, order = shop.addOrder()) {
			const request = propose(goodRefund(order.id, amount));
			const isAbout = ({ text }) => text.includes(order.id);
			return {
				order,
				request,
				send: () => deliver(stage, flow, request),
				paid: () => shop.effects({ orderId: order.id }).map((effect) => effect.amount),
				mails: () => mail.mails.filter(isAbout),
				/** The approver's link, once its execution waits. */
				async waiting() {
					const link = linkIn(await mail.awaitMail(isAbout));
					const { id } = await waitFor('its execution to wait', async () => {
						for (const { id, status } of await n8n.executions(flow)) {
							// A flow that is not saved has no id, so other tests' executions are listed too.
							const execution = status === 'waiting' ? await n8n.execution(id) : undefined;
							const data = execution?.ran('Policy Check') && execution.outputs('Policy Check');
							if (data && JSON.stringify(data).includes(order.id)) return { id };
						}
						return undefined;
					});
					return { link, id, ended: () => n8n.awaitExecution(id, ['success', 'error']) };
				},
			};
		},

		async timeline(traceId: string) {
			const parameters = { operation: 'getTimeline', traceId: '={{ $json.body.traceId }}' };
			timelines ??= n8n.publish(
				workflow('Timeline').chain(
					webhook({ responseData: 'allEntries' }),
					node('Ledger', 'guard.guardLedger', 1, { resource: 'audit', ...parameters }),
				),
			);
			return (await n8n.call(await timelines, { traceId })).body as AuditRow[];
		},
	};
}
