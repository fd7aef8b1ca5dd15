import { createServer, request } from 'node:http';
import { listen } from '../../../harness/standIns/listen';

export const IDENTITY_HEADER = 'X-Forwarded-Email';

/**
 * Serves `target` under /flows/, and removes that prefix. As an SSO proxy does, it turns its own
 * cookie into the identity header, and passes on none that the visitor sent.
 */
export async function startProxy(target: string) {
	const server = await listen(
		createServer((incoming, response) => {
			if (!incoming.url!.startsWith('/flows/')) return void response.writeHead(404).end();
			const user = /signedIn=([^;]+)/.exec(incoming.headers.cookie ?? '')?.[1] ?? '';
			const headers = { ...incoming.headers, [IDENTITY_HEADER.toLowerCase()]: user };
			const url = target + incoming.url!.slice('/flows'.length);
			const onward = request(url, { method: incoming.method, headers }, (answer) =>
				answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
			);
			incoming.pipe(onward.on('error', () => response.destroy()));
		}),
	);
	return { ...server, url: `http://127.0.0.1:${server.port}/flows/` };
}
