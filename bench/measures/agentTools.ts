import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { startN8n } from '../../harness/n8n/startN8n';
import { node, webhook, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import { setStage, type Stage } from '../../harness/stage';
import { compare, perSecond, type Measure } from '../measure';

function agentWith({ shop, credentials }: Stage, count: number, guarded: boolean): WorkflowJson {
	const agent = node('Agent', 'ai.agent', 3.1, {
		promptType: 'define',
		text: '={{ $json.body.prompt }}',
	});
	const chosen = {
		model: { __rl: true, mode: 'id', value: 'scripted' },
		responsesApiEnabled: false,
	};
	const model = node('Model', 'ai.lmChatOpenAi', 1.3, chosen, { credentials: [credentials.Model] });
	const flow = workflow(`${count} tools`)
		.chain(webhook(), agent)
		.attach(model, 'ai_languageModel', agent);
	const host = guarded ? node('Guard', 'guard.guardTools', 1) : agent;
	if (guarded) flow.attach(host, 'ai_tool', agent);
	for (let i = 0; i < count; i++) {
		const parameters = {
			toolDescription: `Gives an order from shop ${i}`,
			authentication: 'genericCredentialType',
			genericAuthType: 'httpHeaderAuth',
			url: `=${shop.url}/orders/{{ $fromAI('orderId', 'The ID of the order') }}`,
		};
		const key = { credentials: [credentials['Shop: read only']] };
		flow.attach(node(`get_order_${i}`, 'httpRequestTool', 4.3, parameters, key), 'ai_tool', host);
	}
	return flow;
}

/** Gives a function that times executions in which the agent calls one of its tools, and then answers. */
export async function agentTimer(
	stage: Stage,
	count: number,
	guarded: boolean,
): Promise<() => Promise<number>> {
	const { n8n, shop, model } = stage;
	const flow: SavedWorkflow = await n8n.publish(agentWith(stage, count, guarded));
	const { id } = shop.addOrder();
	const toolCalls = [{ name: `get_order_${count - 1}`, arguments: { orderId: id } }];
	model.on(id, { toolCalls }, ({ toolResults }) => ({ text: toolResults[0] }));
	const send = async (): Promise<void> => {
		const reply = JSON.stringify((await n8n.call(flow, { prompt: id })).body);
		if (!reply.includes('refunded')) throw new Error(`The tool did not run: ${reply}`);
	};
	return async () => 1000 / (await perSecond(3, 1, send));
}

export async function* agentTools(): AsyncIterable<Measure> {
	const n8n = await startN8n();
	try {
		const stage = await setStage(n8n);
		const guarded = await agentTimer(stage, 200, true);
		const unit = 'ms an execution';
		yield await compare({
			name: "An agent's call with 200 tools, against unguarded",
			target: { atMost: 1.5 },
			subject: guarded,
			against: await agentTimer(stage, 200, false),
			unit,
			rounds: 7,
		});
		yield await compare({
			name: "An agent's call with 200 tools, against 20",
			target: { atMost: 12 },
			subject: guarded,
			against: await agentTimer(stage, 20, true),
			unit,
			rounds: 3,
		});
		await stage.stop();
	} finally {
		await n8n.stop();
	}
}
