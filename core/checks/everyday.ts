import type { JsonObject } from '../base/json';
import type { RefusalWithReasons } from '../model/refusal';
import {
	CHECK_MODES,
	type CheckMode,
	type EverydayCheck,
	type Finding,
	type Trace,
} from '../model/trace';
import { fieldsOf } from '../conversation/fields';
import { skeleton } from '../conversation/values';
import { clip } from '../proposal/echo';
import type { Entry } from '../settings/entry';
import { described, either } from '../settings/kinds';
import type { Ask, Check, Judgement } from './check';

export const MODE = described(either({ enum: [...CHECK_MODES] }, { type: 'boolean' }));

export function readMode(entry: Entry): CheckMode | undefined {
	if (typeof entry.value === 'boolean') return entry.value ? 'on' : 'off';
	return entry.isSet ? entry.choice(CHECK_MODES) : undefined;
}

/** The registry's word comes first, then the node's. */
export function modeOf(
	key: EverydayCheck,
	inRegistry: CheckMode | undefined,
	trace?: Trace,
): CheckMode {
	return inRegistry ?? trace?.modes?.[key] ?? 'on';
}

/** An approver may have edited the argument since. */
export function standing<One extends Finding>(
	findings: One[] | undefined,
	args: JsonObject,
): One[] {
	return (findings ?? []).filter(({ argument, text }) =>
		fieldsOf(args[argument] ?? null).some((field) =>
			text === '' ? !field.text.trim() : skeleton(field.text).includes(skeleton(text)),
		),
	);
}

export function nameOf({ text, isPrivate }: Finding): string {
	return isPrivate ? 'a private value' : clip(text, 254);
}

/** Not run, and the model may put it right. */
export function sentBack<One extends Finding>(
	check: EverydayCheck,
	findings: One[],
	problem: (finding: One) => string,
	advice: string,
): RefusalWithReasons {
	const issues = findings.map((one) => ({
		path: one.argument,
		rule: check,
		message: problem(one),
	}));
	const message = `This call was not run. ${issues[0].message} ${advice}`;
	return {
		refusal: { code: codeOf(check), category: CATEGORY, mayRevise: true, message, issues },
		reasons: [...new Set(findings.map(({ argument }) => `check.${check}: ${argument}`))],
		sentBack: findings.map(({ key }) => key),
	};
}

export const CATEGORY = 'mistake';

export function codeOf(check: EverydayCheck): string {
	return {
		unfilled: 'unfilled_value',
		invented: 'invented_value',
		planted: 'planted_destination',
		loop: 'loop',
	}[check];
}

/** A check that is on with nothing set, and reads what the conversation said of the call. */
export function everydayCheck<Key extends EverydayCheck>(
	key: Key,
	description: string,
	judge: (trace: Trace, args: JsonObject) => Judgement,
): Check<Key, CheckMode | undefined> {
	return {
		key,
		schema: MODE(description, 'on'),
		read: readMode,
		refusal: { code: codeOf(key), category: CATEGORY, message: description },
		examine(setting, ruleInput) {
			const { trace } = ruleInput.session;
			const mode = modeOf(key, setting, trace);
			if (!trace || mode === 'off') return {};
			const judgement = judge(trace, ruleInput.args);
			if (mode === 'on' || !(judgement.denial || judgement.asks?.length)) return judgement;
			return { observed: [`observe.${key}: would ${judgement.denial ? 'deny' : 'ask'}`] };
		},
	};
}

/** A question for a person. With nobody to ask, the call is refused: only once for what `once` names. */
export function ownAsk(
	check: EverydayCheck,
	message: string,
	{ refusal }: RefusalWithReasons,
	once?: string,
): Ask {
	const otherwise =
		once === undefined ? { until: 'never' as const } : { until: 'resent' as const, about: once };
	return { rule: check, message, otherwise: { refusal, ...otherwise } };
}
