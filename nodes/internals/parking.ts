import type { IExecuteData, IExecuteFunctions } from 'n8n-workflow';
import { keepState, queuedState, runAgainLater } from './runAgainLater';
import { queueOf } from './runData';
import { prepareWait } from './waitAndRunAgain';

// The one way in which a node waits for a person. Its state travels with its run in n8n's queue, and
// the node runs again with it whenever the execution wakes.

/** When a parked run is next due, and after which wake it last looked at its requests. */
interface Turn {
	until: string;
	wake: number;
}

const turnOf = ({ metadata }: IExecuteData): Turn | undefined =>
	(metadata as { toolGuardTurn?: Turn } | undefined)?.toolGuardTurn;

/** What this run was parked with. An execution that an earlier release parked has it on the node. */
export function parkedState<State>(context: IExecuteFunctions): State | undefined {
	const memory = context.getContext('node');
	const state = queuedState<State>(context) ?? memory.parked;
	delete memory.parked;
	return state;
}

/** This node's other runs that may go before this one. An agent needs all its tools' answers first. */
function siblingsOf(context: IExecuteFunctions): IExecuteData[] {
	const queue = queueOf(context);
	const agent = queue.findIndex(({ metadata }) => metadata?.nodeWasResumed);
	const { name } = context.getNode();
	return queue.slice(0, agent < 0 ? undefined : agent).filter(({ node }) => node.name === name);
}

export type Park = (state: object, until: string, hasOutput?: boolean) => Promise<void>;

/**
 * Throws at once if the execution cannot wait. Before it does wait, what the node gives leaves, since
 * n8n would drop that, and the node's other runs have their turn, so that none is held up by this one.
 */
export function prepareParking(context: IExecuteFunctions, beforeWait?: () => Promise<void>): Park {
	const waitUntil = prepareWait(context);
	return async (state, until, hasOutput = false) => {
		if (hasOutput) return runAgainLater(context, state);
		const flow = context.getContext('flow');
		const wake: number = flow.toolGuardWakes ?? 0;
		keepState(context, state);
		const run = context.getExecuteData();
		run.metadata = Object.assign({}, run.metadata, { toolGuardTurn: { until, wake } });

		const [queue, siblings] = [queueOf(context), siblingsOf(context)];
		const due = siblings.findLast((sibling) => turnOf(sibling)?.wake !== wake);
		if (due) return void queue.splice(queue.indexOf(due) + 1, 0, { ...run, node: { ...run.node } });
		flow.toolGuardWakes = wake + 1;
		await beforeWait?.();
		const times = [run, ...siblings].map((one) => Date.parse(turnOf(one)!.until));
		await waitUntil(new Date(Math.min(...times)));
	};
}
