import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import type { Site } from './site';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import {
	calledBy,
	node,
	webhook,
	workflow,
	type Credential,
	type WorkflowBuilder,
} from '../../harness/n8n/workflow';
import type { MailSink } from '../../harness/standIns/mailSink';
import type { Shop } from '../../harness/standIns/shop/startShop';
import * as gates from '../n8n/gates';
import { CALLS_AT_ONCE, isAgent, USER_BUDGET, type Flow } from './plan';

/** Names the n8n process in its payments and mails, so that a fault can be aimed at it. */
export const PROCESS_VARIABLE = 'FAULTS_PROCESS';
export const PAY_TIMEOUT_MS = 8_000;
/** Shorter than a payment's, so that an execution runs out of time while one hangs. */
const EXECUTION_TIMEOUT_SECONDS = 5;
const LEASE_SECONDS = 10;
const GRACE_SECONDS = 3;

const POLICY = `
    input:
      type: object
      required: [orderId, amount]
      properties:
        orderId: { type: string, minLength: 1 }
        amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01 }
        ref: { type: string }
        note: { type: string }
    tenant: facts.order.tenant
    rules:
      - { id: within-balance, require: args.amount <= facts.order.total - facts.order.refunded }
      - { id: large, askWhen: args.amount > 500 }
    limits:
      - { id: order-total, per: [args.orderId], sum: args.amount, max: facts.order.total }
      - { id: user-budget, per: [caller.user], sum: args.amount, max: ${USER_BUDGET}, window: 1d }
    approval: { expires: 1d, editable: [amount] }`;

export const REGISTRY = `
version: 1
tools:
  issue_refund:${POLICY}
    once: { key: [caller.request, args.orderId], lease: ${LEASE_SECONDS}s }
  give_credit:${POLICY}
    once: { lease: ${LEASE_SECONDS}s }
`;

export interface Workflows {
	flows: Partial<Record<Flow, SavedWorkflow>>;
	/** Copies with a time-out. */
	hasty: Partial<Record<Flow, SavedWorkflow>>;
	reconcile?: SavedWorkflow;
	stopSwitch?: SavedWorkflow;
}

type Keys = Record<'guard' | 'read' | 'refund' | 'smtp' | 'model', Credential>;

/** What every guarded workflow is built from. */
interface Parts {
	shop: Shop;
	keys: Keys;
	callersUrl: string;
	payment: SavedWorkflow;
}

const CALLER = {
	registrySource: 'credential',
	callerSource: 'fields',
	user: '={{ $json.user }}',
	tenant: '={{ $json.tenant }}',
	callerDetails: {
		request: '={{ $json.request }}',
		traceId: '={{ $json.traceId }}',
		// So that a payment names the execution to stop, also from a sub-workflow.
		session: '={{ $execution.id }}',
	},
};

function pay(shop: Shop, keys: Keys, onError: INode['onError']): INode {
	const paying = gates.pay(shop, keys.refund, { onError });
	const call = '$json.toolCall';
	paying.parameters.jsonBody = `={{ { ...${call}.args, request: ${call}.args.ref ?? ${call}.request, traceId: ${call}.traceId, execution: ${call}.session, process: $env.${PROCESS_VARIABLE} } }}`;
	Object.assign(paying.parameters.options!, { timeout: PAY_TIMEOUT_MS });
	return paying;
}

function mailApprover({ keys }: Parts): INode {
	const mail = gates.mailApprover(keys.smtp);
	mail.parameters.subject = `={{ $env.${PROCESS_VARIABLE} }} {{ $execution.id }}`;
	return mail;
}

function tellCallers({ callersUrl }: Parts): INode {
	const jsonBody =
		'={{ $input.all().map(({ json }) => [json.toolCall?.traceId, json.refusal?.code, json.result?.refundId]) }}';
	const notes = ['refusal-to-effect', 'unguarded-effect']
		.map((rule) => `tool-guard: allow ${rule}: it only answers`)
		.join('\n');
	const parameters = {
		method: 'POST',
		url: callersUrl,
		sendBody: true,
		specifyBody: 'json',
		jsonBody,
	};
	return node('Answer', 'httpRequest', 4.3, parameters, { notes, executeOnce: true });
}

const splitRows = (): INode => node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });

function gatesFlow(kind: Flow, parts: Parts): WorkflowBuilder {
	const { shop, keys, payment } = parts;
	const guarded = { credentials: [keys.guard] };
	const inboxPath = kind === 'subWorkflow' && randomUUID();
	const validate = gates.validate({ ...CALLER, options: { inputField: 'call' } }, guarded);
	const policy = gates.policy({}, guarded);
	const gate = gates.gate(inboxPath ? { mode: 'inbox', inboxPath } : {}, guarded);
	const lookUpAgain = gates.lookUp('Order Again', shop, keys.read);
	const execute = gates.execute(
		inboxPath
			? { mode: 'subWorkflow', workflow: { __rl: true, mode: 'id', value: payment.id } }
			: {},
		guarded,
	);
	const answer = tellCallers(parts);

	const flow = workflow(kind)
		.chain(
			webhook(),
			splitRows(),
			[validate, 1],
			gates.lookUp('Order', shop, keys.read),
			[policy, 1],
			lookUpAgain,
		)
		.chain([policy, 2], [gate, 1], lookUpAgain, [execute, 2], answer)
		.attach(mailApprover(parts), 'ai_tool', gate);
	// Lower on the canvas runs later, so that calls which need nobody do not wait.
	gate.position[1] = 400;
	for (const refusing of [validate, policy, gate, execute]) flow.chain(refusing, answer);
	if (inboxPath) {
		const inbox = node('Inbox', 'guard.approvalInboxTrigger', 1, { path: inboxPath }, guarded);
		return flow.chain([inbox, 1], lookUpAgain).chain([execute, 1], answer);
	}
	const [paying, verify] = [pay(shop, keys, 'continueErrorOutput'), gates.verify({}, guarded)];
	return flow.chain([execute, 1], paying, verify, answer).chain([paying, 1], [verify, 1], answer);
}

