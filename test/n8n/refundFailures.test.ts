import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { node, type WorkflowJson } from '../../harness/n8n/workflow';
import { decide, verdictFields } from '../../harness/reviewForm';
import { startPostgres } from '../../harness/services/postgres';
import { insertBefore, MODES, nodeOf, setRefundStage, type RefundStage } from './refundStage';

let stage: RefundStage, handler: SavedWorkflow;
beforeAll(async () => {
	stage = await setRefundStage();
	handler = await stage.publish('error-handler.json');
});
afterAll(() => stage.stop());

function reportTo(errorWorkflow: SavedWorkflow, flow: WorkflowJson) {
	flow.settings = { ...flow.settings, errorWorkflow: errorWorkflow.id };
}

async function lastFailure(flow: SavedWorkflow, count = 1) {
	const failed = (await stage.n8n.awaitExecutions(flow, count)).at(-1)!;
	expect(failed.status).toBe('error');
	const url = `/workflow/${flow.id}/executions/${failed.id}\n`;
	return { failed, alert: await stage.mail.awaitMail(({ text }) => text.includes(url)) };
}

test.concurrent.each(MODES)(
	'%s: a shop that commits and hangs is not called again, nor after Retry',
	async (mode) => {
		const impatient = (template: WorkflowJson) => {
			Object.assign(nodeOf(template, 'Issue Refund').parameters.options!, { timeout: 5000 });
			return template;
		};
		const flow = await stage.publishRefund(mode, async (template) => {
			if (mode === 'nextNodes') impatient(template);
			else {
				const child = impatient(stage.load('refund-sub-workflow-child.json'));
				const { workflow } = nodeOf(template, 'Idempotent Execute').parameters;
				Object.assign(workflow!, { value: (await stage.n8n.publish(child)).id });
			}
			// The template itself does not fail on a time-out, and only a failure has a Retry button.
			insertBefore(template, 'Reply', node('Fail', 'stopAndError', 1, { errorMessage: 'Late' }));
		});
		const { order, send, paid } = stage.refund(flow, 25);
		stage.shop.faults.next(order.id, 'commitThenHang');
		await send();
		const [first] = await stage.n8n.awaitExecutions(flow);
		const unknown = [{ refusal: { code: 'outcome_unknown' } }];
		const verifier = mode === 'nextNodes' ? 'Verify Result' : 'Idempotent Execute';
		expect(first.outputs(verifier)[mode === 'nextNodes' ? 0 : 1]).toMatchObject(unknown);

		expect((await stage.n8n.retry(first.id)).error).toBe('Late');
		await send();
		const again = (await stage.n8n.awaitExecutions(flow, 3)).at(-1)!;
		expect(again.outputs('Idempotent Execute')[0]).toMatchObject(unknown);
		expect(paid()).toEqual([25]);
	},
);

test.concurrent('the error handler records the failure, and its claim as unknown', async () => {
	const flow = await stage.publishRefund('nextNodes', (template) => {
		reportTo(handler, template);
		delete nodeOf(template, 'Issue Refund').onError;
		template.connections['Issue Refund'].main.pop();
		// Straight before Verify Result, its error would be handed on.
		insertBefore(template, 'Verify Result', node('Between', 'noOp', 1));
	});
	const { order, send, paid } = stage.refund(flow, 25);
	stage.shop.faults.next(order.id, 'commitThenDrop');
	expect((await send()).status).toBe(500);

	const { failed, alert } = await lastFailure(flow);
	const { toolCall } = failed.outputs('Policy Check')[1][0] as { toolCall };
	const [sent] = stage.shop.effects({ orderId: order.id });
	expect(alert).toMatchObject({
		to: ['on-call@example.com'],
		subject: 'Guarded workflow failed: Guarded refund',
	});
	expect(alert.text).toContain(`Trace ID: ${toolCall.traceId}`);
	expect(alert.text).toContain(`sent as ${sent.idempotencyKey}`);
	expect((await stage.timeline(toolCall.traceId)).slice(-2)).toMatchObject([
		{ event: 'execute', outcome: 'unknown' },
		{ event: 'failure', tenant_id: 'acme', details: { node: 'Issue Refund' } },
	]);
	expect([(await send()).decision, paid()]).toEqual(['outcome_unknown', [25]]);
});

