import type { Contract } from '../schema/types';
import { messageOf } from '../base/errors';
import { isObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { attestationKey } from '../checks/attestation';
import { EFFECT_VARIABLES, KEY_VARIABLES, RULE_VARIABLES } from '../expression/compileExpression';
import { MAX_RESULT_BYTES } from '../base/cutJson';
import type { Expression } from '../expression/types';
import { Entry } from '../settings/entry';
import { KEYS } from './keys';
import { readProgram, type ToolScope } from '../settings/toolScope';
import type {
	ApprovalPolicy,
	Attestation,
	Effect,
	FailureAction,
	OncePolicy,
	ResultPolicy,
	Rule,
} from './types';

export const MAX_BYTES = 100 * 1024 * 1024;
/** A thousand years, as JSON has no infinity. */
const FOR_EVER_MS = 365_250 * 86_400_000;

export const asksAPerson = (rule: Rule): boolean => rule.kind === 'askWhen' && !rule.observe;

/** The first step of a dotted path that a contract does not declare, with a "did you mean". */
export function undeclaredStep(path: string, contract: Contract): { hint: string } | undefined {
	const steps = path.split('.').map((step) => step.replace(/^\d+$/, '*'));
	for (const [depth, step] of steps.entries()) {
		const fields = contract.fieldsAt(steps.slice(0, depth));
		if (fields && step !== '*' && !fields.includes(step)) return { hint: didYouMean(step, fields) };
	}
	return undefined;
}

/** The fields of a setting that may also be one word. */
function wordOrFields<Word extends string, Key extends string>(
	entry: Entry,
	words: readonly Word[],
	keys: readonly Key[],
): [Word | undefined, Record<Key, Entry>] {
	if (!entry.isSet || isObject(entry.value)) return [undefined, entry.fields(keys)];
	return [entry.choice(words), new Entry(undefined, entry.location).fields(keys)];
}

export function readApproval(
	entry: Entry,
	{ tool }: ToolScope,
	rules: { own: Rule[]; all: Rule[] },
): ApprovalPolicy {
	const [word, approval] = wordOrFields(entry, ['never', 'always', 'rules'], KEYS.approval);
	if (word === 'never' && rules.own.some((rule) => rule.kind === 'askWhen'))
		entry.fail('"never" contradicts the askWhen rule of this tool. Remove one of them.');
	const byDefault = tool.class >= 5 && !rules.all.some(asksAPerson) ? 'always' : 'rules';
	const people = new Map(approval.approvers.texts().map((name) => [name.toLowerCase(), name]));
	const approvers = [...people.values()];
	for (const path of approval.editable.texts()) {
		const unknown = undeclaredStep(path, tool.input);
		if (unknown) approval.editable.fail(`"${path}" is not in the input.${unknown.hint}`);
	}
	return {
		always: (word ?? approval.when.choice(['always', 'rules'], byDefault)) === 'always',
		expiresMs: approval.expires.duration('24h'),
		quorum: approval.quorum.integer(1, approvers.length || 100, 1),
		editable: approval.editable.texts(),
		approvers,
	};
}

/** The names that a tool's key reads under `args` or `facts`. */
export function keyReads(once: Entry, variable: string): string[] {
	const paths = once
		.at('key')
		.items()
		.flatMap((part) => readProgram(part, KEY_VARIABLES).reads.values);
	return [...new Set(paths.flatMap(([root, name]) => (root === variable ? String(name) : [])))];
}

export function readOnce(entry: Entry, scope: ToolScope): OncePolicy {
	const [word, once] = wordOrFields(entry, ['never', 'auto'], KEYS.once);
	const forEver = /^\s*for ?ever\s*$/i.test(String(once.keep.value));
	return {
		claims: scope.tool.class > 3 && word !== 'never',
		unmarked: word === 'auto',
		key: once.key.items().map((part) => scope.policy(part, KEY_VARIABLES)),
		keyFacts: keyReads(entry, 'facts'),
		keepMs: forEver ? FOR_EVER_MS : once.keep.duration('30d'),
		leaseMs: once.lease.duration('5m'),
		honouredMs: once.honoured.isSet ? once.honoured.duration() : undefined,
	};
}

export function readAttestation(entry: Entry, scope: ToolScope): Attestation | undefined {
	if (!entry.isSet) return undefined;
	const attestation = entry.fields(KEYS.attestation);
	const publicKey = attestation.publicKey.text();
	try {
		attestationKey(publicKey);
	} catch (error) {
		attestation.publicKey.fail(`must be an Ed25519 public key in PEM form (${messageOf(error)}).`);
	}
	// Not a watched fact: a token is checked each time, and a fresh one must not void an approval.
	const token = scope.expression(attestation.token, RULE_VARIABLES);
	return { publicKey, token, audience: attestation.audience.optionalText() ?? scope.tool.name };
}

export function readEffect(entry: Entry, scope: ToolScope): Effect | undefined {
	if (!entry.isSet) return undefined;
	const { changes, ignore, resource } = entry.fields(KEYS.effect);
	return {
		changes: changes.entries().map(([path, expected]) => ({
			path,
			expected: scope.expression(expected, EFFECT_VARIABLES),
		})),
		ignore: ignore.texts(),
		resource: resource.items().map((part) => scope.expression(part, KEY_VARIABLES)),
	};
}

function readFailureAction(entry: Entry): FailureAction {
	if (!isObject(entry.value)) return { action: entry.choice(['report', 'escalate'], 'report') };
	const { rollback, safeOutput } = entry.fields(KEYS.onFailure);
	if (rollback.isSet === safeOutput.isSet) entry.fail('needs either "rollback" or "safeOutput".');
	return safeOutput.value === undefined
		? { action: 'rollback', workflow: rollback.text() }
		: { action: 'safeOutput', output: safeOutput.value };
}

export function readResult(entry: Entry, scope: ToolScope): ResultPolicy {
	const result = entry.fields(KEYS.result);
	const toolClass = scope.tool.class;
	const condition = (given: Entry): Expression | undefined =>
		given.isSet ? scope.expression(given, [...KEY_VARIABLES, 'result']) : undefined;
	const trust = result.trust.choice(
		['trusted', 'untrusted', 'neutral'],
		toolClass === 3 || toolClass === 6 ? 'untrusted' : 'neutral',
	);
	return {
		maxBytes: result.maxBytes.integer(1, MAX_BYTES, MAX_RESULT_BYTES),
		undeclared: result.undeclared.choice(['drop', 'refuse'], 'drop'),
		trust,
		sanitize: result.sanitize.choice(
			['off', 'flag', 'strip', 'wrap', 'quarantine'],
			toolClass >= 3 || trust === 'untrusted' ? 'flag' : 'off',
		),
		tenantFields: result.tenantFields.isSet
			? result.tenantFields.texts()
			: ['tenant', 'tenantId', 'tenant_id'],
		namesTenantFields: result.tenantFields.isSet,
		success: condition(result.success),
		noEffect: condition(result.noEffect),
		idField: result.idField.optionalText() ?? 'id',
		noEffectStatuses: result.noEffectStatuses.names().map((status) => status.integer(300, 599)),
		onFailure: readFailureAction(result.onFailure),
	};
}
