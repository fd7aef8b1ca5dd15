import { randomUUID } from 'node:crypto';
import type { SavedWorkflow } from '../../../harness/n8n/n8nClient';
import { node, workflow } from '../../../harness/n8n/workflow';
import { decide, linkIn } from '../../../harness/reviewForm';
import { setStage, type Stage } from '../../../harness/stage';
import { waitFor } from '../../../harness/waitFor';
import { sharedN8n } from '../../support/sharedN8n';
import { mailApprover, REFUND_REGISTRY, refundCall } from '../gates';
import { codes, linkFor, publishGuarded, refund, refundTool } from '../guardedAgent';
import { codesOf, entry, FINANCE, inboxTrigger, openOffice, pageText, type Office } from './office';
import { KINDS, useStores, type Kind } from './stores';

const n8n = sharedN8n();
const storeOf = useStores(n8n);
const LEAD = 'lead@example.com';
let office: Office, stage: Stage;
beforeAll(async () => {
	[office, stage] = await Promise.all([openOffice(n8n), setStage(n8n)]);
});
afterAll(() => Promise.all([office.stop(), stage.stop()]));

const nodeOf = ({ nodes }: SavedWorkflow, name: string) => nodes.find((one) => one.name === name)!;
const untilPaid = (request, count = 1) =>
	waitFor('the refund', () => request.paid().length >= count);

/** The gates on one store. With `gate.inboxPath` or its option, an inbox that mails and pays too. */
async function publishGates(
	kind: Kind,
	gate: object = {},
	path?: string,
	registry = REFUND_REGISTRY,
) {
	const { parameters, credential } = await storeOf(kind);
	const flow = office.refundFlow('Ending', gate, { registry });
	const first = flow.nodes.filter(({ name }) => name === 'Validate');
	if (path) {
		const mail = {
			fromEmail: 'guard@example.com',
			toEmail: '={{ $json.approver }}',
			emailFormat: 'text',
			text: '={{ $json.text }}',
		};
		const inbox = inboxTrigger(path);
		flow.chain([inbox, 2], node('Tell', 'emailSend', 2.1, mail, { credentials: [office.smtp] }));
		flow.chain(
			[inbox, 1],
			flow.nodes.find(({ name }) => name === 'Order Again')!,
		);
		first.push(inbox);
	}
	for (const one of first) {
		Object.assign(one.parameters, parameters);
		one.credentials = credential && { [credential.type]: credential };
	}
	return await n8n.publish(flow);
}

