import type { INode } from 'n8n-workflow';
import { compare } from '../../bench/differential/compare';
import { differential } from '../../bench/differential/differential';
import { withOwnExpressions } from '../../bench/differential/expressions';
import { setRig, type Rig } from '../../bench/differential/rig';
import { node, workflow } from '../../harness/n8n/workflow';
import { sharedN8n } from '../support/sharedN8n';

const n8n = sharedN8n();
let rig: Rig;
beforeAll(async () => {
	rig = await setRig(n8n);
});
afterAll(() => rig.stop());

/** The addresses are replaced before anything runs. */
const textTools = () => [
	node('Calculator', 'ai.toolCalculator', 1),
	node('Older Child', 'ai.toolWorkflow', 1.3, { name: 'older_child', description: 'Runs' }),
	node('Older Request', 'ai.toolHttpRequest', 1.1, { url: 'https://service.example/{city}' }),
];
const everyTool = () => [
	...textTools(),
	node('Request', 'httpRequestTool', 4.2, {
		method: 'POST',
		url: "=https://service.example/{{ $fromAI('id') }}",
		sendBody: true,
		bodyParameters: {
			parameters: [
				{ name: 'count', value: "={{ $fromAI('count', 'How many', 'number') }}" },
				{ name: 'by', value: '={{ $json.name }}' },
			],
		},
	}),
	node('24h Stats', 'httpRequestTool', 4.2, {
		url: "=https://service.example/{{ $('Form').item.json.shop }}",
	}),
	node('Pages', 'ai.mcpClientTool', 1),
	node('Mail', 'gmailTool', 2.1, { sendTo: "={{ $fromAI('to') }}", subject: 'Hi', message: 'Hi' }),
];

function sample(host: INode, tools: INode[], above?: INode) {
	const flow = workflow('Sample');
	for (const tool of tools) flow.attach(tool, 'ai_tool', host);
	return above ? flow.attach(host, 'ai_tool', above) : flow;
}

const agent = (version: number, parameters = {}) => node('Agent', 'ai.agent', version, parameters);
const helper = node('Helper', 'ai.agentTool', 2.2, { text: "={{ $fromAI('task') }}" });

test.each([
	['AI Agent 1', sample(agent(1.7), everyTool()), false, 10],
	['a conversational AI Agent 1', sample(agent(1.5), textTools()), false, 2],
	['a ReAct AI Agent 1', sample(agent(1.5, { agent: 'reActAgent' }), textTools()), false, 2],
	['a streaming AI Agent 2', sample(agent(2.2), everyTool()), true, 10],
	['AI Agent 3', sample(agent(3.1), everyTool().slice(3)), false, 7],
	['a sub-agent', sample(helper, everyTool(), agent(2.2)), false, 10],
	['the OpenAI node', sample(node('OpenAI', 'ai.openAi', 1.8), everyTool()), false, 10],
	// There is no earlier node to read, so one tool fails in both runs.
	['MCP Server Trigger', sample(node('MCP', 'ai.mcpTrigger', 1), everyTool()), false, 8],
])('%s does the same, guarded and unguarded', async (_, flow, streams, requests) => {
	expect(await differential(rig, flow, streams)).toMatchObject({
		verdict: 'same',
		notes: [],
		requests,
	});
});

test('a changed result, a lost request and a second one are each a difference', () => {
	const run = (result: string, ...requests: string[]) => ({
		hosts: [{ offered: [], calls: [{ name: 'pay', arguments: {}, round: 0, result }] }],
		requests,
	});
	const verdicts = [
		run('{"result":{"paid":5}}', 'POST'),
		run('{"result":{"paid":"[removed]"}}', 'POST'),
		run('{"refusal":{}}', 'POST'),
		run('{"result":{"paid":5}}'),
		run('{"result":{"paid":5}}', 'POST', 'POST'),
	].map((guarded) => compare(run('[{"paid":5}]', 'POST'), guarded).verdict);
	expect(verdicts).toEqual(['same', 'different', 'different', 'different', 'different']);
});

test("none of a workflow's own expressions is kept", () => {
	const url = "=/{{ own($fromAI('id', 'The ID').trim()) }}/{{ (() => { own() })() }}/{{ own(";
	expect(withOwnExpressions({ url }).url).toBe(
		'=/{{ $fromAI("id", "The ID", "string") }}/{{ 7 }}/{{ 7 }}',
	);
});
