import type { INode } from 'n8n-workflow';
import type { N8nClient, SavedWorkflow } from '../../harness/n8n/n8nClient';
import { calledBy, node, webhook, workflow, type Credential } from '../../harness/n8n/workflow';
import type { MailSink } from '../../harness/standIns/mailSink';
import type { Shop } from '../../harness/standIns/shop/startShop';
import * as gates from '../n8n/gates';
import { USER_BUDGET, type Flow } from './plan';

/** Names the n8n process in its payments and mails, so that a fault can be aimed at it. */
export const PROCESS_VARIABLE = 'FAULTS_PROCESS';
export const PAY_TIMEOUT_MS = 8_000;
const LEASE_SECONDS = 10;
const GRACE_SECONDS = 3;

export const REGISTRY = `
version: 1
tools:
  issue_refund:
    input:
      type: object
      required: [orderId, amount]
      properties:
        orderId: { type: string, minLength: 1 }
        amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01 }
    tenant: facts.order.tenant
    rules:
      - { id: within-balance, require: args.amount <= facts.order.total - facts.order.refunded }
      - { id: large, askWhen: args.amount > 500 }
    limits:
      - { id: order-total, per: [args.orderId], sum: args.amount, max: facts.order.total }
      - { id: user-budget, per: [caller.user], sum: args.amount, max: ${USER_BUDGET}, window: 1d }
    approval: { expires: 1d, editable: [amount] }
    once: { key: [caller.request, args.orderId], lease: ${LEASE_SECONDS}s }
`;

export type Workflows = Record<Flow | 'reconcile', SavedWorkflow>;

type Keys = Record<'guard' | 'read' | 'refund' | 'smtp', Credential>;

function pay(shop: Shop, keys: Keys, onError: INode['onError']): INode {
	const paying = gates.pay(shop, keys.refund, { onError });
	const call = '$json.toolCall';
	paying.parameters.jsonBody = `={{ { ...${call}.args, request: ${call}.request, traceId: ${call}.traceId, process: $env.${PROCESS_VARIABLE} } }}`;
	Object.assign(paying.parameters.options!, { timeout: PAY_TIMEOUT_MS });
	return paying;
}

/** Both flows guard the same tool, so a duplicate may come through either. */
function refundFlow(shop: Shop, keys: Keys, payment?: SavedWorkflow) {
	const guarded = { credentials: [keys.guard] };
	const callerDetails = {
		request: '={{ $json.body.request }}',
		traceId: '={{ $json.body.traceId }}',
	};
	const validate = gates.validate({ registrySource: 'credential', callerDetails }, guarded);
	const policy = gates.policy({}, guarded);
	const gate = gates.gate(payment ? { mode: 'inbox', inboxPath: 'inbox' } : {}, guarded);
	const lookUpAgain = gates.lookUp('Order Again', shop, keys.read);
	const execute = gates.execute(
		payment ? { mode: 'subWorkflow', workflow: { __rl: true, mode: 'id', value: payment.id } } : {},
		guarded,
	);
	const mail = gates.mailApprover(keys.smtp);
	mail.parameters.subject = `={{ $env.${PROCESS_VARIABLE} }}`;
	const answer = node('Answer', 'noOp', 1);

	const flow = workflow(payment ? 'Sub-workflow and inbox' : 'Next nodes and waiting gate')
		.chain(webhook(), [validate, 1], gates.lookUp('Order', shop, keys.read), [policy, 1], gate)
		.chain([policy, 2], [gate, 1], lookUpAgain, [execute, 2], answer)
		.attach(mail, 'ai_tool', gate);
	for (const refusing of [validate, policy, gate, execute]) flow.chain(refusing, answer);
	if (payment) {
		const settings = { path: 'inbox', store: 'credential' };
		const inbox = node('Inbox', 'guard.approvalInboxTrigger', 1, settings, guarded);
		return flow.chain([inbox, 1], lookUpAgain).chain([execute, 1], answer);
	}
	const [paying, verify] = [pay(shop, keys, 'continueErrorOutput'), gates.verify({}, guarded)];
	return flow.chain([execute, 1], paying, verify, answer).chain([paying, 1], [verify, 1], answer);
}

/** Asks the shop about each claim in the body's `state`, and settles it. Answers with those it met. */
function reconcileFlow(shop: Shop, keys: Keys) {
	const ledger = (name: string, parameters: object): INode =>
		node(
			name,
			'guard.guardLedger',
			1,
			{ store: 'credential', resource: 'claim', ...parameters },
			{ credentials: [keys.guard] },
		);
	const askShop = gates.lookUp('Ask Shop', shop, keys.read);
	askShop.parameters.url = `=${shop.url}/effects/{{ $json.idempotencyKey }}`;
	return workflow('Reconcile').chain(
		webhook({ responseData: 'allEntries' }),
		ledger('Claims', {
			operation: 'getAll',
			claimState: '={{ $json.body.state }}',
			returnAll: true,
		}),
		askShop,
		ledger('Settle', {
			operation: 'settle',
			key: '={{ $("Claims").item.json.key }}',
			outcome: '={{ $json.happened ? "succeeded" : "released" }}',
			result: '={{ JSON.stringify($json.result) }}',
			by: 'reconciliation',
			reason: 'Asked the shop',
			options: { graceMinutes: GRACE_SECONDS / 60 },
		}),
	);
}

export async function publishWorkflows(
	n8n: N8nClient,
	store: object,
	shop: Shop,
	mail: MailSink,
): Promise<Workflows> {
	const keys = {
		guard: await n8n.createCredential('toolGuardApi', { registry: REGISTRY, ...store }),
		read: await n8n.createCredential('httpHeaderAuth', shop.credential('read')),
		refund: await n8n.createCredential('httpHeaderAuth', shop.credential('refund')),
		smtp: await n8n.createCredential('smtp', mail.credential),
	};
	const start = calledBy();
	const payment = await n8n.publish(workflow('Pay').chain(start, pay(shop, keys, 'stopWorkflow')));
	const [nextNodes, subWorkflow, reconcile] = await Promise.all(
		[refundFlow(shop, keys), refundFlow(shop, keys, payment), reconcileFlow(shop, keys)].map(
			(flow) => n8n.publish(flow),
		),
	);
	return { nextNodes, subWorkflow, reconcile };
}
