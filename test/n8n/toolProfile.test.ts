import { calledBy, node, workflow } from '../../harness/n8n/workflow';
import { setStage, type Stage } from '../../harness/stage';
import { startMcpServer, type McpStandIn } from '../../harness/standIns/mcpServer';
import { sharedN8n } from '../support/sharedN8n';
import { call, codes, publishGuarded, runInEditor } from './guardedAgent';

const n8n = sharedN8n();
let stage: Stage, server: McpStandIn;
beforeAll(async () => {
	const inputSchema = { type: 'object' as const, properties: { customer: { type: 'string' } } };
	[stage, server] = await Promise.all([
		setStage(n8n),
		startMcpServer([
			{ name: 'create_invoices', inputSchema },
			{ name: 'invoices', inputSchema, annotations: { readOnlyHint: true } },
		]),
	]);
});
afterAll(() => Promise.all([stage.stop(), server.stop()]));

const mcp = () =>
	node('Books', 'ai.mcpClientTool', 1.2, {
		endpointUrl: server.url,
		serverTransport: 'httpStreamable',
	});

async function answering(name: string, answer: object) {
	const says = node('Say', 'set', 3.4, { mode: 'raw', jsonOutput: JSON.stringify(answer) });
	const { id } = await n8n.publish(workflow(name).chain(calledBy(), says));
	const workflowId = { __rl: true, mode: 'id', value: id };
	return node(name, 'ai.toolWorkflow', 2.2, { description: name, workflowId });
}

test('a run from the editor says what each tool is taken to be, and why', async () => {
	const login = { email: 'a@example.com', password: 'sample', domain: 'http://127.0.0.1:1' };
	const credentials = [await n8n.createCredential('jiraSoftwareServerApi', login)];
	const changelog = { jiraVersion: 'server', operation: 'changelog', issueKey: 'A-1' };
	const tools = [
		node('History', 'jiraTool', 1, changelog, { credentials }),
		node('Text', 'httpRequestTool', 4.3, { url: 'http://127.0.0.1:1/sendsms' }),
		node('Calculator', 'ai.toolCalculator', 1),
		await answering('Get a refund', {}),
		mcp(),
	];
	const { execution } = await runInEditor(stage, { tools, guard: { runOnceTools: 'Text' } }, [
		[call('Calculator', { input: '1+1' })],
	]);
	const hints = execution.data.resultData.runData.Guard[0].hints!;
	const lines = hints.find(({ message }) => message.includes('each tool'))!.message.split('<br>');
	expect(lines.slice(1).sort()).toEqual(
		[
			'Books_create_invoices is taken to write, because its server does not say that it only reads.',
			'Books_invoices reads, because its server says so.',
			'Calculator reads, because it only works things out.',
			'Get_a_refund is taken to write, because a workflow can do anything.',
			'History reads, because its operation is "Get an issue changelog".',
			'Text writes, because its address says "sendsms". Its destination is any argument that is an address, link, phone number or IBAN. Runs once for each request.',
		].map((line) => expect.stringContaining(line)),
	);
});

test("a tool that may write is not run twice in one answer, and a lookup's answer stays whole", async () => {
	const job = { job: 7, status: 'failed', errors: ['The disk is full'] };
	const missing = { error: 'not found', details: 'Orders are kept for 90 days' };
	const agent = await publishGuarded(stage, 'Agent 3', {
		tools: [mcp(), await answering('job', job), await answering('order', missing)],
	});
	const twice = (name: string) => [1, 2].map(() => call(name, { customer: 'Ann' }));
	await agent.send([twice('Books_create_invoices'), twice('Books_invoices')]);
	expect(server.calls.map(({ name }) => name)).toEqual(['create_invoices', 'invoices', 'invoices']);

	const answers = await agent.send(
		['job', 'job', 'order', 'order'].map((name, i) => [call(name, { input: `${i}` })]),
	);
	expect(codes(answers)).toEqual(['ran', 'ran', 'tool_refused', 'tool_refused']);
	expect(answers[0].result).toEqual(job);
	expect(answers[2].refusal.message).toContain(JSON.stringify(missing));
});
