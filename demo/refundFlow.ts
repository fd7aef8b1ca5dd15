import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../core/base/json';
import type { Refusal } from '../core/model/refusal';
import type { SavedWorkflow } from '../harness/n8n/n8nClient';
import type { TemplateValues } from '../harness/n8n/template';
import type { WorkflowJson } from '../harness/n8n/workflow';
import type { Stage } from '../harness/stage';

export type RefundMode = 'nextNodes' | 'subWorkflow';

export interface RefundRequest {
	message: string;
	/** The `Idempotency-Key` header. */
	key: string;
	claims: JsonObject;
}

export interface RefundReply {
	status: number;
	decision: string;
	traceId: string;
	result?: JsonObject;
	refusal?: Refusal;
}

/** The refund template of one mode, filled in and not yet published. Its child is published. */
export async function loadRefundFlow(
	stage: Stage,
	mode: RefundMode,
	values: TemplateValues = {},
): Promise<WorkflowJson> {
	if (mode === 'nextNodes') return stage.load('refund.json', values);
	const child = await stage.publish('refund-sub-workflow-child.json');
	const replace = { ISSUE_REFUND_WORKFLOW_ID: child.id, ...values.replace };
	return stage.load('refund-sub-workflow.json', { ...values, replace });
}

/** A new request, from a new user of the tenant `acme` who may refund. */
export function refundRequest(message: string, claims: JsonObject = {}): RefundRequest {
	const key = randomUUID();
	const sub = `customer-${key.slice(0, 8)}`;
	return {
		message,
		key,
		claims: { sub, tenant: 'acme', scope: 'billing:refund:write', ...claims },
	};
}

export async function deliver(
	stage: Stage,
	flow: SavedWorkflow,
	{ message, key, claims }: RefundRequest,
): Promise<RefundReply> {
	const options = { token: stage.token(claims), headers: { 'idempotency-key': key } };
	const { status, body } = await stage.n8n.call(flow, { message }, options);
	return { ...(body as RefundReply), status };
}
