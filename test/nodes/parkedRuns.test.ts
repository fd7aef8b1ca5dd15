import { checkRetryIsGuarded } from '../../nodes/internals/guardRetry';

const SETTING = 'N8N_WORKER_SUSPEND_EXECUTIONS_ON_SHUTDOWN';
afterEach(() => void delete process.env[SETTING]);

function check(instanceType: string, onError?: string) {
	const pay = {
		name: 'Pay',
		type: 'n8n-nodes-base.httpRequest',
		parameters: { method: 'POST' },
		onError,
	};
	const gate = { name: 'Execute', type: 'n8n-nodes-tool-guard.idempotentExecute' };
	const handlers = { workflowExecuteAfter: [], nodeExecuteAfter: [] };
	const context = {
		getNode: () => gate,
		instanceSettings: { instanceType },
		additionalData: { hooks: { handlers, runHook() {} } },
		workflow: {
			nodes: { gate, pay },
			connectionsBySourceNode: { Execute: { main: [[], [{ node: 'Pay' }]] } },
		},
	};
	return () => checkRetryIsGuarded(context as never);
}

test('a worker that may park a run refuses an action that could fail the execution', () => {
	expect(check('worker')).not.toThrow();
	process.env[SETTING] = 'true';
	expect(check('worker')).toThrow('Retry would repeat its effect');
	expect(check('worker', 'continueErrorOutput')).not.toThrow();
	expect(check('main')).not.toThrow();
});
