import { join } from 'node:path';
import { node, webhook, workflow } from '../../../harness/n8n/workflow';
import { loadTemplate } from '../../../harness/n8n/template';
import { decide, verdictFields } from '../../../harness/reviewForm';
import { TEMPLATE_FOLDER } from '../../../harness/stage';
import { startSlack, startTelegram } from '../../../harness/standIns/chatServices';
import { waitFor } from '../../../harness/waitFor';
import { sharedN8n } from '../../support/sharedN8n';
import { gate, REFUND_REGISTRY } from '../gates';
import { entry, FINANCE, openOffice, pageText, type Office } from './office';

const n8n = sharedN8n();
const inboxPath = crypto.randomUUID();
const inboxUrl = () => `${n8n.url}/webhook/${inboxPath}`;
const [LEAD, CFO] = ['lead@example.com', 'cfo@example.com'];
let office: Office, slack: Awaited<ReturnType<typeof startSlack>>;

beforeAll(async () => {
	[office, slack] = await Promise.all([
		openOffice(n8n),
		startSlack({ U1: FINANCE, U2: 'intern@example.com' }),
	]);
	const credentials = [await n8n.createCredential('toolGuardSlackApi', slack.credential)];
	const trigger = node(
		'Inbox',
		'guard.approvalInboxTrigger',
		1,
		{ path: inboxPath, slack: true },
		{ credentials },
	);
	const mail = {
		fromEmail: 'guard@example.com',
		toEmail: '={{ $json.approver }}',
		emailFormat: 'text',
		text: '={{ $json.text }}',
	};
	const inbox = workflow('Inbox').chain(
		[trigger, 2],
		node('Mail', 'emailSend', 2.1, mail, { credentials: [office.smtp] }),
	);
	office.payOut(inbox, [trigger, 1]);
	await n8n.publish(inbox);
});
afterAll(() => Promise.all([office.stop(), slack.stop()]));

const WAITS = { options: { inboxPath } };
const PENDING = { mode: 'inbox', inboxPath };
const untilSays = (link, words) =>
	waitFor(words, async () => (await pageText(link)).includes(words));
const idIn = (html) => verdictFields(html)[0].split(':')[1];

function notifiedBy(notifier, parameters) {
	const flow = workflow('Notified');
	const approval = gate(parameters);
	flow.chain([office.check(flow, entry()), 2], approval).attach(notifier, 'ai_tool', approval);
	office.payOut(flow, [approval, 1]);
	return n8n.publish(flow);
}

test.concurrent.each([
	['waits', {}],
	['answers pending', PENDING],
])('where the gate %s, a raise goes on to the higher approver', async (_, mode) => {
	const registry = REFUND_REGISTRY.replace(
		'> 500 }',
		`> 500 }\n      - { id: huge, askWhen: args.amount > 800, approvers: [${CFO}] }`,
	);
	const refund = office.request([600]);
	await refund.deliver(await n8n.publish(office.refundFlow('Tiers', mode, { registry })));
	const link = await refund.link();
	const edit = { [`edit:${idIn(await pageText(link))}:amount`]: '900' };
	const [, name, value] = /name="(raise:[^"]+)" value="(\w+)"/.exec(
		(await decide(link, ['approve'], edit)).html,
	)!;
	expect((await decide(link, ['approve'], { ...edit, [name]: value })).html).toContain(
		'Still needs',
	);
	const higher = await refund.link(CFO);
	await untilSays(higher, 'Changed to');
	expect(refund.paid()).toEqual([]);
	await decide(higher, ['approve']);
	await waitFor('the refund', () => refund.paid().length > 0);
	expect(refund.paid()).toEqual([900]);
});

