import type { JsonObject } from '../base/json';
import type { Caller } from '../model/caller';
import { deny, type RefusalWithReasons } from '../model/refusal';
import type { Proposal } from '../proposal/types';
import { findTool, ownToolName } from '../registry/findTool';
import type { Registry, Tool } from '../registry/types';
import { underOwnNames } from '../schema/exportTools';
import { numbersFromText } from '../schema/numbersFromText';
import { argumentsDenial } from '../state/argumentsDenial';

export type CheckedProposal =
	{ tool: Tool; arguments: JsonObject } | { tool?: Tool; denial: RefusalWithReasons };

/** Allowlist, schema and normalizers: all of validation that needs no store. */
export function checkProposal(
	registry: Registry,
	proposal: Proposal,
	environment: string,
	caller?: Caller,
	{
		stopped,
		numbersAsText,
	}: { stopped?: ReadonlyMap<string, string>; numbersAsText?: boolean } = {},
): CheckedProposal {
	if (caller?.rejected) {
		const reasons = [`identity: ${caller.rejected}`];
		return {
			denial: deny('identity_missing', 'The token is not meant for this service.', reasons),
		};
	}
	if (!proposal.ok) {
		return { denial: { refusal: proposal.refusal, reasons: [proposal.refusal.code] } };
	}
	const tool = findTool(registry, ownToolName(registry, proposal.tool), environment, caller);
	if ('refusal' in tool) return { denial: tool };
	const mistake = stopped?.get(tool.name);
	if (mistake) {
		const message = 'This tool is turned off until its builder mends a mistake in the workflow.';
		return { tool, denial: deny('tool_disabled', message, [`allowlist: ${mistake}`]) };
	}
	const { schema } = tool.input;
	const given = underOwnNames(schema, proposal.arguments);
	const checked = tool.input.check(numbersAsText ? numbersFromText(schema, given) : given);
	return checked.ok
		? { tool, arguments: checked.value as JsonObject }
		: { tool, denial: argumentsDenial(checked) };
}
