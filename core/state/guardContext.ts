import type { Registry } from '../registry/types';
import type { ExamineApart } from './examineAnswer';
import type { Store } from '../model/store';

export interface NamedOn {
	workflowId: string;
	nodeIds: string[];
	testRun: boolean;
}

/** Where a gate runs, and what it can reach. */
export interface GuardContext {
	store: Store;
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
	/** Whether one of these nodes of a workflow still names a person. In doubt, it does. */
	stillNames?(where: NamedOn, person: string): Promise<boolean>;
	/** Gives the registry as the credential with this id holds it now, or throws. */
	liveRegistry(credentialId: string): Promise<Registry>;
}
