import { toDecimal } from '../base/decimal';
import { messageOf } from '../base/errors';
import { fingerprint, type Json, type JsonObject } from '../base/json';
import type { Expression, RuleInput } from '../expression/types';
import { deny, NOT_CHECKED } from '../model/refusal';
import { Entry } from '../settings/entry';
import { kind, mapping, oneOrMany, type Keys } from '../settings/kinds';
import { gather, readId } from '../settings/listed';
import { SELECTORS } from '../settings/sharedPolicy';
import { ToolScope } from '../settings/toolScope';
import { zoneFormat } from '../expression/cel/time';
import { periodEnd, PERIODS, type Calendar } from './calendar';
import type { Charge, Check } from './check';

export interface Limit {
	id: string;
	/** The tool that declares it; absent on a top-level limit, which its tools share. */
	owner?: string;
	/** What was spent under these counts too. */
	formerIds?: string[];
	per: Expression[];
	/** Absent: each call counts 1. */
	sum?: Expression;
	max: Expression;
	/** Absent: for ever. */
	windowMs?: number;
	calendar?: Calendar;
	global: boolean;
	/** A call that does not fit needs approval, and is not denied. */
	asks: boolean;
}

const ACTIONS = ['deny', 'ask'] as const;

export const LIMIT_KEYS = {
	id: kind.text('Names it in the audit log. Derived from its content if left out.'),
	per: kind.expressions('Each combination of these values has its own tally.'),
	sum: kind.expression('What a call adds. Without it, 1.'),
	max: kind.expression('The most that the tally may reach.'),
	window: kind.duration('A sliding window. Without it, for ever.'),
	calendar: kind.choice('In place of a window: starts anew each day or month.', PERIODS),
	timeZone: kind.text('Whose calendar it is, as in Europe/Paris.'),
	whenExceeded: kind.choice('What becomes of a call that does not fit.', ACTIONS),
	global: kind.flag('One tally for all tenants.', false),
};

export function limitsSchema(more: Keys = {}): JsonObject {
	return oneOrMany(mapping({ ...LIMIT_KEYS, ...more }, 'max'));
}

function readCalendar(
	given: Record<'calendar' | 'timeZone' | 'window', Entry>,
): Calendar | undefined {
	const { calendar, timeZone, window } = given;
	if (!calendar.isSet) return timeZone.isSet ? timeZone.fail('needs "calendar".') : undefined;
	if (window.isSet) window.fail('cannot stand beside "calendar". Remove one of them.');
	try {
		zoneFormat(timeZone.text());
	} catch {
		timeZone.fail('must name a time zone, such as Europe/Paris or UTC.');
	}
	return { period: calendar.choice(PERIODS, 'day'), timeZone: timeZone.text() };
}

export function readLimit(entry: Entry, scope: ToolScope, isShared: boolean): Limit {
	const limit = entry.fields(isShared ? { ...LIMIT_KEYS, ...SELECTORS } : LIMIT_KEYS);
	if (typeof limit.max.value === 'number' && limit.max.value < 0)
		limit.max.fail('must not be negative.');
	const calendar = readCalendar(limit);
	const asks = limit.whenExceeded.choice(ACTIONS, 'deny') === 'ask';
	const naming = ['per', 'sum', 'window', 'global', 'tools', 'classes', 'groups'];
	// Only where they are used, since stored tallies go by the id.
	if (calendar) naming.push('calendar');
	if (asks) naming.push('whenExceeded');
	return {
		id: readId(entry, 'limit', naming),
		calendar,
		asks,
		owner: isShared ? undefined : scope.tool.name,
		per: limit.per.items().map((part) => scope.policy(part)),
		sum: limit.sum.isSet ? scope.policy(limit.sum) : undefined,
		max: scope.policy(limit.max),
		windowMs: limit.window.isSet ? limit.window.duration() : undefined,
		global: limit.global.flag(),
	};
}

function amountOf(expression: Expression, ruleInput: RuleInput): string {
	const value = expression.evaluate(ruleInput);
	if (typeof value !== 'number') throw new Error(`${expression.source} is not a number`);
	if (value < 0) throw new Error(`${expression.source} is negative`);
	return toDecimal(value);
}

function counterPart(expression: Expression, ruleInput: RuleInput): Json {
	const value = expression.evaluate(ruleInput);
	if (value === null || value === '') throw new Error(`${expression.source} is empty`);
	// Order 7 and order "7" are one order.
	return typeof value === 'number' ? String(value) : value;
}

/** Names a tally within a policy. A hash, as `per` may hold personal data. */
export function counterFor(limit: Limit, ruleInput: RuleInput, owner = limit.owner): string {
	const tenant = limit.global ? null : ruleInput.caller.tenant;
	const per = limit.per.map((part) => counterPart(part, ruleInput));
	return fingerprint([tenant, owner ?? null, limit.id, per]);
}

/** Throws when the call cannot be counted. */
export function chargeFor(limit: Limit, ruleInput: RuleInput): Charge {
	const { now } = ruleInput;
	const windowMs = limit.calendar ? periodEnd(limit.calendar, now) - now : limit.windowMs;
	return {
		limit: limit.id,
		counter: counterFor(limit, ruleInput),
		amount: limit.sum ? amountOf(limit.sum, ruleInput) : '1',
		max: amountOf(limit.max, ruleInput),
		...(windowMs !== undefined && { windowMs }),
		...(limit.asks && { asks: true }),
	};
}

/** Says what a call costs. Whoever holds the store compares that with what is spent. */
export const limits: Check<'limits', Limit[]> = {
	key: 'limits',
	schema: limitsSchema(),
	read: (entry, scope, shared) => gather(entry, scope, shared, readLimit),
	coverage: { title: 'Limits', neededBy: [3, 4, 5, 6], isOn: (tool) => tool.limits.length > 0 },
	examine(all, ruleInput) {
		const charges: Charge[] = [];
		for (const limit of all) {
			try {
				charges.push(chargeFor(limit, ruleInput));
			} catch (error) {
				const reasons = [`limit.${limit.id}: ${messageOf(error)}`];
				return { denial: deny('rule_error', NOT_CHECKED, reasons), rules: [limit.id] };
			}
		}
		return { charges };
	},
};
