import { randomUUID } from 'node:crypto';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { settledFile } from '../../../core/registry/settledFile';

describe('what YAML would read as a number', () => {
	const toolWith = (line, field = '{}') =>
		loadRegistry(
			`tools:\n  act:\n    input: { type: object, properties: { code: ${field} } }\n    ${line}`,
		).tools.get('act')!;

	it('stays as typed in a name', () => {
		const names = ['007', '1234567890123456789', '1.10', '1e3', '0x1F', 'True', '42'];
		expect(toolWith(`agents: [${names.join(', ')}]`).agents).toEqual(names);
		expect(toolWith('agents: ["Sales, admin"]').agents).toEqual(['Sales, admin']);
		expect(toolWith('agents: sales, 007').agents).toEqual(['sales', '007']);
		expect([...loadRegistry('tools: { 007: { input: { type: object } } }').tools.keys()]).toEqual([
			'007',
		]);
	});

	it('stays as typed in a choice of texts, and is a number in a choice of numbers', () => {
		const taken = (field, values) =>
			values.filter((code) => toolWith('', field).input.check({ code }).ok);
		expect(taken('{ type: string, enum: [01, 1.10, 2] }', ['01', '1.10', '2', 2, '1'])).toEqual([
			'01',
			'1.10',
			'2',
		]);
		expect(taken('{ type: number, enum: [1.10, 1e3] }', [1.1, 1000, '1.10'])).toEqual([1.1, 1000]);
	});

	it('is refused where it could be either', () => {
		expect(() => toolWith('', '{ enum: [007] }')).toThrow(/line 3.*007 as 7.*in quotes/);
	});
});

test('an accent that was saved apart from its letter matches as one letter', () => {
	const text =
		'tools: { act: { input: { type: object, properties: { city: { enum: [Zürich] } } } } }';
	const { input } = loadRegistry(text.normalize('NFD')).tools.get('act')!;
	expect(input.check({ city: 'Zürich' }).ok).toBe(true);
});

test.each([
	'// Ours\n{"tools":[]}',
	'[{"name":"a","parameters":{"type":"object",\n// Keep\n"required":["id"]}}]',
	'[{"name":"a","parameters":{"type":"object", /* Keep */ "required":["id"]}}]',
])('the comment in %j is named', (text) => {
	expect(() => loadRegistry(text)).toThrow('Start a comment with #');
});

describe('a registry file', () => {
	const OLD = 'tools:\n  pay:\n    max: 500\n    scopes: billing:write\n';
	const NEW = OLD.replace('500', '50');

	/** Reads a file that was believed to hold `before`, and whose content depends on the time. */
	async function read(contentAt: (ms: number) => string, before?: string) {
		const path = randomUUID();
		let ms = 0;
		const settle = (content) =>
			settledFile(
				path,
				async () => Buffer.from(content(ms)),
				async (step) => (ms += step),
			);
		if (before) await settle(() => before);
		ms = 0;
		return { text: String(await settle(contentAt)), ms };
	}

	it('costs no wait while it is unchanged, and a short one after an edit', async () => {
		expect(await read(() => OLD, OLD)).toEqual({ text: OLD, ms: 0 });
		expect(await read(() => NEW, OLD)).toEqual({ text: NEW, ms: 2000 });
	});

	it('is not believed while it grows, even on the first reading', async () => {
		expect((await read((ms) => NEW.slice(0, ms / 200))).text).toBe(NEW);
	});

	it.each([OLD, NEW])('is not believed when a copy stalls at any point', async (text) => {
		for (let cut = 0; cut < text.length; cut++) {
			expect((await read((ms) => (ms < 8000 ? text.slice(0, cut) : text), OLD)).text).toBe(text);
		}
	});

	it('is believed in the end when its last lines were deleted', async () => {
		expect((await read(() => 'tools:\n', OLD)).text).toBe('tools:\n');
	});

	it('fails if it never settles', async () => {
		await expect(read(String, OLD)).rejects.toThrow('still being written');
	});
});
