import { randomUUID } from 'node:crypto';
import type { N8nClient, SavedWorkflow } from './n8n/n8nClient';
import { waitFor } from './waitFor';

export interface ChatTurn {
	executionId: string;
	/** Listens as the chat page does, until the workflow has ended. Gives its last message. */
	reply(): Promise<string>;
}

async function listen(url: string): Promise<string> {
	const socket = new WebSocket(url);
	let reply: string | undefined;
	socket.addEventListener('message', ({ data }) => {
		if (data === 'n8n|heartbeat') socket.send('n8n|heartbeat-ack');
		else if (!String(data).startsWith('n8n|')) reply = String(data);
	});
	try {
		return await waitFor(
			'a reply in the chat',
			() => socket.readyState === WebSocket.CLOSED && reply,
		);
	} finally {
		socket.close();
	}
}

/** Starts a conversation with a Chat Trigger that answers through response nodes, as n8n's owner. */
export async function say(
	n8n: N8nClient,
	flow: SavedWorkflow,
	chatInput: string,
): Promise<ChatTurn> {
	const { webhookId } = flow.nodes.find(({ type }) => type.endsWith('.chatTrigger'))!;
	const sessionId = randomUUID();
	const response = await waitFor('the chat', async () => {
		const sent = await fetch(`${n8n.url}/webhook/${webhookId}/chat`, {
			method: 'POST',
			headers: { cookie: n8n.cookie, 'content-type': 'application/json' },
			body: JSON.stringify({ action: 'sendMessage', sessionId, chatInput }),
		});
		return sent.status !== 404 && sent;
	});
	if (!response.ok)
		throw new Error(`The chat answered ${response.status} ${await response.text()}`);
	const { executionId, resumeToken: token } = (await response.json()) as Record<string, string>;
	const query = new URLSearchParams({ sessionId, executionId, token, isPublic: 'true' });
	return { executionId, reply: () => listen(`${n8n.url.replace('http', 'ws')}/chat?${query}`) };
}
