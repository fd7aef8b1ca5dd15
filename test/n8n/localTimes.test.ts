import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { sharedN8n } from '../support/sharedN8n';
import { startService } from './anyService';

const n8n = sharedN8n();

/** What the zone's clocks show in so many hours, with no offset. */
const localTime = (timeZone: string, hours: number) =>
	new Date(Date.now() + hours * 3_600_000).toLocaleString('sv-SE', { timeZone }).replace(' ', 'T');

test.concurrent.each([
	['America/New_York', /-0[45]:00/],
	['Asia/Tokyo', /\+09:00/],
])(
	'a workflow in %s reads local times there, and tells the model its date',
	async (timezone, offset) => {
		const service = await startService();
		try {
			const { url, received } = service.endpoint();
			const post = (name: string) =>
				node(name, 'httpRequestTool', 4.3, {
					method: 'POST',
					url,
					sendBody: true,
					specifyBody: 'json',
					jsonBody: "={{ { start: $fromAI('start') } }}",
				});
			const taking = (start: object) => ({
				class: 4,
				input: { type: 'object', properties: { start }, required: ['start'] },
			});
			const tools = {
				book: taking({ type: 'string' }),
				remind: taking({ type: 'string', format: 'date-time' }),
			};
			const run = node('Run', 'guard.runToolCall', 1, {
				registrySource: 'text',
				registry: JSON.stringify({ tools }),
				rules: { rule: [{ field: 'start', comparison: 'less', value: 'now', action: 'deny' }] },
			});
			const rows = node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
			const flow = await n8n.publish(
				workflow('Local times', { timezone })
					.chain(webhook({ responseMode: 'onReceived' }), rows, run)
					.attach(post('book'), 'ai_tool', run)
					.attach(post('remind'), 'ai_tool', run),
			);
			const [ahead, past] = [localTime(timezone, 2), localTime(timezone, -2)];
			const calls = [
				['book', ahead],
				['book', past],
				['remind', ahead],
			];
			await n8n.call(flow, {
				rows: calls.map(([tool, start]) => ({ tool, arguments: { start } })),
			});
			const [execution] = await n8n.awaitExecutions(flow);

			expect([execution.error, received.map(({ body }) => body.start)]).toEqual([
				undefined,
				[ahead],
			]);
			const today = RegExp(`Today is \\w+ [\\d-]{10}, and it is [\\d:]{5} in ${timezone}`);
			expect(execution.outputs('Run')[0]).toMatchObject([
				{ refusal: { code: 'rule_denied', message: expect.stringMatching(today) } },
				{
					refusal: { message: expect.stringMatching(RegExp(`${offset.source}.*${today.source}`)) },
				},
			]);
		} finally {
			await service.stop();
		}
	},
);
