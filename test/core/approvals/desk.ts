import { collectDecisions } from '../../../core/approvals/collectDecisions';
import { notifyApprovers } from '../../../core/approvals/notifyApprovers';
import type { Answer, Call } from '../../../core/model/call';
import type { VisitRequest } from '../../../core/review/visit';
import { requestApprovals, type ApprovalSettings } from '../../../core/steps/requestApprovals';
import { editField, reasonField, verdictField } from '../../../pages/fields';
import { serveReview } from '../../../pages/serveReview';
import type { Proposed } from '../steps/execution';
import { said, type Rig } from '../steps/rig';

export const FACTS = { order: { left: 1000, seenAt: 1 } };

/** One refund tool that asks above 500. */
export const registryWith = (approval = {}, tool = {}, others = {}) => ({
	tools: {
		refund: {
			input: {
				type: 'object',
				required: ['amount'],
				properties: {
					amount: { type: 'number', exclusiveMinimum: 0, multipleOf: 0.01 },
					note: { type: 'string' },
					items: { type: 'array', items: { properties: { count: { type: 'integer' } } } },
				},
			},
			rules: [
				{ id: 'balance', require: 'args.amount <= facts.order.left' },
				{ id: 'large', askWhen: 'args.amount > 500' },
			],
			approval: { expires: '1h', editable: ['amount', 'items.*.count'], ...approval },
			once: { key: 'caller.request' },
			...tool,
		},
		...others,
	},
});

export const refundOf = (amount: number, request = 'r1', more = {}) => ({
	args: { amount, ...more },
	caller: { request },
	facts: FACTS,
});

interface Filled {
	reason?: string;
	edits?: Record<string, string>;
	revision?: number;
}

export function form(
	id: string,
	verdict: string,
	{ reason = '', edits = {}, revision = 0 }: Filled = {},
) {
	const edited = Object.entries(edits).map(([path, text]) => [editField(id, path), text]);
	return {
		...Object.fromEntries(edited),
		[reasonField(id)]: reason,
		[verdictField(id, revision)]: verdict,
	};
}

type Settings = Partial<ApprovalSettings> & { approvers?: string[]; chosenBy?: 'amounts' };

/** Takes calls to Approval Gate, and gives the means to visit their pages as an approver does. */
export async function submit(rig: Rig, proposed: Proposed[], settings: Settings = {}) {
	const { approvers = ['boss'], inbox = '', identityHeader = '', waits, ...more } = settings;
	const execution = rig.execution();
	const { guard } = execution;
	const checked = await execution.check(await execution.validate(proposed), { facts: FACTS });
	const { answers, review } = await requestApprovals(
		guard,
		{ inbox, identityHeader, waits, ...more },
		checked.map(({ call }) => ({ call: call as Call, approvers, chosenBy: more.chosenBy })),
	);
	const tokens = new Map<string, string>();
	if (review) {
		await notifyApprovers(guard, review, {
			urlFor: (token) => token,
			async send(message) {
				tokens.set(message.approver, message.url);
				rig.notifications.push(message);
			},
		});
	}
	const ids = review?.approvalIds ?? [];
	const visit = (who: string, request: Partial<VisitRequest> = {}) =>
		serveReview(guard, {
			method: 'GET',
			headers: {},
			body: {},
			inbox,
			...request,
			query: { review: tokens.get(who), ...request.query },
		});
	const post = (who: string, body: object, headers = {}) =>
		visit(who, { method: 'POST', body, headers });
	const waitingUrl = (token) => `https://n8n.test/wait?review=${token}`;
	async function collect() {
		const collected = await collectDecisions(guard, review!.id, answers, waitingUrl);
		return collected.until ?? (collected.answers as Answer[]);
	}
	return {
		ids,
		answers,
		review,
		tokens,
		visit,
		post,
		collect,
		answer: (who: string, verdict = 'approve', filled?: Filled) =>
			post(who, form(ids[0], verdict, filled)),
		state: async () => (await rig.approval(ids[0])).state,
		/** What becomes of each call when the execution wakes, or `waiting`. */
		async wake(facts = FACTS) {
			const decided = await collect();
			return decided instanceof Date
				? 'waiting'
				: (await execution.run(decided, { facts })).map(said);
		},
	};
}

export const paid = ({ effects }: Rig) => effects.map(({ args }) => args.amount);
