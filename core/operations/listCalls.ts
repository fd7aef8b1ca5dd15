import { setImmediate } from 'node:timers/promises';
import { ConfigurationError } from '../base/errors';
import type { Json, JsonObject } from '../base/json';
import type { Store } from '../model/store';
import { CALL_OUTCOMES, callId, seqOf, type CallOutcome, type CallSummary } from './callSummary';
import { NAMED_BY, nameTerm, nameTerms, wordTerms } from './callTerms';
import { matcherFor, readingsOf } from './searchWords';
import { loadCalls } from './storedCalls';
import { callsWith } from './termIndex';

export interface CallFilter extends Partial<Record<(typeof NAMED_BY)[number], string>> {
	/** Words that the call has all of: in its arguments, its result, its message or its user. */
	search?: string;
	outcome?: string;
	from?: number;
	to?: number;
}

export interface CallPage {
	calls: CallSummary[];
	/** Where the next page begins. A page may be short, or empty, and still have one. */
	next?: string;
}

/** The first rows of some calls, the newest first. */
type Seqs = AsyncGenerator<number>;

/** The most calls that one page looks through, where each of several filters fits many. */
const SEARCHED = 1000;
const SAMPLED = 64;
const TERMS_SAMPLED = 12;

async function take(seqs: Seqs, count: number): Promise<number[]> {
	const taken: number[] = [];
	for (let next; taken.length < count && !(next = await seqs.next()).done;) taken.push(next.value);
	return taken;
}

async function* callsIn(store: Store, state: string | undefined, before: number): Seqs {
	for (let cursor = callId(before); ;) {
		const page = await store.list({ kind: 'callRows', state, cursor, limit: SAMPLED });
		yield* page.map(({ id }) => seqOf(id));
		if (page.length < SAMPLED) return;
		cursor = page.at(-1)!.id;
	}
}

/** Any of these lists holds all the calls that are wanted, so the one with the fewest others is read. */
async function* sparsest(lists: Seqs[]): Seqs {
	const samples = await Promise.all(lists.map((list) => take(list, SAMPLED)));
	const reach = samples.map((sample) => sample[SAMPLED - 1] ?? sample.length - SAMPLED);
	const best = reach.indexOf(Math.min(...reach));
	yield* samples[best];
	yield* lists[best];
}

async function* union(one: Seqs, other: Seqs): Seqs {
	let [a, b] = [await one.next(), await other.next()];
	while (!a.done || !b.done) {
		const seq = Math.max(a.value ?? 0, b.value ?? 0);
		yield seq;
		if (a.value === seq) a = await one.next();
		if (b.value === seq) b = await other.next();
	}
}

function outcomeIn({ outcome }: CallFilter): CallOutcome | undefined {
	const known = CALL_OUTCOMES.find((one) => one === outcome?.toLowerCase());
	if (known || outcome === undefined) return known;
	throw new ConfigurationError(
		`"${outcome}" is no outcome of a call`,
		`Use ${CALL_OUTCOMES.join(', ')}.`,
	);
}

/** Each call that is looked at, the newest first, and whether it fits. */
async function* lookThrough(
	store: Store,
	filter: CallFilter,
	atOnce: number,
	after?: string,
): AsyncGenerator<[CallSummary, fits: boolean]> {
	const { search, from = 0, to = Infinity } = filter;
	const outcome = outcomeIn(filter);
	const names = NAMED_BY.flatMap((field) =>
		filter[field] === undefined ? [] : nameTerm(field, filter[field]),
	);
	const readings = search === undefined ? [[]] : readingsOf(search).filter(({ length }) => length);
	if (readings.length === 0) return;
	const hasNames = (had: string[]): boolean => names.every((name) => had.includes(name));
	const hasWords = matcherFor(search ?? '');
	const fits = (call: CallSummary): boolean =>
		call.at < to &&
		call.outcome === (outcome ?? call.outcome) &&
		hasNames(nameTerms(call)) &&
		(search === undefined || hasWords(wordTerms(call)));

	const later = after ? seqOf(after) : to < Infinity && (await store.firstRowFrom(to));
	const before = later || Number.MAX_SAFE_INTEGER;
	const candidates = (words: string[]): Seqs => {
		const longest = [...new Set(words)].sort((a, b) => b.length - a.length).slice(0, TERMS_SAMPLED);
		const lists = [...names, ...longest].map((term) => callsWith(store, term, before));
		if (outcome || lists.length === 0) lists.push(callsIn(store, outcome, before));
		return sparsest(lists);
	};
	const seqs = readings.map(candidates).reduce(union);
	for (let some; (some = await take(seqs, atOnce)).length > 0; await setImmediate()) {
		const stored = await Promise.all(some.map((seq) => store.read('callRows', callId(seq))));
		for (const call of await loadCalls(store, stored)) {
			if (call.at < from) return;
			yield [call, fits(call)];
		}
	}
}

/** One page of calls, the newest first. */
export async function pageOfCalls(
	store: Store,
	filter: CallFilter,
	limit: number,
	after?: string,
): Promise<CallPage> {
	const calls: CallSummary[] = [];
	let searched = 0;
	for await (const [call, fits] of lookThrough(store, filter, limit + 1, after)) {
		if (fits && calls.length === limit) return { calls, next: calls.at(-1)!.id };
		if (fits) calls.push(call);
		else if (++searched === SEARCHED) return { calls, next: call.id };
	}
	return { calls };
}

export async function* allCalls(
	store: Store,
	filter: CallFilter,
	atOnce = 100,
): AsyncGenerator<CallSummary> {
	for await (const [call, fits] of lookThrough(store, filter, atOnce)) if (fits) yield call;
}

const iso = (time: number): string => new Date(time).toISOString();

/** One call in one flat row, for Guard Ledger and for an auditor's file. */
export function describeCall(call: CallSummary): JsonObject {
	const { id, tool, user, tenant, outcome, code, reasons, asked, proposed, edited, erased } = call;
	const { environment, workflowId, executionId, traceId, testRun } = call;
	const last = (name: string): Json =>
		call.rows.findLast(({ details }) => name in details)?.details[name] ?? null;
	const by = (verdict: string): string[] =>
		call.votes.filter((vote) => vote.verdict === verdict).map((vote) => vote.by);
	const decided = call.votes.at(-1);
	return {
		...{ time: iso(call.at), tool, user, tenant, outcome, code, reasons },
		message: code ? (last('message') ?? last('error')) : null,
		asked: asked ?? null,
		args: edited ?? proposed,
		proposedArgs: edited === undefined ? null : proposed,
		facts: last('facts'),
		result: last('result'),
		approvedBy: by('approved'),
		rejectedBy: by('rejected'),
		decidedAt: decided ? iso(decided.at) : null,
		wouldHave: call.wouldHave ?? null,
		...{ erased, environment, testRun, workflowId, executionId, traceId },
		...{ key: call.key ?? null, id },
	};
}
