import type { IWebhookDescription } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { withToken } from '../../core/review';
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

/** One pair for each of the two kinds of link that `waitingUrl` makes. */
export const WAITING_WEBHOOKS = [
	...pageWebhooks('={{ $nodeId }}', true),
	...pageWebhooks(SUFFIX, true),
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
	const prefixed = url.pathname.split('/').length > 3;
	if (!prefixed) return context.getSignedResumeUrl({ review: token });
	url.pathname += `/${SUFFIX}`;
	return withToken(url.href, token);
}

export function inboxPath(typed: unknown): string {
	const path = String(typed ?? '')
		.trim()
		.split('/')
		.filter(Boolean)
		.join('/');
	if (/^[\w./-]+$/.test(path)) return path;
	throw new ConfigurationError(
		`"${path}" is not the path of an Approval Inbox`,
		'Give the Path of that node and not its whole URL, as in "tool-guard-approvals".',
	);
}

export function inboxUrl(context: NodeContext, path: string, token: string): string {
	const endpoint = process.env.N8N_ENDPOINT_WEBHOOK ?? 'webhook';
	return new URL(`../${endpoint}/${path}?review=${token}`, resumeUrl(context)).href;
}