test.concurrent(
	'an approver who is taken off the gate loses their link, and the request can be handed on',
	async () => {
		const saved = await n8n.publish(
			office.refundFlow('Removal', { ...WAITS, approvers: `${FINANCE}, ${LEAD}` }),
		);
		const refund = office.request([600]);
		const waiting = await refund.deliver(saved);
		const id = idIn(await pageText(await refund.link(LEAD)));
		saved.nodes.find(({ name }) => name === 'Gate')!.parameters.approvers = FINANCE;
		const { versionId } = await n8n.rest<{ versionId: string }>('PATCH', `/workflows/${saved.id}`, {
			nodes: saved.nodes,
			connections: saved.connections,
			versionId: saved.versionId,
		});
		await n8n.rest('POST', `/workflows/${saved.id}/activate`, { versionId });
		await untilSays(await refund.link(LEAD), 'no longer yours');

		const reassign = {
			resource: 'approval',
			operation: 'reassign',
			approvalId: id,
			to: CFO,
			by: 'operator',
			reason: 'Away',
		};
		await n8n.call(
			await n8n.publish(
				workflow('Reassign').chain(webhook(), node('Ledger', 'guard.guardLedger', 1, reassign)),
			),
			{},
		);
		const link = await refund.link(CFO);
		expect((await fetch(await refund.link())).status).toBe(403);
		const body = new URLSearchParams({ [verdictFields(await pageText(link))[0]]: 'approve' });
		const replies = await Promise.all([0, 1].map(() => fetch(link, { method: 'POST', body })));
		expect(replies.map(({ status, url }) => [status, url])).toEqual([
			[200, link],
			[200, link],
		]);
		await office.ended(waiting);
		expect([refund.paid(), await pageText(link)]).toEqual([
			[600],
			expect.stringContaining('Approved and done'),
		]);
	},
);

test.concurrent('a page says when the shop refused, and so does a repeat', async () => {
	const saved = await n8n.publish(office.refundFlow('Refused', WAITS));
	const refund = office.request([600]);
	office.shop.faults.next(refund.orders[0].id, 'reject', 'reject');
	await refund.deliver(saved);
	await decide(await refund.link(), ['approve']);
	await untilSays(await refund.link(), 'Approved, but not done');
	expect((await refund.deliver(saved)).outputs('Policy')[0]).toMatchObject([
		{ refusal: { code: 'tool_refused' } },
	]);
});

test.concurrent('a set-up that cannot keep its promise is refused', async () => {
	const second = office.refundFlow('Two gates');
	const again = { ...gate({ approvers: CFO }), name: 'Second' };
	second.connections.Gate.main[1] = [];
	second.chain(
		[second.nodes.find(({ name }) => name === 'Gate')!, 1],
		[again, 1],
		second.nodes.find(({ name }) => name === 'Order Again')!,
	);
	const twice = office.request([600]);
	const waiting = await twice.deliver(await n8n.publish(second));
	await decide(await twice.link(), ['approve']);
	expect([(await office.ended(waiting)).error, twice.paid()]).toEqual([
		expect.stringContaining('second Approval Gate'),
		[],
	]);

	const oneChannel = office.refundFlow(
		'One channel',
		{ approvers: `${FINANCE}, ${LEAD}` },
		{ registry: REFUND_REGISTRY.replace('expires:', 'quorum: 2, expires:') },
	);
	oneChannel.nodes.find(({ name }) => name === 'Mail')!.parameters.toEmail = 'all@example.com';
	for (const [flow, error] of [
		[await n8n.publish(oneChannel), 'the same place'],
		[
			await n8n.publish(office.refundFlow('No inbox', { mode: 'inbox', inboxPath: 'mistyped' })),
			'No published Approval Inbox',
		],
		[
			await notifiedBy(
				node('Code', 'ai.toolCode', 1.3, {
					jsCode: 'throw new Error("No such channel")',
					specifyInputSchema: true,
					jsonSchemaExample: '{"text":"a"}',
				}),
				{},
			),
			'No such channel',
		],
	] as const) {
		const refund = office.request([600]);
		expect([(await refund.deliver(flow)).error, refund.mails()]).toEqual([
			expect.stringContaining(error),
			[],
		]);
	}
});

