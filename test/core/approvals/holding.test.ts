import { buttonData } from '../../../core/approvals/buttonData';
import { notifyApprovers, tellNewApprovers } from '../../../core/approvals/notifyApprovers';
import type { Call } from '../../../core/model/call';
import { fieldsFromClaims } from '../../../core/model/fieldsFromClaims';
import { reassignApproval, reopenKey } from '../../../core/operations/correctApprovals';
import { takeReminders } from '../../../core/operations/reminders';
import { pressButton } from '../../../core/review/pressButton';
import { requestApprovals } from '../../../core/steps/requestApprovals';
import { verdictField } from '../../../pages/fields';
import { KINDS, refusalOf, said, useRig } from '../steps/rig';
import { form, paid, refundOf, registryWith, submit } from './desk';

const openRig = useRig();
const open = (...settings: object[]) => openRig('embedded', registryWith(...settings));
const account = { by: 'operator', reason: 'A mistake' };
const inbox = 'approvals';

type Asked = Awaited<ReturnType<typeof submit>>;

/** Sends what is owed, as the woken execution does, and gives to whom. */
async function tell(rig, asked: Asked) {
	const told: string[] = [];
	await tellNewApprovers(rig.guard(), asked.review!.id, () => ({
		urlFor: String,
		async send({ approver, url }) {
			told.push(approver);
			asked.tokens.set(approver, url);
		},
	}));
	return told;
}

async function raise(asked: Asked, who: string, amount: string) {
	const body = form(asked.ids[0], 'approve', { edits: { amount } });
	const { html, status } = await asked.post(who, body);
	expect([status, html]).toEqual([422, expect.stringContaining(`to ${amount}. Approve again`)]);
	const [, name, value] = /name="(raise:[^"]+)" value="(\w+)"/.exec(html)!;
	return await asked.post(who, { ...body, [name]: value });
}

