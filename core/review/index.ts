// What code outside core/ may use.
export type { Approval, Background } from '../approvals/approval';
export { TOO_LONG } from '../approvals/buttonData';
export { currentAnswers, sortPaused } from '../approvals/collectDecisions';
export { mendNowAndThen, mendRequests } from '../approvals/mendRequests';
export { namedBy } from '../approvals/needs';
export {
	notifyApprovers,
	tellNewApprovers,
	type Addressed,
	type Notifier,
} from '../approvals/notifyApprovers';
export { personOf } from '../approvals/person';
export { addressOf, withToken, type Review } from '../approvals/review';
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
	Titled,
} from '../approvals/view';
export { catchUp, type Writer } from './asker';
export { noteShown, toConfirm } from './confirmation';
export { editText } from './editText';
export { awaitOutcome, pressButton, RECORDED } from './pressButton';
export { takeOutcomes } from './takeOutcomes';
export type { Visit, VisitRequest } from './visit';
export { visitReview } from './visitReview';
export { wakeUpsFor, type WakeUp } from '../approvals/wake';
export { ALWAYS } from '../checks/approval';
export { QUESTIONS } from '../checks/planted';
export { withoutDeclared } from '../text/hideDeclared';
export type { NamedApprovers, ReviewPage, ReviewPlace } from '../state/guardContext';