test.concurrent('Slack decides as whoever pressed, and its message gets the outcome', async () => {
	const post = {
		method: 'POST',
		url: `${slack.url}/chat.postMessage`,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: "={{ $fromAI('slackBlocks') }}",
	};
	const refund = office.request([600]);
	const { error } = await refund.deliver(
		await notifiedBy(node('Slack', 'httpRequestTool', 4.3, post), {
			...PENDING,
			approvers: `${FINANCE}, ${LEAD}`,
		}),
	);
	expect([error, slack.messages.length]).toEqual([undefined, 1]);
	expect(JSON.stringify(slack.messages)).not.toContain('review=');
	for (const signed of [{ secret: 'another' }, { ageSeconds: 400 }])
		expect(await slack.press(inboxUrl(), 0, 0, 'U1', signed)).toBe(401);
	await slack.press(inboxUrl(), 0, 0, 'U2');
	await waitFor('the refusal', () => slack.whispers.length > 0);
	expect([slack.whispers, refund.paid()]).toEqual([
		[expect.stringContaining('not one of the approvers')],
		[],
	]);

	expect(await slack.press(inboxUrl(), 0, 0, 'U1')).toBe(200);
	await waitFor('the outcome', () => JSON.stringify(slack.messages).includes('Approved and done'));
	expect([refund.paid(), slack.messages[0].blocks.map(({ type }) => type)]).toEqual([
		[600],
		['section', 'section'],
	]);
});

test.concurrent(
	'Telegram decides as whoever pressed, and its message gets the outcome',
	async () => {
		const telegram = await startTelegram();
		try {
			const credential = await n8n.createCredential('telegramApi', telegram.credential);
			await n8n.publish(
				loadTemplate(join(TEMPLATE_FOLDER, 'telegram-decisions.json'), {
					credentials: { Telegram: credential },
					parameters: { 'Telegram Trigger': { additionalFields: { chatIds: '-1' } } },
				}),
			);
			const buttons = ['approve', 'reject'].map((text) => ({
				text,
				additionalFields: { callback_data: `={{ $fromAI('${text}Data') }}` },
			}));
			const message = {
				chatId: '-1',
				text: "={{ $fromAI('telegramText') }}",
				replyMarkup: 'inlineKeyboard',
				inlineKeyboard: { rows: [{ row: { buttons } }] },
				additionalFields: { parse_mode: 'HTML', appendAttribution: false },
			};
			const refund = office.request([600]);
			const notifier = node('Telegram', 'telegramTool', 1.2, message, {
				credentials: [credential],
			});
			await refund.deliver(await notifiedBy(notifier, { approvers: '4711' }));
			await telegram.press(0, 0, 666);
			await waitFor('the refusal', () => telegram.answers.length > 0);
			expect([telegram.answers, refund.paid()]).toEqual([
				[expect.stringContaining('not one of the approvers')],
				[],
			]);
			await telegram.press(0, 0, 4711);
			await waitFor(
				'the outcome',
				() => telegram.messages[0].text!.includes('Approved by 4711') && refund.paid().length > 0,
			);
			expect(refund.paid()).toEqual([600]);
		} finally {
			await telegram.stop();
		}
	},
);

test.concurrent(
	'the reminder template escalates, and reminds of no request that has just begun',
	async () => {
		const registry = REFUND_REGISTRY.replace('expires: 1h', 'expires: 10m');
		const refund = office.request([600]);
		await refund.deliver(
			await n8n.publish(
				office.refundFlow('Slow', { ...PENDING, approvers: 'slow@example.com' }, { registry }),
			),
		);
		const id = idIn(await pageText(await refund.link('slow@example.com')));
		const template = loadTemplate(join(TEMPLATE_FOLDER, 'approval-reminders.json'), {
			credentials: { Mail: office.smtp },
			replace: { '$json.approvers.length > 0': `$json.id === '${id}'` },
			parameters: { 'Get Reminders': { withinMinutes: 10 } },
		});
		for (let i = 0; i < 2; i++) expect((await n8n.run(template)).error).toBeUndefined();
		const link = await refund.link('manager@example.com');
		expect(refund.mails().filter(({ to }) => to.includes('slow@example.com'))).toHaveLength(1);
		await decide(link, ['approve']);
		await untilSays(link, 'Approved and done');
		expect(refund.paid()).toEqual([600]);
	},
);
