import * as fc from 'fast-check';
import { approvedBy, isOpen, type Approval } from '../../../core/approvals/approval';
import { mendRequests } from '../../../core/approvals/mendRequests';
import { revokeApproval } from '../../../core/operations/approvals';
import { reassignApproval } from '../../../core/operations/correctApprovals';
import { confirmCode } from '../../../core/review/confirmation';
import { KINDS, useRig } from '../steps/rig';
import { form, registryWith } from './desk';
import { Site, type Route } from './site';

const openRig = useRig();
const PEOPLE = ['al', 'bo', 'cy', 'di', 'ed'];
const WHY = { by: 'operator', reason: 'Away' };

const pick = fc.nat(20);
const kind = <Name extends string>(name: Name) => fc.constant(name);
const step = fc.oneof(
	{
		weight: 3,
		arbitrary: fc.record({
			do: kind('ask'),
			route: fc.constantFrom<Route>('waits', 'waits', 'inbox', 'chat'),
			count: fc.integer({ min: 1, max: 3 }),
		}),
	},
	{
		weight: 8,
		arbitrary: fc.record({
			do: fc.constantFrom('approve', 'approve', 'approve', 'edit', 'reject'),
			request: pick,
			person: pick,
			thenRestart: fc.boolean(),
		}),
	},
	{ weight: 2, arbitrary: fc.record({ do: kind('reassign'), request: pick, person: pick }) },
	fc.record({ do: kind('revoke'), request: pick }),
	fc.record({ do: kind('replace'), person: pick }),
	fc.record({ do: kind('publish'), path: fc.constantFrom(undefined, 'inbox', 'moved') }),
	fc.record({ do: kind('pass'), minutes: fc.constantFrom(1, 25, 45) }),
	fc.record({ do: kind('write'), fails: fc.boolean() }),
);
type Step = typeof step extends fc.Arbitrary<infer One> ? One : never;

async function take(site: Site, one: Step, quorum: number) {
	const { rig } = site;
	if (one.do === 'ask') {
		// Only a tool with no approvers of its own is confirmed in a chat.
		const { registry } = rig;
		if (one.route === 'chat') [rig.credentialId] = [void rig.setRegistry(registryWith())];
		await site.ask(one.route, [600, 700, 800].slice(0, one.count));
		return void Object.assign(rig, { registry, credentialId: 'credential' });
	}
	if (one.do === 'pass') return rig.advance(`${one.minutes}m`);
	if (one.do === 'write') return void (await site.write('Hello', one.fails));
	if (one.do === 'publish') return await site.publish(one.path);
	if (one.do === 'replace') {
		const approvers = ['al', PEOPLE[1 + (one.person % 4)]];
		rig.setRegistry(registryWith({ approvers, quorum }));
		return await mendRequests(site.guard());
	}
	const open = (await site.requests()).filter(({ state }) => state === 'pending');
	if (open.length === 0) return;
	const { id, approvers, revision, delivery, call } = open[one.request % open.length];
	if (one.do === 'revoke') return void (await revokeApproval(site.guard(), { id, ...WHY }));
	const from = approvers[one.person % approvers.length];
	if (one.do === 'reassign') {
		const to = PEOPLE[one.person % PEOPLE.length];
		return void (await reassignApproval(site.guard(), { id, to, from, keep: false, ...WHY }));
	}
	if (delivery === 'inChat') {
		const word = one.do === 'reject' ? 'cancel' : 'confirm';
		return void (await site.write(`${word} ${confirmCode(rig.store, id)}`, one.thenRestart));
	}
	const edits = one.do === 'edit' ? { amount: String(Number(call.arguments.amount) - 10) } : {};
	const answer = form(id, one.do === 'reject' ? 'reject' : 'approve', { revision, edits });
	for (const link of site.linksOf(from, id)) if (await site.visit(link, answer)) break;
	if (one.thenRestart) await site.restart();
}

/** Whoever has yet to decide holds a link that opens it. */
async function isInFrontOfSomeone(site: Site, request: Approval) {
	const undecided = request.approvers.filter((person) => !approvedBy(request).includes(person));
	for (const person of undecided) {
		let opens = false;
		for (const link of site.linksOf(person, request.id).reverse())
			opens ||= (await site.visit(link))?.status === 200;
		if (!opens) return false;
	}
	return undecided.length > 0;
}

async function expectNobodyLeftBehind(site: Site) {
	for (const request of await site.requests()) {
		const { state, delivery, expiresAt, reviewId, call } = request;
		expect([call.caller.request, state]).not.toEqual([call.caller.request, 'approved']);
		if (state !== 'pending' || delivery === 'inChat' || expiresAt <= site.rig.now) continue;
		// With no execution and no inbox, nothing of ours runs. It waits for the inbox, or for a repeat.
		const { waiter } = (await site.rig.store.read('review', reviewId))!;
		if (site.path || waiter.state === 'waiting')
			expect([call.caller.request, await isInFrontOfSomeone(site, request)]).toEqual([
				call.caller.request,
				true,
			]);
	}
}

test.each(KINDS)('%s: every request ends, and its outcome is told once', async (store) => {
	const endings = new Set<string>();
	const plays = fc.asyncProperty(
		fc.integer({ min: 1, max: 2 }),
		fc.array(step, { minLength: 8, maxLength: 20, size: 'max' }),
		async (quorum, steps) => {
			const rig = await openRig(store, registryWith({ approvers: ['al', 'bo'], quorum }));
			const site = new Site(rig);
			for (const one of steps) {
				await take(site, one, quorum);
				await site.settle();
				await expectNobodyLeftBehind(site);
			}
			rig.advance('61m');
			await site.settle();
			for (let message = 0; message < 3; message++) await site.write();

			const requests = await site.requests();
			const used = requests.filter(({ state }) => state === 'used');
			const inOrder = (calls) => calls.map((args) => JSON.stringify(args)).sort();
			expect([requests.filter(isOpen), [...site.waiting]]).toEqual([[], []]);
			expect(inOrder(rig.effects.map(({ args }) => args))).toEqual(
				inOrder(used.map(({ call }) => call.arguments)),
			);
			for (const request of used)
				expect(approvedBy(request).length).toBeGreaterThanOrEqual(request.quorum);
			expect(site.told.sort()).toEqual(requests.map(({ id }) => id).sort());
			for (const { state } of requests) endings.add(state);
		},
	);
	const numRuns = Number(process.env.RUNS ?? (store === 'embedded' ? 40 : 8));
	await fc.assert(plays, { seed: 26, numRuns, endOnFailure: true });
	expect([...endings]).toEqual(expect.arrayContaining(['used', 'rejected', 'expired']));
});
