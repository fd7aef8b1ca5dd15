import * as fc from 'fast-check';
import { nativePattern, safePattern } from '../../../core/schema/patterns';
import { renewTimeLimit } from '../../../core/schema/timeLimit';
import { ContractError } from '../../../core/schema/types';
import { compile, DRAFT_07, number, object, payment, string, verdict } from './shorthand';

function loadError(schema, options?) {
	try {
		compile(schema, options);
	} catch (error) {
		expect(error).toBeInstanceOf(ContractError);
		return `${error.location.join('.')}: ${error.message}`;
	}
	return 'loaded';
}

describe('arguments', () => {
	it('names a missing field, and lets optional ones be left out', () => {
		expect(compile(object({ orderId: string }, ['orderId'])).check({})).toEqual({
			ok: false,
			message: 'orderId is required',
			issues: [{ path: 'orderId', rule: 'required', message: 'is required' }],
		});
		expect(verdict(object({ title: string, note: string }, ['title']), { title: 'Printer' })).toBe(
			'ok',
		);
		expect(verdict(object({}), {})).toBe('ok');
	});

	it('refuses an array sent as JSON text, but not JSON text where a string belongs', () => {
		const schema = object({ tags: { type: 'array' }, body: string });
		expect(verdict(schema, { tags: '["red"]', body: '{"a":1}' })).toBe(
			'tags must be an array, not JSON in a string: send it without the quotes',
		);
	});

	it('drops null only when asked, and only where optional and not nullable', () => {
		const schema = object(
			{
				q: string,
				limit: number,
				note: { type: ['string', 'null'] },
				rows: { items: object({ n: number }) },
			},
			['q'],
		);
		const contract = compile(schema, { dropNulls: true });
		expect(verdict(schema, { q: 'mug', limit: null })).toBe('limit must be a number, not null');
		expect(
			contract.check({ q: 'mug', limit: null, note: null, rows: [{ n: null }] }).value,
		).toEqual({
			q: 'mug',
			note: null,
			rows: [{}],
		});
		expect(contract.check({ q: null }).message).toBe('q must be a string, not null');
		expect(contract.check({ q: 'mug', other: null }).ok).toBe(false);
	});

	it('never coerces or fills in a default', () => {
		const contract = compile(object({ n: { ...number, default: 1 } }));
		expect(contract.check({}).value).toEqual({});
		expect(contract.check({ n: '5' }).ok).toBe(false);
	});
});

