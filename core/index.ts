// What code outside core/ may use.
export { add, compare, subtract, toDecimal } from './base/decimal';
export { ConfigurationError, messageOf, StoreError, StoreInDoubt } from './base/errors';
export { giveWay, hasRunLong, mapInSlices } from './base/inSlices';
export { fingerprint, isObject, type Json, type JsonObject } from './base/json';
export { decryptToken, encrypter, keyedHash } from './base/keyed';
export { toList, toWords } from './base/list';
export { didYouMean } from './base/nearest';
export { valueAt } from './base/path';
export { RecentCache } from './base/recentCache';
export { advance, giveBack, resume, submit, type HostUntil, type Paused, type Step } from './chain';
export type { Asker, Host, Placed, RunningHost } from './host';
export type { Claim } from './claims/claim';
export type { RollBack } from './claims/runRollback';
export { sqlOnlyReads } from './expression/cel/sql/onlyReads';
export type { AuditEntry, AuditHead, AuditQuery, AuditRow } from './model/auditRow';
export type { Answer, Call, Ended, Refused, Vote } from './model/call';
export { DEFAULT_TENANT, defaultUser, withoutSender, type Caller } from './model/caller';
export { addedTo, withDefaults, type Default } from './model/defaults';
export { fieldsFromClaims } from './model/fieldsFromClaims';
export { readCaller, readGrants, type CallerFields, type Grants } from './model/readCaller';
export type { Whence } from './model/origin';
export { readFacts } from './model/readFacts';
export { refuse, type Refusal, type RefusalWithReasons } from './model/refusal';
export type {
	Prefetch,
	RecordIndex,
	RecordKind,
	RecordQuery,
	Records,
	Secrets,
	Spend,
	Store,
	Transaction,
} from './model/store';
export { AnswerReader } from './results/classify';
export { classifyRun, type NodeAnswer, type Run } from './results/classifyRun';
export { hidesFailures } from './results/responder';
export { classifyReply, type ToolReply } from './results/toolReply';
export type { Exchange } from './results/types';
export {
	examineAnswer,
	type ExamineApart,
	type Examined,
	type ToExamine,
	type ToolSource,
} from './state/examineAnswer';
export type { GuardContext, NamedOn } from './state/guardContext';
export { goingOn, GUARD_FIELDS, itemFields, modelAnswer, visibleCall } from './state/itemFields';
export { listAll } from './state/listAll';
export { workflowPolicy } from './state/policyOf';
export type { RecordedCase } from './state/recordedCase';
export { sealAll } from './state/seal';
export { foldedName, readStops, stopFor, type Stop } from './state/stops';
export { toolFrom } from './state/toolOf';
export { admit, ambiguousLookup, droppedBy, type Gate } from './steps/admit';
export { checkProposal } from './steps/checkProposal';
export type { Ran } from './steps/examineRuns';
export { requestApprovals, type ApprovalSettings, type Asking } from './steps/requestApprovals';
export { validateCalls, type Delivery, type ValidateSettings } from './steps/validateCalls';
export { redact, redactText } from './text/redact';
export { fieldsOf } from './conversation/fields';
export { UNKNOWN_ROLES, type ArgumentRoles } from './conversation/named';
export type { Conversation, Message, PastCall, Prompt } from './conversation/types';
export {
	CHECK_MODES,
	EVERYDAY_CHECKS,
	type CheckMode,
	type CheckModes,
	type EverydayCheck,
} from './model/trace';
export { rememberTurn } from './steps/rememberTurn';
export { rolesOf, type Surroundings } from './steps/traceCall';
export { Lines } from './turns/lines';