function attachedFlow(kind: Flow, parts: Parts): WorkflowBuilder {
	const { shop, keys } = parts;
	const [type, options] = isAgent(kind)
		? ['guardTools', {}]
		: ['runToolCall', { inputField: 'call' }];
	const settings = {
		...CALLER,
		approvers: 'finance@example.com',
		options: { ...options, callsAtOnce: CALLS_AT_ONCE },
	};
	const guard = node('Guard', `guard.${type}`, 1, settings, { credentials: [keys.guard] });
	const asTool = (name: string, plain: INode): INode => ({
		...plain,
		name,
		type: `${plain.type}Tool`,
	});
	const flow = workflow(kind);
	if (isAgent(kind)) {
		const prompt = { promptType: 'define', text: '={{ $json.prompt }}' };
		const agent = node('Agent', 'ai.agent', kind === 'agent3' ? 3.1 : 2.2, prompt);
		const chosen = {
			model: { __rl: true, mode: 'id', value: 'scripted' },
			responsesApiEnabled: false,
		};
		const model = node('Model', 'ai.lmChatOpenAi', 1.3, chosen, { credentials: [keys.model] });
		flow
			.chain(webhook(), splitRows(), agent)
			.attach(model, 'ai_languageModel', agent)
			.attach(guard, 'ai_tool', agent);
	} else {
		const answer = tellCallers(parts);
		flow.chain(webhook(), splitRows(), guard, answer).chain([guard, 1], answer);
	}
	return flow
		.attach(asTool('issue_refund', pay(shop, keys, undefined)), 'ai_tool', guard, 0)
		.attach(asTool('give_credit', pay(shop, keys, undefined)), 'ai_tool', guard, 0)
		.attach(asTool('Order', gates.lookUp('', shop, keys.read)), 'ai_tool', guard, 1)
		.attach(mailApprover(parts), 'ai_tool', guard, 2);
}

/** All guard the same tool, so a duplicate may come through any. */
function refundFlow(kind: Flow, parts: Parts, executionTimeout?: number): WorkflowBuilder {
	const flow = (kind === 'nextNodes' || kind === 'subWorkflow' ? gatesFlow : attachedFlow)(
		kind,
		parts,
	);
	flow.settings.executionTimeout = executionTimeout;
	return flow;
}

function stopSwitchFlow({ keys }: Parts): WorkflowBuilder {
	const turn = (operation: string): INode => {
		const what = { resource: 'stop', operation, scope: 'user', name: '={{ $json.body.user }}' };
		const why = { by: 'operator', reason: 'A drill' };
		return node(
			operation,
			'guard.guardLedger',
			1,
			{ ...what, ...why },
			{ credentials: [keys.guard] },
		);
	};
	return workflow('Stop switch')
		.chain({ ...webhook(), name: 'On' }, turn('stop'))
		.chain({ ...webhook(), name: 'Off' }, turn('start'));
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
		// A call whose grace period is not over is refused, and met again in the next round.
		{
			onError: 'continueRegularOutput',
			...ledger('Settle', {
				operation: 'settle',
				key: '={{ $("Claims").item.json.key }}',
				outcome: '={{ $json.happened ? "succeeded" : "released" }}',
				result: '={{ JSON.stringify($json.result) }}',
				by: 'reconciliation',
				reason: 'Asked the shop',
				options: { graceMinutes: GRACE_SECONDS / 60 },
			}),
		},
	);
}

/** Gives a function that publishes some of the flows into `workflows`, with what is needed to disturb them. */
export async function prepareWorkflows(
	{ n8n, store }: Site,
	workflows: Workflows,
	around: { shop: Shop; mail: MailSink; callers: { url: string; model: object } },
): Promise<(flows: readonly Flow[], disturbed: boolean) => Promise<void>> {
	const { shop, mail, callers } = around;
	const keys = {
		guard: await n8n.createCredential('toolGuardApi', { registry: REGISTRY, ...store }),
		read: await n8n.createCredential('httpHeaderAuth', shop.credential('read')),
		refund: await n8n.createCredential('httpHeaderAuth', shop.credential('refund')),
		smtp: await n8n.createCredential('smtp', mail.credential),
		model: await n8n.createCredential('openAiApi', callers.model),
	};
	const payment = await n8n.publish(
		workflow('Pay').chain(calledBy(), pay(shop, keys, 'stopWorkflow')),
	);
	const parts = { shop, keys, payment, callersUrl: callers.url };
	workflows.reconcile = await n8n.publish(reconcileFlow(shop, keys));
	return async (flows, disturbed) => {
		const publishing = flows.map(async (kind) => {
			workflows.flows[kind] ??= await n8n.publish(refundFlow(kind, parts));
			if (disturbed)
				workflows.hasty[kind] = await n8n.publish(
					refundFlow(kind, parts, EXECUTION_TIMEOUT_SECONDS),
				);
		});
		await Promise.all(publishing);
		if (disturbed) workflows.stopSwitch = await n8n.publish(stopSwitchFlow(parts));
	};
}

export function refundFlows({ flows, hasty }: Workflows): SavedWorkflow[] {
	return [...Object.values(flows), ...Object.values(hasty)];
}
