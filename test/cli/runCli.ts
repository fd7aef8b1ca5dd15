import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { run } from '../../cli/run';

/** Runs the command in this process. `input` is text, bytes or a list of chunks. */
export async function runCli(args: string[], input: string | Buffer | Buffer[] = '', env = {}) {
	const [stdout, stderr] = [new PassThrough(), new PassThrough()];
	const reading = Promise.all([text(stdout), text(stderr)]);
	const stdin = Readable.from(Array.isArray(input) ? input : [Buffer.from(input)]);
	const code = await run(args, { stdin, stdout, stderr, env });
	stdout.end();
	stderr.end();
	const [out, err] = await reading;
	return {
		code,
		out,
		err,
		json: () =>
			out
				.split('\n')
				.slice(0, -1)
				.map((line) => JSON.parse(line)),
	};
}

export const jsonLines = (...values) =>
	values.map((value) => `${JSON.stringify(value)}\n`).join('');

/** Gives a test file a folder, and a function that saves a file in it. */
export function useFolder() {
	const folder = mkdtempSync(join(tmpdir(), 'tool-guard-cli-'));
	afterAll(() => rmSync(folder, { recursive: true }));
	const save = (content, name: string = randomUUID()) => {
		const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
		writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
		return join(folder, name);
	};
	return { folder, save };
}

export const REGISTRY = `
tools:
  issue_refund:
    input:
      type: object
      required: [orderId, amount]
      properties:
        orderId: { type: string, minLength: 1 }
        amount: { type: number, exclusiveMinimum: 0, maximum: 10000 }
        note: { type: string, minLength: 1 }
    normalize: { orderId: upper }
    scopes: [refund]
    tenant: facts.order.tenant
    group: money
    rules:
      - { id: paid, require: facts.order.status == "paid" }
      - { id: large, askWhen: args.amount > 500 }
      - { id: trial, askWhen: args.amount > 400, observe: true }
    limits:
      - { id: total, per: [args.orderId], sum: args.amount, max: facts.order.total }
    once: { key: [caller.request, args.orderId] }
  give_credit:
    class: 4
    group: money
    input: { type: object, properties: {} }
    limits:
      - { id: hourly, per: [caller.user], max: 2, window: 1h }
  read_page:
    class: 3
    environments: [production]
    input: { type: object, properties: {} }
  send_mail:
    input: { type: object, properties: { to: { type: string, format: email } } }
    rules:
      - { id: planted, askWhen: untrusted(args.to) }
`;

export const refund = (amount, orderId = 'A1') => ({
	tool: 'issue_refund',
	arguments: { orderId, amount },
});
