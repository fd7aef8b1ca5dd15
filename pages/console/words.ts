import type { AuditRow } from '../../core';
import { figuresOf, type CallOutcome } from '../../core/operations';
import { REVIEWER_RULE, type Opinion } from '../../core/reviewer';
import type { Tone } from '../components/parts';
import { nameInWords, pathInWords } from '../names';

export const TONES: Record<CallOutcome, Tone> = {
	done: 'good',
	duplicate: 'plain',
	refused: 'bad',
	failed: 'warn',
	unconfirmed: 'warn',
	unknown: 'warn',
	waiting: 'info',
	checked: 'plain',
	approved: 'info',
	open: 'plain',
	dropped: 'warn',
	unanswered: 'warn',
};

const CODES: Record<string, string> = {
	ask: 'A person would be asked',
	duplicate: 'It had already run',
	unknown_tool: 'No such tool',
	invalid_arguments: 'The arguments do not fit',
	resource_not_found: "Not this caller's record",
	scope_missing: 'The caller lacks a permission',
	rule_denied: 'A rule said no',
	rule_error: 'A rule could not be checked',
	limit_exceeded: 'A limit was reached',
	approval_rejected: 'A person said no',
	approval_expired: 'The time for approval ran out',
	approval_void: 'Something changed after the approval',
	key_conflict: 'Already done with other values',
	outcome_unknown: 'Nobody knows if it took effect',
	tool_refused: 'The service said no',
	tool_unavailable: 'The service could not be reached',
	effect_mismatch: 'The effect was not as declared',
	reviewer_sent_back: 'The reviewer sent it back',
	reviewer_needs_person: 'The reviewer wants a person to decide',
	reviewer_unavailable: 'The reviewer could not check it',
	stopped: 'Stopped by a person',
	no_effect: 'Someone found that it had no effect',
};

export function codeInWords(code: string): string {
	return CODES[code] ?? code.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
}

const NAMED = /^(rule|limit|field)\.(.+?)(?: #\w{8})?(: .*)?$/s;

function namedInWords(kind: string, name: string): string {
	// A rule with no name of its own goes by its condition.
	if (!/^[\w.*-]+$/.test(name)) return name;
	return kind === 'field' ? pathInWords(name.replaceAll('.*', '')) : nameInWords(name);
}

/** The rule, limit or field that a reason names. Other reasons only repeat their code. */
export function namedIn(reasons: string[]): string {
	return reasons
		.filter((reason) => reason !== `rule.${REVIEWER_RULE}`)
		.map((reason) => NAMED.exec(reason))
		.flatMap((found) => (found ? namedInWords(found[1], found[2]) : []))
		.join(', ');
}

const REASONS: Array<[RegExp, string]> = [
	[/^output\.dropped: /, 'Left out of the result: '],
	[/^effect\.not_as_declared: /, 'It did not change as it should have: '],
	[/^effect\.undeclared_change: /, 'It should not have changed: '],
	[/^approval: .*/, 'On that approval'],
	[/^claim: another workflow's$/, 'Another workflow has made this call'],
	[/^claim: running$/, 'The same call was still running'],
	[/^claim: .*/, 'An earlier call has the same key'],
	// These say no more than their step does.
	[/^(?:field|(?:approval|outcome|stop)\.\w+)$/, ''],
	[/^approval\.\w+: /, ''],
];

export function reasonInWords(reason: string): string {
	const [, kind, name, detail = ''] = NAMED.exec(reason) ?? [];
	if (kind) return `The ${kind} "${namedInWords(kind, name)}"${detail}`;
	const known = REASONS.find(([pattern]) => pattern.test(reason));
	if (known) return reason.replace(...known);
	return reason.replace(/^[\w.]+/, (label) => codeInWords(label.replace('.', ', ')));
}

const STEPS: Record<string, string> = {
	'validate valid': 'The arguments fit',
	'policy allow': 'The rules allow it',
	'policy ask': 'The rules ask for a person',
	'approval requested': 'Approval was asked for',
	'approval approved': 'Approved',
	'approval voted': 'Approved by one of several',
	'approval edited': 'Changed',
	'approval rejected': 'Rejected',
	'approval reassigned': 'Reassigned',
	'approval moved': 'Its page moved, and the links were sent again',
	'approval revoked': 'Called off',
	'approval expired': 'The time for approval ran out',
	'approval not_notified': 'The request could not be sent',
	'approval approver_removed': 'No longer an approver',
	'approval void': 'The request is no longer valid',
	'approval joined': 'It met an earlier request',
	'execute run': 'Sent to the tool',
	'execute duplicate': 'It had already run, so it was not sent again',
	'verify succeeded': 'Done, and its result checked',
	'verify released': 'It had no effect',
	'verify unverified': 'It ran, and failed a check',
	'settle succeeded': 'Resolved: it took effect',
	'settle checked': 'Checked',
	'settle released': 'Resolved: it had no effect',
};

const REVIEWS: Record<Opinion['verdict'], [enforced: string, watched: string]> = {
	pass: ['The reviewer passed it', 'The reviewer passed it'],
	sendBack: ['The reviewer found a fault', 'The reviewer would have sent it back'],
	ask: ['The reviewer asked for a person', 'The reviewer would have asked for a person'],
	failed: ['The review failed', 'The review failed, which would have held it up'],
};

export function stepInWords(row: AuditRow): string {
	const { event, outcome, refusal_code: code, details } = row;
	const review = figuresOf(row);
	if (review) return REVIEWS[review.verdict][review.wouldHave || details.watching ? 1 : 0];
	if (outcome === 'unknown') return CODES.outcome_unknown;
	const refused = `${details.watching && code !== 'stopped' ? 'Would be refused' : 'Refused'}: ${codeInWords(code).toLowerCase()}`;
	return STEPS[`${event} ${outcome}`] ?? (code ? refused : codeInWords(`${event}: ${outcome}`));
}
