import * as fc from 'fast-check';
import { compile, number, object, payment, string, verdict } from './shorthand';

const line = object({ sku: { ...string, minLength: 1 }, qty: { type: 'integer', minimum: 1 } }, [
	'sku',
	'qty',
]);
const order = {
	$defs: { line },
	...object(
		{
			amount: { ...number, exclusiveMinimum: 0, multipleOf: 0.01 },
			reason: { enum: ['duplicate', 'fraud_review'] },
			items: { type: 'array', items: { $ref: '#/$defs/line' } },
			to: {
				anyOf: [object({ email: { ...string, format: 'email' } }, ['email']), { type: 'null' }],
			},
		},
		['amount', 'reason', 'items', 'to'],
	),
};

it('names every bad field with what was expected', () => {
	const items = [
		{ sku: 'a', qty: 1.5 },
		{ sku: '', qty: 0 },
	];
	expect(verdict(order, { ammount: 5, reason: 'Fraud review', items, to: 5 }).split('; ')).toEqual([
		'amount is required',
		'ammount is not a known field (did you mean "amount"?)',
		'reason must be one of "duplicate", "fraud_review" (did you mean "fraud_review"?)',
		'items.0.qty must be an integer, not a fraction',
		'items.1.sku must not be blank',
		'items.1.qty must be at least 1',
		'to must be an object or null, not a number',
	]);
});

it.each([
	[
		payment,
		{ kind: 'crad', last4: '1' },
		'kind must be one of "card", "bank" (did you mean "card"?)',
	],
	[payment, { kind: 'card', last4: 1 }, 'last4 must be a string, not a number'],
	[payment, {}, 'kind is required'],
	[
		{ oneOf: [{ required: ['a'] }, { required: ['b'] }] },
		{},
		'The value fits none of the allowed forms: a is required, or b is required',
	],
	[
		{ oneOf: [number, { minimum: 0 }] },
		1,
		'The value fits more than one of the allowed forms; send just one',
	],
])('gives one line for a failed oneOf (%#)', (schema, value, message) => {
	expect(verdict(schema, value)).toBe(message);
});

it('says why a value that looks like an allowed one is refused', () => {
	expect(verdict({ enum: ['déjà'] }, 'déjà'.normalize('NFD'))).toContain('same Unicode form');
	expect(verdict({ enum: ['déjà'] }, 'deja')).not.toContain('Unicode');
});

it('caps the issues and what they echo', () => {
	const value = Object.fromEntries(
		Array.from({ length: 500 }, (_, i) => [`${i}${'x'.repeat(2000)}`, 1]),
	);
	const { issues, message } = compile(object({})).check(value);
	expect(issues).toHaveLength(20);
	expect(message).toMatch(/; and more$/);
	expect(message.length).toBeLessThan(2500);
});

it('names the first bad items of a megabyte of them', () => {
	const rows = Array.from({ length: 30 }, () => Array.from({ length: 10_000 }, () => ({})));
	const { issues } = compile({ items: { items: object({}, ['a', 'b']) } }).check(rows);
	expect([issues.length, issues[0].path, issues[19].path]).toEqual([20, '0.0.a', '0.9.b']);
});

it('gives away nothing of a redacted value', () => {
	const schema = object({
		illness: { enum: ['asthma', 'gout'] },
		cards: { additionalProperties: object({ cvc: string }) },
	});
	const value = { illness: 'asthmma', cards: { '4111111111111111': { cvc: 123 } } };
	expect(verdict(schema, value, { redact: ['illness', 'cards'] })).toBe(
		'illness must be one of "asthma", "gout"; cards.*.cvc must be a string, not a number',
	);
});

it('refuses each single-field mutation of a valid call at that path', async () => {
	const valid = fc.record({
		amount: fc.integer({ min: 1, max: 1e8 }).map((cents) => cents / 100),
		reason: fc.constantFrom('duplicate', 'fraud_review'),
		items: fc.array(
			fc.record({ sku: fc.stringMatching(/^\w{1,8}$/), qty: fc.integer({ min: 1 }) }),
			{ minLength: 1, maxLength: 4 },
		),
		to: fc.record({ email: fc.constant('ada@example.com') }),
	});
	const contract = compile(order);
	await fc.assert(
		fc.property(valid, fc.nat(), (call, pick) => {
			expect(contract.check(call).ok).toBe(true);
			const row = `items.${pick % call.items.length}`;
			const mutations = {
				amount: [undefined, 0, 1.001, '5', null],
				reason: [undefined, 'other', 1],
				extra: [1],
				[`${row}.sku`]: [undefined, '', ' ', 5],
				[`${row}.qty`]: [undefined, 0, 1.5, []],
				[`${row}.toString`]: [1],
				'to.email': [undefined, 'ada', {}],
				'to.cc': ['x'],
			};
			for (const [path, values] of Object.entries(mutations)) {
				for (const value of values) {
					const copy = JSON.parse(JSON.stringify(call));
					const steps = path.split('.');
					steps.slice(0, -1).reduce((at, step) => at[step], copy)[steps.at(-1)] = value;
					const { issues } = contract.check(JSON.parse(JSON.stringify(copy)));
					expect(issues.map((issue) => issue.path)).toEqual([path]);
				}
			}
		}),
		{ seed: 3, numRuns: 50 },
	);
});

it('gives a reason for arbitrary input', async () => {
	const key = fc.constantFrom('amount', 'items', 'to', 'sku', 'kind', 'iban', 'constructor', 'a/b');
	const values = [fc.jsonValue({ maxDepth: 0 }), fc.constantFrom('card', 'bank')];
	await fc.assert(
		fc.property(fc.anything({ key, values }), fc.constantFrom(order, payment), (value, schema) => {
			const { ok, issues } = compile(schema, { dropNulls: true }).check(value);
			expect(ok || issues.every(({ rule }) => rule !== 'unchecked' && rule !== 'schema')).toBe(
				true,
			);
		}),
		{ seed: 3, numRuns: 1000 },
	);
});
