import { messageOf } from '../base/errors';
import { type Denial, refuse } from '../model/refusal';
import type { Rule } from '../registry/types';
import { deny, NOT_CHECKED } from './deny';
import type { Ask, Situation } from '../expression/types';

/** A rule that denied, asked or could not be evaluated. */
interface Hit {
	rule: Rule;
	error?: string;
}

export interface RuleOutcome {
	denial?: Denial;
	asks: Ask[];
	/** Ids of the rules that denied or, if none did, asked. */
	rules: string[];
	observed: string[];
}

function hitsOf(rule: Rule, situation: Situation): Hit[] {
	try {
		const value = rule.when.evaluate(situation);
		if (typeof value !== 'boolean') return [{ rule, error: 'gives neither true nor false' }];
		return value === (rule.kind === 'askWhen') ? [{ rule }] : [];
	} catch (error) {
		return [{ rule, error: messageOf(error) }];
	}
}

const denies = ({ rule, error }: Hit): boolean => rule.kind === 'require' || error !== undefined;

function reasonOf({ rule, error }: Hit): string {
	return error === undefined ? `rule.${rule.id}` : `rule.${rule.id}: ${error}`;
}

function observationOf(hit: Hit): string {
	const cause = hit.error === undefined ? '' : ` (${hit.error})`;
	return `observe.${hit.rule.id}: would ${denies(hit) ? 'deny' : 'ask'}${cause}`;
}

function explain(hits: Hit[]): string {
	const messages = hits.map(
		({ rule }) => rule.message ?? `The rule "${rule.id}" does not allow this call.`,
	);
	return [...new Set(messages)].map((text) => text.replace(/(?<=[\p{L}\d])$/u, '.')).join(' ');
}

/** The model may try again only if every rule that stopped it says so. */
function denialOf(hits: Hit[]): Denial {
	const reasons = hits.map(reasonOf);
	const broken = hits.filter(({ error }) => error === undefined);
	const final = broken.filter(({ rule }) => !rule.mayRevise);
	if (final.length > 0) return deny('rule_denied', explain(final), reasons);
	if (broken.length < hits.length) return deny('rule_error', NOT_CHECKED, reasons);
	return { refusal: refuse('rule_denied', explain(broken), { mayRevise: true }), reasons };
}

/** Evaluates every rule, so that the audit log names all that stopped a call. */
export function applyRules(rules: Rule[], situation: Situation): RuleOutcome {
	const hits = rules.flatMap((rule) => hitsOf(rule, situation));
	const observed = hits.filter(({ rule }) => rule.observe).map(observationOf);
	const enforced = hits.filter(({ rule }) => !rule.observe);
	const denying = enforced.filter(denies);
	if (denying.length > 0) {
		const ids = denying.map(({ rule }) => rule.id);
		return { denial: denialOf(denying), asks: [], rules: ids, observed };
	}
	const asks = enforced.map(({ rule }) => ({
		rule: rule.id,
		message: rule.message ?? `The rule "${rule.id}" asks for approval when ${rule.when.source}`,
	}));
	return { asks, rules: asks.map((ask) => ask.rule), observed };
}
