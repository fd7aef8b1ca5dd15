// What code outside core/ may use.
export { agentAnswer } from './agentAnswer';
export { attachedHost } from './attachedHost';
export { isHeldBack, trackTools } from './toolList';
export {
	entryFor,
	entryWith,
	standingEntries,
	type Fate,
	type ProposedCall,
	type ReceiptEntry,
} from './receipt';
export { isOnlyAnError } from '../results/reportsFailure';
export type { ErrorFacts, RespondingNode, ResponderKind, Verdict } from '../results/responder';
export { foldName } from '../base/foldName';
export { fieldsWithOwnNames, type Aliases } from '../forms/withOwnNames';
export { lastingTallyIds, noteAttached, type AttachedNow } from './attachedHistory';
export { AttachedNames, type SetUpProblem } from './attachedNames';
export { fitForm, type FormLookup } from './fitForm';
