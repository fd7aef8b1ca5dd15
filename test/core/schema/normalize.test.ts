import { compile, object, string, verdict } from './shorthand';

it.each([
	['trim', ' a\n', 'a'],
	['upper', 'eur', 'EUR'],
	['lower', 'EUR', 'eur'],
	['nfc', 'e\u0301', 'é'],
	['email', ' Ada@Example.COM ', 'Ada@example.com'],
	['email', 'a@acme.test@x.test', undefined],
	['url', 'HTTPS://Example.com:443/a/../b', 'https://example.com/b'],
	['url', 'https://a.test\\@b.test', undefined],
	['url', 'example.com', undefined],
	['date', '2025/3/4', '2025-03-04'],
	['date', '31.03.2025', '2025-03-31'],
	['date', '04/04/2025', '2025-04-04'],
	['date', 'March 4th, 2025', '2025-03-04'],
	['date', '4 Sept 2025', '2025-09-04'],
	['date', '03/04/2025', undefined],
	['date', '2025-02-29', undefined],
	['date', '4 Smarch 2025', undefined],
	['datetime', '2025-03-31T00:30:00+02:00', '2025-03-30T22:30:00Z'],
	['datetime', '2025-03-31 14:30:00.123450z', '2025-03-31T14:30:00.12345Z'],
	['datetime', '2025-03-31T14:30:00.000-0030', '2025-03-31T15:00:00Z'],
	['datetime', '2025-03-31T14:30:00', undefined],
	['datetime', '2025-02-30T14:30:00Z', undefined],
])('%s turns %j into %j', (name, input, output) => {
	const checked = compile(object({ a: string }), { normalize: { a: [name] } }).check({ a: input });
	expect(checked).toMatchObject(
		output ? { value: { a: output } } : { issues: [{ path: 'a', rule: name }] },
	);
});

it('reaches into arrays, and leaves its input alone', () => {
	const schema = object({ rows: { items: object({ sku: string, note: string }) } });
	const input = { rows: [{ sku: ' a ', note: ' b ' }, {}] };
	const { value } = compile(schema, { normalize: { 'rows.*.sku': ['trim', 'upper'] } }).check(
		input,
	);
	expect(value).toEqual({ rows: [{ sku: 'A', note: ' b ' }, {}] });
	expect(input.rows[0].sku).toBe(' a ');
});

it('validates before and after', () => {
	const schema = object({ a: { minLength: 3, maxLength: 4 } });
	const options = { normalize: { a: ['trim'] } };
	expect(verdict(schema, { a: ' abc ' }, options)).toBe('a must have at most 4 characters');
	expect(verdict(schema, { a: ' ab' }, options)).toBe(
		'a must have at least 3 characters once normalized',
	);
});
