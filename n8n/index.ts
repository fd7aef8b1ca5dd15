// What code outside n8n/ may use.
export {
	afterRun,
	feedsVerify,
	firstItemOnly,
	retryingEffects,
	RUN_OUTPUT,
	stopsOnError,
	untilVerified,
	upToEffect,
} from './afterRun';
export { effectOf, isMcpNode } from './effect/effectOf';
export { startsWithChange, type NodeDescription } from './effect/operationEffect';
export {
	downstream,
	GATES,
	inputsOf,
	isGuardNode,
	nearestBefore,
	nodeNamed,
	ownNodes,
	type Graph,
	type GraphNode,
	type Outlet,
} from './graph';
export {
	asksPolicyEngine,
	isAiNode,
	isBaseNode,
	isEffect,
	isTrigger,
	kindOf,
	waitsForPerson,
} from './nodeKind';
export { serviceOf } from './serviceOf';
export {
	isFromMessenger,
	senderFields,
	triggerRequest,
	typedMessage,
	type Triggered,
} from './triggerSender';
export {
	argumentNames,
	defaultsIn,
	exactMismatch,
	shadowMismatch,
	usesFromAi,
} from './tools/argumentMismatch';
export { checkAttachedNode, droppedArgument, refuseRetrying } from './tools/checkSetUp';
export { withFreeObjects } from './tools/freeObjects';
export {
	clearOfCallLabels,
	fromText,
	withInputNamed,
	withoutCallLabels,
} from './tools/hostArguments';
export { ownRegistry, type OwnTool, type Said } from './tools/ownRegistry';
export { profileLine } from './tools/profile';
export { protect } from './tools/protect';
export { itemReads } from './tools/itemReads';
export { argumentRoles, COLUMNS } from './tools/argumentRoles';
export { agentsAbove } from './tools/agentsAbove';
export { takesChoices } from './tools/takesChoices';
export { instructionsIn, onlyPassesOn, personsWords } from './whoWrote';
export { argumentsOf, asAttached } from './tools/asAttached';
export { argumentNaming, withAnyType, type ArgumentNaming } from './tools/argumentNaming';
export { sendsItemsAtOnce } from './tools/sendsItemsAtOnce';
export { writtenRequest } from './writtenRequest';
export { messengerChat, staysConnected, writtenText } from './behindACall';