describe('schemas', () => {
	const tuple = { type: 'array', items: [number, number] };

	it('follows the declared dialect', () => {
		const zod = {
			$schema: 'https://json-schema.org/draft/2020-12/schema',
			...object({ a: string }),
		};
		expect(verdict(zod, { a: 'x' })).toBe('ok');
		expect(verdict({ $schema: DRAFT_07, ...tuple }, [1, 'x'])).toBe(
			'1 must be a number, not a string',
		);
	});

	it.each([
		[tuple, /^items: .*"prefixItems"/],
		[{ $schema: DRAFT_07, prefixItems: [number] }, /^prefixItems: .*"items"/],
		[object({ n: { maximun: 5 } }), /^properties.n.maximun: .*Did you mean "maximum"/],
		[{ type: 'strnig' }, /^type: .*Did you mean "string"/],
		[{ maximum: '5' }, /^maximum: .*number/],
		[{ maximum: Infinity }, /^maximum: /],
		[{ $ref: 'https://example.com/a.json' }, /never fetched/],
		[{ $ref: '#/$defs/gone' }, /points to no schema/],
		[{ anyOf: [{ $ref: '#' }] }, /back to itself/],
		[{ $async: true }, /not supported/],
		[{ $schema: 'http://json-schema.org/draft-03/schema#' }, /not supported/],
		[{ pattern: '(' }, /^pattern: /],
		[null, /must be an object/],
	])('does not load %j', (schema, message) => expect(loadError(schema)).toMatch(message));

	it('does not load a schema that contains itself, as a YAML alias can make one', () => {
		const schema = object({});
		schema.properties.self = schema;
		expect(loadError(schema)).toMatch('contains itself');
	});

	it('warns once of an unknown format or x- keyword', () => {
		const field = { format: 'sku', 'x-mcp-header': 'A' };
		const contract = compile(object({ a: field, b: field }));
		expect(contract.warnings).toEqual([
			'The keyword "x-mcp-header" is not checked.',
			'The format "sku" is not checked.',
		]);
		expect(contract.check({ a: 'x' }).ok).toBe(true);
	});

	it('lets oneOf decide beside a discriminator', () => {
		expect(verdict(payment, { kind: 'bank', iban: 'DE1' })).toBe('ok');
		expect(verdict(payment, { kind: 'bank' })).toBe('iban is required');
	});

	it('takes multipleOf exactly', () => {
		const results = [4.35, 0.07, 19.99, 4.35001].map((n) => verdict({ multipleOf: 0.01 }, n));
		expect(results).toEqual(['ok', 'ok', 'ok', 'The value must be a multiple of 0.01']);
	});

	it('caches by content and shares no $id', () => {
		const schema = { $id: 'refund', type: 'object' };
		expect(compile(schema)).toBe(compile({ ...schema }));
		expect(verdict(schema, {})).toBe('ok');
		expect(verdict({ $id: 'refund', type: 'string' }, {})).toMatch('must be a string');
	});

	it('compares objects whatever their keys', () => {
		const items = [{ valueOf: 1, a: 2 }, Object.create(null), { a: 2, valueOf: 1 }];
		expect(verdict({ uniqueItems: true }, items)).toBe('2 repeats an earlier item');
		expect(verdict({ enum: [{ valueOf: 1 }] }, { valueOf: 1 })).toBe('ok');
	});

	it('finishes on a recursive choice 60 levels deep', () => {
		const branch = (op) => object({ next: { $ref: '#' }, op: { const: op } }, ['op']);
		const chain = (op) => Array.from({ length: 60 }).reduce((next) => ({ next, op: 'or' }), { op });
		const schema = { oneOf: [branch('and'), branch('or')] };
		expect(verdict(schema, chain('and'))).toBe('ok');
		expect(verdict(schema, chain('xyz'))).toBe(
			`${'next.'.repeat(60)}op must be one of "and", "or"`,
		);
	});
});

describe('patterns', () => {
	it.each([
		['^INV\\-\\d+$', 'INV-42', 'INV42'],
		['^\\p{L}+$', 'Zoë', 'Zo3'],
		['^\\p{L}+\\-\\d$', 'Zoë-1', 'p{L}-1'],
		['^(?!\\.)\\w+\\.?$', 'a.', '.a'],
		['^(\\S+)+$', 'ab', 'a\u00a0b'],
		['^(a+)+$', 'aaa', `${'a'.repeat(5000)}!`],
		['^(?=a)(a+)+$', 'aaa', `${'a'.repeat(50)}!`],
	])('enforces %s', (pattern, good, bad) => {
		expect([good, bad].map((text) => compile({ pattern }).check(text).ok)).toEqual([true, false]);
	});

	it('refuses when a negated pattern runs out of time', () => {
		expect(verdict({ not: { pattern: '^(?=a)(a+)+$' } }, `${'a'.repeat(50)}!`)).toMatch(
			'too complex',
		);
	});

	it('agrees with JavaScript', async () => {
		const atom = fc.constantFrom(
			...'a . \\s \\S \\w \\d [^\\s] [\\S] [a\\-z] [^] (a|é) (?:.) \\b $ ^ \\. [[:a]'.split(' '),
		);
		const piece = fc.tuple(atom, fc.constantFrom('', '*', '+', '?', '{2}'));
		const text = fc.string({ unit: fc.constantFrom(...'aé1 -.:\n\r\v\u00a0\u2028'), maxLength: 5 });
		await fc.assert(
			fc.property(fc.array(piece, { maxLength: 4 }), text, (pieces, input) => {
				const source = pieces
					.map(([one, repeat]) => (/^(\^|\$|\\b)$/.test(one) ? one : one + repeat))
					.join('');
				renewTimeLimit();
				expect(safePattern(source).test(input)).toBe(nativePattern(source).test(input));
			}),
			{ seed: 3, numRuns: 2000 },
		);
	});
});

