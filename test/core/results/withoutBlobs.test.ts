import { createHash } from 'node:crypto';
import { withoutBlobs } from '../../../core/text/withoutBlobs';

const bytes = (length: number, seed = '') =>
	createHash('shake256', { outputLength: length }).update(seed).digest();
const file = bytes(600_001);
const base64 = file.toString('base64');
const NOTE = expect.stringMatching(/^\[left out: \d+ kB of encoded data\]$/);

test.each<[string, unknown]>([
	['Base64', base64],
	['Base64 for links', file.toString('base64url')],
	['Base64 of a blank file', Buffer.alloc(60_000).toString('base64')],
	['Base64 in lines', base64.replace(/.{76}/g, '$&\r\n')],
	['hex', file.toString('hex')],
	['bytes', file.toJSON()],
	['15 MB', base64.replaceAll('=', '').repeat(19)],
])('%s gives way to a note', (_, content) => {
	expect(withoutBlobs({ name: 'a.pdf', content } as never)).toEqual({
		name: 'a.pdf',
		content: NOTE,
	});
});

test('the text around a blob stays, also in JSON that came as text', () => {
	const page = (data: string) => `<p>Total 120</p><img src="data:image/png;base64,${data}"> Thanks`;
	const left = page('[left out: 800 kB of encoded data]');
	expect(withoutBlobs(page(base64))).toBe(left);
	expect(withoutBlobs(JSON.stringify({ html: page(base64) }))).toBe(JSON.stringify({ html: left }));
});

test.each<[string, unknown]>([
	['prose', 'An ordinary sentence. '.repeat(20_000)],
	['Chinese', '没有空格的长文本'.repeat(20_000)],
	['rows', Array.from({ length: 5000 }, (_, id) => ({ id, etag: bytes(60).toString('base64') }))],
	['hashes', Array.from({ length: 500 }, (_, n) => bytes(32, `${n}`).toString('hex')).join('\n')],
	['a cursor', { next: bytes(3000).toString('base64'), text: 'word '.repeat(5000) }],
	['a gene', 'GATTACA'.repeat(5000)],
	['digits', '31415926'.repeat(5000)],
	['joined words', 'one-more-word-'.repeat(5000)],
])('%s: nothing is left out', (_, value) => {
	expect(withoutBlobs(value as never)).toBeUndefined();
});
