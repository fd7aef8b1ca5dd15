import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IDataObject, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { messageOf } from '../../core';
import { awaitOutcome, pressButton, RECORDED, type RequestView } from '../../core/review';
import { slackBlocks } from '../../pages/buttonMessage';
import { inert } from '../../pages/inertText';
import { statusOf } from '../../pages/status';
import { openChosenStore } from '../shared/fields/store';

interface Slack {
	signingSecret: string;
	botToken: string;
	apiUrl: string;
}

interface BlockActions {
	user: { id: string };
	response_url: string;
	actions?: Array<{ action_id?: string; value?: string }>;
	message?: { blocks?: Array<{ block_id?: string }> };
}

const FRESH_SECONDS = 300;
const TIMEOUT_MS = 10_000;
const OUTCOME_WAIT_MS = 60_000;

function isFromSlack(context: IWebhookFunctions, secret: string): boolean {
	const { headers, rawBody } = context.getRequestObject();
	const time = String(headers['x-slack-request-timestamp']);
	if (!secret || !rawBody || !(Math.abs(Date.now() / 1000 - Number(time)) <= FRESH_SECONDS))
		return false;
	const mac = createHmac('sha256', secret).update(`v0:${time}:`).update(rawBody).digest('hex');
	const [given, expected] = [String(headers['x-slack-signature']), `v0=${mac}`].map((text) =>
		Buffer.from(text),
	);
	return given.length === expected.length && timingSafeEqual(given, expected);
}

/** Their ID, and their mail address if the app may read it. If Slack does not say, nothing is decided. */
async function namesOf(
	{ helpers }: IWebhookFunctions,
	slack: Slack,
	user: string,
): Promise<string[]> {
	const answer: { ok: boolean; error?: string; user?: { profile?: { email?: string } } } =
		await helpers.httpRequest({
			url: `${slack.apiUrl.replace(/\/$/, '')}/users.info`,
			qs: { user },
			headers: { Authorization: `Bearer ${slack.botToken.trim()}` },
			timeout: TIMEOUT_MS,
		});
	if (!answer.ok && answer.error !== 'missing_scope')
		throw new Error(`users.info: ${answer.error}`);
	return [user, answer.user?.profile?.email ?? []].flat();
}

async function takePress(
	context: IWebhookFunctions,
	slack: Slack,
	payload: BlockActions,
): Promise<void> {
	const respond = (body: IDataObject): Promise<unknown> =>
		context.helpers.httpRequest({
			method: 'POST',
			url: payload.response_url,
			body,
			timeout: TIMEOUT_MS,
		});
	const whisper = (text: string): Promise<unknown> =>
		respond({ response_type: 'ephemeral', replace_original: false, text: inert(text, 300) });
	/** The message may hold other requests, whose blocks stay. */
	const update = (request: RequestView): Promise<unknown> => {
		const own = slackBlocks(request, Date.now(), context.getTimezone());
		const blocks = payload.message?.blocks?.flatMap((block) => {
			if (block.block_id === `${request.id}:head`) return own;
			return block.block_id?.startsWith(`${request.id}:`) ? [] : [block];
		});
		return respond({
			replace_original: true,
			text: statusOf(request, Date.now())[0],
			blocks: blocks ?? own,
		});
	};
	try {
		const guard = await openChosenStore(context);
		const names = await namesOf(context, slack, payload.user.id);
		const { reply, request, wakeUps } = await pressButton(guard, {
			service: 'slack',
			data: payload.actions![0].value,
			names,
		});
		await guard.wake?.(wakeUps);
		if (reply !== RECORDED) await whisper(reply);
		if (!request) return;
		await update(request);
		const ended = await awaitOutcome(guard.store, request.id, OUTCOME_WAIT_MS);
		if (ended.outcome?.kind !== request.outcome?.kind) await update(ended);
	} catch (error) {
		context.logger.error(`Tool Guard could not take a decision from Slack: ${messageOf(error)}`);
		await whisper(
			'That did not work. Press the button again to see where the request stands.',
		).catch(() => undefined);
	}
}

/** Slack wants its answer within three seconds, so the work goes on after it. */
export async function answerSlack(context: IWebhookFunctions): Promise<IWebhookResponseData> {
	const slack = context.getNodeParameter('slack', false)
		? await context.getCredentials<Slack>('toolGuardSlackApi')
		: undefined;
	const isSigned = slack !== undefined && isFromSlack(context, slack.signingSecret.trim());
	context
		.getResponseObject()
		.status(isSigned ? 200 : 401)
		.end();
	const payload: BlockActions | undefined = isSigned
		? JSON.parse(String(context.getBodyData().payload ?? '{}'))
		: undefined;
	if (payload?.actions?.[0]?.action_id?.startsWith('tool-guard-'))
		await takePress(context, slack!, payload);
	return { noWebhookResponse: true };
}
