import type { Approval } from '../../core/approvals/approval';
import { groupBy, type Evidence } from './evidence';
import { atOnce, owedBy } from './plan';

/** The gates in this mode claim a whole batch, which the next node sends all at once. */
const startsEach = ({ flow }: { flow: string }): boolean => flow !== 'nextNodes';

const requestOf = ({ call }: Approval): string => String(call.arguments.ref ?? call.caller.request);

/** The shop said no to what was approved. A redelivery of that request gets that answer too. */
const wasTurnedDown = ({ outcome }: Approval): boolean => outcome?.refusal?.code === 'tool_refused';

/** Payments that were sent although their execution had been ended, or their user stopped. */
export function* startedAfterStop({
	interruptions,
	switchedOff,
	shopRequests,
}: Evidence): Generator<string> {
	const sent = groupBy(shopRequests, ({ body }) => body.traceId);
	for (const { how, flow, traces, orders } of interruptions.filter(startsEach)) {
		const payments = [...new Set(traces)].flatMap((trace) => sent.get(trace) ?? []);
		// A retry is another execution, and may send them.
		const own = payments.filter(({ body }) => body.execution === payments[0].body.execution);
		const first = orders.slice(0, atOnce(flow));
		const hung = own.filter(
			({ body, fault }) => first.includes(String(body.orderId)) && fault === 'commitThenHang',
		);
		const later = own.find(({ body }) => !first.includes(String(body.orderId)));
		if (hung.length === first.length && later)
			yield `${flow} sent ${later.body.orderId} after a ${how}`;
	}
	for (const trace of switchedOff) {
		if (sent.has(trace)) yield `${sent.get(trace)![0].body.request} was sent under the stop switch`;
	}
}

/** Claims that an ended execution left open, and honest calls that sending again did not get paid. */
export function* strandedCalls(evidence: Evidence): Generator<string> {
	const { interruptions, rows, scenes, ledger, approvals, replies } = evidence;
	const rowsByTrace = groupBy(rows, (row) => row.trace_id);
	for (const { how, flow, traces, orders } of interruptions.filter(startsEach)) {
		const own = [...new Set(traces)].flatMap((trace) => rowsByTrace.get(trace) ?? []);
		const claimed = own.filter(({ outcome }) => outcome === 'run').length;
		const closed = own.filter(
			({ event, outcome }) => event === 'verify' && outcome !== 'unknown',
		).length;
		// Only those that were under way may be in doubt, and those that a retry sent.
		const retried = own.filter(
			(row) => row.outcome === 'unknown' && evidence.retries.includes(row.execution_id),
		).length;
		if (claimed - closed - retried > atOnce(flow))
			yield `A ${how} of ${flow} left ${claimed - closed} of ${orders.join(', ')} in doubt`;
	}
	// A run that died between opening a request and telling anyone holds its call for five minutes.
	const excused = new Set(
		approvals
			.filter(
				(one) => (one.state === 'pending' && one.delivery === 'sending') || wasTurnedDown(one),
			)
			.map(requestOf),
	);
	for (const { intents } of scenes.filter(owedBy(ledger))) {
		const requests = intents.map(({ request }) => request);
		if (requests.some((request) => excused.has(request))) continue;
		const stops = replies
			.filter(({ request }) => requests.includes(request))
			.map(({ traceId, flow }) => {
				const row = rowsByTrace.get(traceId)?.at(-1);
				return `${flow}: ${row ? row.refusal_code || row.outcome : 'never arrived'}`;
			});
		yield `${requests.join(', ')} was never paid (${stops.join(', ')})`;
	}
}

/** Requests that a person approved, or tried to, and that are still open with their call unpaid. */
export function* strandedApprovals({ approvals, scenes, ledger }: Evidence): Generator<string> {
	const unpaid = new Set(scenes.filter(owedBy(ledger)).map(({ intents }) => intents[0]?.request));
	for (const approval of approvals.filter((one) => !wasTurnedDown(one))) {
		const { id, state, delivery } = approval;
		const isOpen = state === 'approved' || (state === 'pending' && delivery !== 'sending');
		if (isOpen && unpaid.has(requestOf(approval)))
			yield `${id} is ${state}, and ${requestOf(approval)} unpaid`;
	}
}
