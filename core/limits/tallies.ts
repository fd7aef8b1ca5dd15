import { add, compare, subtract } from '../base/decimal';
import { fingerprint } from '../base/json';
import type { Ask, Charge } from '../checks/check';
import { counterFor, type Limit } from '../checks/limits';
import { bareInput } from '../expression/bareInput';
import type { RuleInput } from '../expression/types';
import { format1Counter, formerOwners, hasOlderRecords } from '../identity/olderFormats';
import type { Call } from '../model/call';
import { NO_OTHER_WAY, refuse, type RefusalWithReasons } from '../model/refusal';
import type { Spend, Transaction } from '../model/store';
import type { Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { workflowPolicy } from '../state/policyOf';

/** What test runs have spent is forgotten after this long, even under a limit with no window. */
const TEST_SPEND_MS = 86_400_000;

function scoped(counter: string, { environment }: Call, policy: string): string {
	return fingerprint([policy, environment, counter]);
}

/** The one counter that a call spends on. A test run spends none of production's. */
function ownCounter({ counter }: Charge, call: Call): string {
	return `${call.testRun ? 'test:' : ''}${scoped(counter, call, call.policy)}`;
}

/**
 * Every counter that counts against a call: its own, and those that the limit had under another id
 * or in the workflow's own policy. A test run sees production's. `earlier` is given in an upgraded store.
 */
function countersOf(
	guard: GuardContext,
	limit: Limit,
	call: Call,
	ruleInput: RuleInput,
	earlier: string[] | undefined,
): string[] {
	const policies = [call.policy, workflowPolicy(guard.workflowId)];
	const names = [
		...[limit.owner, ...((limit.owner && earlier) || [])].map((owner) => ({ ...limit, owner })),
		...(limit.formerIds ?? []).map((id) => ({ ...limit, id })),
	];
	const counters = names.flatMap((named) => [
		...policies.map((policy) => scoped(counterFor(named, ruleInput), call, policy)),
		...(earlier ? [format1Counter(named, ruleInput)] : []),
	]);
	const ofTests = (limit.formerIds ?? []).map((id) =>
		scoped(counterFor({ ...limit, id }, ruleInput), call, call.policy),
	);
	if (call.testRun) counters.push(...ofTests.map((counter) => `test:${counter}`));
	return [...new Set(call.testRun ? [`test:${counters[0]}`, ...counters] : counters)];
}

/** The counters that a call is likely to read. Each one missed costs a query under the store's lock. */
export function likelyCounters(
	guard: GuardContext,
	{ limits }: Tool,
	call: Call,
	isUpgraded: boolean,
): string[] {
	return limits.flatMap((limit) => {
		try {
			return countersOf(guard, limit, call, bareInput(call), isUpgraded ? [] : undefined);
		} catch {
			// The policy denies a call that cannot be counted, and says why.
			return [];
		}
	});
}

/** Rounded up, so that nobody is told to come back too soon. */
function waitInWords(seconds: number): string {
	const units = { days: 86_400, hours: 3600, minutes: 60 };
	const [unit, size] = Object.entries(units).find(([, one]) => seconds > 2 * one) ?? ['seconds', 1];
	return `${Math.ceil(seconds / size)} ${unit}`;
}

/** When the counters together will hold no more than `room`. With several in use, at the latest. */
async function roomAt(tx: Transaction, inUse: string[], room: string): Promise<number> {
	if (compare(room, 0) < 0) return Infinity;
	let time = tx.now;
	for (const [i, counter] of inUse.entries()) {
		time = Math.max(time, (await tx.fallsTo(counter, i === 0 ? room : '0')) ?? Infinity);
	}
	return time;
}

interface Tally {
	charge: Charge;
	used: string;
	/** The counters that hold any of it. */
	inUse: string[];
}

async function talliesOf(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	charges: Charge[],
): Promise<Tally[]> {
	if (charges.length === 0) return [];
	const ruleInput = await txn.ruleInput(call);
	const earlier = (await hasOlderRecords(txn)) ? await formerOwners(txn, call) : undefined;
	const tallies: Tally[] = [];
	for (const charge of charges) {
		const limit = tool.limits.find((one) => one.id === charge.limit)!;
		const tally: Tally = { charge, used: '0', inUse: [] };
		for (const counter of countersOf(txn.guard, limit, call, ruleInput, earlier)) {
			const part = await txn.tx.used(counter);
			if (compare(part, 0) > 0) tally.inUse.push(counter);
			tally.used = add(tally.used, part);
		}
		// Spends from a clock that was ahead would block it for that much longer. They count as made now.
		if (charge.windowMs !== undefined && compare(add(tally.used, charge.amount), charge.max) > 0) {
			for (const counter of tally.inUse)
				await txn.tx.expireBy(counter, txn.tx.now + charge.windowMs);
		}
		tallies.push(tally);
	}
	return tallies;
}

/** What the batch's earlier calls are about to spend, so that parts sent together still ask. */
const promised = new WeakMap<DecisionTransaction, Map<string, string>>();

export function promiseCharges(txn: DecisionTransaction, call: Call, charges: Charge[]): void {
	const amounts = promised.get(txn) ?? new Map<string, string>();
	promised.set(txn, amounts);
	for (const charge of charges.filter(({ asks }) => asks)) {
		const counter = ownCounter(charge, call);
		amounts.set(counter, add(amounts.get(counter) ?? '0', charge.amount));
	}
}

/** One for each of the charges that does not fit. */
export async function limitAsks(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	charges: Charge[],
): Promise<Ask[]> {
	return (await talliesOf(txn, tool, call, charges)).flatMap(({ charge, used }) => {
		const before = add(used, promised.get(txn)?.get(ownCounter(charge, call)) ?? '0');
		if (compare(add(before, charge.amount), charge.max) <= 0) return [];
		const message = `Together with earlier calls, this goes over the limit of ${charge.max}.`;
		return {
			rule: charge.limit,
			message:
				compare(charge.amount, charge.max) > 0
					? `This goes over the limit of ${charge.max}.`
					: message,
		};
	});
}

/** The denial for the charges that do not fit, with the time at which all of them will. */
export async function exceededLimit(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	charges: Charge[],
): Promise<RefusalWithReasons | undefined> {
	const { tx } = txn;
	const reasons: string[] = [];
	let fitsAt = tx.now;
	for (const { charge, used, inUse } of await talliesOf(txn, tool, call, charges)) {
		const { limit: id, amount, max } = charge;
		if (compare(add(used, amount), max) <= 0) continue;
		reasons.push(`limit.${id}: ${used} of ${max} used`);
		fitsAt = Math.max(fitsAt, await roomAt(tx, inUse, subtract(max, amount)));
	}
	if (reasons.length === 0) return undefined;
	if (fitsAt === Infinity) {
		const message = `This call would exceed a limit, and waiting will not help. ${NO_OTHER_WAY}`;
		return { refusal: refuse('limit_exceeded', message), reasons };
	}
	const retryAfterSeconds = Math.max(1, Math.ceil((fitsAt - tx.now) / 1000));
	const message = `This call would exceed a limit. Try again in ${waitInWords(retryAfterSeconds)}. ${NO_OTHER_WAY}`;
	return { refusal: refuse('limit_exceeded', message, { retryAfterSeconds }), reasons };
}

export async function spendLimits(
	tx: Transaction,
	call: Call,
	charges: Charge[],
	ref: string,
): Promise<Spend[]> {
	const spends = charges.map((charge) => {
		const lasts = Math.min(charge.windowMs ?? Infinity, call.testRun ? TEST_SPEND_MS : Infinity);
		const expiresAt = lasts === Infinity ? undefined : tx.now + lasts;
		return { counter: ownCounter(charge, call), ref, amount: charge.amount, expiresAt };
	});
	for (const spend of spends) await tx.spend(spend);
	return spends;
}

/**
 * The spends of a call that runs again: each counts once, and from now. Undefined, with nothing
 * changed, if one has left its window and no longer fits.
 */
export async function renewSpends(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	{ spent, charges, ref }: { spent: Spend[]; charges: Charge[]; ref: string },
): Promise<Spend[] | undefined> {
	const { tx } = txn;
	const live = spent.filter(({ expiresAt = Infinity }) => tx.now < expiresAt);
	const pays = (spend: Spend, charge: Charge): boolean =>
		[ownCounter(charge, call), charge.counter].includes(spend.counter);
	const unpaid = charges.filter((charge) => !live.some((spend) => pays(spend, charge)));
	if (await exceededLimit(txn, tool, call, unpaid)) return undefined;
	const kept: Spend[] = [];
	for (const spend of live) {
		if (charges.some((charge) => pays(spend, charge))) await tx.giveBack(spend.counter, spend.ref);
		else kept.push(spend);
	}
	return [...kept, ...(await spendLimits(tx, call, charges, ref))];
}
