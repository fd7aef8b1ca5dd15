import { messageOf } from '../base/errors';
import { RULE_VARIABLES } from '../expression/compileExpression';
import type { Expression, RuleInput } from '../expression/types';
import { Entry } from '../settings/entry';
import { kind, mapping } from '../settings/kinds';
import { ToolScope } from '../settings/toolScope';
import type { Check } from './check';
import { attestationKey, verifyAttestation } from './signedToken';

export interface Attestation {
	/** Ed25519, PEM. */
	publicKey: string;
	/** Gives the sandbox's signed token before the call. */
	token: Expression;
	/** What a token's `aud` must be, if it has one. */
	audience: string;
}

const KEYS = {
	publicKey: kind.text("The sandbox's Ed25519 public key, as PEM."),
	audience: kind.text("What a token's aud must be, if it has one. By default, the tool's name."),
	token: kind.expression("Gives the sandbox's signed token."),
};

function read(entry: Entry, scope: ToolScope): Attestation | undefined {
	if (!entry.isSet) return undefined;
	const given = entry.fields(KEYS);
	const publicKey = given.publicKey.text();
	try {
		attestationKey(publicKey);
	} catch (error) {
		given.publicKey.fail(`must be an Ed25519 public key in PEM form (${messageOf(error)}).`);
	}
	// Not a watched fact: a token is checked each time, and a fresh one must not void an approval.
	const token = scope.expression(given.token, RULE_VARIABLES);
	return { publicKey, token, audience: given.audience.optionalText() ?? scope.tool.name };
}

function faultOf(sandbox: Attestation, ruleInput: RuleInput, name: string): string | undefined {
	try {
		const token = sandbox.token.evaluate(ruleInput);
		if (typeof token !== 'string') return 'the token is not text';
		const claims = verifyAttestation(token, sandbox.publicKey, ruleInput.now, sandbox.audience);
		return (claims.tool ?? name) === name ? undefined : 'the token is for another tool';
	} catch (error) {
		return messageOf(error);
	}
}

export const attestation: Check<'attestation', Attestation | undefined> = {
	key: 'attestation',
	schema: mapping(KEYS, 'publicKey', 'token'),
	read,
	coverage: { title: 'Sandbox', neededBy: [6], isOn: (tool) => tool.attestation !== undefined },
	refusal: {
		code: 'attestation_invalid',
		category: 'attestation',
		message: 'The sandbox is not attested.',
	},
	examine(sandbox, ruleInput, tool) {
		const isNeeded = tool.class === 6 && !tool.waive.attestation;
		const fault = sandbox
			? faultOf(sandbox, ruleInput, tool.name)
			: isNeeded && 'the tool declares none';
		return fault ? [`attestation: ${fault}`] : [];
	},
};
