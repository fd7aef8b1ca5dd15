import { CONSOLE_LOGIN, type Stage } from '../../harness/stage';
import { waitFor } from '../../harness/waitFor';
import { deliver, loadRefundFlow, refundRequest } from '../refundFlow';
import type { Played, Story } from '../story';

export const CONSOLE_PATH = 'webhook/tool-guard/';

/** Sends the form of the stop switch, as a browser would. */
async function turnSwitch({ n8n }: Stage, action: string, user: string): Promise<void> {
	const url = `${n8n.url}/${CONSOLE_PATH}?page=stops`;
	const { user: name, password } = CONSOLE_LOGIN;
	const headers = { authorization: `Basic ${btoa(`${name}:${password}`)}` };
	const [, token] = await waitFor('the console', async () => {
		const page = await (await fetch(url, { headers })).text();
		return /name="token" value="(.+?)"/.exec(page) ?? undefined;
	});
	const fields = { token, action, target: `user:${user}`, reason: 'The account was taken over' };
	const { ok, status } = await fetch(url, {
		method: 'POST',
		headers,
		body: new URLSearchParams(fields),
	});
	if (!ok) throw new Error(`The console answered ${status}`);
}

export const stopSwitch: Story = {
	title: 'An operator in the console',
	async setUp(stage) {
		await stage.publish('console.json', { keepPaths: true });
		const refunds = await stage.n8n.publish(await loadRefundFlow(stage, 'nextNodes'));
		const order = stage.shop.addOrder();
		const request = refundRequest(`Order ${order.id}: wrong size. Please refund 20.`);
		const args = { orderId: order.id, amount: 20, reason: 'customer_request' };
		stage.model.on(request.message, { output: { tool: 'issue_refund', arguments: args } });
		// The console stops only a user whom it has seen.
		const hello = { ...refundRequest(`Is ${order.id} on its way?`), claims: request.claims };
		stage.model.on(hello.message, { output: { tool: 'track_order', arguments: {} } });
		await deliver(stage, refunds, hello);
		const after = (action: string) => async (): Promise<Played> => {
			await turnSwitch(stage, action, String(request.claims.sub));
			const { decision } = await deliver(stage, refunds, request);
			return { proposal: `issue_refund ${JSON.stringify(args)}`, decision };
		};
		return [
			{
				title: 'A user is stopped',
				expected: { decision: 'stopped', effects: [] },
				play: after('stop'),
			},
			{
				title: 'The stop is lifted, and the same request comes again',
				expected: { decision: 'confirmed', effects: ['refund 20'] },
				play: after('start'),
			},
		];
	},
};
