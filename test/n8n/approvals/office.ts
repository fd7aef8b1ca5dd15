import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import type { N8nClient } from '../../../harness/n8n/n8nClient';
import { node, webhook, workflow, type WorkflowBuilder } from '../../../harness/n8n/workflow';
import { linkIn } from '../../../harness/reviewForm';
import { startMailSink } from '../../../harness/standIns/mailSink';
import { startShop } from '../../../harness/standIns/shop/startShop';
import {
	execute,
	gate,
	lookUp,
	mailApprover,
	pay,
	policy,
	refundCall,
	validate,
	verify,
} from '../gates';

export type Office = Awaited<ReturnType<typeof openOffice>>;

export const FINANCE = 'finance@example.com';

/** It answers at once with the id of the execution, so that tests can share a workflow. */
export const entry = () =>
	webhook({ responseMode: 'onReceived', options: { responseData: '={{ $execution.id }}' } });

export const inboxTrigger = (path: string) =>
	node('Inbox', 'guard.approvalInboxTrigger', 1, { path });

export const pageText = async (link: string, headers = {}) =>
	await (await fetch(link, { headers })).text();

/** A shop, a mail sink and the parts of a guarded refund, around one n8n. */
export async function openOffice(n8n: N8nClient) {
	const [shop, sink] = await Promise.all([startShop(), startMailSink()]);
	const [read, refund, smtp] = await Promise.all([
		n8n.createCredential('httpHeaderAuth', shop.credential('read')),
		n8n.createCredential('httpHeaderAuth', shop.credential('refund')),
		n8n.createCredential('smtp', sink.credential),
	]);

	/** From the trigger to Policy Check, which it gives. */
	function check(flow: WorkflowBuilder, trigger: INode, validating = validate(), settings?) {
		const checking = policy({}, settings);
		flow.chain(trigger, [validating, 1], lookUp('Order', shop, read), checking);
		return checking;
	}

	/** From the second lookup to Verify Result, which it gives. */
	function payOut(flow: WorkflowBuilder, from: INode | [INode, number], settings?) {
		const [paying, verifying] = [pay(shop, refund), verify({}, settings)];
		flow
			.chain(from, lookUp('Order Again', shop, read), [execute({}, settings), 1], paying, verifying)
			.chain([paying, 1], verifying);
		return verifying;
	}

	function mailingGate(flow: WorkflowBuilder, parameters = {}, settings?) {
		const approval = gate(parameters, settings);
		flow.attach(mailApprover(smtp), 'ai_tool', approval);
		return approval;
	}

	/** The whole chain, with a gate that mails its approvers. */
	function refundFlow(name: string, gateParameters = {}, validateParameters = {}, settings?) {
		const flow = workflow(name);
		const checking = check(flow, entry(), validate(validateParameters, settings), settings);
		const approval = mailingGate(flow, gateParameters, settings);
		flow.chain([checking, 1], approval).chain([checking, 2], approval);
		payOut(flow, [approval, 1], settings);
		return flow;
	}

	/** Refunds on new orders, in one request. `deliver` sends it, as often as wanted. */
	function request(amounts: number[], body = {}) {
		const orders = amounts.map(() => shop.addOrder());
		const call = orders.map(({ id }, i) => refundCall(id, amounts[i]));
		const sent = { call, tenant: 'acme', request: randomUUID(), ...body };
		const about = ({ text }, index?: number) =>
			orders.some(({ id }, i) => (index ?? i) === i && text.includes(id));
		return {
			orders,
			body: sent,
			deliver: async (flow) => await n8n.awaitExecution(String((await n8n.call(flow, sent)).body)),
			paid: () => orders.flatMap(({ id }) => shop.effects({ orderId: id }).map((e) => e.amount)),
			mails: () => sink.mails.filter((mail) => about(mail)),
			link: async (to = FINANCE, index?: number) =>
				linkIn(await sink.awaitMail((mail) => about(mail, index) && mail.to.includes(to))),
		};
	}

	return {
		shop,
		sink,
		read,
		smtp,
		check,
		payOut,
		mailingGate,
		refundFlow,
		request,
		ended: ({ id }) => n8n.awaitExecution(id, ['success', 'error', 'crashed']),
		stop: () => Promise.all([shop.stop(), sink.stop()]),
	};
}

/** The refusal codes on a node's first output. */
export const codesOf = (execution, name = 'Gate') =>
	execution.outputs(name)[0].map(({ refusal }) => refusal?.code);
