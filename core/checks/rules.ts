import { messageOf } from '../base/errors';
import type { JsonObject } from '../base/json';
import { todaySentence } from '../base/localTime';
import type { Expression, RuleInput } from '../expression/types';
import { deny, NOT_CHECKED, refuse, type RefusalWithReasons } from '../model/refusal';
import { Entry } from '../settings/entry';
import { kind, mapping, oneOrMany, type Keys } from '../settings/kinds';
import { gather, readId } from '../settings/listed';
import { SELECTORS } from '../settings/sharedPolicy';
import { ToolScope } from '../settings/toolScope';
import type { Check, Judgement } from './check';

const KINDS = ['denyWhen', 'askWhen', 'require'] as const;

export interface Rule {
	id: string;
	kind: (typeof KINDS)[number];
	when: Expression;
	message?: string;
	approvers?: string[];
	mayRevise: boolean;
	observe: boolean;
	/** It stands at the top level. */
	isShared: boolean;
}

export const RULE_KEYS = {
	id: kind.text('Names it in the audit log. Derived from its content if left out.'),
	denyWhen: kind.expression('Denies when true.'),
	require: kind.expression('Denies when false.'),
	askWhen: kind.expression('Asks a person when true.'),
	message: kind.text('Shown to the model on a denial, or to the approver.'),
	approvers: kind.names('For askWhen: one of these must approve.'),
	mayRevise: kind.flag('The model may try other values.', false),
	observe: kind.flag('Only log what the rule would do.', false),
};

export function rulesSchema(more: Keys = {}): JsonObject {
	const oneOf = KINDS.map((key) => ({ required: [key] }));
	return oneOrMany({ ...mapping({ ...RULE_KEYS, ...more }), oneOf });
}

export function readRule(entry: Entry, scope: ToolScope, isShared: boolean): Rule {
	const rule = entry.fields(isShared ? { ...RULE_KEYS, ...SELECTORS } : RULE_KEYS);
	const [key, another] = KINDS.filter((name) => rule[name].isSet);
	if (!key || another) entry.fail('a rule needs one of "denyWhen", "askWhen" or "require".');
	const approvers = rule.approvers.texts();
	if (approvers.length > 0 && key !== 'askWhen')
		rule.approvers.fail(`a "${key}" rule asks nobody. Use "askWhen", or remove this.`);
	// Only where it is used, since the log and open requests go by the id.
	const naming = key === 'denyWhen' ? [key] : ['require', 'askWhen'];
	return {
		...(approvers.length > 0 && { approvers }),
		id: readId(entry, 'rule', [...naming, 'tools', 'classes', 'groups']),
		kind: key,
		when: scope.policy(rule[key]),
		message: rule.message.optionalText(),
		mayRevise: rule.mayRevise.flag(),
		observe: rule.observe.flag(),
		isShared,
	};
}

/** A rule that denied, asked or could not be evaluated. */
interface Hit {
	rule: Rule;
	error?: string;
	/** The record that it needs, and that was not found. */
	absent?: string;
}

function lacksRecord({ when }: Rule, { facts }: RuleInput, error: string): boolean {
	const isAbsent = (name: string): boolean => !Object.hasOwn(facts, name) || facts[name] === null;
	return (
		error.includes('facts') &&
		when.reads.values.some(
			([root, name = '*']) => root === 'facts' && name !== '*' && isAbsent(String(name)),
		)
	);
}

function hitsOf(rule: Rule, ruleInput: RuleInput): Hit[] {
	try {
		const value = rule.when.evaluate(ruleInput);
		if (typeof value !== 'boolean') return [{ rule, error: 'gives neither true nor false' }];
		return value === (rule.kind !== 'require') ? [{ rule }] : [];
	} catch (error) {
		// A record that is not there is an answer, and the rule's author has said what follows from it.
		const hasAnswer = rule.kind === 'askWhen' || rule.message !== undefined;
		const why = messageOf(error);
		return [
			hasAnswer && lacksRecord(rule, ruleInput, why) ? { rule, absent: why } : { rule, error: why },
		];
	}
}

const denies = ({ rule, error }: Hit): boolean => rule.kind !== 'askWhen' || error !== undefined;

function reasonOf({ rule, absent, error = absent }: Hit): string {
	return error === undefined ? `rule.${rule.id}` : `rule.${rule.id}: ${error}`;
}

function observationOf(hit: Hit): string {
	const why = hit.error ?? hit.absent;
	const cause = why === undefined ? '' : ` (${why})`;
	return `observe.${hit.rule.id}: would ${denies(hit) ? 'deny' : 'ask'}${cause}`;
}

function explain(hits: Hit[], { now, timeZone = 'UTC' }: RuleInput): string {
	const messages = hits.map(
		({ rule }) => rule.message ?? `The rule "${rule.id}" does not allow this call.`,
	);
	if (hits.some(({ rule }) => rule.when.reads.named.some(([name]) => name === 'now')))
		messages.push(todaySentence(now, timeZone));
	return [...new Set(messages)].map((text) => text.replace(/(?<=[\p{L}\d])$/u, '.')).join(' ');
}

/** The model may try again only if every rule that stopped it says so. */
function denialOf(hits: Hit[], ruleInput: RuleInput): RefusalWithReasons {
	const reasons = hits.map(reasonOf);
	const broken = hits.filter(({ error }) => error === undefined);
	const final = broken.filter(({ rule }) => !rule.mayRevise);
	if (final.length > 0) return deny('rule_denied', explain(final, ruleInput), reasons);
	if (broken.length < hits.length) return deny('rule_error', NOT_CHECKED, reasons);
	return {
		refusal: refuse('rule_denied', explain(broken, ruleInput), { mayRevise: true }),
		reasons,
	};
}

const COMPARISONS: Record<string, string> = {
	'>': 'over',
	'>=': 'at least',
	'<': 'under',
	'<=': 'at most',
};

/** For a rule with no message. An approver is not shown code. */
function reasonToAsk({ id, when }: Rule): string {
	const [, name, sign, amount] =
		/^\s*args\.(\w+)\s*([<>]=?)\s*(-?[\d.]+)\s*$/.exec(when.source) ?? [];
	return name
		? `The ${name} is ${COMPARISONS[sign]} ${amount}.`
		: `The rule ${id} asks for approval.`;
}

/** Evaluates every rule, so that the audit log names all that stopped a call. */
function examine(all: Rule[], ruleInput: RuleInput): Judgement {
	const hits = all.flatMap((rule) => hitsOf(rule, ruleInput));
	const observed = hits.filter(({ rule }) => rule.observe).map(observationOf);
	const enforced = hits.filter(({ rule }) => !rule.observe);
	const denying = enforced.filter(denies);
	if (denying.length > 0) {
		const ids = denying.map(({ rule }) => rule.id);
		return { denial: denialOf(denying, ruleInput), rules: ids, observed };
	}
	const asks = enforced.map(({ rule, absent }) => ({
		rule: rule.id,
		message: (rule.message ?? reasonToAsk(rule)) + (absent ? ' (No such record was found.)' : ''),
		...(rule.approvers && { approvers: rule.approvers }),
	}));
	return { asks, rules: asks.map((ask) => ask.rule), observed };
}

export const rules: Check<'rules', Rule[]> = {
	key: 'rules',
	schema: rulesSchema(),
	read: (entry, scope, shared) => gather(entry, scope, shared, readRule),
	coverage: {
		title: 'Rules',
		neededBy: [4, 5, 6],
		isOn: (tool) => tool.rules.some((rule) => !rule.observe),
	},
	examine,
};