test.concurrent('a lookup that fails after the approval alerts, and Retry pays', async () => {
	const flow = await stage.publishRefund('nextNodes', (template) => reportTo(handler, template));
	const refund = stage.refund(flow, 600);
	const { traceId } = await refund.send();
	const { link, ended } = await refund.waiting();
	stage.shop.faults.next(`GET /orders/${refund.order.id}`, 'error', 'error', 'error');
	await decide(link, ['approve']);
	await ended();
	const { failed, alert } = await lastFailure(flow);
	expect(alert.text).toContain(`Trace ID: ${traceId}`);

	expect(refund.paid()).toEqual([]);
	expect((await stage.n8n.retry(failed.id)).outputs('Verify Result')[1]).toHaveLength(1);
	await refund.send();
	await stage.n8n.awaitExecutions(flow, 3);
	expect([refund.paid(), refund.mails().length]).toEqual([[600], 1]);
});

test.concurrent('a store that fails stops the call, and someone is alerted', async () => {
	const postgres = await startPostgres();
	const own = await setRefundStage();
	try {
		const { host, port, database, user, password } = postgres;
		const { id, name } = await own.n8n.createCredential('toolGuardApi', {
			...{ registrySource: 'none', store: 'postgres', tls: 'disable', secret: 'a'.repeat(32) },
			...{ host, port, database, user, password },
		});
		const onPostgres = (template: WorkflowJson) => {
			for (const each of template.nodes.filter(({ type }) => type.includes('tool-guard'))) {
				each.credentials = { toolGuardApi: { id, name } };
				each.parameters.store = 'credential';
			}
			return template;
		};
		const ownHandler = await own.n8n.publish(onPostgres(stage.load('error-handler.json')));
		const [flow, subFlow] = await Promise.all(
			MODES.map((mode) =>
				own.publishRefund(mode, (template) => reportTo(ownHandler, onPostgres(template))),
			),
		);
		const alertedAbout = async (failing: SavedWorkflow, count: number, where: string) => {
			const { failed, alert } = await lastFailure(failing, count);
			expect(alert.text).toContain(`Node: ${where}\nError: ${failed.error}`);
			expect(alert.text).toContain('could not be recorded');
			return failed;
		};

		// Down before the call, and while an approver answers.
		const [waits, early] = [own.refund(flow, 600), own.refund(flow, 25)];
		await waits.send();
		const { link, id: waitingId } = await waits.waiting();
		const page = await (await fetch(link)).text();
		await postgres.restart(async () => {
			const body = new URLSearchParams({ [verdictFields(page)[0]]: 'approve' });
			expect((await fetch(link, { method: 'POST', body })).status).toBeGreaterThanOrEqual(500);
			expect((await early.send()).status).toBe(500);
			await alertedAbout(flow, 2, 'Validate Tool Call');
		});
		expect([waits.paid(), early.paid()]).toEqual([[], []]);
		expect((await own.n8n.execution(waitingId)).status).toBe('waiting');
		expect([(await early.send()).decision, early.paid()]).toEqual(['confirmed', [25]]);

		// Down between the payment and its record.
		for (const [failing, count, where] of [
			[flow, 4, 'Verify Result'],
			[subFlow, 1, 'Idempotent Execute'],
		] as const) {
			const late = own.refund(failing, 30);
			const failed = new Promise<{ id: string }>((resolve, reject) => {
				own.shop.hooks.afterCommit = () =>
					new Promise<void>((answer) => {
						let execution: { id: string };
						const whileDown = async () => {
							answer();
							execution = await alertedAbout(failing, count, where);
						};
						postgres.restart(whileDown).then(() => resolve(execution), reject);
					});
			});
			expect((await late.send()).status).toBe(500);
			const retried = await own.n8n.retry((await failed).id);
			delete own.shop.hooks.afterCommit;
			// Verify Result still has the shop's answer. The sub-workflow's was lost with the failure.
			const hasAnswer = where === 'Verify Result';
			expect(retried.outputs(where)[hasAnswer ? 1 : 0]).toMatchObject([
				hasAnswer ? { result: { amount: 30 } } : { refusal: { code: 'in_progress' } },
			]);
			const decision = hasAnswer ? 'duplicate' : 'in_progress';
			expect([(await late.send()).decision, late.paid()]).toEqual([decision, [30]]);
		}
	} finally {
		await Promise.all([postgres.stop(), own.stop()]);
	}
});
