import { AsyncLocalStorage } from 'node:async_hooks';
import type { IRun, ITaskData } from 'n8n-workflow';
import { noteChange, unlessChanged } from './changes';
import { unwatched } from './httpExchanges';
import { runData } from './runData';

type AtEnd = (run: IRun) => void;

/** n8n's private lifecycle hooks of one execution. */
interface Hooks {
	mode: string;
	handlers: {
		workflowExecuteAfter: AtEnd[];
		nodeExecuteAfter: Array<(node: string, task: ITaskData) => unknown>;
	};
	runHook(name: string, parameters: unknown[]): Promise<void>;
}

/** Undefined if n8n no longer has them in this form. */
export function hooksOf(context: object): Hooks | undefined {
	const { hooks } =
		(context as { additionalData?: { hooks?: Partial<Hooks> } }).additionalData ?? {};
	const { workflowExecuteAfter, nodeExecuteAfter } = hooks?.handlers ?? {};
	if (Array.isArray(workflowExecuteAfter) && Array.isArray(nodeExecuteAfter) && hooks?.runHook)
		return hooks as Hooks;
	// MCP Server Trigger answers a call outside any execution, where there never are any.
	return runData(context)?.executionData ? noteChange('hooks') : undefined;
}

const atChildEnd = new AsyncLocalStorage<AtEnd | undefined>();
const wrapped = new WeakSet<object>();

function wrap(shared: Hooks): void {
	const { runHook } = shared;
	shared.runHook = function (this: Hooks, ...given): Promise<void> {
		const [name, parameters] = given;
		const beforeSave = atChildEnd.getStore();
		const run = (): Promise<void> => runHook.apply(this, given);
		if (!beforeSave || name !== 'workflowExecuteAfter') return run();
		if (this.mode === 'integrated') unlessChanged('hooks', () => beforeSave(parameters[0] as IRun));
		// These hooks start the error workflow, which is no part of the call.
		return atChildEnd.run(undefined, () => unwatched(run));
	};
	wrapped.add(shared);
}

/**
 * Calls `beforeSave` as each sub-workflow that `work` starts ends. n8n hands out no hooks of a
 * sub-workflow, so the method that they share is wrapped. Outside `work` it does as before.
 */
export function watchSubWorkflows<Result>(
	hooks: Hooks,
	beforeSave: AtEnd,
	work: () => Result,
): Result {
	const shared: Hooks = Object.getPrototypeOf(hooks);
	// Were the hooks a plain object, this would be what every object in n8n inherits from.
	if (!Object.hasOwn(shared, 'runHook')) noteChange('hooks');
	else if (!wrapped.has(shared)) unlessChanged('hooks', () => wrap(shared));
	return atChildEnd.run(beforeSave, work);
}
