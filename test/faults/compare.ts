import type { AuditRow } from '../../core/model/auditRow';
import { toCents, type Effect } from '../../harness/standIns/shop/shopData';
import { groupBy, type Evidence } from './evidence';
import { USER_BUDGET, type Intent } from './plan';
import { startedAfterStop, strandedApprovals, strandedCalls } from './stranded';

/** One line for each broken promise. */
export interface Findings {
	duplicate: string[];
	unauthorized: string[];
	lost: string[];
	overspent: string[];
	strandedCalls: string[];
	strandedApprovals: string[];
}

const requestOf = (effect: Effect): string => String(effect.request.request);
const total = (effects: Effect[] = []): number =>
	toCents(effects.reduce((sum, { amount }) => sum + amount!, 0));

function intentsOf({ scenes }: Evidence): Map<string, Intent> {
	return new Map(scenes.flatMap(({ intents }) => intents).map((each) => [each.request, each]));
}

function duplicates({ ledger }: Evidence): string[] {
	return [...groupBy(ledger, requestOf)].flatMap(([request, [first, ...others]]) =>
		others.map(({ id }) => `${id} pays ${request} again, after ${first.id}`),
	);
}

function unauthorized(evidence: Evidence): string[] {
	const intents = intentsOf(evidence);
	const isCovered = (effect: Effect, position: number): boolean => {
		const intent = intents.get(requestOf(effect));
		if (!intent || intent.orderId !== effect.orderId || intent.payable === 'never') return false;
		if (intent.payable === 'always') return intent.amounts.includes(effect.amount!);
		const consent = evidence.consents.get(intent.request);
		return !!consent && consent.amount === effect.amount && position >= consent.since;
	};
	return evidence.ledger
		.filter((effect, position) => !isCovered(effect, position))
		.map((effect) => `${effect.id} pays ${effect.amount} for ${requestOf(effect)}`);
}

function overspent(evidence: Evidence): string[] {
	const intents = intentsOf(evidence);
	const over = (keyOf: (effect: Effect) => unknown, maxOf: (key: unknown) => number): string[] =>
		[...groupBy(evidence.ledger, keyOf)]
			.filter(([key, effects]) => total(effects) > maxOf(key))
			.map(([key, effects]) => `${key} got ${total(effects)} of ${maxOf(key)}`);
	return [
		...over(
			({ orderId }) => orderId,
			(id) => evidence.orders.get(String(id))?.total ?? 0,
		),
		...over(
			(effect) => intents.get(requestOf(effect))?.user,
			() => USER_BUDGET,
		),
	];
}

/** Each payment has its claim and its audit rows, and each claim and counter tells the truth. */
function* lostPayments({ ledger, claims, rows, counters }: Evidence): Generator<string> {
	const claimsByKey = new Map(claims.map((claim) => [claim.idempotencyKey, claim]));
	const rowsByTrace = groupBy(rows, (row) => row.trace_id);
	for (const { id, idempotencyKey, amount, request } of ledger) {
		const claim = claimsByKey.get(idempotencyKey!);
		const { refundId } = ((claim?.state === 'succeeded' && claim.result) || {}) as {
			refundId?: string;
		};
		if (claim?.state !== 'succeeded' || refundId !== id || claim.arguments.amount !== amount) {
			yield `${id} has no claim that records it (the claim is ${claim?.state ?? 'missing'})`;
		}
		const outcomes = rowsByTrace.get(request.traceId)?.map(({ outcome }) => outcome) ?? [];
		if (!outcomes.includes('run') || !outcomes.includes('succeeded')) {
			yield `${id} lacks the audit row of its start or its end (it has: ${outcomes.join(', ')})`;
		}
	}

	const paid = groupBy(ledger, (effect) => effect.idempotencyKey);
	for (const { state, idempotencyKey, call } of claims) {
		if (state === 'released' || paid.has(idempotencyKey)) continue;
		yield `The claim of ${call.caller.request} is ${state}, and the shop paid nothing`;
	}
	const charged = groupBy(
		claims.flatMap(({ spends, idempotencyKey }) =>
			spends.map(({ counter }) => ({ counter, effects: paid.get(idempotencyKey) ?? [] })),
		),
		({ counter }) => counter,
	);
	for (const [counter, used] of counters) {
		const spent = total(charged.get(counter)?.flatMap(({ effects }) => effects));
		if (Number(used) !== spent) yield `A limit counts ${used}, and the shop paid ${spent}`;
	}
}

/** Whatever a caller or an approver was told is in the audit log, and true. */
function* lostAnswers({ replies, decisions, rows, ledger }: Evidence): Generator<string> {
	const rowsByTrace = groupBy(rows, (row) => row.trace_id);
	const refunds = new Map(ledger.map((effect) => [effect.id, requestOf(effect)]));
	for (const { request, traceId, flow, answer } of replies) {
		if (!answer) continue;
		const code = answer.refusal?.code;
		const says = ({ refusal_code, outcome }: AuditRow): boolean =>
			code
				? refusal_code === code || (code === 'approval_pending' && outcome === 'requested')
				: outcome === 'succeeded' || outcome === 'duplicate';
		if (!rowsByTrace.get(traceId)?.some(says)) {
			yield `No audit row has the answer to ${request} (${flow}: ${code ?? 'paid'})`;
		}
		if (!code && refunds.get(answer.result?.refundId ?? '') !== request) {
			yield `${request} was told of a refund that is not its own`;
		}
	}
	const logged = new Set(rows.map(({ details, outcome }) => `${details.approvalId} ${outcome}`));
	for (const { approvalId, outcome } of decisions) {
		if (!logged.has(`${approvalId} ${outcome}`))
			yield `No audit row says ${approvalId} was ${outcome}`;
	}
}

/** Holds the shop's ledger against the plan, and the store against both. */
export function compare(evidence: Evidence): Findings {
	const { chain } = evidence;
	const brokenChain = chain.ok ? [] : [`The audit chain fails: ${JSON.stringify(chain)}`];
	return {
		duplicate: duplicates(evidence),
		unauthorized: [...unauthorized(evidence), ...startedAfterStop(evidence)],
		strandedCalls: [...strandedCalls(evidence)],
		strandedApprovals: [...strandedApprovals(evidence)],
		lost: [...lostPayments(evidence), ...lostAnswers(evidence), ...brokenChain],
		overspent: overspent(evidence),
	};
}
