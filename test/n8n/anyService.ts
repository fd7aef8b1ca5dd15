import { randomUUID } from 'node:crypto';
import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen, sendJson } from '../../harness/standIns/listen';

export interface Received {
	method: string;
	path: string;
	body: any; // eslint-disable-line @typescript-eslint/no-explicit-any -- JSON
	key?: string;
}
export type Reply = (response: ServerResponse, request: Received, count: number) => void;

export const json =
	(status: number, body: unknown = { id: 1 }): Reply =>
	(response) =>
		sendJson(response, status, body);
export const dropsTheLine: Reply = (response) => response.destroy();
export const inTurn =
	(...replies: Reply[]): Reply =>
	(response, request, count) =>
		(replies[count - 1] ?? replies.at(-1))(response, request, count);

/** A service that is not our shop. Each endpoint answers as it is told, and counts its requests. */
export async function startService() {
	const endpoints = new Map<string, { reply: Reply; received: Received[] }>();
	const { port, stop } = await listen(
		createServer(async (request, response) => {
			const [, name, ...rest] = request.url!.split('/');
			const sent = await text(request);
			const endpoint = endpoints.get(name);
			if (!endpoint) return sendJson(response, 404, { message: 'Not found' });
			const received = {
				method: request.method!,
				path: rest.join('/'),
				body: /^[[{]/.test(sent) ? JSON.parse(sent) : sent || undefined,
				key: request.headers['idempotency-key'] as string,
			};
			endpoint.reply(response, received, endpoint.received.push(received));
		}),
	);
	function endpoint(reply: Reply = json(200)) {
		const name = randomUUID();
		endpoints.set(name, { reply, received: [] });
		return { url: `http://127.0.0.1:${port}/${name}`, received: endpoints.get(name)!.received };
	}
	return { endpoint, stop };
}

export type Service = Awaited<ReturnType<typeof startService>>;
