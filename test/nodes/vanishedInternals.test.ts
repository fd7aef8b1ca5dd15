import { useAgentInput } from '../../nodes/internals/agent/agentRequest';
import { modelAnswers, runsOf } from '../../nodes/internals/agent/toolRuns';

/** What Guard Tools reads of its context when AI Agent 3 has n8n run it. */
function context() {
	const [guard, agent] = [{ name: 'Guard' }, { name: 'Agent', type: 'ai.agent' }];
	const action = { id: 'call', input: {}, metadata: {} };
	const waiting = {
		node: agent,
		data: { main: [[{ json: { tenant: 'acme' } }]] },
		metadata: { subNodeExecutionData: { actions: [{ action, nodeName: 'Guard', runIndex: 0 }] } },
	};
	return {
		workflow: {
			nodes: { guard, agent },
			connectionsBySourceNode: { Guard: { ai_tool: [[{ node: 'Agent' }]] } },
		},
		executeData: { node: guard, runIndex: 0, metadata: { preserveSourceOverwrite: true } },
		connectionInputData: [{ json: { tenant: 'from the model' } }],
		runExecutionData: {
			resultData: { runData: {} },
			executionData: { nodeExecutionStack: [waiting] },
		},
		getWorkflowDataProxy() {
			return { $json: this.connectionInputData[0].json };
		},
	};
}

test("without n8n's marks on a tool's run, the model's arguments are still not the input", () => {
	const unmarked = context();
	unmarked.executeData.metadata = {} as never;
	for (const one of [context(), unmarked])
		expect(useAgentInput(one as never)[0].json).toEqual({ tenant: 'acme' });
});

test.each<[string, object, (context: never) => unknown]>([
	['the run', { executeData: undefined }, useAgentInput],
	['the input', { connectionInputData: undefined }, useAgentInput],
	['the host', { cloneWith: () => undefined, parentNode: undefined }, useAgentInput],
	["the agent's request", { runExecutionData: undefined }, useAgentInput],
	["a tool's log", { runExecutionData: undefined }, (one) => runsOf(one, 'Tool')],
	["the model's log", { runExecutionData: { resultData: {} } }, modelAnswers],
])('it refuses if %s cannot be read', (_, gone, read) => {
	expect(() => read(context() as never)).not.toThrow();
	expect(() => read({ ...context(), ...gone } as never)).toThrow(/cannot/);
});
