// What code outside core/ may use.
export type { Approval } from '../approvals/approval';
export { currentAnswers } from '../approvals/collectDecisions';
export { notifyApprovers } from '../approvals/notifyApprovers';
export { withToken } from '../approvals/review';
export type {
	ApprovalState,
	Choice,
	InboxView,
	Notification,
	RequestView,
	ReviewAnswer,
	ReviewView,
} from '../approvals/view';
export { editText } from './editText';
export { visitReview, type Visit, type VisitRequest } from './visitReview';
