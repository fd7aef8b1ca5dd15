import { node, type Credential, type NodeSettings } from '../../harness/n8n/workflow';
import type { Shop } from '../../harness/standIns/shop/startShop';

/** The nodes of a guarded refund, for tests to wire as they need. The call is the body's `call`. */

export const REFUND_REGISTRY = `
version: 1
tools:
  issue_refund:
    description: Refund part or all of an order.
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
    approval: { expires: 1h, editable: [amount] }
    once: { key: [caller.request, args.orderId] }
`;

export const refundCall = (orderId: string, amount: number) => ({
	tool: 'issue_refund',
	arguments: { orderId, amount },
});

const orderFact = { values: [{ name: 'order', value: '={{ $json }}' }] };
const headerAuth = { authentication: 'genericCredentialType', genericAuthType: 'httpHeaderAuth' };

export const validate = (parameters = {}, settings?: NodeSettings) =>
	node(
		'Validate',
		'guard.validateToolCall',
		1,
		{
			registrySource: 'text',
			registry: REFUND_REGISTRY,
			user: '={{ $json.body.user ?? "customer" }}',
			tenant: '={{ $json.body.tenant }}',
			callerDetails: { request: '={{ $json.body.request }}' },
			options: { inputField: 'body.call' },
			...parameters,
		},
		settings,
	);

export const lookUp = (name: string, shop: Shop, key: Credential) =>
	node(
		name,
		'httpRequest',
		4.3,
		{
			...headerAuth,
			url: `=${shop.url}/orders/{{ encodeURIComponent($json.toolCall.args.orderId) }}`,
			options: { response: { response: { neverError: true } } },
		},
		{ credentials: [key] },
	);

export const policy = (parameters = {}, settings?: NodeSettings) =>
	node('Policy', 'guard.policyCheck', 1, { facts: orderFact, ...parameters }, settings);

export const gate = (parameters = {}, settings?: NodeSettings) =>
	node(
		'Gate',
		'guard.approvalGate',
		1,
		{ approvers: 'finance@example.com', ...parameters },
		settings,
	);

export const mailApprover = (smtp: Credential) =>
	node(
		'Mail',
		'emailSendTool',
		2.1,
		{
			fromEmail: 'guard@example.com',
			toEmail: "={{ $fromAI('approver') }}",
			subject: "={{ $fromAI('subject') }}",
			emailFormat: 'both',
			text: "={{ $fromAI('text') }}",
			html: "={{ $fromAI('html') }}",
			options: { appendAttribution: false },
		},
		{ credentials: [smtp] },
	);

export const execute = (parameters = {}, settings?: NodeSettings) =>
	node('Execute', 'guard.idempotentExecute', 1, { facts: orderFact, ...parameters }, settings);

export const pay = (shop: Shop, key: Credential, settings?: NodeSettings) =>
	node(
		'Pay',
		'httpRequest',
		4.3,
		{
			...headerAuth,
			method: 'POST',
			url: `${shop.url}/refunds`,
			sendHeaders: true,
			headerParameters: {
				parameters: [{ name: 'Idempotency-Key', value: '={{ $json.toolCall.idempotencyKey }}' }],
			},
			sendBody: true,
			specifyBody: 'json',
			jsonBody: '={{ $json.toolCall.args }}',
			options: { timeout: 5000, response: { response: { fullResponse: true } } },
		},
		{ credentials: [key], onError: 'continueErrorOutput', ...settings },
	);

export const verify = (parameters = {}, settings?: NodeSettings) =>
	node('Verify', 'guard.verifyResult', 1, parameters, settings);
