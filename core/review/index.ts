// What code outside core/ may use.
export type { Approval } from '../approvals/approval';
export { TOO_LONG } from '../approvals/buttonData';
export { currentAnswers } from '../approvals/collectDecisions';
export { namedBy } from '../approvals/needs';
export {
	notifyApprovers,
	tellNewApprovers,
	type Addressed,
	type Notifier,
} from '../approvals/notifyApprovers';
export { personOf } from '../approvals/person';
export { withToken, type Review } from '../approvals/review';
export type {
	ApprovalState,
	Choice,
	Draft,
	InboxView,
	Notification,
	OutcomeView,
	RequestView,
	ReviewAnswer,
	ReviewView,
} from '../approvals/view';
export { catchUp } from './asker';
export { noteShown, toConfirm } from './confirmation';
export { editText } from './editText';
export { awaitOutcome, pressButton, RECORDED } from './pressButton';
export type { Visit, VisitRequest } from './visit';
export { visitReview } from './visitReview';
export { wakeUpsFor, type WakeUp } from './wake';
export { ALWAYS } from '../checks/approval';
export { QUESTIONS } from '../checks/planted';
