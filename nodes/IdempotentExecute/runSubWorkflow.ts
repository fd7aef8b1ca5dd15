import type { IBinaryKeyData, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { visibleCall } from '../../core/state/itemFields';
import type { Answer, Call } from '../../core/model/call';
import { ConfigurationError } from '../../core/base/errors';
import { verifyResults, type Ran } from '../../core/steps/verifyResults';
import type { Guard } from '../../core/state/guardContext';
import type { JsonObject } from '../../core/base/json';
import { AnswerReader } from '../../core/results/classify';
import type { Exchange } from '../../core/results/types';
import { throughGate } from '../shared/admitInput';
import { hintAtKeys } from '../shared/hintAtKeys';
import { showHints } from '../shared/hints';
import { watchRequests } from '../shared/internals/httpExchanges';
import { openGuard } from '../shared/openGuard';
import { otherFields, routeAnswers } from '../shared/routeAnswers';
import {
	outputOf,
	requiredWorkflow,
	rollBackWith,
	runWorkflow,
	selectedWorkflow,
} from '../shared/runWorkflow';
import { ownFields } from '../VerifyResult/ownFields';
import { attempt, type Attempt } from './attempt';
import { arrivalsToRun, claimer } from './claimInput';

function classifier(
	tried: Attempt,
	given: INodeExecutionData,
	exchanges: Exchange[],
): Ran['classify'] {
	if (tried.ended === 'finished') {
		const results = tried.items.map((item) => ownFields(item, given.json));
		return (expected) => new AnswerReader(expected, { exchanges }).items(results);
	}
	// The node that failed need not be the first that had an effect, whatever its error says.
	const kind = tried.ended === 'failed' ? 'ambiguous' : 'transient';
	return () => ({ kind, detail: `The sub-workflow failed: ${tried.detail}` });
}

async function stateAfter(
	context: IExecuteFunctions,
	item: INodeExecutionData,
): Promise<JsonObject | undefined> {
	const workflow = selectedWorkflow(context, 'options.stateWorkflow');
	if (!workflow) return undefined;
	// The claim must close even if the lookup fails. The effect is then reported as inconclusive.
	const run = await runWorkflow(context, workflow, item).catch(() => undefined);
	return run && !run.waitTill ? (outputOf(run)[0] as JsonObject | undefined) : undefined;
}

/** Gives the answer, and the binary data of a result that passed its checks. */
async function runAndVerify(
	context: IExecuteFunctions,
	guard: Guard,
	workflow: string,
	call: Call,
	{ json, binary }: INodeExecutionData,
): Promise<{ answer: Answer; binary?: IBinaryKeyData }> {
	// A copy each time, since a node may change its input in place.
	const item = (): INodeExecutionData => ({
		json: { ...otherFields(json), toolCall: structuredClone(visibleCall(call)) },
		binary,
	});
	const watch = { exchanges: [], keepsBodies: false };
	const tried = await watchRequests(watch, () => attempt(context, workflow, item()));
	const after = tried.ended === 'notStarted' ? undefined : await stateAfter(context, item());
	const hasFile =
		tried.ended === 'finished' && Object.keys(tried.items[0]?.binary ?? {}).length > 0;
	const ran = { call, classify: classifier(tried, item(), watch.exchanges), after, hasFile };
	const [answer] = await verifyResults(guard, [ran], rollBackWith(context));
	if (tried.ended === 'finished') {
		return answer.status === 'finished' ? { answer, binary: tried.items[0]?.binary } : { answer };
	}
	if (tried.ended === 'notStarted') {
		throw new ConfigurationError(
			`The sub-workflow cannot be started: ${tried.detail}`,
			'Choose a workflow that exists, publish it, and let this one call it in its Settings. Nothing has run, so the call can be sent again.',
		);
	}
	showHints(context, 'warning', () => [`The sub-workflow failed: ${tried.detail}`]);
	return { answer };
}

function outputFor(answer: Answer): number {
	if (answer.status !== 'refused') return 2;
	return answer.ran ? 1 : 0;
}

export async function runSubWorkflow(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const workflow = requiredWorkflow(context, 'workflow', 'Workflow');
	const guard = await openGuard(context);
	const claim = claimer(context, guard, [`workflow ${workflow}`]);
	const items = [...context.getInputData()];
	const routed = await throughGate(guard, 'execute', arrivalsToRun(context), async (admitted) => {
		const finished: Answer[] = [];
		// Each is claimed just before it runs, so that no lease runs out in the queue.
		for (const entry of admitted) {
			const [answer] = await claim([entry]);
			if (answer.status !== 'passed') {
				finished.push(answer);
				continue;
			}
			const item = items[entry.index];
			const done = await runAndVerify(context, guard, workflow, answer.call, item);
			if (done.binary) items[entry.index] = { ...item, binary: { ...item.binary, ...done.binary } };
			finished.push(done.answer);
		}
		return finished;
	});
	hintAtKeys(
		context,
		routed.map(({ answer }) => answer),
	);
	const withFiles = routed.map((one) => ({ ...one, item: items[one.from[0]] ?? one.item }));
	return routeAnswers(context, guard, withFiles, { count: 3, of: outputFor });
}
