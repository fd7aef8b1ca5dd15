import type { RuleInput } from '../expression/types';
import { deny, type RefusalWithReasons } from '../model/refusal';
import type { Ask, Charge, CheckedTool, Judgement, Verdict } from './check';
import { CHECKS, type CheckSettings } from './list';

type Policed = CheckedTool & CheckSettings;

const ACCESS_CHECKS = CHECKS.filter(({ guardsAccess }) => guardsAccess);

function unidentified({ caller }: RuleInput): RefusalWithReasons | undefined {
	const missing = (['user', 'tenant'] as const).filter((field) => !caller[field].trim());
	const reasons = missing.map((field) => `identity: caller.${field} is empty`);
	return missing.length > 0
		? deny('identity_missing', 'The caller is not identified.', reasons)
		: undefined;
}

function ask(check: (typeof CHECKS)[number], tool: Policed, ruleInput: RuleInput): Judgement {
	const reasons = check.examine(tool[check.key], ruleInput, tool);
	if (!Array.isArray(reasons)) return reasons;
	if (reasons.length === 0) return {};
	const { message, ...named } = check.refusal!;
	return {
		denial: { refusal: { ...deny('rule_denied', message, []).refusal, ...named }, reasons },
	};
}

/** Decides a call from its inputs alone. Whoever holds the store compares the charges with it. */
export function evaluatePolicy(tool: Policed, ruleInput: RuleInput, checks = CHECKS): Verdict {
	const denial = unidentified(ruleInput);
	if (denial) return { decision: 'deny', denial, rules: [], observed: [] };
	const all = {
		asks: [] as Ask[],
		charges: [] as Charge[],
		rules: [] as string[],
		observed: [] as string[],
	};
	for (const check of checks) {
		const {
			denial,
			asks = [],
			charges = [],
			rules = [],
			observed = [],
		} = ask(check, tool, ruleInput);
		all.observed.push(...observed);
		if (denial) return { decision: 'deny', denial, rules, observed: all.observed };
		all.asks.push(...asks);
		all.charges.push(...charges);
		all.rules.push(...rules);
	}
	return { decision: all.asks.length > 0 ? 'ask' : 'allow', ...all };
}

/** Whether this caller may use this tool on these records at all. */
export function checkAccess(tool: Policed, ruleInput: RuleInput): RefusalWithReasons | undefined {
	const verdict = evaluatePolicy(tool, ruleInput, ACCESS_CHECKS);
	return verdict.decision === 'deny' ? verdict.denial : undefined;
}
