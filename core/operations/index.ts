// What code outside core/ may use.
export { approvedBy, type Approval } from '../approvals/approval';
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
export { calledTools, DAY_MS } from './callCounts';
export { catchUp } from './catchUp';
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
export { exportCalls, flatFields } from './exportCalls';
export { CaseExport } from './exportCases';
export { forgetDocuments } from './forgetDocuments';
export { forgetCalls, indexCalls, type NearLimit } from './indexCalls';
export { allCalls, describeCall, pageOfCalls, type CallFilter, type CallPage } from './listCalls';
export { checkMoreOfLog, logHealth, noteDamage, verifyLog, type LogHealth } from './logHealth';
export { markChecked } from './markChecked';
export { metrics } from './metrics';
export { approvedNotRun, LISTED, needsChecking, unknownCalls, type Needs } from './needsAPerson';
export { checkLength, type Account } from './operatorRow';
export { overview, type Overview, type Ranked } from './overview';
export { recordFailure } from './recordFailure';
export { takeReminders } from './reminders';
export { coversAnyCall, releaseStopped, stopChoices, switchStop } from './stopSwitch';
export { carryOn, rotateSecret } from './storeCare';
export { callsWithRefs, callWithId, refOfCall } from './storedCalls';
export { measureStore, type StoreSize } from './storeSize';
export { sweep, tidyUp } from './sweep';
export { takeRetry } from './takeRetry';
export { eventsToOfferAgain, holdEvents, settleEvents } from './unsentEvents';
export { valuesIn, wordsIn } from './searchWords';
export { startingPosition, watchLog, type LogEvent, type Position, type Watch } from './watchLog';
export { upgradeRecords } from '../identity/upgradeRecords';
export { figuresOf, type ReviewerView } from './reviewerCounts';
export { noteSetUpProblems, problemInWords } from './setUpProblems';
