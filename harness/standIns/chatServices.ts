import { createHmac, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen, sendJson, type Listening } from './listen';

export interface Block {
	type: string;
	block_id?: string;
	text?: { type: string; text: string };
	elements?: Array<{ action_id: string; value: string }>;
}

export interface SlackStandIn extends Listening {
	url: string;
	credential: object;
	messages: Array<{ blocks: Block[] }>;
	/** What only the person who pressed was shown. */
	whispers: string[];
	/** Gives n8n's status. It fails after three seconds, as Slack does. */
	press(
		to: string,
		message: number,
		button: number,
		user: string,
		signed?: { secret?: string; ageSeconds?: number },
	): Promise<number>;
}

function areValid(blocks: Block[] = []): boolean {
	const ids = blocks.flatMap(({ block_id }) => block_id ?? []);
	const fits = ({ text, elements }: Block): boolean =>
		text
			? text.text.length > 0 && text.text.length <= 3000
			: (elements ?? []).every(({ value }) => value.length > 0 && value.length <= 2000);
	return (
		blocks.length > 0 &&
		blocks.length <= 50 &&
		new Set(ids).size === ids.length &&
		blocks.every(fits)
	);
}

/** `mails` has each user's address, by their ID. */
export async function startSlack(mails: Record<string, string>): Promise<SlackStandIn> {
	const [signingSecret, botToken] = [randomUUID(), randomUUID()];
	const messages: SlackStandIn['messages'] = [];
	const whispers: string[] = [];
	const server = await listen(
		createServer(async (request, response) => {
			const { pathname, searchParams } = new URL(request.url!, 'http://slack');
			if (pathname === '/users.info') {
				const ok = request.headers.authorization === `Bearer ${botToken}`;
				const user = { profile: { email: mails[searchParams.get('user')!] } };
				return sendJson(response, 200, ok ? { ok, user } : { ok, error: 'invalid_auth' });
			}
			const body = (await json(request)) as {
				blocks: Block[];
				text: string;
				replace_original?: boolean;
			};
			if (body.replace_original === false) whispers.push(body.text);
			else if (!areValid(body.blocks))
				return sendJson(response, 400, { ok: false, error: 'invalid_blocks' });
			else if (pathname === '/chat.postMessage') messages.push(body);
			else messages[Number(pathname.split('/')[2])] = body;
			sendJson(response, 200, { ok: true });
		}),
	);
	const url = `http://127.0.0.1:${server.port}`;
	return {
		...server,
		url,
		messages,
		whispers,
		credential: { signingSecret, botToken, apiUrl: url },
		async press(to, index, button, user, { secret = signingSecret, ageSeconds = 0 } = {}) {
			const message = messages[index];
			const actions = [message.blocks.find(({ elements }) => elements)!.elements![button]];
			const payload = {
				type: 'block_actions',
				user: { id: user },
				actions,
				message,
				response_url: `${url}/actions/${index}`,
			};
			const body = new URLSearchParams({ payload: JSON.stringify(payload) });
			const time = String(Math.floor(Date.now() / 1000) - ageSeconds);
			const mac = createHmac('sha256', secret).update(`v0:${time}:${body}`).digest('hex');
			const headers = { 'x-slack-request-timestamp': time, 'x-slack-signature': `v0=${mac}` };
			return (await fetch(to, { method: 'POST', body, headers, signal: AbortSignal.timeout(3000) }))
				.status;
		},
	};
}

interface TelegramBody {
	chat_id?: string | number;
	text?: string;
	parse_mode?: string;
	message_id?: string;
	reply_markup?: { inline_keyboard?: Array<Array<{ callback_data: string }>> };
	url?: string;
	secret_token?: string;
}

export interface TelegramStandIn extends Listening {
	credential: object;
	messages: TelegramBody[];
	answers: string[];
	/** Posts an update to the bot's webhook. */
	deliver(update: object): Promise<void>;
	press(message: number, button: number, user: number): Promise<void>;
}

function telegramFault(
	{ text = '', parse_mode, reply_markup }: TelegramBody,
	method: string,
): string | undefined {
	const isHtml = parse_mode === 'HTML';
	const shown = isHtml
		? text.replace(/<pre>([^<]*)<\/pre>/g, '$1').replace(/&(amp|lt|gt);/g, '.')
		: text;
	// Nothing is markup inside a code span, or in a link's address.
	const outside = text.replace(/`[^`]*`|\]\([^)]*\)/g, '');
	const unpaired = ['_', '*', '`'].some((mark) => outside.split(mark).length % 2 === 0);
	if (isHtml ? /[<>&]/.test(shown) : parse_mode === 'Markdown' && unpaired)
		return "can't parse entities";
	if (shown.length > (method === 'answerCallbackQuery' ? 200 : 4096)) return 'message is too long';
	const sizes = reply_markup?.inline_keyboard
		?.flat()
		.map(({ callback_data }) => Buffer.byteLength(callback_data));
	return sizes?.some((size) => size < 1 || size > 64) ? 'BUTTON_DATA_INVALID' : undefined;
}

export async function startTelegram(): Promise<TelegramStandIn> {
	const messages: TelegramBody[] = [];
	const answers: string[] = [];
	let hook: TelegramBody = {};
	const server = await listen(
		createServer(async (request, response) => {
			const method = request.url!.split('/').at(-1)!;
			const body = (await json(request).catch(() => ({}))) as TelegramBody;
			const fault = telegramFault(body, method);
			if (fault)
				return sendJson(response, 400, { ok: false, description: `Bad Request: ${fault}` });
			if (method === 'setWebhook') hook = body;
			if (method === 'sendMessage') messages.push(body);
			if (method === 'editMessageText') messages[Number(body.message_id)] = body;
			if (method === 'answerCallbackQuery') answers.push(body.text ?? '');
			sendJson(response, 200, {
				ok: true,
				result: { url: hook.url, message_id: messages.length - 1 },
			});
		}),
	);
	async function deliver(update: object): Promise<void> {
		const secret = { 'x-telegram-bot-api-secret-token': hook.secret_token! };
		const headers = { 'content-type': 'application/json', ...secret };
		await fetch(hook.url!, { method: 'POST', headers, body: JSON.stringify(update) });
	}
	return {
		...server,
		messages,
		answers,
		credential: { accessToken: 'sample', baseUrl: `http://127.0.0.1:${server.port}` },
		deliver,
		async press(index, button, user) {
			const data = messages[index].reply_markup!.inline_keyboard![0][button].callback_data;
			const message = { message_id: index, chat: { id: -1 } };
			await deliver({ callback_query: { id: randomUUID(), from: { id: user }, data, message } });
		},
	};
}
