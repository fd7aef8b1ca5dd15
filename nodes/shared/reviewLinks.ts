import type { IWebhookDescription } from 'n8n-workflow';
import { ConfigurationError, type GuardContext } from '../../core';
import { withToken } from '../../core/review';
import { isGuardNode } from '../../n8n';
import { isQueueMode, nodeAtPath, PERMANENT_WEBHOOKS } from '../internals';
import type { NodeContext } from './openGuard';

/** The hidden parameter by which n8n accepts a signed link to a waiting node. */
export const SIGNED_LINK_FIELD = {
	displayName: 'Operation',
	name: 'operation',
	type: 'hidden',
	default: 'sendAndWait',
} as const;

export function pageWebhooks(path: string, restartWebhook: boolean): IWebhookDescription[] {
	return (['GET', 'POST'] as const).map((httpMethod) => ({
		name: 'default',
		httpMethod,
		responseMode: 'onReceived',
		responseData: '',
		path,
		isFullPath: true,
		restartWebhook,
	}));
}

/** Keeps an old link from reaching a Wait node later in the same execution. */
const SUFFIX = 'tool-guard-review';

/** One pair for each of the two kinds of link that `waitingUrl` makes, and one for the permanent page. */
export const WAITING_WEBHOOKS = [
	...pageWebhooks('={{ $nodeId }}', true),
	...pageWebhooks(SUFFIX, true),
	...PERMANENT_WEBHOOKS,
];

function resumeUrl(context: NodeContext): URL {
	return new URL(context.getWorkflowDataProxy(0).$execution.resumeUrl);
}

/**
 * n8n's signed link is good for this node only, and shows a proper page once the wait is over. But it
 * signs the path, so it fails behind a proxy that strips a prefix; there the execution's link is used.
 */
export function waitingUrl(context: NodeContext, token: string): string {
	const url = resumeUrl(context);
	const prefixed = !url.pathname.startsWith(
		`/${process.env.N8N_ENDPOINT_WEBHOOK_WAIT ?? 'webhook-waiting'}/`,
	);
	if (!prefixed) return context.getSignedResumeUrl({ review: token });
	url.pathname += `/${SUFFIX}`;
	return withToken(url.href, token);
}

export function tidyPath(typed: unknown): string {
	return String(typed ?? '')
		.trim()
		.split('/')
		.filter(Boolean)
		.join('/');
}

export function inboxPath(typed: unknown): string {
	const path = tidyPath(typed);
	if (/^[\w./-]+$/.test(path)) return path;
	throw new ConfigurationError(
		`"${path}" is not the path of an Approval Inbox`,
		'Give the Path of that node and not its whole URL, as in "tool-guard-approvals".',
	);
}

export function inboxAddress(context: NodeContext, path: string): string {
	const { N8N_ENDPOINT_WEBHOOK = 'webhook', N8N_ENDPOINT_WEBHOOK_WAIT = 'webhook-waiting' } =
		process.env;
	const up = '../'.repeat(N8N_ENDPOINT_WEBHOOK_WAIT.split('/').length);
	return new URL(`${up}${N8N_ENDPOINT_WEBHOOK}/${path}`, resumeUrl(context)).href;
}

/** Why a link to this inbox would lead nowhere, if it would. */
export async function inboxProblem(
	{ store }: GuardContext,
	path: string,
): Promise<ConfigurationError | undefined> {
	const node = await nodeAtPath(path);
	if (node === undefined) return undefined;
	if (!node || !isGuardNode(node, 'approvalInboxTrigger')) {
		return new ConfigurationError(
			`No published Approval Inbox has the path "${path}", so nobody could approve this call`,
			'Add an Approval Inbox Trigger with that Path, and publish its workflow. Or correct Inbox Path on this node.',
		);
	}
	if (store.kind === 'embedded' || node.parameters.store === 'credential') return undefined;
	return new ConfigurationError(
		`The Approval Inbox at "${path}" uses another store, so nobody could approve this call`,
		'Set its Store to "From Credential", with the credential of this node.',
	);
}

/** A worker that has not been told n8n's address makes links to itself. */
export function checkPublicAddress(context: NodeContext): void {
	const isTold = process.env.N8N_WEBHOOK_URL ?? process.env.WEBHOOK_URL;
	if (isTold || !isQueueMode(context) || resumeUrl(context).hostname !== 'localhost') return;
	throw new ConfigurationError(
		"This worker does not know n8n's address, so an approver's link would lead nowhere",
		'Set N8N_WEBHOOK_URL on every worker.',
	);
}
