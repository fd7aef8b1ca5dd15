import { auditEntry } from '../audit/entry';
import { redactText } from '../audit/redact';
import type { AuditEntry } from '../audit/types';
import type { Call, CallLabel, Refused } from '../call/types';
import type { Guard } from '../guard';
import { keyedHash } from '../keyed';
import type { Situation } from '../policy/types';
import type { Denial } from '../refusal';
import type { Tool } from '../registry/types';
import {
	bindsGroup,
	emptyMemory,
	rememberDenial,
	SESSION_KEEP_MS,
	sessionView,
} from '../session/memory';
import type { SessionMemory } from '../session/types';
import type { Prefetch, Transaction } from '../store';

type AuditFields = Partial<AuditEntry> & Pick<AuditEntry, 'event' | 'outcome'>;
export type ToolLabel = Pick<Tool, 'version' | 'policyVersion' | 'group'>;

interface OpenSession {
	memory: SessionMemory;
	asRead: string;
	savedAt?: number;
}

const SESSION_REFRESH_MS = 3_600_000;

/** One transaction of a gate: its decisions, their audit rows and what the sessions learn. */
export class Turn {
	readonly #sessions = new Map<string, OpenSession>();

	constructor(
		readonly guard: Guard,
		readonly tx: Transaction,
	) {}

	readonly provenanceHash = (text: string): string =>
		keyedHash(this.guard.store.secret, 'provenance', text).slice(0, 16);

	/** Keyed, so that a redacted value cannot be guessed from the hash beside it. */
	contentHash(fingerprint: string): string {
		return keyedHash(this.guard.store.secret, 'content', fingerprint);
	}

	/** Changes to it are saved when the turn ends. */
	async session(key: string): Promise<SessionMemory> {
		const open = this.#sessions.get(key);
		if (open) return open.memory;
		const saved = await this.tx.get<{ memory: SessionMemory; savedAt: number }>('session', key);
		const memory = saved?.memory ?? emptyMemory();
		this.#sessions.set(key, { memory, asRead: JSON.stringify(memory), savedAt: saved?.savedAt });
		return memory;
	}

	saveSessions(): void {
		const { now } = this.tx;
		for (const [key, { memory, asRead, savedAt = now }] of this.#sessions) {
			if (JSON.stringify(memory) === asRead && now - savedAt < SESSION_REFRESH_MS) continue;
			this.tx.put('session', key, { memory, savedAt: now }, { pruneAt: now + SESSION_KEEP_MS });
		}
	}

	async situation(call: Call): Promise<Situation> {
		const session = sessionView(await this.session(call.sessionKey), this.provenanceHash);
		const { caller, facts } = call;
		return { args: call.arguments, caller, facts, session, now: this.tx.now };
	}

	record(call: CallLabel, tool: ToolLabel | undefined, fields: AuditFields): void {
		this.tx.audit(
			auditEntry({
				agent_session_id: call.caller.session,
				acting_user: call.caller.user,
				tenant_id: call.caller.tenant,
				tool_name: call.tool,
				tool_version: tool?.version ?? '',
				input_hash: call.inputHash ? this.contentHash(call.inputHash) : '',
				policy_version: tool?.policyVersion ?? '',
				trace_id: call.caller.traceId,
				call_id: call.id,
				workflow_id: this.guard.workflowId,
				execution_id: this.guard.executionId,
				...fields,
				details: call.testRun ? { ...fields.details, testRun: true } : (fields.details ?? {}),
			}),
		);
	}

	/** Records a denial, and has the tool's group honour it where it should. */
	async deny(
		event: AuditEntry['event'],
		call: CallLabel & { sessionKey?: string },
		tool: ToolLabel | undefined,
		{ refusal, reasons }: Denial,
		fields: Partial<AuditEntry> = {},
	): Promise<Refused> {
		if (tool?.group && call.sessionKey && bindsGroup(refusal)) {
			const { retryAfterSeconds: wait } = refusal;
			const until = wait === undefined ? undefined : this.tx.now + wait * 1000;
			const memory = await this.session(call.sessionKey);
			rememberDenial(memory, { group: tool.group, tool: call.tool, until });
		}
		this.record(call, tool, {
			event,
			outcome: 'refused',
			refusal_code: refusal.code,
			authz_decision: 'deny',
			authz_reasons: reasons.map(redactText),
			...fields,
		});
		return { status: 'refused', call, refusal };
	}
}

export async function takeTurn<Result>(
	guard: Guard,
	work: (turn: Turn) => Promise<Result>,
	prefetch?: Prefetch,
): Promise<Result> {
	return await guard.store.transact(async (tx) => {
		const turn = new Turn(guard, tx);
		const result = await work(turn);
		turn.saveSessions();
		return result;
	}, prefetch);
}

/** Decides each input in order, and commits all the decisions together. */
export async function decideEach<Input, Result>(
	guard: Guard,
	inputs: Input[],
	decide: (turn: Turn, input: Input) => Promise<Result>,
	prefetch?: Prefetch,
): Promise<Result[]> {
	if (inputs.length === 0) return [];
	const work = async (turn: Turn): Promise<Result[]> => {
		const results: Result[] = [];
		for (const input of inputs) results.push(await decide(turn, input));
		return results;
	};
	return await takeTurn(guard, work, prefetch);
}

/** The records that deciding on these calls is likely to read. */
export function recordsOf(calls: Call[]): Prefetch {
	const records: NonNullable<Prefetch['records']> = [];
	for (const id of new Set(calls.map(({ sessionKey }) => sessionKey))) {
		records.push({ kind: 'session', id });
	}
	for (const { key, approvalId, run } of calls) {
		if (key) records.push({ kind: 'claim', id: key.id });
		if (approvalId) records.push({ kind: 'approval', id: approvalId });
		if (run?.resource) records.push({ kind: 'resource', id: run.resource });
	}
	return { records };
}

/** As much of a tool as a stored record needs in order to be audited later. */
export function labelOf({ version, policyVersion, group }: ToolLabel): ToolLabel {
	return { version, policyVersion, group };
}
