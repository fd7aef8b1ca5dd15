// What code outside core/ may use.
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
export {
	downstream,
	GATES,
	inputsOf,
	isGuardNode,
	nearestBefore,
	type Graph,
	type GraphNode,
	type Outlet,
} from './graph';
export { isAiNode, isBaseNode, isEffect, isTrigger, kindOf, waitsForPerson } from './nodeKind';
export { serviceOf } from './serviceOf';
export {
	isFromMessenger,
	namesSenders,
	senderFields,
	typedMessage,
	type Triggered,
} from './triggerSender';
