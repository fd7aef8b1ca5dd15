import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { calledBy, node, webhook, workflow } from '../../harness/n8n/workflow';
import { decide } from '../../harness/reviewForm';
import { setStage, type Stage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Reply, type Service } from './anyService';
import { mailApprover } from './gates';
import { call, linkFor, publishGuarded } from './guardedAgent';

const n8n = sharedN8n();
let stage: Stage, service: Service;
beforeAll(async () => void ([stage, service] = await Promise.all([setStage(n8n), startService()])));
afterAll(() => Promise.all([stage.stop(), service.stop()]));

const pdf: Reply = (response, { path }) =>
	response.writeHead(200, { 'content-type': 'application/pdf' }).end(`%PDF ${path}`);
const BLOB = Buffer.alloc(60_000, 'a scan, 1200 dpi').toString('base64');

/** Gives each item the file `data`, which holds its `file` field. */
const withFile = () =>
	node('File', 'code', 2, {
		jsCode: `return $input.all().map(({ json }, item) => ({ json, pairedItem: item, binary: { data: {
			data: Buffer.from(json.file ?? 'the invoice').toString('base64'), mimeType: 'application/pdf', fileName: 'in.pdf' } } }));`,
	});
const sendMail = (name: string, toEmail: string) =>
	node(
		name,
		'emailSendTool',
		2.1,
		{
			fromEmail: 'shop@example.com',
			toEmail,
			subject: "={{ $fromAI('subject') }}",
			options: { attachments: 'data' },
		},
		{ credentials: [stage.credentials.Mail] },
	);
const UPLOAD = {
	method: 'POST',
	sendBody: true,
	contentType: 'binaryData',
	inputDataFieldName: 'data',
};
const http = (name: string, url: string, more = {}) =>
	node(name, 'httpRequestTool', 4.3, { url: `=${url}/{{ $fromAI('id') }}`, ...more });
const attachedTo = (address: string) =>
	stage.mail.mails.filter(({ to }) => to.includes(address)).map((mail) => mail.attachments);

async function runRows(parameters: object, tools: INode[], rows: object[]) {
	const run = node('Run', 'guard.runToolCall', 1, parameters as never);
	const read = node('Read', 'code', 2, {
		jsCode: `const rows = [];
		for (const [i, { json, binary }] of $input.all().entries()) {
			const files = {};
			for (const name of Object.keys(binary)) files[name] = (await this.helpers.getBinaryDataBuffer(i, name)).toString();
			rows.push({ json: { result: json.result, toolResult: json.toolResult, files } });
		}
		return rows;`,
	});
	const split = node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
	const flow = workflow('Files').chain(
		webhook({ responseMode: 'onReceived' }),
		split,
		withFile(),
		[run, 1],
		read,
	);
	for (const tool of tools) flow.attach(tool, 'ai_tool', run);
	flow.attach(mailApprover(stage.credentials.Mail), 'ai_tool', run, 2);
	const published = await n8n.publish(flow);
	await n8n.call(published, { rows });
	return (await n8n.awaitExecutions(published))[0];
}
const row = (tool: string, args: object, file: string) => ({ tool, arguments: args, file });

test.concurrent(
	'each call of Run Tool Call sends its own file, and gets back the tool’s',
	async () => {
		const [upload, inChild] = [service.endpoint(), service.endpoint(pdf)];
		const scan = service.endpoint(json(200, { name: 'scan', content: BLOB }));
		const address = `${randomUUID()}@example.com`;
		const child = await n8n.publish(
			workflow('Stamp').chain(
				calledBy(),
				node('Stamp', 'httpRequest', 4.3, { url: `${inChild.url}/stamped`, ...UPLOAD }),
			),
		);
		const tools = [
			sendMail('Send', address),
			http('Upload', upload.url, UPLOAD),
			http('Download', service.endpoint(pdf).url),
			http('Scan', scan.url),
			node('Stamp', 'ai.toolWorkflow', 2.2, {
				workflowId: { __rl: true, mode: 'id', value: child.id },
			}),
		];
		const execution = await runRows({}, tools, [
			row('Send', { subject: 'One' }, 'first'),
			row('Send', { subject: 'Two' }, 'second'),
			row('Upload', { id: 'a' }, 'third'),
			row('Download', { id: 'b' }, 'fourth'),
			row('Stamp', { input: 'c' }, 'fifth'),
			row('Scan', { id: 'd' }, 'sixth'),
		]);
		expect([execution.error, execution.outputs('Run')[0]]).toEqual([undefined, []]);
		expect(attachedTo(address)).toEqual([['first'], ['second']]);
		expect([...upload.received, ...inChild.received].map(({ body }) => body)).toEqual([
			'third',
			'fifth',
		]);
		const done = execution.outputs('Read')[0];
		expect(done.map(({ files }) => files)).toEqual(
			['first', 'second', 'third', '%PDF b', '%PDF stamped', 'sixth'].map((data) => ({ data })),
		);
		expect(done[3].result).toEqual({
			files: [expect.objectContaining({ mimeType: 'application/pdf' })],
		});
		// The next node has the encoded data, and what is meant for a model does not.
		expect(done[5].result).toEqual({ name: 'scan', content: BLOB });
		expect(JSON.stringify(done[5].toolResult)).toMatch(/^.{0,400}left out: 80 kB.{0,400}$/);
	},
);

test.concurrent('a file outlasts a wait for approval', async () => {
	const [address, subject] = [`${randomUUID()}@example.com`, randomUUID()];
	const asks = { askFirstTools: 'Send', approvers: 'lead@example.com' };
	const rows = [row('Send', { subject }, 'signed')];
	const { id } = await runRows(asks, [sendMail('Send', address)], rows);
	await decide(await linkFor(stage, subject), ['approve']);
	await n8n.awaitExecution(id, ['success', 'error']);
	expect(attachedTo(address)).toEqual([['signed']]);

	const inInbox = { ...asks, options: { pause: false } };
	const refused = await runRows(inInbox, [sendMail('Send', address)], rows);
	expect(JSON.stringify(refused.error)).toContain('sends a file, which would be gone');
	expect(attachedTo(address)).toHaveLength(1);
});

test.concurrent.each(['Agent 3', 'Agent 2'] as const)(
	'under %s a tool gets the file of the agent’s item, and the model gets no encoded data',
	async (entry) => {
		const address = `${randomUUID()}@example.com`;
		const scan = service.endpoint(json(200, { name: 'scan', content: BLOB }));
		const { send } = await publishGuarded(stage, entry, {
			before: [withFile()],
			tools: [
				sendMail('Send', address),
				http('Download', service.endpoint(pdf).url),
				http('Scan', scan.url),
			],
		});
		const [, download, scanned] = await send([
			[call('Send', { subject: 'Invoice' })],
			[call('Download', { id: 'a' })],
			[call('Scan', { id: 'a' })],
		]);
		expect(attachedTo(address)).toEqual([['the invoice']]);
		// As unguarded, where HTTP Request puts the file on the item that it was given.
		expect(download.result).toMatchObject({ id: 'a' });
		expect(scanned).toEqual({
			result: { name: 'scan', content: '[left out: 80 kB of encoded data]' },
			notice: expect.stringContaining('left out'),
		});
	},
);
