// What code outside core/ may use.
export { auditRows } from '../audit/auditPages';
export { Chain, CHAIN_START } from '../audit/chain';
export type { Verification } from '../audit/chainWalk';
export { auditEntry, entryText, reasonLabel } from '../audit/entry';
export { exportAudit } from '../audit/exportAudit';
export { topRefusals } from '../audit/topRefusals';
export { verifyChain } from '../audit/verifyChain';
export { verifyExport } from '../audit/verifyExport';
export { describeApproval, revokeApproval } from './approvals';
export {
	describeClaim,
	findClaims,
	resetTestRuns,
	settleClaim,
	type ClaimFilter,
	type Settlement,
} from './claims';
export { CaseExport } from './exportCases';
export { recordFailure } from './recordFailure';
export { sweep, tidyUp } from './sweep';
