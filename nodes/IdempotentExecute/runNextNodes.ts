import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { giveBack, goingOn, ConfigurationError, hidesFailures, type Answer } from '../../core';
import {
	afterRun,
	downstream,
	firstItemOnly,
	retryingEffects,
	RUN_OUTPUT,
	serviceOf,
} from '../../n8n';
import { respondingNode } from '../../n8n/answers';
import {
	checkRetryIsGuarded,
	guardRetry,
	isPartialRun,
	isStepOn,
	queuedState,
	wasSeenAtStart,
	stopsBefore,
	watchNodes,
	workflowGraph,
	type Again,
} from '../internals';
import { throughGate } from '../shared/admitInput';
import { hintAtKeys } from '../shared/hintAtKeys';
import { showHints } from '../shared/hints';
import { openGate } from '../shared/openGate';
import { refuseGoneFieldsAfterRun } from '../shared/refuseGoneFields';
import { routeAnswers } from '../shared/routeAnswers';
import { mayHaveEffect } from '../VerifyResult/mayHaveEffect';
import { claimInput } from './claimInput';

const OUTPUTS: Record<Answer['status'], number> = { refused: 0, passed: RUN_OUTPUT, finished: 2 };

/** The editor shows the calls on Run, but nothing will run them. */
const STOPPED_EARLY = 'The test stopped before the action.';

const ONLY_SHOWN = 'Nothing was sent. This node runs again when you execute the action.';

function mayHaveBeenSent(answer: Answer): boolean {
	if (answer.status !== 'refused') return answer.status === 'finished';
	return ['in_progress', 'outcome_unknown'].includes(answer.refusal.code);
}

/** Throws before anything is claimed, so that the calls can be sent again once it is mended. */
function checkWiring(context: IExecuteFunctions): void {
	const graph = workflowGraph(context);
	const { name } = context.getNode();
	const [retrying] = retryingEffects(graph, name);
	if (retrying) {
		throw new ConfigurationError(
			`"${retrying.name}" has Retry On Fail turned on, so it could repeat the effect`,
			"Turn it off in that node's Settings, and send its errors to Verify Result. A call that certainly failed can then be sent again.",
		);
	}
	const hiding = afterRun(graph, name).find(
		(node) => mayHaveEffect(node) && hidesFailures(respondingNode(node)),
	);
	if (hiding) {
		throw new ConfigurationError(
			`"${hiding.name}" has Never Error turned on, so a failure would look like a success`,
			"Under that node's Options > Response, turn on Include Response Headers and Status.",
		);
	}
	const [dropping] = context.getInputData().length > 1 ? firstItemOnly(graph, name) : [];
	if (dropping) {
		throw new ConfigurationError(
			`"${dropping.name}" has Execute Once turned on, so it would drop every call but the first`,
			"Turn it off in that node's Settings. This node already runs each call only once.",
		);
	}
}

export async function runNextNodes(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openGate(context);
	checkWiring(context);
	refuseGoneFieldsAfterRun(context);
	checkRetryIsGuarded(context);
	const next = afterRun(workflowGraph(context), context.getNode().name);
	const effects = next.filter(mayHaveEffect);
	const routed = await throughGate(
		guard,
		...(await claimInput(context, effects.map(serviceOf), queuedState<Again>(context)?.only)),
		'execute',
	);
	const running = routed.filter(({ answer }) => answer.status === 'passed');
	// With no plain effect, whatever follows may be one.
	const from = { node: context.getNode().name, output: RUN_OUTPUT };
	const acting =
		effects.length > 0 ? effects : downstream(workflowGraph(context), from, () => false);
	const isPreview = isPartialRun(context) && acting.every(({ name }) => stopsBefore(context, name));
	// Otherwise Execute Step on the action would send calls whose keys are free again.
	if (isPreview && running.length > 0 && wasSeenAtStart(context)) {
		await giveBack(guard, goingOn(running.map(({ answer }) => answer)), STOPPED_EARLY);
		showHints(context, 'info', () => [ONLY_SHOWN]);
	}
	// The editor would show the action's panel empty, with no word why.
	const isStepped = acting.some(({ name }) => isStepOn(context, name));
	if (isStepped && running.length === 0 && routed.some(({ answer }) => mayHaveBeenSent(answer))) {
		throw new ConfigurationError(
			'This call has been sent already, and is not sent twice',
			'To try again, change a value of the call, and run the workflow from its start.',
		);
	}
	watchNodes(
		context,
		next.map(({ name }) => name),
	);
	guardRetry(
		context,
		running.map(({ from }) => from),
	);
	hintAtKeys(
		context,
		routed.map(({ answer }) => answer),
	);
	return await routeAnswers(context, guard, routed, {
		count: 3,
		of: ({ status }) => OUTPUTS[status],
	});
}
