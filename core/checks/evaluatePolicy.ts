import { messageOf } from '../base/errors';
import type { Denial } from '../model/refusal';
import type { Tool } from '../registry/types';
import { applyRules } from './rules';
import { verifyAttestation } from './attestation';
import { chargeFor } from './limits';
import { checkAccess } from './identity';
import { deny, NOT_CHECKED } from './deny';
import type { Charge, Situation, Verdict } from '../expression/types';

export { checkAccess };

function checkGroup(tool: Tool, { args, session, now }: Situation): Denial | undefined {
	const { name, group, subjectHints } = tool;
	if (!group) return undefined;
	const earlier = session
		.denialsFor(args, subjectHints)
		.find(
			(denial) =>
				denial.group === group && denial.tool !== name && now < (denial.until ?? Infinity),
		);
	if (!earlier) return undefined;
	return deny('group_denied', 'A call with the same kind of effect was already denied.', [
		`group: ${earlier.tool} of ${earlier.group} was denied in this session`,
	]);
}

function attestationFault(tool: Tool, situation: Situation): string | undefined {
	const { attestation } = tool;
	if (!attestation)
		return tool.class === 6 && !tool.waive.attestation ? 'the tool declares none' : undefined;
	try {
		const token = attestation.token.evaluate(situation);
		if (typeof token !== 'string') return 'the token is not text';
		const claims = verifyAttestation(
			token,
			attestation.publicKey,
			situation.now,
			attestation.audience,
		);
		return (claims.tool ?? tool.name) === tool.name ? undefined : 'the token is for another tool';
	} catch (error) {
		return messageOf(error);
	}
}

function checkAttestation(tool: Tool, situation: Situation): Denial | undefined {
	const fault = attestationFault(tool, situation);
	if (fault === undefined) return undefined;
	return deny('attestation_invalid', 'The sandbox is not attested.', [`attestation: ${fault}`]);
}

/** Decides a call from its inputs alone. Whoever holds the store compares the charges with it. */
export function evaluatePolicy(tool: Tool, situation: Situation): Verdict {
	const barred =
		checkAccess(tool, situation) ??
		checkGroup(tool, situation) ??
		checkAttestation(tool, situation);
	if (barred) return { decision: 'deny', denial: barred, rules: [], observed: [] };

	const { denial, asks, rules, observed } = applyRules(tool.rules, situation);
	if (denial) return { decision: 'deny', denial, rules, observed };

	const charges: Charge[] = [];
	for (const limit of tool.limits) {
		try {
			charges.push(chargeFor(limit, situation));
		} catch (error) {
			const uncounted = deny('rule_error', NOT_CHECKED, [`limit.${limit.id}: ${messageOf(error)}`]);
			return { decision: 'deny', denial: uncounted, rules: [limit.id], observed };
		}
	}

	if (tool.approval.always) {
		asks.push({ rule: 'always', message: 'Every call of this tool needs approval.' });
		rules.push('always');
	}
	return { decision: asks.length > 0 ? 'ask' : 'allow', asks, charges, rules, observed };
}
