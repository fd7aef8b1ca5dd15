import { AsyncLocalStorage } from 'node:async_hooks';
import type { IRun, ITaskData } from 'n8n-workflow';

type AtEnd = (run: IRun) => void;

/** n8n's private lifecycle hooks of one execution. */
interface Hooks {
	mode: string;
	handlers: {
		workflowExecuteAfter: AtEnd[];
		nodeExecuteAfter: Array<(node: string, task: ITaskData) => void>;
	};
	runHook(name: string, parameters: unknown[]): Promise<void>;
}

/** Undefined if n8n no longer has them in this form. */
export function hooksOf(context: object): Hooks | undefined {
	const { hooks } =
		(context as { additionalData?: { hooks?: Partial<Hooks> } }).additionalData ?? {};
	const { workflowExecuteAfter, nodeExecuteAfter } = hooks?.handlers ?? {};
	return workflowExecuteAfter && nodeExecuteAfter && hooks?.runHook ? (hooks as Hooks) : undefined;
}

const atChildEnd = new AsyncLocalStorage<AtEnd>();
const wrapped = new WeakSet<object>();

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
	if (!wrapped.has(shared)) {
		wrapped.add(shared);
		const { runHook } = shared;
		shared.runHook = function (this: Hooks, name, parameters): Promise<void> {
			if (name === 'workflowExecuteAfter' && this.mode === 'integrated')
				atChildEnd.getStore()?.(parameters[0] as IRun);
			return runHook.call(this, name, parameters);
		};
	}
	return atChildEnd.run(beforeSave, work);
}
