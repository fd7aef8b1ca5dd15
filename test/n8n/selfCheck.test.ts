import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startN8n, type N8n } from '../../harness/n8n/startN8n';
import { linkIn, decide } from '../../harness/reviewForm';
import { setStage, TEMPLATE_FOLDER } from '../../harness/stage';
import { waitFor } from '../../harness/waitFor';
import { launchBrowser } from '../support/browser';
import { Editor } from '../support/editor';

const json = readFileSync(join(TEMPLATE_FOLDER, 'self-check.json'), 'utf8');
const ENDED = ['success', 'error'] as const;

let n8n: N8n;
beforeAll(async () => {
	const preload = join(__dirname, '..', 'support', 'changedN8n.cjs');
	n8n = await startN8n({ env: { NODE_OPTIONS: `--require "${preload}"` } });
});
afterAll(() => n8n.stop());

const timesLogged = (words: string) =>
	readFileSync(n8n.logFile, 'utf8')
		.split('\n')
		.filter((line) => line.endsWith('Update n8n-nodes-tool-guard.') && line.includes(words)).length;

test('it passes by one click, and again by a second', async () => {
	const browser = await launchBrowser();
	try {
		const editor = await Editor.open(browser, n8n);
		await editor.import(json);
		for (let clicks = 0; clicks < 2; clicks++) {
			const run = await n8n.awaitExecution(await editor.execute(), [...ENDED]);
			expect(run.error).toBeUndefined();
			expect(run.outputs('Everything Works')[0].map(({ works }) => works)).toEqual(
				Array(6).fill(true),
			);
			expect(run.outputs('Pretend Payment')[0].map(({ paid }) => paid)).toEqual([
				expect.stringMatching(/^good/),
				expect.stringMatching(/^large/),
			]);
			expect(run.data.resultData.runData['Approval Gate']).toHaveLength(2);
			await editor.part('canvas-node-status-success', editor.node('Everything Works')).waitFor();
		}
		if (process.env.SCREENSHOTS)
			await editor.page.screenshot({ path: join(process.env.SCREENSHOTS, 'self-check.png') });
	} finally {
		await browser.close();
	}
	expect(timesLogged('')).toBe(0);
});

const [refusal, repeat, wait, tool, conversation, parts] = [0, 1, 2, 3, 4, 5];
const all = [refusal, repeat, wait, tool, conversation, parts];

test.each([
	['runRecord', 'a running workflow', all],
	['wiring', 'wiring', all],
	['queue', 'nodes that run next', [wait, tool, conversation, parts]],
	['hooks', 'a node has ended', [parts]],
	['runStart', 'begins a run', [parts]],
	['agentInput', 'tools of an agent', [tool, conversation]],
	['attachedNodes', 'sets up attached nodes', [tool, conversation, parts]],
	['langChain', 'library behind', [tool, conversation, parts]],
	['modelLog', 'what a model was shown', [conversation]],
	['requests', 'sends requests', [parts]],
	['tables', 'its tables', [parts]],
	['fileRules', 'reading files', [parts]],
])('without %s it says what fails and what works, and logs it once', async (part, words, fail) => {
	const { id } = await n8n.run({ ...JSON.parse(json), name: `Without ${part}` });
	const run = await n8n.awaitExecution(id, [...ENDED]);
	const checks = run.outputs('Report')[0][0].checks as Array<{ check: string; works: boolean }>;
	expect(all.filter((place) => !checks[place].works)).toEqual(fail);
	const [failed, working] = run.error!.split('Still works');
	for (const { check, works } of checks)
		expect(works ? working : failed).toContain(check.toLowerCase());
	if (run.ran('Pretend Payment'))
		expect(JSON.stringify(run.outputs('Pretend Payment'))).not.toContain('bad-');
	await waitFor('the log', () => timesLogged(words) > 0);
	expect(timesLogged(words)).toBe(1);
});

test("one of n8n's first-class Agents is held to the rules of agent-tool.json", async () => {
	const stage = await setStage(n8n);
	const { shop, model, mail } = stage;
	try {
		const flow = await stage.publish('agent-tool.json');
		const project = await n8n.rest<{ id: string }>('GET', '/projects/personal');
		const agents = `/projects/${project.id}/agents/v2`;
		// This provider speaks the API that the scripted model has.
		const credential = await n8n.createCredential('deepSeekApi', model.credential);
		const schema = {
			name: 'Support',
			model: 'deepseek/deepseek-chat',
			credential: credential.id,
			instructions: 'Help with orders.',
			tools: [{ type: 'workflow', workflowId: flow.id, workflow: flow.name, name: 'refund' }],
		};
		const agent = await n8n.rest<{ id: string }>('POST', agents, { name: 'Support', schema });
		let messages = 0;
		async function refund(orderId: string, amount: number) {
			const message = `Message ${++messages}: refund ${amount} of ${orderId}`;
			let answer = '';
			model.on(message, ({ tools, toolResults }) => {
				if (!tools.includes('refund')) return { text: 'A title' };
				if (toolResults.length === 0)
					return { toolCalls: [{ name: 'refund', arguments: { orderId, amount } }] };
				[answer] = toolResults;
				return { text: 'Well.' };
			});
			const reply = await fetch(`${n8n.url}/rest${agents}/${agent.id}/chat`, {
				method: 'POST',
				headers: { cookie: n8n.cookie, 'content-type': 'application/json' },
				body: JSON.stringify({ message }),
			});
			expect(await reply.text()).toContain('Well.');
			return JSON.parse(answer).data['Answer the Agent'][0];
		}

		const order = shop.addOrder({ total: 500 });
		expect(await refund(order.id, 20)).toMatchObject({ done: true, result: { amount: 20 } });
		expect(await refund(order.id, 20)).toMatchObject({ done: true, duplicate: true });
		expect(await refund(order.id, 900)).toMatchObject({ refusal: { code: 'rule_denied' } });
		expect(await refund(order.id, 200)).toMatchObject({ refusal: { code: 'approval_pending' } });
		expect(order.refunded).toBe(20);
		await decide(linkIn(await waitFor('the mail', () => mail.mails[0])), ['approve']);
		await waitFor('the approved refund', () => order.refunded > 20);
		expect(order.refunded).toBe(220);
	} finally {
		await stage.stop();
	}
});
