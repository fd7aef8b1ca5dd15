import { randomUUID } from 'node:crypto';
import type { Json, JsonObject } from '../base/json';
import type { CallLabel } from '../model/call';
import type { Caller } from '../model/caller';
import type { Whence } from '../model/origin';
import type { Transaction } from '../model/store';

/** Cases hold personal data. */
const CASE_KEEP_MS = 7 * 86_400_000;

/** A line for `tool-guard check`, with what is needed to find it and to replay it in its place. */
export interface RecordedCase {
	/** Sorts by time. */
	id: string;
	user: string;
	tenant: string;
	call: { tool: string; arguments: Json };
	caller: Caller & { userMessage?: Json };
	facts: JsonObject;
	/** Where the call's values came from, and what its node said of the tool. */
	conversation?: Json;
	node?: JsonObject;
	now: string;
	/** A decision or a refusal code. */
	expect: string;
	result?: Json;
	/** Hashes of what forms added to the registry. Absent if the call did not reach the policy. */
	additions?: string[];
	recorded: {
		callId: string;
		workflow: string;
		execution: string;
		parentExecution?: string;
		whence?: Whence;
		reads?: string;
		policy: string;
		environment: string;
		testRun: boolean;
		registry: string;
		timeZone?: string;
		/** The labels of the reasons for `expect`. */
		why?: string[];
		ran?: boolean;
	};
}

export type CaseChanges = Partial<Pick<RecordedCase, 'facts' | 'expect' | 'result' | 'additions'>> &
	Pick<RecordedCase['recorded'], 'why' | 'ran'>;

/** Orders the cases of one millisecond. */
let opened = 0;

declare module '../model/store' {
	interface Records {
		case: RecordedCase;
	}
}

function save(tx: Transaction, recordedCase: RecordedCase): void {
	const pruneAt = Date.parse(recordedCase.now) + CASE_KEEP_MS;
	tx.put('case', recordedCase.id, recordedCase, { pruneAt });
}

/** Gives the case's id. What it is given has been redacted. */
export function openCase(
	tx: Transaction,
	given: Pick<RecordedCase, 'call' | 'caller' | 'conversation' | 'node' | 'recorded'>,
): string {
	const order = [tx.now, opened++].map((part) => String(part).padStart(15, '0')).join('');
	const id = `${order}${randomUUID().slice(0, 8)}`;
	const { user, tenant } = given.caller;
	const now = new Date(tx.now).toISOString();
	save(tx, { id, user, tenant, ...given, facts: {}, now, expect: 'allow' });
	return id;
}

/** Does nothing for a call that is not recorded, or whose case has been erased. */
export async function amendCase(
	tx: Transaction,
	{ caseId }: CallLabel,
	changes: () => CaseChanges,
): Promise<void> {
	const before = caseId && (await tx.get('case', caseId));
	if (!before) return;
	const { why = before.recorded.why, ran = before.recorded.ran, ...line } = changes();
	save(tx, { ...before, ...line, recorded: { ...before.recorded, why, ran } });
}
