import type { Registry, Tool } from '../registry/types';
import type { ExamineApart } from './examineAnswer';
import type { Store } from '../model/store';

export interface NamedOn {
	workflowId: string;
	nodeIds: string[];
	tool: string;
}

/** Whom those nodes name as approvers, as they are published now. */
export interface NamedApprovers {
	names(person: string): boolean;
	/** Under Approvers, unless an expression gives them. */
	approvers?: string[];
	/** From a registry that is typed on one of them. */
	tool?: Tool;
}

/** Where a review's pages are served. */
export interface ReviewPlace {
	/** The path of the Approval Inbox that serves them, if one does. */
	inbox: string;
	/** The address of that inbox, or of the permanent page of the node that asked. */
	address?: string;
	/** That inbox, by which it is found again under another path. */
	inboxNode?: { workflowId: string; nodeId: string };
}

/** A request that makes n8n act on a decision which was taken elsewhere. */
export interface WakeUp {
	to: 'execution' | 'inbox';
	url: string;
	headers: Record<string, string>;
}

/** What answers at a review's address now. An inbox may have another path than it had. */
export type ReviewPage = { state: 'gone' } | { state: 'served'; inbox: string; notifies: boolean };

/** Where a gate runs, and what it can reach. */
export interface GuardContext {
	store: Store;
	/** Tells this n8n from others that share the store. */
	instanceId?: string;
	workflowId: string;
	executionId: string;
	/** The workflow's, in which times with no offset are read. UTC if absent. */
	timeZone?: string;
	/** The one that this execution is a retry of, however many retries back. */
	retriedExecutionId?: string;
	/** The execution that called this one. Calls that share it are one delivery. */
	parentExecutionId?: string;
	/** Started from the editor, where each step is an execution of its own. */
	manual: boolean;
	/** The file that the node's credential reads its registry from, if it does. */
	registryFile?: string;
	/** Whether this execution was stopped, or has run out of time. */
	isCancelled?(): boolean;
	/** Reads a large answer on another thread. Without it, that is done on this one. */
	examineApart?: ExamineApart;
	/** Texts that are saved once with the execution, and that its later gates can read. */
	savedSeals?: Record<string, string>;
	/** Whether n8n will never go on with that execution. In doubt, it will. */
	hasEnded?(executionId: string): Promise<boolean>;
	/** Undefined if n8n does not say. */
	approversOn?(where: NamedOn): Promise<NamedApprovers | undefined>;
	/** Undefined if n8n does not say. */
	pageOf?(review: ReviewPlace): Promise<ReviewPage | undefined>;
	/** Sends them to n8n, and goes on trying in the background. */
	wake?(wakeUps: WakeUp[]): Promise<void>;
	/** Gives the registry as the credential with this id holds it now, or throws. */
	liveRegistry(credentialId: string): Promise<Registry>;
}
