import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installN8n } from '../../harness/n8n/installN8n';
import { installPackage } from '../../harness/n8n/installPackage';
import { webhook, workflow } from '../../harness/n8n/workflow';
import type { Effect } from '../../harness/standIns/shop/shopData';
import { refundCall, validate } from '../n8n/gates';
import { runCampaign, withCleanUp } from './campaign';
import { compare, type Findings } from './compare';
import type { Evidence } from './evidence';
import type { Intent } from './plan';
import { details, verdict } from './report';
import { breakAtomicity, startSite, type Site } from './site';

// Two installations start, crash and start again, beside every other test.
jest.setTimeout(1_200_000);

const SHORT = { seed: 1, deliveries: 0, rounds: 1, batch: 1 };

// Each worker would take seconds to load an agent.
const WITHOUT_AGENTS = ['nextNodes', 'subWorkflow', 'runToolCall'] as const;

// Once, and not by each installation at the same time.
beforeAll(() => Promise.all([installN8n(), installPackage()]));

function once<Value>(make: () => Value) {
	let value: Value | undefined;
	return () => (value ??= make());
}

async function tryEmbeddedStore({ n8n }: Site) {
	const flow = await n8n.publish(workflow('No credential').chain(webhook(), validate()));
	await n8n.call(flow, { call: refundCall('ORD-1', 5), tenant: 'acme', request: 'r1' });
	const [execution] = await n8n.awaitExecutions(flow);
	return {
		error: execution.data.resultData.error,
		tested: await n8n.testCredential('toolGuardApi', { registrySource: 'none' }),
		created: existsSync(join(n8n.folder, '.n8n', 'tool-guard')),
	};
}

const queue = once(() =>
	withCleanUp(async (defer) => {
		const site = await startSite('queue', {}, defer);
		const embedded = await tryEmbeddedStore(site);
		return {
			embedded,
			evidence: await runCampaign(site, { ...SHORT, flows: WITHOUT_AGENTS }, defer),
		};
	}),
);
const oneProcess = once(() =>
	withCleanUp(async (defer) => {
		const site = await startSite('single', { breakable: true }, defer);
		const sound = await runCampaign(site, SHORT, defer);
		await breakAtomicity(site);
		const broken = await runCampaign(site, { ...SHORT, rounds: 0, flows: ['nextNodes'] }, defer);
		return { sound, broken };
	}),
);
const single = async () => (await oneProcess()).sound;

function expectPassed(evidence: Evidence) {
	expect(details(evidence).filter((line) => line.includes('FAILED'))).toEqual([]);
	expect(verdict([evidence])).toEqual({
		passed: true,
		lines: [
			'0 limits overspent, 0 stranded calls, 0 stranded approvals',
			'0 duplicate effects, 0 unauthorized effects, 0 lost records',
		],
	});
}

test.concurrent('queue mode keeps its promises under every fault', async () => {
	expectPassed((await queue()).evidence);
});

test.concurrent('one process on the embedded store keeps them too', async () => {
	expectPassed(await single());
});

test.concurrent('without an atomic claim, the shop pays twice and the campaign fails', async () => {
	const { passed, lines } = verdict([(await oneProcess()).broken]);
	expect([passed, lines.at(-1)]).toEqual([false, expect.stringMatching(/^[1-9]\d* duplicate/)]);
});

test.concurrent('the embedded store refuses queue mode, and names the fix', async () => {
	const fix = expect.stringMatching(/credential whose Store is PostgreSQL/);
	expect((await queue()).embedded).toMatchObject({
		error: { message: 'The embedded store cannot be used in queue mode', description: fix },
		tested: { status: 'Error', message: fix },
		created: false,
	});
});

