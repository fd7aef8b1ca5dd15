import type { Json } from '../json';
import type { Proposal } from '../proposal/types';
import type { Tool } from '../registry/types';
import { forAudit } from './redact';

/** What an unknown tool was sent is not logged, since nothing says which of it to redact. */
export function auditedProposal(proposal: Proposal, tool: Tool | undefined): Json {
	return proposal.ok && tool ? forAudit(proposal.arguments, tool.redact) : null;
}
