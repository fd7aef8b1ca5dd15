import { auditEntry, reasonLabel } from '../audit/entry';
import { personKeyId } from '../audit/personalPart';
import { firstSecret } from '../audit/secrets';
import { keyedHash } from '../base/keyed';
import { RecentCache } from '../base/recentCache';
import type { RuleInput } from '../expression/types';
import type { AuditEntry } from '../model/auditRow';
import type { Call, CallLabel, Refused } from '../model/call';
import type { Caller } from '../model/caller';
import { aliasOf } from '../model/erasable';
import type { Refusal, RefusalWithReasons } from '../model/refusal';
import type { Prefetch, RecordKey, RecordKind, Records, Transaction } from '../model/store';
import type { Tool } from '../registry/types';
import {
	bindsEveryRecord,
	bindsGroup,
	emptyMemory,
	rememberDenial,
	SESSION_KEEP_MS,
	sessionView,
} from '../session/memory';
import { hasherWith } from '../session/learned';
import { subjectOf } from '../session/subject';
import { rememberSentBack } from '../session/sentBack';
import type { Learned, SessionMemory } from '../session/types';
import { redactText } from '../text/redact';
import type { GuardContext } from './guardContext';
import { amendCase } from './recordedCase';

type AuditFields = Partial<AuditEntry> & Pick<AuditEntry, 'event' | 'outcome'>;
export type ToolLabel = Pick<Tool, 'version' | 'policyVersion' | 'group'> &
	Partial<Pick<Tool, 'subjectHints'>>;

interface SavedSession {
	memory: SessionMemory;
	savedAt: number;
}

interface OpenSession {
	memory: SessionMemory;
	asRead: ReturnType<typeof snapshot>;
	savedAt?: number;
}

declare module '../model/store' {
	interface Records {
		session: SavedSession;
	}
}

/** What it has learned is the large part. It is replaced and never changed, so it is compared by identity. */
function snapshot({ provenance, ...rest }: SessionMemory): {
	provenance: Learned;
	rest: string;
} {
	return { provenance, rest: JSON.stringify(rest) };
}

const SESSION_REFRESH_MS = 3_600_000;
const MAX_BATCH = 250;

/** Whether the registry decided it, and not a person, a model, an outage or a race. Only then can `check` too. */
function isReplayable(
	event: AuditEntry['event'],
	{ approvalId }: CallLabel & { approvalId?: string },
	{ code, category }: Refusal,
): boolean {
	if (event === 'validate') return true;
	if (event === 'policy') return !['approval', 'tool', 'integrity', 'reviewer'].includes(category);
	const isOfState = ['key_conflict', 'repeated_call', 'outcome_unknown', 'limit_exceeded'].includes(
		code,
	);
	return event === 'execute' && !approvalId && isOfState;
}

/** One transaction of a gate: its decisions, their audit rows and what the sessions learn. */
export class DecisionTransaction {
	readonly #sessions = new Map<string, OpenSession>();
	readonly #hashes = new RecentCache<string, string>(64);
	readonly #read = new Map<string, unknown>();

	constructor(
		readonly guard: GuardContext,
		readonly tx: Transaction,
	) {}

	/** The calls of a batch ask for the same few again and again. */
	readonly provenanceHash = (text: string): string =>
		this.#hashes.getOrCreate(text, () => hasherWith(firstSecret(this.guard.store))(text));

	/** Keyed, so that a redacted value cannot be guessed from the hash beside it. */
	contentHash(fingerprint: string): string {
		return keyedHash(firstSecret(this.guard.store), 'content', fingerprint);
	}