describe('strictness', () => {
	const [a, b] = [object({ a: number }), object({ b: number })];
	const conditional = {
		...object({ kind: string, to: a }),
		if: { properties: { kind: { const: 'x' } } },
		then: { properties: { to: b } },
	};

	it.each([
		['a plain object', a, { a: 1 }, { a: 1, z: 1 }],
		['allOf', { allOf: [a, b] }, { a: 1, b: 1 }, { a: 1, constructor: 1 }],
		['draft-07 allOf', { $schema: DRAFT_07, allOf: [a, b] }, { a: 1, b: 1 }, { z: 1 }],
		['an extended $ref', { $defs: { a }, $ref: '#/$defs/a', ...b }, { a: 1, b: 1 }, { z: 1 }],
		[
			'a field in two parts',
			{ allOf: [object({ to: a }), object({ to: b })] },
			{ to: { a: 1, b: 1 } },
			{ to: { z: 1 } },
		],
		[
			'a field in two branches',
			{ anyOf: [object({ to: a }), object({ to: b })] },
			{ to: { b: 1 } },
			{ to: { a: 1, b: 1 } },
		],
		['oneOf', payment, { kind: 'card', last4: '1' }, { kind: 'card', last4: '1', iban: 'x' }],
		['then', conditional, { kind: 'x', to: { a: 1, b: 1 } }, { kind: 'x', to: { z: 1 } }],
		['an optional model', { anyOf: [a, { type: 'null' }] }, null, { z: 1 }],
		['a required name with no schema', object({}, ['id']), { id: 1 }, { id: 1, z: 1 }],
		['blank text', { minLength: 1, pattern: '^[a\\s]*$' }, ' a', ' \u00a0\n'],
	])('closes %s without breaking it', (_, schema, good, bad) => {
		expect(verdict(schema, good)).toBe('ok');
		expect(verdict(schema, bad)).not.toBe('ok');
		expect(verdict(schema, bad, { strict: false })).toBe('ok');
		const shown = compile(compile(schema).schema, { strict: false });
		expect([shown.check(good).ok, shown.check(bad).ok]).toEqual([true, false]);
	});

	it('leaves open what the schema opens', () => {
		for (const schema of [
			{ ...a, additionalProperties: true },
			{ type: 'object' },
			{ anyOf: [a, { type: 'object' }] },
		]) {
			expect(verdict(schema, { z: 1 })).toBe('ok');
		}
	});

	it('never accepts what the schema as written refuses', () => {
		const schema = {
			...object({ a, b: {} }),
			not: { properties: { b: { $ref: '#/properties/a' } } },
		};
		expect(verdict(schema, { b: { z: 1 } })).not.toBe('ok');
	});
});

describe('declared fields', () => {
	const schema = object({
		rows: { type: 'array', items: object({ sku: string }) },
		meta: { type: 'object' },
		n: number,
	});

	it('lists them by path', () => {
		const paths = [[], ['rows', '*'], ['n'], ['meta'], ['meta', 'any']];
		expect(paths.map(compile(schema).fieldsAt)).toEqual([
			['rows', 'meta', 'n'],
			['sku'],
			[],
			undefined,
			undefined,
		]);
		expect(compile(payment).fieldsAt([])).toEqual(['kind', 'last4', 'iban']);
	});

	it('drops the others', () => {
		expect(
			compile(schema).dropUndeclared({ rows: [{ sku: 'a', cost: 1 }], meta: { x: 1 }, key: 'k' }),
		).toEqual({
			value: { rows: [{ sku: 'a' }], meta: { x: 1 } },
			dropped: ['key', 'rows.0.cost'],
		});
	});

	it.each([
		[{ nn: ['trim'] }, /^normalize.nn: .*not a declared field. Did you mean "n"/],
		[{ 'rows.sku': ['trim'] }, /Write \* for the items/],
		[{ n: ['trim'] }, /not a string/],
		[{ 'rows.*.sku': ['uper'] }, /Did you mean "upper"/],
	])('does not load the normalizer %j', (normalize, message) => {
		expect(loadError(schema, { normalize })).toMatch(message);
	});
});
