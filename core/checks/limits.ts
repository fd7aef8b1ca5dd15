import { toDecimal } from '../base/decimal';
import { fingerprint, type Json } from '../base/json';
import type { Limit } from '../registry/types';
import type { Charge, Expression, Situation } from '../expression/types';

function amountOf(expression: Expression, situation: Situation): string {
	const value = expression.evaluate(situation);
	if (typeof value !== 'number') throw new Error(`${expression.source} is not a number`);
	if (value < 0) throw new Error(`${expression.source} is negative`);
	return toDecimal(value);
}

function counterPart(expression: Expression, situation: Situation): Json {
	const value = expression.evaluate(situation);
	if (value === null || value === '') throw new Error(`${expression.source} is empty`);
	// Order 7 and order "7" are one order.
	return typeof value === 'number' ? String(value) : value;
}

/** Names a tally within a policy. A hash, as `per` may hold personal data. */
export function counterFor(limit: Limit, situation: Situation, owner = limit.owner): string {
	const tenant = limit.global ? null : situation.caller.tenant;
	const per = limit.per.map((part) => counterPart(part, situation));
	return fingerprint([tenant, owner ?? null, limit.id, per]);
}

/** Throws when the call cannot be counted. */
export function chargeFor(limit: Limit, situation: Situation): Charge {
	return {
		limit: limit.id,
		counter: counterFor(limit, situation),
		amount: limit.sum ? amountOf(limit.sum, situation) : '1',
		max: amountOf(limit.max, situation),
		...(limit.windowMs !== undefined && { windowMs: limit.windowMs }),
	};
}