describe.each(KINDS)('on the %s store', (kind) => {
	test.concurrent('each call of a gate goes on as soon as it is decided', async () => {
		const batch = office.request([600, 700, 20, 800]);
		const waiting = await batch.deliver(await publishGates(kind));
		expect(batch.paid()).toEqual([20]);
		await decide(await batch.link(), ['later', 'approve']);
		await untilPaid(batch, 2);
		expect(batch.paid()).toEqual([700, 20]);
		await decide(await batch.link(), ['reject', 'approve']);
		expect([codesOf(await office.ended(waiting)), batch.paid(), batch.mails().length]).toEqual([
			['approval_rejected'],
			[700, 20, 800],
			1,
		]);
	});

	test.concurrent('and so does each of Run Tool Call', async () => {
		const { parameters, settings } = await storeOf(kind);
		const asks = {
			askFirstTools: 'issue_refund',
			approvers: FINANCE,
			options: { inputField: 'body' },
		};
		const run = node('Run', 'guard.runToolCall', 1, { ...asks, ...parameters }, settings);
		const flow = workflow('One node')
			.chain(entry(), run)
			.attach(refundTool(stage), 'ai_tool', run)
			.attach(mailApprover(stage.credentials.Mail), 'ai_tool', run, 2);
		const [ignored, approved] = [stage.shop.addOrder(), stage.shop.addOrder()];
		const calls = [ignored, approved].map(({ id }) => refundCall(id, 5));
		const { body } = await n8n.call(await n8n.publish(flow), calls);
		await decide(await linkFor(stage, approved.id), ['later', 'approve']);
		await waitFor('the refund', () => approved.refunded === 5);
		expect([(await n8n.awaitExecution(String(body))).status, ignored.refunded]).toEqual([
			'waiting',
			0,
		]);
	});

	test.concurrent("and each of an agent's parallel calls", async () => {
		const { parameters, credential } = await storeOf(kind);
		const { start } = await publishGuarded(stage, 'Agent 3', {
			guard: { askFirstTools: 'issue_refund', approvers: FINANCE, ...parameters },
			credential,
			tools: [refundTool(stage)],
			notify: true,
		});
		const [slow, quick] = [stage.shop.addOrder(), stage.shop.addOrder()];
		const run = await start([[refund(slow, 5), refund(quick, 6)]]);
		await decide(await linkFor(stage, quick.id), ['approve']);
		await waitFor('the refund', () => quick.refunded === 6);
		await decide(await linkFor(stage, slow.id), ['reject']);
		await n8n.awaitExecution(run.execution.id, ['success']);
		expect([codes(run.answers), slow.refunded]).toEqual([['approval_rejected', 'ran'], 0]);
	});

	test.concurrent(
		'a link that has expired leads to past decisions, and to no open request',
		async () => {
			const [inboxPath, approvers] = [randomUUID(), `${randomUUID()}@example.com`];
			const registry = REFUND_REGISTRY.replace('expires: 1h', 'expires: 3s');
			const saved = await publishGates(
				kind,
				{ mode: 'inbox', inboxPath, approvers },
				inboxPath,
				registry,
			);
			const request = office.request([600]);
			await request.deliver(saved);
			const link = await request.link(approvers);
			const page = await waitFor('the expiry', async () => {
				const html = await pageText(link);
				return html.includes('expired at') && html;
			});
			const links = [...page.matchAll(/href="(\?inbox=[^"]+)"/g)];
			expect(links).toHaveLength(1);
			const history = await pageText(new URL(links[0][1].replace('&amp;', '&'), link).href);
			expect(history).toMatch(RegExp(`Past decisions.*${request.orders[0].id}.*Expired`, 's'));
		},
	);

	/** The page that a review page links to under these words. */
	async function linkedPage(link: string, words: string) {
		const [, query] = RegExp(`href="([^"]+)"[^>]*>${words}`).exec(await pageText(link))!;
		return new URL(query.replaceAll('&amp;', '&'), link).href;
	}

	test.concurrent('a list puts the undecided first, and says "1 of 2" of the rest', async () => {
		const [inboxPath, me] = [randomUUID(), `${randomUUID()}@example.com`];
		const registry = REFUND_REGISTRY.replace('expires: 1h', 'expires: 1h, quorum: 2');
		const gate = { mode: 'inbox', inboxPath, approvers: `${me}, ${LEAD}` };
		const saved = await publishGates(kind, gate, inboxPath, registry);
		const [voted, open] = [office.request([600]), office.request([700])];
		for (const request of [voted, open]) await request.deliver(saved);
		await decide(await voted.link(me), ['approve']);
		const list = await pageText(await linkedPage(await open.link(me), 'Open requests'));
		const [first, second] = [open, voted].map(({ orders }) => orders[0].id);
		expect(list).toMatch(RegExp(`Waiting for your answer: 1.*${first}.*${second}.*1 of 2`, 's'));
		expect(voted.paid()).toEqual([]);
	});

	test.concurrent('past decisions outlast a short removal of their approver', async () => {
		const [inboxPath, approvers] = [randomUUID(), `${randomUUID()}@example.com`];
		let saved = await publishGates(kind, { mode: 'inbox', inboxPath, approvers }, inboxPath);
		const request = office.request([600]);
		await request.deliver(saved);
		const link = await request.link(approvers);
		await decide(link, ['approve']);
		await untilPaid(request);
		const history = await linkedPage(link, 'Past decisions');
		const shows = async () => (await pageText(history)).includes(request.orders[0].id);
		for (const [named, isShown] of [
			[LEAD, false],
			[approvers, true],
		] as const) {
			nodeOf(saved, 'Gate').parameters.approvers = named;
			saved = await n8n.republish(saved);
			await waitFor('the inbox', async () => (await fetch(history)).status !== 404);
			expect(await shows()).toBe(isShown);
		}
	});

	const moveInbox = (saved: SavedWorkflow) => {
		nodeOf(saved, 'Inbox').parameters.path += '-moved';
		return n8n.republish(saved);
	};
	test.concurrent.each<[string, string, (saved: SavedWorkflow) => Promise<unknown>]>([
		[
			'the gate gets a new id',
			'own',
			(saved) => {
				nodeOf(saved, 'Gate').id = randomUUID();
				return n8n.republish(saved);
			},
		],
		[
			'the workflow is unpublished',
			'own',
			({ id }) => n8n.rest('POST', `/workflows/${id}/deactivate`, {}),
		],
		["the inbox's Path changes under a gate that waits", 'waits', moveInbox],
		["the inbox's Path changes with nothing waiting", 'pending', moveInbox],
	])('when %s, the approver is sent a link that works', async (_, mode, change) => {
		const inboxPath = randomUUID();
		const gate = {
			own: {},
			waits: { options: { inboxPath } },
			pending: { mode: 'inbox', inboxPath },
		}[mode];
		const saved = await publishGates(kind, gate, mode === 'own' ? undefined : inboxPath);
		const request = office.request([600]);
		await request.deliver(saved);
		await change(saved);
		const link = linkIn(await waitFor('a new mail', () => request.mails()[1]));
		await waitFor('its page', async () => (await fetch(link)).ok);
		await decide(link, ['approve']);
		await untilPaid(request);
		expect([request.paid(), request.mails().length]).toEqual([[600], 2]);
	});

	test.concurrent(
		'a replaced approver loses their link, though a rule names them, and the new one is asked',
		async () => {
			const registry = REFUND_REGISTRY.replace(
				'    rules:',
				`    rules:\n      - { id: own, require: 'args.orderId != "${FINANCE}"' }`,
			).replace('expires:', `approvers: [${FINANCE}], expires:`);
			const saved = await publishGates(kind, { approvers: '' }, undefined, registry);
			const request = office.request([600]);
			const waiting = await request.deliver(saved);
			nodeOf(saved, 'Validate').parameters.registry = registry.replace(`[${FINANCE}]`, `[${LEAD}]`);
			await n8n.republish(saved);
			expect(await pageText(await request.link())).toContain('no longer yours');
			await decide(await request.link(LEAD), ['approve']);
			await office.ended(waiting);
			expect(request.paid()).toEqual([600]);
		},
	);
});

