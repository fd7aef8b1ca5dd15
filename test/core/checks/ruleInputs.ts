import type { Caller } from '../../../core/model/caller';
import { evaluatePolicy } from '../../../core/checks/evaluatePolicy';
import type { RuleInput } from '../../../core/expression/types';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import type { SessionView } from '../../../core/session/types';

export const NOW = Date.parse('2030-03-01T12:00:00Z');

export type Given = Partial<Omit<RuleInput, 'caller' | 'session'>> & {
	caller?: Partial<Caller>;
	session?: Partial<SessionView>;
};

export function ruleInput({ caller, session, ...rest }: Given = {}): RuleInput {
	return {
		args: {},
		facts: {},
		now: NOW,
		...rest,
		caller: {
			...{ user: 'u1', tenant: 'acme', agent: '', session: 's1', request: '', traceId: '' },
			...{ chain: [], scopes: [], roles: [], clearance: [], consent: [] },
			...caller,
		},
		session: {
			...{ called: [], read: [], denialsFor: () => [], tainted: false },
			isTrusted: () => false,
			isUntrusted: () => false,
			...session,
		},
	};
}

/** The class 4 tool `act`, which takes any arguments unless `settings` says otherwise. */
export function toolWith(settings = {}, top = {}) {
	const act = { class: 4, input: { type: 'object' }, ...settings };
	return compileRegistry({ tools: { act }, ...top }).tools.get('act')!;
}

export function judge(settings, given?: Given) {
	const verdict = evaluatePolicy(toolWith(settings), ruleInput(given));
	const denial = verdict.decision === 'deny' ? verdict.denial : undefined;
	return { ...verdict, ...denial, outcome: denial?.refusal.code ?? verdict.decision };
}
