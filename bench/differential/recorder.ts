import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen, sendJson, type Listening } from '../../harness/standIns/listen';

export interface Recorder extends Listening {
	url: string;
	/** Each as its method, path, content type, own headers and body. */
	requests: string[];
}

/** What services give every day, and what a careless filter would change. */
const RECORD = {
	id: 'rec_8841',
	response: 'Invoice 2031 is due on 5 May. Ask Zoë (zoe@example.com) if a<b.',
	link: 'https://files.example.com/inv.pdf?page=2',
	total: 120.5,
	lines: [{ sku: 'MUG-1', quantity: 2, note: null }],
};

const STOCK_HEADERS = /^(host|connection|content-length|accept.*|user-agent|x-stainless-.*)$/;

function answerTo(path: string, body: string): object {
	// Telegram's node reads this wrapper.
	if (path.startsWith('/bot')) return { ok: true, result: RECORD };
	// Supabase answers with a list of rows.
	if (path.startsWith('/rest/v1/') && path !== '/rest/v1/') return [RECORD];
	if (path !== '/v1/embeddings') return RECORD;
	const embedding = Buffer.from(new Float32Array([1, 0]).buffer).toString('base64');
	return { data: [JSON.parse(body).input].flat().map((_, index) => ({ index, embedding })) };
}

/** Stands in for every service: it records a request, and answers with the same record. */
export async function startRecorder(): Promise<Recorder> {
	const requests: string[] = [];
	const listening = await listen(
		createServer(async (request, response) => {
			const headers = Object.entries(request.headers).filter(([name]) => !STOCK_HEADERS.test(name));
			const body = await text(request);
			const line = `${request.method} ${request.url} ${JSON.stringify(headers.sort())} ${body}`;
			// A form's boundary is random.
			requests.push(line.replace(/-{20,}[0-9a-f]+/g, '-'));
			sendJson(response, 200, answerTo(request.url!, body));
		}),
	);
	return { ...listening, url: `http://127.0.0.1:${listening.port}`, requests };
}
