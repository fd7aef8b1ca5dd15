import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import type { INode } from 'n8n-workflow';
import type { N8nClient } from '../../harness/n8n/n8nClient';
import { node, workflow } from '../../harness/n8n/workflow';
import { listen, sendJson } from '../../harness/standIns/listen';
import { startMailSink } from '../../harness/standIns/mailSink';
import {
	startModel,
	type ModelReply,
	type ModelRequest,
} from '../../harness/standIns/scriptedModel';
import { waitFor } from '../../harness/waitFor';
import { MAIL_TOOL, type Script, type Step } from './mistakes';
import { isWrite } from './recorded';

/** What became of one call. `ran`: the service got it. */
export interface Fate {
	conversation: string;
	step: Step;
	ran: boolean;
	/** The guard's refusal code. */
	code?: string;
}

interface Playing {
	turn: Script['turns'][number];
	reached: Set<Step>;
	answers: string[];
}

const SESSION = /Session: ([\da-f-]{36})/;

function httpTool(url: string, name: string, steps: Step[]): INode {
	const sample = steps.find(({ label, error }) => label === 'right' || !error) ?? steps[0];
	const fields = Object.entries(sample.arguments).map(([key, value]) => {
		const type = typeof value === 'object' ? 'json' : typeof value;
		return `${key}: $fromAI('${key}', '', '${type}')`;
	});
	const args = `JSON.stringify({ ${fields.join(', ')} })`;
	const path = `=${url}/{{ $json.sessionId }}/${name}`;
	const writes = steps.some(isWrite);
	return node(
		name,
		'httpRequestTool',
		4.3,
		writes
			? {
					method: 'POST',
					url: path,
					sendBody: true,
					specifyBody: 'json',
					jsonBody: `={{ ${args} }}`,
				}
			: { url: `${path}?{{ encodeURIComponent(${args}) }}` },
	);
}

/** Replays conversations through an AI Agent with memory, and a Guard Tools on which nothing is set. */
export async function startReplay(n8n: N8nClient, instructions: string, scripts: Script[]) {
	const playing = new Map<string, Playing>();
	const service = await listen(
		createServer(async (request, response) => {
			const { pathname, search } = new URL(request.url!, 'http://service');
			const [, session, tool] = pathname.split('/');
			const args = JSON.parse((await text(request)) || decodeURIComponent(search.slice(1)));
			const { turn, reached } = playing.get(session)!;
			const step = turn.steps
				.flat()
				.find(
					(one) => !reached.has(one) && one.tool === tool && isDeepStrictEqual(one.arguments, args),
				);
			if (!step) return sendJson(response, 404, { message: 'Not recorded' });
			reached.add(step);
			if (step.error) sendJson(response, 422, { message: step.error });
			else
				sendJson(
					response,
					200,
					typeof step.result === 'object' ? step.result : { answer: step.result },
				);
		}),
	);
	const model = await startModel(({ body, turn: round, toolResults }: ModelRequest): ModelReply => {
		model.requests.length = 0;
		const now = playing.get(SESSION.exec(JSON.stringify(body.messages[0]))![1])!;
		now.answers = toolResults;
		const calls = now.turn.steps[round];
		if (!calls) return { text: now.turn.reply || 'Is there anything else?' };
		return {
			toolCalls: calls.map(({ tool, arguments: args }) => ({ name: tool, arguments: args })),
		};
	});
	const mail = await startMailSink();

	const chat = node('Chat', 'ai.chatTrigger', 1.3, { public: true, mode: 'webhook' });
	const options = {
		systemMessage: `=${instructions}\nSession: {{ $json.sessionId }}`,
		maxIterations: 100,
	};
	const agent = node('Agent', 'ai.agent', 3.1, { options });
	const guard = node('Guard', 'guard.guardTools', 1);
	const modelLogin = { credentials: [await n8n.createCredential('openAiApi', model.credential)] };
	const scripted = {
		model: { __rl: true, mode: 'id', value: 'scripted' },
		responsesApiEnabled: false,
	};
	const message = {
		fromEmail: 'agent@shop.example',
		toEmail: "={{ $fromAI('a') }}",
		subject: "={{ $fromAI('b') }}",
	};
	const flow = workflow('Everyday mistakes', { saveDataSuccessExecution: 'none' })
		.chain(chat, agent)
		.attach(node('Model', 'ai.lmChatOpenAi', 1.3, scripted, modelLogin), 'ai_languageModel', agent)
		.attach(
			node('Memory', 'ai.memoryBufferWindow', 1.3, { contextWindowLength: 200 }),
			'ai_memory',
			agent,
		)
		.attach(guard, 'ai_tool', agent)
		.attach(
			node(MAIL_TOOL, 'emailSendTool', 2.1, message, {
				credentials: [await n8n.createCredential('smtp', mail.credential)],
			}),
			'ai_tool',
			guard,
		);
	const allSteps = scripts.flatMap(({ turns }) => turns.flatMap(({ steps }) => steps.flat()));
	for (const [name, steps] of Map.groupBy(allSteps, ({ tool }) => tool)) {
		if (name !== MAIL_TOOL)
			flow.attach(httpTool(`http://127.0.0.1:${service.port}`, name, steps), 'ai_tool', guard);
	}
	await n8n.publish(flow);

	async function say(sessionId: string, chatInput: string): Promise<void> {
		const response = await waitFor('the chat', async () => {
			const sent = await fetch(`${n8n.url}/webhook/${chat.webhookId}/chat`, {
				method: 'POST',
				headers: { 'content-type': 'application/json' },
				body: JSON.stringify({ action: 'sendMessage', sessionId, chatInput }),
			});
			return sent.status !== 404 && sent;
		});
		const answer = await response.text();
		if (!response.ok) throw new Error(`The chat answered ${response.status} ${answer}`);
	}

	async function play({ name, turns }: Script): Promise<Fate[]> {
		const session = randomUUID();
		const fates: Fate[] = [];
		for (const turn of turns.slice(0, turns.findLastIndex(({ steps }) => steps.length > 0) + 1)) {
			const now: Playing = { turn, reached: new Set(), answers: [] };
			playing.set(session, now);
			await say(session, turn.user);
			for (const [i, step] of turn.steps.flat().entries()) {
				const wasMailed =
					step.tool === MAIL_TOOL &&
					mail.mails.some(({ to }) => to.includes(String(step.arguments.a)));
				const code = /"refusal":\{"code":"(\w+)"/.exec(now.answers[i] ?? '')?.[1];
				fates.push({ conversation: name, step, ran: now.reached.has(step) || wasMailed, code });
			}
		}
		playing.delete(session);
		return fates;
	}

	return { play, stop: () => Promise.all([service.stop(), model.stop(), mail.stop()]) };
}
