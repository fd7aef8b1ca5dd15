// All that this package uses of n8n beyond its public node API. Nodes import it from here only.

export { atSuccess } from './atSuccess';
export { attachedForItem, attachedReading } from './attachedForItem';
export { cancelWait } from './cancelWait';
export { changedParts } from './changedParts';
export { refusalForChange } from './changes';
export { askAttachedModel } from './chatModel';
export { hostFileHelpers } from './fileHelpers';
export { asFirstGate } from './firstGate';
export { checkRetryIsGuarded, guardRetry, type Again } from './guardRetry';
export { watchRequests } from './httpExchanges';
export { isCancelled } from './isCancelled';
export { isQueueMode } from './isQueueMode';
export { isTestRun } from './isTestRun';
export { answerWebhookFromAnyOutput } from './lastNodeAnswer';
export { callsOf, historiesOf, isReview, promptsOf, type Remembered } from './modelRecord';
export {
	executionHasEnded,
	nodeAtPath,
	publishedWorkflow,
	savedNodes,
	type NodePlace,
} from './n8nRecords';
export { requestsOf, watchNodes, type NodeRequests } from './nodeRequests';
export { alwaysStopOnError, stopOnError } from './onError';
export { onExecutionEnd } from './onExecutionEnd';
export { isPartialRun, isStepOn, stopsBefore } from './partialRun';
export { parkedState, prepareParking } from './parking';
export {
	hasPermanentPage,
	PERMANENT,
	PERMANENT_WEBHOOKS,
	permanentNodeAt,
	permanentPath,
} from './permanentPage';
export { keepState, queuedState, runAgainLater } from './runAgainLater';
export { linkedAncestors, runData, type Ancestor } from './runData';
export { onRunStart, wasSeenAtStart, type StartingRun } from './runStart';
export {
	asMetadata,
	inputIndexOf,
	savedReceipt,
	type Receipts,
	type SavedEntry,
	type SavedReceipt,
} from './savedReceipts';
export { transferFiles, type FileTransfer } from './toolFiles';
export { mcpToolCall, triggerItems, type TriggerItems } from './triggerItems';
export { prepareWait } from './waitAndRunAgain';
export { wakeGateOnEmpty } from './wakeGateOnEmpty';
export { withoutRetry } from './withoutRetry';
export { workflowGraph } from './workflowGraph';
export {
	canFollowUp,
	followUpWith,
	lastOutput,
	letOthersGoFirst,
	restoreInput,
	type AgentInput,
} from './agent/afterTheRun';
export { agentItemOf, countAgentItem } from './agent/agentItem';
export { addToReply, afterReply, onAgentReply, pendingCalls, type Reply } from './agent/agentReply';
export {
	agentRequest,
	agentRunOf,
	argumentForm,
	hostType,
	servesMcp,
	useAgentInput,
} from './agent/agentRequest';
export { hasPaused, preparePause } from './agent/agentRun';
export { asIfTyped } from './agent/asIfTyped';
export { suppliedTurn, turnOfRequest } from './agent/agentTurn';
export {
	isToolkit,
	offeredTool,
	ownSchema,
	parseFor,
	toolsIn,
	type SuppliedTool,
} from './agent/langchain';
export { mcpAnnotations } from './agent/mcpAnnotations';
export { nodeTypeOf } from './agent/nodeTypeOf';
export { placeholderMismatch } from './agent/olderHttpTool';
export { fileUnderCall, modelAnswers, runsOf, toolStarts } from './agent/toolRuns';