test.concurrent.each(KINDS)(
	'on the %s store, a call that is sent again after its workflow was deleted is asked afresh',
	async (kind) => {
		const { parameters, credential } = await storeOf(kind);
		const publish = () => {
			const inboxPath = randomUUID();
			const flow = office.refundFlow(
				'Deleted',
				{ mode: 'inbox', inboxPath },
				{ options: { inputField: 'body.call', policyName } },
			);
			const inbox = inboxTrigger(inboxPath);
			for (const one of [inbox, flow.nodes.find(({ name }) => name === 'Validate')!]) {
				Object.assign(one.parameters, parameters);
				one.credentials = credential && { [credential.type]: credential };
			}
			return n8n.publish(
				flow.chain(
					[inbox, 1],
					flow.nodes.find(({ name }) => name === 'Order Again')!,
				),
			);
		};
		const policyName = randomUUID();
		const [first, second] = await Promise.all([publish(), publish()]);
		const request = office.request([600]);
		await request.deliver(first);
		await request.deliver(second);
		expect(request.mails()).toHaveLength(1);
		await n8n.rest('POST', `/workflows/${first.id}/archive`, {});
		await waitFor('the deletion', () =>
			n8n.rest('DELETE', `/workflows/${first.id}`).then(
				() => true,
				() => false,
			),
		);
		await request.deliver(second);
		await decide(linkIn(request.mails()[1]), ['approve']);
		await untilPaid(request);
		expect(request.paid()).toEqual([600]);
	},
);