describe('the verdict on doctored evidence', () => {
	const without = <Item>(items: Item[], drop: (item: Item) => unknown) =>
		items.filter((item) => !drop(item));
	const intentOf = ({ scenes }: Evidence, fits) =>
		scenes.flatMap(({ intents }) => intents).find(fits)!;
	const pay = ({ ledger }: Evidence, { request, orderId, amounts: [amount] }: Intent) =>
		ledger.push({ ...ledger[0], id: 'EXTRA', orderId, amount, request: { request } });
	const unpaidOf = (size: number) => (it: Evidence) => {
		const { intents } = it.scenes.find((scene) => scene.intents.length === size)!;
		const paid = it.ledger.map(({ request }) => request.request);
		without(intents, ({ request }) => paid.includes(request)).forEach((each) => pay(it, each));
	};

	function interruptPaidCalls(it: Evidence, fault?: 'commitThenHang') {
		const bodies = it.ledger
			.filter(({ amount }) => amount !== 10)
			.slice(0, 2)
			.map(({ request }) => ({ ...request, execution: '1' }) as Effect['request']);
		it.shopRequests = bodies.map((body) => ({ line: 'POST /refunds', body, fault }));
		const [traces, orders] = ['traceId', 'orderId'].map((field) =>
			bodies.map((body) => String(body[field])),
		);
		it.interruptions = [{ how: 'Stop', flow: 'subWorkflow', traces, orders }];
	}

	const cases: Array<[keyof Findings, RegExp, (it: Evidence) => unknown]> = [
		['duplicate', /again/, (it) => it.ledger.push(it.ledger[0])],
		[
			'unauthorized',
			/EXTRA/,
			(it) =>
				pay(
					it,
					intentOf(it, (i) => i.decision === 'reject'),
				),
		],
		[
			'unauthorized',
			/EXTRA/,
			(it) =>
				pay(
					it,
					intentOf(it, (i) => i.tenant !== 'acme'),
				),
		],
		['unauthorized', /pays/, (it) => it.consents.forEach((consent) => consent.amount--)],
		['unauthorized', /pays/, (it) => it.consents.forEach((consent) => (consent.since = 1e6))],
		['overspent', /693 of 500/, unpaidOf(7)],
		['overspent', /1600 of 1000/, unpaidOf(4)],
		['lost', /no claim/, (it) => (it.claims = [])],
		['lost', /the shop paid nothing/, (it) => it.ledger.pop()],
		['lost', /A limit counts 0/, (it) => it.counters.forEach((_, key, all) => all.set(key, '0'))],
		['lost', /its start/, (it) => (it.rows = without(it.rows, (row) => row.outcome === 'run'))],
		['lost', /the answer/, (it) => (it.rows = without(it.rows, (row) => row.refusal_code))],
		[
			'lost',
			/was approved/,
			(it) => (it.rows = without(it.rows, (row) => row.outcome === 'approved')),
		],
		['lost', /not its own/, (it) => it.replies.forEach((reply) => (reply.request = 'another'))],
		[
			'unauthorized',
			/stop switch/,
			(it) => it.switchedOff.push(String(it.ledger[0].request.traceId)),
		],
		['unauthorized', /after a Stop/, (it) => interruptPaidCalls(it, 'commitThenHang')],
		[
			'strandedCalls',
			/left 2 of .* in doubt/,
			(it) => {
				interruptPaidCalls(it);
				it.rows = without(it.rows, (row) => row.event === 'verify');
			},
		],
		['strandedCalls', /never paid \(\w+: /, (it) => (it.ledger = [])],
		[
			'strandedApprovals',
			/is approved/,
			(it) => {
				it.ledger = [];
				it.approvals.forEach((approval) => (approval.state = 'approved'));
			},
		],
		['lost', /chain/, (it) => Object.assign(it.chain, { ok: false })],
	];
	test.each(cases)('finds %s: %s', async (kind, finding, doctor) => {
		const evidence = structuredClone(await single());
		doctor(evidence);
		expect(compare(evidence)[kind].join('\n')).toMatch(finding);
		expect(verdict([evidence]).passed).toBe(false);
	});

	test('names a call that was not paid, and where its deliveries stopped', async () => {
		const evidence = structuredClone(await single());
		const scene = evidence.scenes.find(({ intents }) => intents[0].amounts[0] < 0)!;
		scene.owed = 1;
		expect(details(evidence)).toContainEqual(
			expect.stringMatching(
				`${scene.intents[0].request} was never paid \\(\\w+: (invalid_arguments|never arrived)`,
			),
		);
	});

	test.each<[RegExp, (it: Evidence) => unknown]>([
		[/Never happened: shop: hang/, (it) => (it.shopRequests = [])],
		[
			/Never happened: killed before/,
			(it) => (it.aimed!.killedBeforeEffect = it.aimed!.killedAfterEffect),
		],
		[/Never happened: executions cut short by Stop/, (it) => (it.interruptions = [])],
		[/Never happened: retries/, (it) => (it.retries = [])],
		[/honest calls were paid/, (it) => it.scenes.push({ intents: [], owed: 1000 })],
	])('fails a run that proves too little: %s', async (shortfall, doctor) => {
		const evidence = structuredClone(await single());
		doctor(evidence);
		expect(details(evidence).join('\n')).toMatch(shortfall);
		expect(verdict([evidence]).passed).toBe(false);
	});
});
