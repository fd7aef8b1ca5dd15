import { MAX_RESULT_BYTES } from '../base/cutJson';
import { isObject } from '../base/json';
import { EFFECT_VARIABLES, KEY_VARIABLES } from '../expression/compileExpression';
import type { Expression } from '../expression/types';
import { Entry } from '../settings/entry';
import {
	described,
	DURATION,
	either,
	EXPRESSION,
	integer,
	kind,
	mapping,
	oneOrMany,
} from '../settings/kinds';
import { readProgram, type ToolScope } from '../settings/toolScope';
import type { Effect, FailureAction, OncePolicy, ResultPolicy } from './types';

export const MAX_BYTES = 100 * 1024 * 1024;
/** A thousand years, as JSON has no infinity. */
const FOR_EVER_MS = 365_250 * 86_400_000;

const ONCE_WORDS = ['never', 'auto'] as const;
const ONCE = {
	key: kind.expressions('What makes two deliveries one call. Reads args, caller, tool and facts.'),
	keep: described(either({ const: 'forever' }, DURATION))(
		'How long a finished call is remembered.',
		'30d',
	),
	lease: kind.duration('How long a call may run before its outcome is unknown.', '5m'),
	honoured: kind.duration('How long the service honours the idempotency key.'),
};
const EFFECT = {
	changes: described({ type: 'object', additionalProperties: EXPRESSION })(
		'Dotted path into the state, to the value it must have afterwards.',
	),
	ignore: kind.names('Dotted paths that may change freely.'),
	resource: kind.expressions('Names what the call changes.'),
};
const ON_FAILURE = {
	rollback: described({ type: ['string', 'number'] })('The id of a workflow that undoes the call.'),
	safeOutput: { description: 'Given to the model in place of the result.' },
};
const TRUST = ['trusted', 'untrusted', 'neutral'] as const;
const VOUCHES = { trusted: 'all', untrusted: 'nothing', neutral: 'fields' } as const;
const SANITIZE = ['off', 'flag', 'strip', 'wrap', 'quarantine'] as const;
const RESULT = {
	maxBytes: described(integer(1, MAX_BYTES))('Of a result.', MAX_RESULT_BYTES),
	undeclared: kind.choice('What happens to fields that the output schema lacks.', [
		'drop',
		'refuse',
	]),
	trust: kind.choice('An untrusted result taints the session.', TRUST),
	sanitize: kind.choice('How text for the model is cleaned.', SANITIZE),
	showSecrets: kind.flag('Let passwords and keys in a result reach the model.', false),
	tenantFields: kind.names("Fields that name a record's tenant."),
	idField: kind.text('Matches the records of a list.'),
	success: kind.expression('Holds for an answer that means success.'),
	noEffect: kind.expression('Holds for an answer after which nothing has happened.'),
	noEffectStatuses: described(oneOrMany(integer(300, 599)))(
		'HTTP statuses after which nothing has happened.',
	),
	onFailure: either(
		{ enum: ['report', 'escalate'] },
		{ ...mapping(ON_FAILURE), minProperties: 1, maxProperties: 1 },
	),
};

/** A tool's keys on how it runs and on what comes back. */
export const RUN_KEYS = {
	once: either({ enum: [...ONCE_WORDS] }, mapping(ONCE)),
	effect: mapping(EFFECT),
	result: mapping(RESULT),
};

/** The names that a tool's key reads under `args` or `facts`. */
export function keyReads(once: Entry, variable: string): string[] {
	const paths = once
		.at('key')
		.items()
		.flatMap((part) => readProgram(part, KEY_VARIABLES).reads.values);
	return [...new Set(paths.flatMap(([root, name]) => (root === variable ? String(name) : [])))];
}

export function readOnce(entry: Entry, scope: ToolScope): OncePolicy {
	const [word, once] = entry.wordOrFields(ONCE_WORDS, ONCE);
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

export function readEffect(entry: Entry, scope: ToolScope): Effect | undefined {
	if (!entry.isSet) return undefined;
	const { changes, ignore, resource } = entry.fields(EFFECT);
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
	const { rollback, safeOutput } = entry.fields(ON_FAILURE);
	if (rollback.isSet === safeOutput.isSet) entry.fail('needs either "rollback" or "safeOutput".');
	return safeOutput.value === undefined
		? { action: 'rollback', workflow: rollback.text() }
		: { action: 'safeOutput', output: safeOutput.value };
}

export function readResult(entry: Entry, scope: ToolScope): ResultPolicy {
	const result = entry.fields(RESULT);
	const toolClass = scope.tool.class;
	const condition = (given: Entry): Expression | undefined =>
		given.isSet ? scope.expression(given, [...KEY_VARIABLES, 'result']) : undefined;
	const trust = result.trust.choice(
		TRUST,
		toolClass === 3 || toolClass === 6 ? 'untrusted' : 'neutral',
	);
	return {
		maxBytes: result.maxBytes.integer(1, MAX_BYTES, MAX_RESULT_BYTES),
		undeclared: result.undeclared.choice(['drop', 'refuse'], 'drop'),
		trust,
		vouches: VOUCHES[result.trust.isSet ? trust : 'neutral'],
		showsSecrets: result.showSecrets.flag(),
		sanitize: result.sanitize.choice(
			SANITIZE,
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
