import type { Json, JsonObject } from '../base/json';
import type { Question } from '../checks/planted';
import type { Vote } from '../model/call';

export type ApprovalState =
	'pending' | 'approved' | 'used' | 'rejected' | 'expired' | 'revoked' | 'void';

/** What tells a call from the others of its tool. */
export interface Titled {
	tool: string;
	summary: string;
	/** The fields and values that the summary was made of. Absent if the builder worded it. */
	headline?: Array<[name: string, value: string]>;
}

/** One request as an approver sees it. Every text in it is untrusted. */
export interface RequestView extends Titled {
	id: string;
	/** Rises with each edit, so that nobody approves values that they were not shown. */
	revision: number;
	/** A call that wants to run, or the held result of one that ran. */
	subject: 'call' | 'result';
	state: ApprovalState;
	description: string;
	arguments: JsonObject;
	/** What the model proposed, if an approver has changed it. */
	proposedArguments?: JsonObject;
	/** Paths whose values a notification must leave out. The page shows them. */
	redact: string[];
	result?: Json;
	editable: Array<{ path: string; value: Json | undefined }>;
	requester: { user: string; tenant: string; agent: string; chain: string[] };
	/** Why a person is asked. */
	reasons: string[];
	/** The reason about where it goes, and its parts. The person may choose not to be asked again. */
	planted?: { reason: string; questions: Question[] };
	facts: Array<{ path: string; value: Json }>;
	/** What the user last wrote. */
	message?: string;
	/** Other messages of its conversation asked for these, which it may correct or be corrected by. */
	related?: Array<Titled & { state: ApprovalState; isLater: boolean }>;
	quorum: number;
	/** Lists of approvers, of each of which one has yet to approve. */
	stillNeeds?: string[][];
	outcome?: OutcomeView;
	reopened?: { by: string; reason: string; at: number };
	/** What a chat button sends back for each verdict. */
	buttons?: Record<Choice['verdict'], string>;
	/** Approvals that count toward the quorum. */
	approvals: number;
	votes: Vote[];
	/** Why it was revoked or is void. */
	closedBecause?: string;
	expiresAt: number;
	testRun: boolean;
	/** Why this viewer cannot decide a pending request: they asked for it, or have approved already. */
	cannotDecide?: string;
	/** What was wrong with this viewer's last answer to it. */
	problem?: string;
	/** Sent with the same answer again, it confirms a raise. */
	raise?: string;
}

/** What came of an approved call. */
export interface OutcomeView {
	kind: 'done' | 'notDone' | 'unknown' | 'running' | 'notRun';
	why?: string;
	/** As the model is given it. */
	result?: Json;
}

export interface ReviewView {
	/** Absent on a shared link, where the page asks for a name. */
	approver?: string;
	requests: RequestView[];
	/** A message about the last answer as a whole, such as that someone else was first. */
	notice?: string;
	/** What the viewer sent, to fill the form in again after a problem. */
	answer?: ReviewAnswer;
	/** Relative links to this approver's open requests, and to their past ones. */
	inboxLink?: string;
	historyLink?: string;
	/** An outcome is about to come, and the address will still answer then. */
	reload?: boolean;
	now: number;
}

export interface InboxView {
	approver: string;
	/** What the query must hold to open this list again. */
	token: string;
	list: 'open' | 'past';
	filter: string;
	/** It was reached from an old link, and leads to nothing that can be decided. */
	onlyPast?: boolean;
	rows: Array<{ link?: string; request: RequestView }>;
	/** On the open list, how many wait for this approver's answer, on all its pages. */
	waiting: number;
	/** Where this page starts, and where the next does. */
	after?: string;
	next?: string;
	notice?: string;
	now: number;
}

/** What a person sent for one request. */
export interface Choice {
	id: string;
	revision: number;
	verdict: 'approve' | 'reject';
	/** Approves, and allows its addresses from now on. */
	always?: boolean;
	reason: string;
	/** Path to text as typed, for the editable fields that were sent. */
	edits: Record<string, string>;
	raise?: string;
}

export interface ReviewAnswer {
	/** Typed on a shared link. */
	name: string;
	/** Requests left undecided are absent. */
	choices: Choice[];
	/** What was typed for those, to be filled in again. */
	drafts?: Draft[];
}

export type Draft = Omit<Choice, 'revision' | 'verdict'> & Partial<Choice>;

/** What the notifying node or workflow is given, once for each approver. */
export interface Notification {
	/** As the user wrote it. Empty for a shared link. */
	approver: string;
	url: string;
	subject: string;
	text: string;
	html: string;
	/** Block Kit, as JSON text, with buttons. */
	slackBlocks: string;
	/** For Telegram's HTML mode. It has no link, and goes with the two buttons' data. */
	telegramText: string;
	approveData: string;
	rejectData: string;
	expiresAt: string;
}
