import type { Call } from '../call/types';
import { add, compare, subtract } from '../decimal';
import { counterFor } from '../policy/chargeFor';
import type { Charge } from '../policy/types';
import { NO_OTHER_WAY, refuse, type Denial } from '../refusal';
import type { Tool } from '../registry/types';
import type { Spend, Transaction } from '../store';
import { bareSituation } from './bareSituation';

function counterOf({ counter }: Pick<Charge, 'counter'>, testRun: boolean): string {
	return testRun ? `test:${counter}` : counter;
}

/** The counters that a call is likely to read. Each one missed costs a query under the store's lock. */
export function likelyCounters({ limits }: Tool, call: Call): string[] {
	return limits.flatMap((limit) => {
		try {
			return counterOf({ counter: counterFor(limit, bareSituation(call)) }, call.testRun);
		} catch {
			// The policy denies a call that cannot be counted, and says why.
			return [];
		}
	});
}

/** The denial for the charges that do not fit, with the time at which all of them will. */
export async function exceededLimit(
	tx: Transaction,
	charges: Charge[],
	testRun: boolean,
): Promise<Denial | undefined> {
	const reasons: string[] = [];
	let fitsAt = tx.now;
	for (const charge of charges) {
		const { limit, amount, max } = charge;
		const counter = counterOf(charge, testRun);
		const used = await tx.used(counter);
		if (compare(add(used, amount), max) <= 0) continue;
		reasons.push(`limit.${limit}: ${used} of ${max} used`);
		const room = subtract(max, amount);
		const time = compare(room, 0) < 0 ? undefined : await tx.fallsTo(counter, room);
		fitsAt = Math.max(fitsAt, time ?? Infinity);
	}
	if (reasons.length === 0) return undefined;
	if (fitsAt === Infinity) {
		const message = `This call would exceed a limit, and waiting will not help. ${NO_OTHER_WAY}`;
		return { refusal: refuse('limit_exceeded', message), reasons };
	}
	const retryAfterSeconds = Math.max(1, Math.ceil((fitsAt - tx.now) / 1000));
	const message = `This call would exceed a limit. Try again in ${retryAfterSeconds} seconds. ${NO_OTHER_WAY}`;
	return { refusal: refuse('limit_exceeded', message, { retryAfterSeconds }), reasons };
}

export async function spendLimits(
	tx: Transaction,
	charges: Charge[],
	testRun: boolean,
	ref: string,
): Promise<Spend[]> {
	const spends = charges.map((charge) => ({
		counter: counterOf(charge, testRun),
		ref,
		amount: charge.amount,
		expiresAt: charge.windowMs === undefined ? undefined : tx.now + charge.windowMs,
	}));
	for (const spend of spends) await tx.spend(spend);
	return spends;
}

/**
 * The spends of a call that runs again: each counts once, and from now. Undefined, with nothing
 * changed, if one has left its window and no longer fits.
 */
export async function renewSpends(
	tx: Transaction,
	spent: Spend[],
	charges: Charge[],
	testRun: boolean,
	ref: string,
): Promise<Spend[] | undefined> {
	const live = spent.filter(({ expiresAt = Infinity }) => tx.now < expiresAt);
	const pays = (spend: Spend, charge: Charge): boolean =>
		spend.counter === counterOf(charge, testRun);
	const unpaid = charges.filter((charge) => !live.some((spend) => pays(spend, charge)));
	if (await exceededLimit(tx, unpaid, testRun)) return undefined;
	const kept: Spend[] = [];
	for (const spend of live) {
		if (charges.some((charge) => pays(spend, charge))) await tx.giveBack(spend.counter, spend.ref);
		else kept.push(spend);
	}
	return [...kept, ...(await spendLimits(tx, charges, testRun, ref))];
}
