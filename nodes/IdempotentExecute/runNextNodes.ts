import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, hidesFailures, type Answer } from '../../core';
import {
	afterRun,
	firstItemOnly,
	retryingEffects,
	RUN_OUTPUT,
	serviceOf,
} from '../../core/workflow';
import { throughGate } from '../shared/admitInput';
import { hintAtKeys } from '../shared/hintAtKeys';
import { workflowGraph } from '../shared/internals/workflowGraph';
import { openGuard } from '../shared/openGuard';
import { routeAnswers } from '../shared/routeAnswers';
import { mayHaveEffect } from '../VerifyResult/mayHaveEffect';
import { claimInput } from './claimInput';

const OUTPUTS: Record<Answer['status'], number> = { refused: 0, passed: RUN_OUTPUT, finished: 2 };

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
	const hiding = afterRun(graph, name).find((node) => mayHaveEffect(node) && hidesFailures(node));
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
	checkWiring(context);
	const guard = await openGuard(context);
	const effects = afterRun(workflowGraph(context), context.getNode().name).filter(mayHaveEffect);
	const routed = await throughGate(
		guard,
		...claimInput(context, effects.map(serviceOf)),
		'execute',
	);
	hintAtKeys(
		context,
		routed.map(({ answer }) => answer),
	);
	return routeAnswers(context, guard, routed, { count: 3, of: ({ status }) => OUTPUTS[status] });
}
