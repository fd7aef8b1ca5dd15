import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { collectDecisions, currentAnswers } from '../../core/approvals/collectDecisions';
import type { Answer } from '../../core/model/call';
import type { ApprovalSettings, Requested } from '../../core/steps/requestApprovals';
import type { Guard } from '../../core/state/guardContext';
import { isObject } from '../../core/base/json';
import { admitArrivals, arrivals, type Arrival } from '../shared/admitInput';
import { askApprovers } from '../shared/askApprovers';
import { prepareWait } from '../shared/internals/waitAndRunAgain';
import { notePause } from '../shared/lastPause';
import { openGuard } from '../shared/openGuard';
import { inboxPath, waitingUrl } from '../shared/reviewLinks';
import { REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';

/** What the node keeps across a wait. n8n saves it with the execution. */
interface Parked {
	reviewId: string;
	answers: Requested['answers'];
	/** The input items of each answer. Absent: one each, in order. */
	from?: number[][];
}

function settingsOf(context: IExecuteFunctions, waits: boolean): ApprovalSettings {
	const identityHeader = context.getNodeParameter('options.identityHeader', 0, '') as string;
	const path = String(context.getNodeParameter(waits ? 'options.inboxPath' : 'inboxPath', 0, ''));
	return { waits, identityHeader, inbox: waits && !path.trim() ? '' : inboxPath(path) };
}

/** Not Confirmed brings these along with its held results. They keep the refusal that they have. */
function isRefusedAlready({ json: { refusal, toolCall } }: INodeExecutionData): boolean {
	const bare = isObject(toolCall) && !['seal', 'arguments', 'args'].some((key) => key in toolCall);
	return bare && refusal !== undefined;
}

/** The answers for these input items, or nothing if the execution now waits. */
async function decide(
	context: IExecuteFunctions,
	guard: Guard,
	arrived: Arrival[],
	woken?: Parked,
): Promise<Answer[] | undefined> {
	const waitUntil = context.getNodeParameter('mode', 0) === 'wait' && prepareWait(context);
	let parked = woken;
	if (!waitUntil || !parked) {
		const entries = await admitArrivals(guard, 'approval', arrived);
		const indexes = arrived.map(({ from }) => from[0] ?? 0);
		const settings = settingsOf(context, !!waitUntil);
		const { answers, review } = await askApprovers(context, guard, settings, entries, indexes);
		if (!waitUntil || !review) return await currentAnswers(guard, answers);
		parked = { reviewId: review.id, answers, from: arrived.map(({ from }) => from) };
	}
	const decided = await collectDecisions(guard, parked.reviewId, parked.answers, (token) =>
		waitingUrl(context, token),
	);
	if (Array.isArray(decided)) return decided;
	context.getContext('node').parked = parked;
	await waitUntil(decided);
	return undefined;
}

export async function gate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const items = context.getInputData();
	// Taken before anything can fail, so that it is never mistaken for another branch's.
	const woken: Parked | undefined = context.getContext('node').parked;
	delete context.getContext('node').parked;
	const guard = await openGuard(context);
	const indexes = [...items.keys()].filter((index) => !isRefusedAlready(items[index]));
	const arrived = woken ? [] : arrivals(context, undefined, indexes);
	if (woken) notePause(context);
	const answers = await decide(context, guard, arrived, woken);
	if (!answers) return [[], []];

	const routed = answers.map((answer, i) => {
		const from = woken ? (woken.from?.[i] ?? [indexes[i]]) : arrived[i].from;
		return { ...arrived[i], answer, item: items[from[0]] ?? { json: {} }, from };
	});
	const [refused, approved] = routeAnswers(context, guard, routed, REFUSED_OR_NOT);
	const earlier = items.flatMap((item, index) =>
		isRefusedAlready(item) ? [{ ...item, pairedItem: { item: index } }] : [],
	);
	return [[...earlier, ...refused], approved];
}
