import type { InboxView, ReviewAnswer, ReviewView } from '../approvals/view';
import type { Headers } from './identify';
import type { WakeUp } from '../approvals/wake';

export interface VisitRequest {
	method: string;
	query: Record<string, unknown>;
	headers: Headers;
	posted?: ReviewAnswer;
	/** The path of the Approval Inbox that received it. Empty: the node that asked did. */
	inbox: string;
	/** The path of that node's permanent page, if it came there and not to the waiting execution. */
	permanent?: string;
	/** That inbox has a node that sends its messages. */
	notifies?: boolean;
}

export interface Visit {
	status: number;
	page: { title: string; help: string } | InboxView | ReviewView;
	/** The requests that the inbox is to fire for. */
	decided: string[];
	/** The reviews whose new approvers the inbox is to tell. */
	toTell: string[];
	/** The waiting execution, whose page this is, is to be woken. */
	resume: boolean;
	wakeUps: WakeUp[];
}

export function plainPage(status: number, page: Visit['page']): Visit {
	return { status, page, decided: [], toTell: [], resume: false, wakeUps: [] };
}

export const BROKEN_LINK = {
	title: 'This link does not work',
	help: 'Check that it was copied whole. It may also be too old.',
};

export const NOT_SIGNED_IN = {
	title: 'This page is not for you',
	help: 'Sign in as the approver that the link was sent to, and open the link again.',
};
