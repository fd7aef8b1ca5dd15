import { ConfigurationError } from '../../core';
import type { Notification } from '../../core/review';
import type { NodeContext } from './openGuard';
import { requiredWorkflow, runWorkflow } from './runWorkflow';

export const ATTACH_A_NOTIFIER =
	'Attach a node such as Send Email to Notify, or choose a workflow under Notify With.';

export interface Invocable {
	/** For a node used as a tool, the keys of `shape` are the names that it gives to `$fromAI`. */
	schema?: unknown;
	invoke(input: object): Promise<unknown>;
}

function workflowNotifier(context: NodeContext): Invocable {
	return {
		async invoke(message) {
			const workflow = requiredWorkflow(context, 'notifyWorkflow', 'Notification Workflow');
			const { waitTill } = await runWorkflow(context, workflow, { json: { ...message } });
			if (!waitTill) return;
			throw new ConfigurationError(
				'The notification workflow must not wait',
				'Have it send the message and end. The decision is made on the review page.',
			);
		},
	};
}

/** The workflow that the node names, or else the nodes that are attached to it. */
export function notifiers(context: NodeContext, attached: Invocable[]): Invocable[] {
	const byWorkflow = context.getNodeParameter('notifyWith', 0) === 'workflow';
	return byWorkflow ? [workflowNotifier(context)] : attached.filter(Boolean);
}

/** n8n would only say that the input does not match a schema. */
function checkNames({ schema }: Invocable, message: Notification): void {
	const { shape = {} } = (schema ?? {}) as { shape?: object };
	const unknown = Object.keys(shape).find((name) => !Object.hasOwn(message, name));
	if (unknown === undefined) return;
	throw new ConfigurationError(
		`The node attached to Notify asks for "${unknown}", which a notification does not have`,
		`No model fills in its fields. Use $fromAI with one of: ${Object.keys(message).join(', ')}.`,
	);
}

function carriesLink({ schema }: Invocable, message: Notification): boolean {
	const fields = (schema ?? {}) as { shape?: object; properties?: object };
	// A tool that names no fields takes one text, and is given nothing of a notification.
	const shape = schema ? (fields.shape ?? fields.properties ?? {}) : undefined;
	const taken = Object.entries(message).filter(([name]) => !shape || Object.hasOwn(shape, name));
	return taken.some(
		([name, value]) =>
			['approveData', 'slackBlocks'].includes(name) ||
			JSON.stringify(value ?? '').includes('review='),
	);
}

export async function sendNotification(nodes: Invocable[], message: Notification): Promise<void> {
	if (nodes.length === 0) {
		throw new ConfigurationError(
			'Nobody can be told that a call needs approval',
			ATTACH_A_NOTIFIER,
		);
	}
	for (const node of nodes) checkNames(node, message);
	if (!nodes.some((node) => carriesLink(node, message))) {
		throw new ConfigurationError(
			'The notification would hold no link, so nobody could decide',
			"In the node attached to Notify, press ✨ on the message, or put {{ $fromAI('url') }} in it. To notify by a workflow, choose it under Notify With.",
		);
	}
	for (const node of nodes) await node.invoke({ ...message });
}
