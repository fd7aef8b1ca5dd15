// What code outside core/ may use.
export { auditRows } from '../audit/auditPages';
export { Chain, CHAIN_START, keyCheck } from '../audit/chain';
export type { Verification } from '../audit/chainWalk';
export { auditEntry, entryText, reasonLabel } from '../audit/entry';
export { exportAudit } from '../audit/exportAudit';
export {
	joinEntry,
	openReason,
	personKeyId,
	splitEntry,
	type PersonKey,
} from '../audit/personalPart';
export { lockRetired, secretsFrom } from '../audit/secrets';
export { topRefusals } from '../audit/topRefusals';
export { verifyChain } from '../audit/verifyChain';
export { verifyExport } from '../audit/verifyExport';
export { aliasOf, ID_MARK, isAlias, isErasedId } from '../model/erasable';
export { listAllowedAddresses, withdrawAddress, type AllowedAddress } from './allowedAddresses';
export { describeApproval, revokeApproval } from './approvals';
export { DAY_MS } from './callCounts';
export { CALL_OUTCOMES, OUTCOME_WORDS, type CallOutcome, type CallSummary } from './callSummary';
export {
	describeClaim,
	findClaims,
	resetTestRuns,
	settleClaim,
	type ClaimFilter,
	type Settlement,
} from './claims';
export { reassignApproval, reopenKey } from './correctApprovals';
export { erasePerson } from './erasePerson';
export { CaseExport } from './exportCases';
export { forgetDocuments } from './forgetDocuments';
export { forgetCalls, indexCalls, type NearLimit } from './indexCalls';
export {
	allCalls,
	describeCall,
	exportCalls,
	pageOfCalls,
	rowsOf,
	type CallFilter,
	type CallPage,
} from './listCalls';
export { metrics } from './metrics';
export type { Account } from './operatorRow';
export { LISTED, overview, unknownCalls, type Overview, type Ranked } from './overview';
export { recordFailure } from './recordFailure';
export { takeReminders } from './reminders';
export { coversAnyCall, recentCalls, releaseStopped, switchStop } from './stopSwitch';
export { carryOn, rotateSecret } from './storeCare';
export { sweep, tidyUp } from './sweep';
export { takeRetry } from './takeRetry';
export { startingPosition, watchLog, type LogEvent, type Position, type Watch } from './watchLog';
export { upgradeRecords } from '../identity/upgradeRecords';
export { figuresOf, type ReviewerView } from './reviewerCounts';
export { noteSetUpProblems, problemInWords } from './setUpProblems';
