import { ConfigurationError, isObject, type AuditHead } from '../../core';
import { verifyChain, verifyExport, type Verification } from '../../core/operations';
import { DEFAULT_SIZE_LIMITS, parseStrictJson } from '../../core/registry';
import { openExistingStore } from '../../stores/openStore';
import { EXIT, type Command, type Invocation } from '../command';
import { readBytes, readText } from '../files';
import { readLines } from '../readLines';
import { postgresSettings, STORE_OPTIONS } from '../storeOptions';
import { printJson, type Terminal } from '../terminal';

const MAX_ROW_BYTES = 16 * 1024 * 1024;

/** Takes Get Head's item, alone or in the list that the editor copies, or this command's output. */
async function readHead(file: string, terminal: Terminal): Promise<AuditHead> {
	const parsed = parseStrictJson(await readText(file, terminal), DEFAULT_SIZE_LIMITS);
	const [item, ...others] = parsed.ok ? [parsed.value].flat() : [];
	const head = isObject(item) && others.length === 0 ? (item.head ?? item) : undefined;
	if (isObject(head) && Number.isInteger(head.seq) && typeof head.mac === 'string') {
		return { seq: head.seq as number, mac: head.mac };
	}
	throw new ConfigurationError(`${file} is not a head`, 'It needs "seq" and "mac", in JSON.');
}

async function readSecret({ options, terminal }: Invocation): Promise<string> {
	const file = options['secret-file'];
	const secret = (file ? await readText(file, terminal) : terminal.env.TOOL_GUARD_SECRET)?.trim();
	if (secret) return secret;
	throw new ConfigurationError("Give the store's secret in TOOL_GUARD_SECRET or --secret-file.");
}

async function* exportedLines(file: string, terminal: Terminal): AsyncIterable<string> {
	for await (const line of readLines(readBytes(file, terminal), MAX_ROW_BYTES)) {
		// The reason is no row either, so verification fails at this line.
		yield 'text' in line ? line.text : line.refusal.message;
	}
}

async function verify(invocation: Invocation, head?: AuditHead): Promise<Verification> {
	const { files, options, terminal } = invocation;
	const { embedded, postgres } = options;
	if ([files[0], embedded, postgres].filter(Boolean).length > 1) {
		throw new ConfigurationError('Name only one of an export, --embedded and --postgres.');
	}
	if (!embedded && !postgres) {
		const secret = await readSecret(invocation);
		return await verifyExport(exportedLines(files[0] ?? '-', terminal), secret, head);
	}
	const store = await openExistingStore(
		embedded || (await postgresSettings(invocation, await readSecret(invocation))),
	);
	return await verifyChain(store, head).finally(() => store.close());
}

export const auditVerify: Command = {
	name: 'audit verify',
	usage: '[EXPORT | --embedded FOLDER | --postgres URL] [--head FILE]',
	summary: 'Check that no row of the audit log was changed, removed or moved',
	details: `EXPORT is Guard Ledger's export in JSON Lines; the default is standard input.
An export and PostgreSQL need the store's secret, in TOOL_GUARD_SECRET or a file.
Prints {"ok":true,"rows":…,"head":…} or {"ok":false,"rows":…,"seq":…,"problem":…}.`,
	options: {
		head: { value: 'FILE', help: 'A head that was kept earlier, which the log must still reach' },
		'secret-file': { value: 'FILE', help: "A file that holds the store's secret" },
		...STORE_OPTIONS,
	},
	maxFiles: 1,

	async run(invocation) {
		const { options, terminal } = invocation;
		const head = options.head ? await readHead(options.head, terminal) : undefined;
		const verification = await verify(invocation, head);
		await printJson(terminal, verification);
		return verification.ok ? EXIT.passed : EXIT.failed;
	},
};
