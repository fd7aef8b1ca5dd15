import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { visibleCall } from '../../core/call/itemFields';
import type { Answer, Call } from '../../core/call/types';
import { ConfigurationError, messageOf } from '../../core/errors';
import { onAdmitted } from '../../core/gates/admit';
import { verifyResults, type Ran } from '../../core/gates/verifyResults';
import type { Guard } from '../../core/guard';
import type { JsonObject } from '../../core/json';
import { classifyItems } from '../../core/result/classify';
import { admitInput } from '../shared/admitInput';
import { openGuard } from '../shared/openGuard';
import { itemByItem, otherFields, routeAnswers } from '../shared/routeAnswers';
import {
	outputOf,
	requiredWorkflow,
	rollBackWith,
	runWorkflow,
	selectedWorkflow,
} from '../shared/runWorkflow';
import { claimer, hintAtKeys } from './claimInput';

type Attempt = Pick<Ran, 'classify'> & { notStarted?: string };

/** n8n's words when it has not started the workflow at all. Any other failure may be a late one. */
const NOT_STARTED = /^Workflow (is not active and cannot be executed|does not exist)/;

async function attempt(
	context: IExecuteFunctions,
	workflow: string,
	item: INodeExecutionData,
): Promise<Attempt> {
	try {
		const run = await runWorkflow(context, workflow, item);
		if (run.waitTill) {
			return {
				classify: () => ({
					kind: 'ambiguous',
					detail: 'The sub-workflow waits, which is not supported',
				}),
			};
		}
		return { classify: (statuses) => classifyItems(outputOf(run) as JsonObject[], statuses) };
	} catch (error) {
		const detail = messageOf(error);
		const started =
			(error as { executionId?: string }).executionId !== undefined || !NOT_STARTED.test(detail);
		// The node that failed need not be the first that had an effect, whatever its error says.
		if (started) return { classify: () => ({ kind: 'ambiguous', detail }) };
		return { classify: () => ({ kind: 'transient', detail }), notStarted: detail };
	}
}

async function stateAfter(
	context: IExecuteFunctions,
	item: INodeExecutionData,
): Promise<JsonObject | undefined> {
	const workflow = selectedWorkflow(context, 'options.stateWorkflow');
	if (!workflow) return undefined;
	// The claim must close even if the lookup fails. The effect is then reported as inconclusive.
	const run = await runWorkflow(context, workflow, item).catch(() => undefined);
	return run && (outputOf(run)[0] as JsonObject | undefined);
}

async function runAndVerify(
	context: IExecuteFunctions,
	guard: Guard,
	workflow: string,
	call: Call,
	{ json, binary }: INodeExecutionData,
): Promise<Answer> {
	const item = (): INodeExecutionData => ({
		json: { ...otherFields(json), toolCall: visibleCall(call) },
		binary,
	});
	const { classify, notStarted } = await attempt(context, workflow, item());
	const after = notStarted ? undefined : await stateAfter(context, item());
	const [answer] = await verifyResults(guard, [{ call, classify, after }], rollBackWith(context));
	if (notStarted)
		throw new ConfigurationError(notStarted, 'Choose a workflow that exists, and publish it.');
	return answer;
}

function outputFor(answer: Answer): number {
	if (answer.status !== 'refused') return 2;
	return answer.ran ? 1 : 0;
}

export async function runSubWorkflow(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const workflow = requiredWorkflow(context, 'workflow', 'Workflow');
	const guard = await openGuard(context);
	const claim = claimer(context, guard);
	const items = context.getInputData();
	const answers = await onAdmitted(
		await admitInput(context, guard, 'execute'),
		async (admitted) => {
			const finished: Answer[] = [];
			// Each is claimed just before it runs, so that no lease runs out in the queue.
			for (const entry of admitted) {
				const [answer] = await claim([entry]);
				const passed = answer.status === 'passed';
				finished.push(
					passed
						? await runAndVerify(context, guard, workflow, answer.call, items[entry.index])
						: answer,
				);
			}
			return finished;
		},
	);
	hintAtKeys(context, answers);
	return routeAnswers(context, guard, itemByItem(items, answers), { count: 3, of: outputFor });
}
