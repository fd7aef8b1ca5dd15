// What code outside core/ may use.
export { agentAnswer } from './agentAnswer';
export {
	argumentNames,
	defaultsIn,
	exactMismatch,
	shadowMismatch,
	usesFromAi,
} from './argumentMismatch';
export { attachedHost } from './attachedHost';
export { checkAttachedNode, checkAttachedTool, checkToldApart } from './checkSetUp';
export { withFreeObjects } from './freeObjects';
export { clearOfCallLabels, fromText, withInputNamed, withoutCallLabels } from './hostArguments';
export { foldName, ownRegistry, type Marks, type OwnTool } from './ownRegistry';
export { plainEffect } from './plainEffect';
export { protect } from './protect';
export { isHeldBack, trackTools } from './toolList';
