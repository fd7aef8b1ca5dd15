import type { IBinaryKeyData, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import {
	AnswerReader,
	ConfigurationError,
	visibleCall,
	type Answer,
	type Exchange,
	type RunningHost,
	type JsonObject,
	type Ran,
} from '../../core';
import { respondingNode } from '../../n8n/answers';
import { watchRequests } from '../internals';
import { throughGate } from '../shared/admitInput';
import { newFiles, withFiles } from '../shared/files';
import { hintAtKeys } from '../shared/hintAtKeys';
import { showHints } from '../shared/hints';
import { keepEnded } from '../shared/keepEnded';
import { openGate } from '../shared/openGate';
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
import { claimInput } from './claimInput';

function classifier(
	tried: Attempt,
	given: INodeExecutionData,
	exchanges: Exchange[],
): Ran['classify'] {
	if (tried.ended === 'finished') {
		const results = tried.items.map((item) => ownFields(item, given.json));
		return (expected) =>
			new AnswerReader(expected, { node: respondingNode(), exchanges }).items(results);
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

function report(context: IExecuteFunctions, tried: Attempt): void {
	if (tried.ended === 'failed')
		showHints(context, 'warning', () => [`The sub-workflow failed: ${tried.detail}`]);
	if (tried.ended !== 'notStarted') return;
	throw new ConfigurationError(
		`The sub-workflow cannot be started: ${tried.detail}`,
		'Choose a workflow that exists, publish it, and let this one call it in its Settings. Nothing has run, so the call can be sent again.',
	);
}

function outputFor(answer: Answer): number {
	if (answer.status !== 'refused') return 2;
	return answer.ran ? 1 : 0;
}

export async function runSubWorkflow(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const workflow = requiredWorkflow(context, 'workflow', 'Workflow');
	const guard = await openGate(context);
	const [claiming, arrived] = await claimInput(context, [`workflow ${workflow}`]);
	let tried: Attempt;
	let files: IBinaryKeyData | undefined;
	const host: RunningHost = {
		...claiming,
		rollBack: rollBackWith(context),
		async run({ call, index }) {
			const { json, binary } = arrived[index].item;
			// A copy each time, since a node may change its input in place.
			const item = (): INodeExecutionData => ({
				json: { ...otherFields(json), toolCall: structuredClone(visibleCall(call)) },
				binary,
			});
			const watch = { exchanges: [], keepsBodies: false };
			tried = await watchRequests(watch, () => attempt(context, workflow, item()));
			const after = tried.ended === 'notStarted' ? undefined : await stateAfter(context, item());
			files = tried.ended === 'finished' ? newFiles(tried.items, binary) : undefined;
			const hasFile = files !== undefined;
			return { classify: classifier(tried, item(), watch.exchanges), after, hasFile };
		},
		recorded({ status }, index) {
			if (status === 'finished') arrived[index].item = withFiles(arrived[index].item, files);
			report(context, tried);
		},
	};
	const routed = await keepEnded(context, (ended, noting) =>
		throughGate(guard, noting(host), arrived, 'execute', 'verify', ended),
	);
	hintAtKeys(
		context,
		routed.map(({ answer }) => answer),
	);
	return await routeAnswers(context, guard, routed, { count: 3, of: outputFor });
}
