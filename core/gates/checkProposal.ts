import type { JsonObject } from '../json';
import type { Proposal } from '../proposal/types';
import type { Denial } from '../refusal';
import { findTool } from '../registry/findTool';
import type { Registry, Tool } from '../registry/types';
import { argumentsDenial } from './argumentsDenial';

export type CheckedProposal =
	{ tool: Tool; arguments: JsonObject } | { tool?: Tool; denial: Denial };

/** Allowlist, schema and normalizers: all of validation that needs no store. */
export function checkProposal(
	registry: Registry,
	proposal: Proposal,
	environment: string,
): CheckedProposal {
	if (!proposal.ok) {
		return { denial: { refusal: proposal.refusal, reasons: [proposal.refusal.code] } };
	}
	const tool = findTool(registry, proposal.tool, environment);
	if ('refusal' in tool) return { denial: tool };
	const checked = tool.input.check(proposal.arguments);
	return checked.ok
		? { tool, arguments: checked.value as JsonObject }
		: { tool, denial: argumentsDenial(checked) };
}