	/** For a record that every call of a batch reads, and none changes. */
	async readOnce<Kind extends RecordKind>(
		kind: Kind,
		id: string,
	): Promise<Records[Kind] | undefined> {
		const name = `${kind} ${id}`;
		if (!this.#read.has(name)) this.#read.set(name, await this.tx.get(kind, id));
		return this.#read.get(name) as Records[Kind] | undefined;
	}

	/** Changes to it are saved when the transaction ends. A new one starts as a copy of `earlier`. */
	async session(key: string, earlier?: () => string): Promise<SessionMemory> {
		const open = this.#sessions.get(key);
		if (open) return open.memory;
		const saved = await this.tx.get('session', key);
		const own = saved?.memory ?? emptyMemory();
		const begun = !saved && earlier && (await this.tx.get('session', earlier()));
		const memory = begun ? begun.memory : own;
		this.#sessions.set(key, { memory, asRead: snapshot(own), savedAt: saved?.savedAt });
		return memory;
	}

	saveSessions(): void {
		const { now } = this.tx;
		for (const [key, { memory, asRead, savedAt = now }] of this.#sessions) {
			const { provenance, rest } = snapshot(memory);
			const isSame = provenance === asRead.provenance && rest === asRead.rest;
			if (isSame && now - savedAt < SESSION_REFRESH_MS) continue;
			this.tx.put('session', key, { memory, savedAt: now }, { pruneAt: now + SESSION_KEEP_MS });
		}
	}

	async ruleInput(call: Call): Promise<RuleInput> {
		const session = sessionView(
			await this.session(call.sessionKey),
			this.provenanceHash,
			call.policy,
			call.trace,
		);
		const { caller, facts, timeZone } = call;
		return { args: call.arguments, caller, facts, session, now: this.tx.now, timeZone };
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
				details: {
					...fields.details,
					...(call.ref && { call: call.ref }),
					...(call.environment && { environment: call.environment }),
					...(call.testRun && { testRun: true }),
					...(call.watched && { watching: true }),
					...(call.wouldHave && { wouldHave: call.wouldHave }),
				},
			}),
		);
	}

	/** Records a denial, and has the tool's group honour it where it should. */
	async deny(
		event: AuditEntry['event'],
		call: CallLabel & Partial<Pick<Call, 'sessionKey' | 'arguments' | 'origin'>>,
		tool: ToolLabel | undefined,
		{ refusal, reasons, sentBack }: RefusalWithReasons,
		fields: Partial<AuditEntry> = {},
	): Promise<Refused> {
		if (sentBack && call.sessionKey && call.origin)
			rememberSentBack(await this.session(call.sessionKey), sentBack, call.origin, this.tx.now);
		if (tool?.group && call.sessionKey && bindsGroup(refusal)) {
			const { retryAfterSeconds: wait } = refusal;
			const until = wait === undefined ? undefined : this.tx.now + wait * 1000;
			const memory = await this.session(call.sessionKey);
			const { arguments: args, policy } = call;
			const onOneRecord = args && tool.subjectHints && !bindsEveryRecord(refusal);
			const subject = onOneRecord
				? subjectOf(args, tool.subjectHints!, this.provenanceHash)
				: undefined;
			rememberDenial(memory, { group: tool.group, tool: call.tool, until, policy, subject });
		}
		if (isReplayable(event, call, refusal)) {
			const why = reasons.map((reason) => reasonLabel(redactText(reason)));
			await amendCase(this.tx, call, () => ({ expect: refusal.code, why }));
		}
		this.record(call, tool, {
			event,
			outcome: 'refused',
			refusal_code: refusal.code,
			authz_decision: 'deny',
			authz_reasons: reasons.map(redactText),
			...fields,
			details: { ...fields.details, message: redactText(refusal.message) },
		});
		return { status: 'refused', call, refusal, reasons: reasons.map(redactText) };
	}
}

export async function inTransaction<Result>(
	guard: GuardContext,
	work: (txn: DecisionTransaction) => Promise<Result>,
	prefetch?: Prefetch,
): Promise<Result> {
	return await guard.store.transact(async (tx) => {
		const txn = new DecisionTransaction(guard, tx);
		const result = await work(txn);
		txn.saveSessions();
		return result;
	}, prefetch);
}

/** Decides each input in order, and commits all the decisions together. */
export async function decideEach<Input, Result>(
	guard: GuardContext,
	inputs: Input[],
	decide: (txn: DecisionTransaction, input: Input) => Promise<Result>,
	prefetch?: Prefetch,
): Promise<Result[]> {
	if (inputs.length === 0) return [];
	const work = async (txn: DecisionTransaction): Promise<Result[]> => {
		const results: Result[] = [];
		for (const input of inputs) {
			await txn.tx.pause();
			results.push(await decide(txn, input));
		}
		return results;
	};
	return await inTransaction(guard, work, prefetch);
}

/** As `decideEach`, for decisions that stand each by itself: a commit holds as many as fit. */
export async function decideInBatches<Input, Result>(
	guard: GuardContext,
	inputs: Input[],
	decide: (txn: DecisionTransaction, input: Input) => Promise<Result>,
	prefetchOf: (inputs: Input[]) => Prefetch,
): Promise<Result[]> {
	const decided: Result[] = [];
	while (decided.length < inputs.length) {
		const batch = inputs.slice(decided.length, decided.length + MAX_BATCH);
		const work = async (txn: DecisionTransaction): Promise<Result[]> => {
			const results: Result[] = [];
			for (const input of batch) {
				await txn.tx.pause();
				results.push(await decide(txn, input));
				if (txn.tx.isFull) break;
			}
			return results;
		};
		decided.push(...(await inTransaction(guard, work, prefetchOf(batch))));
	}
	return decided;
}

export function personKeyOf({ tenant, user }: Caller): RecordKey {
	return { kind: 'personKey', id: personKeyId(tenant, aliasOf(user)) };
}

/** The records that deciding on these calls is likely to read. */
export function recordsOf(calls: Call[]): Prefetch {
	const records: NonNullable<Prefetch['records']> = [];
	for (const id of new Set(calls.map(({ sessionKey }) => sessionKey))) {
		records.push({ kind: 'session', id });
	}
	for (const { key, approvalId, run, caller } of calls) {
		records.push(personKeyOf(caller));
		if (key) records.push({ kind: 'claim', id: key.id });
		if (approvalId) records.push({ kind: 'approval', id: approvalId });
		if (run?.resource) records.push({ kind: 'resource', id: run.resource });
	}
	return { records };
}

/** As much of a tool as a stored record needs in order to be audited later. */
export function labelOf({ version, policyVersion, group, subjectHints }: ToolLabel): ToolLabel {
	return { version, policyVersion, group, subjectHints: group ? subjectHints : undefined };
}