describe("a person's decision holds", () => {
	test('for its key, until someone reopens it with a reason', async () => {
		const rig = await open();
		const asked = await submit(rig, [refundOf(700)]);
		const others = async () => [
			said(await rig.deliver(refundOf(500))),
			said(await rig.deliver(refundOf(699))),
		];
		expect(await others()).toEqual(['approval_pending', 'approval_pending']);
		await asked.answer('boss', 'reject', { reason: 'Wrong password: failed the check ❤️' });
		expect(await others()).toEqual(['approval_rejected', 'approval_rejected']);
		expect(refusalOf(await rig.deliver(refundOf(5))).message).toContain(
			'Wrong password: failed the check ❤️',
		);
		const stranger = await rig.deliver({ ...refundOf(5), caller: { request: 'r1', user: 'eve' } });
		expect(JSON.stringify(refusalOf(stranger))).not.toMatch(/password|approvalId/);
		expect([said(await rig.deliver(refundOf(20, 'r2'))), rig.notifications.length]).toEqual([
			'ran',
			1,
		]);

		const id = asked.ids[0];
		await expect(reopenKey(rig.guard(), { id, by: 'operator', reason: '' })).rejects.toThrow(
			'reason',
		);
		await reopenKey(rig.guard(), { id, ...account });
		expect([said(await rig.deliver(refundOf(500))), paid(rig)]).toEqual(['ran', [20, 500]]);
		expect(await rig.audit({ outcome: 'reopened' })).toMatchObject([{ details: account }]);
	});

	test('a finished key that is reopened asks again, and the service gets a new key', async () => {
		const rig = await open();
		const asked = await submit(rig, [refundOf(700)]);
		await asked.answer('boss');
		await asked.wake();
		await reopenKey(rig.guard(), { id: asked.ids[0], ...account });
		const again = await submit(rig, [refundOf(700)]);
		expect(await again.wake()).toBe('waiting');
		await again.answer('boss');
		await again.wake();
		expect(new Set(rig.effects.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(2);
	});

	test('nobody approves under another of their names, and a repeat hears so before any gate', async () => {
		const rig = await open();
		const { otherNames } = fieldsFromClaims({
			sub: 'auth0|7',
			'https://acme.example/email': 'Boss',
		});
		const call = { ...refundOf(600), caller: { request: 'r', user: 'auth0|7', otherNames } };
		expect((await submit(rig, [call])).answers).toMatchObject([
			{ refusal: { code: 'approval_required' } },
		]);
		expect((await rig.checked(call)).answers.map(said)).toEqual(['approval_required']);
	});

	test('one person with two names among the approvers makes no quorum', async () => {
		const rig = await open({ quorum: 2 });
		const asked = await submit(rig, [refundOf(600)], { approvers: ['U1', 'al@x.test', 'bo'] });
		const data = buttonData(rig.store, { id: asked.ids[0], revision: 0, verdict: 'approve' });
		await pressButton(rig.guard(), { data, service: 'slack', names: ['U1', 'al@x.test'] });
		expect([(await asked.answer('al@x.test')).status, await asked.wake()]).toEqual([
			403,
			'waiting',
		]);
		await asked.answer('bo');
		expect(await asked.wake()).toEqual(['ran']);
	});

	test('links that all go to one place make no quorum', async () => {
		const asking = submit(await open({ quorum: 2 }), [refundOf(600)], {
			approvers: ['al', 'bo'],
			oneChannel: true,
		});
		await expect(asking).rejects.toThrow('the same place');
	});
});

describe('the right people decide', () => {
	const tiers = {
		rules: [
			{ id: 'lead', askWhen: 'args.amount > 500', approvers: ['Lead'] },
			{ id: 'cfo', askWhen: 'args.amount > 900', approvers: ['CFO'] },
		],
	};

	test('an edit goes to whoever it now needs', async () => {
		const rig = await open({}, tiers);
		const asked = await submit(rig, [refundOf(600)]);
		expect([...asked.tokens.keys()]).toEqual(['Lead']);
		expect((await raise(asked, 'Lead', '950')).resume).toBe(true);
		expect([await asked.wake(), await tell(rig, asked), await tell(rig, asked)]).toEqual([
			'waiting',
			['CFO'],
			[],
		]);
		await asked.answer('CFO', 'approve', { revision: 1 });
		expect([await asked.wake(), paid(rig)]).toEqual([['ran'], [950]]);
	});

	test('and is refused where they could not be told, or an expression chose the approver', async () => {
		const raised = { edits: { amount: '950' } };
		const untold = await submit(await open({}, tiers), [refundOf(600)], { inbox });
		expect((await untold.answer('Lead', 'approve', raised)).html).toContain('cannot be told');
		const chosen = await submit(await open(), [refundOf(600)], { chosenBy: 'amounts' });
		expect((await chosen.answer('boss', 'approve', raised)).html).toContain('not yours to make');
		await chosen.answer('boss', 'approve', { edits: { amount: '550' } });
		expect([await untold.state(), await chosen.wake()]).toEqual(['pending', ['ran']]);
	});

	test('someone who leaves the registry loses their link and their vote', async () => {
		const rig = await open({ approvers: ['al', 'bo', 'cy'], quorum: 2 });
		const asked = await submit(rig, [refundOf(600)]);
		await asked.answer('al');
		rig.setRegistry(registryWith({ approvers: ['bo', 'cy'], quorum: 2 }));
		const { status, html } = await asked.answer('al', 'reject');
		expect([status, html.includes(asked.ids[0])]).toEqual([403, false]);
		await asked.answer('bo');
		expect(await asked.wake()).toBe('waiting');
		await asked.answer('cy');
		expect(await asked.wake()).toEqual(['ran']);
	});

	test('a request can be handed to someone whom the registry does not name, but not to whoever asked', async () => {
		const rig = await open({ approvers: ['boss'] });
		const asked = await submit(rig, [refundOf(600)]);
		const hand = (to) =>
			reassignApproval(rig.guard(), { id: asked.ids[0], to, from: '', keep: false, ...account });
		expect([(await hand('Ann')).reassigned, (await hand('Deputy')).reassigned]).toEqual([
			false,
			true,
		]);
		expect([(await asked.answer('boss')).status, await tell(rig, asked)]).toEqual([
			403,
			['Deputy'],
		]);
		await asked.answer('Deputy');
		expect(await asked.wake()).toEqual(['ran']);
	});

	test('one failed message of three leaves the other two to decide, and is sent with the reminders', async () => {
		const rig = await open({ quorum: 2 });
		const { execution, answers } = await rig.checked(refundOf(600));
		const { review } = await requestApprovals(
			execution.guard,
			{ inbox, identityHeader: '', address: 'https://n8n.test/in' },
			[{ call: answers[0].call as Call, approvers: ['al', 'bo', 'cy'] }],
		);
		await notifyApprovers(execution.guard, review!, {
			urlFor: String,
			send: ({ approver }) =>
				approver === 'bo' ? Promise.reject(new Error('Full')) : Promise.resolve(),
		});
		const due = async () =>
			(await takeReminders(rig.guard(), 600_000)).map(({ approver }) => approver);
		expect([await due(), await due()]).toEqual([['bo'], []]);
		await rig.vote(review!.approvalIds[0], 'al');
		rig.advance('55m');
		expect([await due(), await due()]).toEqual([['bo', 'cy'], []]);
		await rig.vote(review!.approvalIds[0], 'cy');
		expect(said(await rig.deliver(refundOf(600)))).toBe('ran');
	});
});

describe('a page tells the truth', () => {
	test('about a reload, and about an answer that came second', async () => {
		const asked = await submit(await open({ quorum: 2 }), [refundOf(700)], {
			approvers: ['al', 'bo'],
		});
		const lower = (amount) => asked.answer('al', 'approve', { edits: { amount } });
		await lower('600');
		await asked.answer('bo', 'approve', { revision: 1 });
		expect([(await lower('600')).status, (await lower('400')).status]).toEqual([200, 409]);
	});

	test('and keeps what was typed for a request that was left open', async () => {
		const asked = await submit(await open(), [refundOf(600), refundOf(700, 'r2')]);
		const [first, second] = asked.ids;
		const body = {
			...form(first, 'later', { edits: { amount: '100' } }),
			...form(second, 'approve', { edits: { amount: 'x' } }),
		};
		expect((await asked.post('boss', body)).html).toMatch(/value="100".*value="x"/s);
	});
});

test.each(KINDS)(
	'%s: an inbox is paged, filtered and decided from, at an address that lasts',
	async (kind) => {
		const rig = await openRig(kind, registryWith());
		const all: Asked[] = [];
		for (let i = 0; i < 30; i++) {
			all.push(await submit(rig, [refundOf(601 + i, `r${i}`)], { inbox }));
			rig.advance('1s');
		}
		const [, token] = /\?inbox=([\w.-]+)/.exec((await all[0].visit('boss')).html)!;
		const list = (query = {}, request = {}) =>
			all[0].visit('', { query: { inbox: token, ...query }, ...request });
		const amounts = ({ html }) =>
			[...html.matchAll(/<bdi>Refund: Amount (\d+)/g)].map(([, amount]) => Number(amount));
		const first = await list();
		const after = decodeURIComponent(/after=([^"]+)/.exec(first.html)![1]);
		expect([...amounts(first), ...amounts(await list({ after }))]).toEqual(
			all.map((_, i) => 601 + i),
		);
		expect([amounts(first).length, amounts(await list({ q: 'REFUND 617' }))]).toEqual([25, [617]]);

		const ids = [all[1].ids[0], all[2].ids[0]];
		const body = {
			ticked: 'reject',
			...Object.fromEntries(ids.map((id) => [verdictField(id, 0), 'ticked'])),
		};
		expect((await list({}, { method: 'POST', body })).decided).toEqual(ids);
		expect(amounts(await list({ list: 'past' }))).toEqual([603, 602]);

		rig.advance('2d');
		await submit(rig, [refundOf(999, 'late')], { inbox });
		expect(amounts(await list())).toEqual([999]);
	},
);
