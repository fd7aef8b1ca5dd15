import { randomUUID } from 'node:crypto';
import { advance } from '../../core/chain';
import { readCaller } from '../../core/model/readCaller';
import type { Store } from '../../core/model/store';
import { readProposals } from '../../core/proposal/readProposals';
import { loadRegistry } from '../../core/registry/loadRegistry';
import { inboxToken } from '../../core/review/visitInbox';
import { requestApprovals } from '../../core/steps/requestApprovals';
import { validateCalls } from '../../core/steps/validateCalls';
import { serveReview } from '../../pages/serveReview';
import { newExecution } from '../chain';
import { compare, perSecond, type Measure } from '../measure';
import { newStore, STORE_KINDS } from '../stores';

const registry = loadRegistry(
	'tools: { refund: { input: { type: object, properties: { amount: { type: number } } }, approval: always } }',
);
const settings = { inbox: 'approvals', identityHeader: '' };

/** Opens `count` requests for one approver, and gives the time that their list takes to open. */
async function listOf(store: Store, count: number): Promise<() => Promise<number>> {
	let amount = 0;
	await perSecond(count, 20, async () => {
		const guard = newExecution(store);
		const call = { tool: 'refund', arguments: { amount: ++amount } };
		const [proposal] = readProposals(call, { limits: registry.sizeLimits }).proposals;
		const caller = readCaller({ user: 'customer', tenant: 'acme', request: randomUUID() });
		const valid = await validateCalls(
			guard,
			{ registry, environment: 'production', testRun: false },
			[{ proposal, caller }],
		);
		await advance(
			guard,
			{
				asker: {
					ask: ([asking]) =>
						requestApprovals(guard, settings, [{ ...asking, approvers: ['boss'] }]),
					tell: async () => {},
					waitingUrl: String,
				},
			},
			valid,
			{ until: 'approval' },
		);
	});
	const query = { inbox: inboxToken(store, settings, 'boss') };
	async function open(): Promise<void> {
		const { html } = await serveReview(newExecution(store), {
			method: 'GET',
			query,
			headers: {},
			body: {},
			inbox: settings.inbox,
		});
		if (html.split('type="checkbox"').length !== 26) throw new Error('The list is not full');
	}
	return async () => 1000 / (await perSecond(10, 1, open));
}

export async function* inbox(): AsyncIterable<Measure> {
	for (const kind of STORE_KINDS) {
		await using long = await newStore(kind);
		await using short = await newStore(kind);
		yield await compare({
			name: `An inbox with 2,000 open requests, against 30 (${kind})`,
			target: { atMost: 2 },
			subject: await listOf(long.store, 2000),
			against: await listOf(short.store, 30),
			unit: 'ms',
			rounds: 11,
		});
	}
}
