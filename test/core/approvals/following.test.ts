import { mendRequests } from '../../../core/approvals/mendRequests';
import { reassignApproval } from '../../../core/operations/correctApprovals';
import { takeReminders } from '../../../core/operations/reminders';
import { updateLine } from '../../../pages/askerText';
import { chatLine } from '../../../pages/inertText';
import { useRig } from '../steps/rig';
import { form, paid, refundOf, registryWith, submit } from './desk';
import { Site } from './site';

const openRig = useRig({ postgres: false });
const naming = (approvers: string[], more = {}) => registryWith({ approvers, ...more });
async function open(registry = naming(['al'])) {
	const rig = await openRig('embedded', registry);
	return { rig, site: new Site(rig) };
}
const hrefOf = ({ html }, label: string) =>
	RegExp(`href="([^"]+)"[^>]*>${label}`).exec(html)?.[1].replaceAll('&amp;', '&');

test('a repeat asks afresh where the inbox is gone, and joins again once it is back', async () => {
	const { site } = await open();
	await site.ask('inbox', [600], ['a']);
	await site.publish(undefined);
	await site.publish('inbox');
	await site.ask('inbox', [600], ['a']);
	expect(site.mails).toHaveLength(1);
	await site.publish(undefined);
	await site.ask('waits', [600], ['a']);
	expect([site.mails.length, (await site.requests()).map(({ state }) => state).sort()]).toEqual([
		2,
		['pending', 'void'],
	]);
});

test('another n8n that shares the store takes no request for stranded', async () => {
	const { site } = await open();
	await site.ask('waits', [600]);
	const elsewhere = { ...site.guard(), hasEnded: async () => true };
	elsewhere.pageOf = async () => ({ state: 'gone' });
	const states: string[] = [];
	for (const instanceId of ['staging', undefined]) {
		await mendRequests({ ...elsewhere, instanceId });
		states.push((await site.requests())[0].state);
	}
	expect(states).toEqual(['pending', 'void']);
});

test('Reassign replaces nobody where the new approver could not be told', async () => {
	const { site } = await open();
	await site.ask('inbox', [600]);
	const [{ id }] = await site.requests();
	const guard = site.guard();
	guard.pageOf = async () => ({ state: 'served', inbox: 'inbox', notifies: false });
	const hand = (keep) =>
		reassignApproval(guard, { id, to: 'bo', from: '', keep, by: 'operator', reason: 'Away' });
	expect([await hand(false), await hand(true)]).toMatchObject([
		{ reassigned: false, problem: expect.stringContaining('Notify') },
		{ reassigned: true, asked: false, approvers: ['al', 'bo'] },
	]);
	expect((await takeReminders(guard, 0)).map(({ approver }) => approver)).toEqual(['bo']);
});

test("a rule's new approver takes only that rule's requests", async () => {
	const tiers = (lead, cfo) =>
		registryWith(
			{},
			{
				rules: [
					{ id: 'lead', askWhen: 'args.amount < 700', approvers: [lead] },
					{ id: 'cfo', askWhen: 'args.amount >= 700', approvers: [cfo] },
				],
			},
		);
	const { rig, site } = await open(tiers('al', 'bo'));
	await site.ask('waits', [600, 900]);
	rig.setRegistry(tiers('cy', 'di'));
	await mendRequests(site.guard());
	await site.settle();
	const [small, large] = await site.requests();
	expect([small.approvers, large.approvers]).toEqual([['cy'], ['di']]);
	await site.visit(site.linksOf('di', large.id)[0], form(large.id, 'approve'));
	await site.settle();
	expect(paid(rig)).toEqual([900]);
});

test('a history is reached from an old link, outlasts a short removal, and decides nothing', async () => {
	const { rig, site } = await open(naming(['al', 'bo'], { quorum: 2 }));
	await site.ask('inbox', [600]);
	const [{ id }] = await site.requests();
	const [[link], [other]] = ['al', 'bo'].map((person) => site.linksOf(person, id));
	await site.visit(link, form(id, 'approve'));
	await site.visit(other, form(id, 'reject'));
	rig.advance('60d');
	await rig.sweep();
	await rig.store.prune();
	const page = (await site.visit(link))!;
	const history = new URL(hrefOf(page, 'Past decisions')!, link).href;
	expect(hrefOf(page, 'Open requests')).toBeUndefined();

	rig.setRegistry(naming(['bo', 'cy']));
	expect((await site.visit(history))!.html).not.toContain('Amount 600');
	rig.setRegistry(naming(['al', 'bo']));
	await site.ask('inbox', [777]);
	const fresh = (await site.requests())[1].id;
	const { html } = (await site.visit(history.replace('=past', '=open'), form(fresh, 'approve')))!;
	expect(html).toMatch(/Amount 600.*Rejected.*al<\/bdi> approved.*bo<\/bdi> rejected/s);
	expect([/Amount 777|review=/.test(html), paid(rig)]).toEqual([false, []]);
});

test('a request of four hours is reminded of in its last one', async () => {
	const { rig, site } = await open(naming(['al'], { expires: '4h' }));
	await site.ask('inbox', [600]);
	const due: number[] = [];
	for (let minutes = 0; minutes < 240; minutes += 10, rig.advance('10m'))
		if ((await takeReminders(site.guard(), 4 * 3_600_000)).length > 0) due.push(minutes);
	expect(due).toEqual([180]);
});

test("two messages' requests are shown beside each other, and one message's are not", async () => {
	const { rig } = await open();
	const first = await submit(rig, [refundOf(630, 'r1')]);
	rig.advance('1m');
	const second = await submit(rig, [refundOf(635, 'r2')]);
	const elsewhere = { ...refundOf(640), caller: { request: 'r3', session: 's2' } };
	expect((await (await submit(rig, [elsewhere])).visit('al')).html).not.toContain(
		'only one is meant',
	);
	expect((await first.visit('al')).html).toMatch(/A later request[^<]*also waits[^<]*Amount 635/);
	await first.answer('al');
	expect((await second.visit('al')).html).toMatch(/An earlier[^<]*was approved[^<]*Amount 630/);
});

test('the user is told the start of a result, which is kept only until then', async () => {
	const { rig, site } = await open();
	await site.ask('inbox', [600]);
	const [{ id }] = await site.requests();
	await site.visit(site.linksOf('al', id)[0], form(id, 'approve'));
	expect((await site.write()).map((request) => updateLine(request))).toEqual([
		'Approved and done: Refund: Amount 600, Note n0. Result: Receipt n0.',
	]);
	expect((await rig.approval(id)).outcome).not.toHaveProperty('result');
});

test.each([
	['Mail bob_lee@example.com.', 'Mail `bob_lee@example.com`.'],
	['[a](https://b.example/c) *d* @here', '⟦a⟧(`https://b.example/c`) ∗d∗ ＠here'],
	['`a@b.example` _x_', 'ˋ`a@b.example`ˋ ＿x＿'],
])('a chat line has %s as %s', (text, line) => {
	expect(chatLine(text, 200)).toBe(line);
});
