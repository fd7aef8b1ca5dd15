import { checkProposal } from '../../../core/steps/checkProposal';
import { readProposals } from '../../../core/proposal/readProposals';
import { DEFAULT_SIZE_LIMITS as limits } from '../../../core/proposal/types';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { compile, number, object, string, verdict } from './shorthand';

const $defs = { Car: object({ make: string }, ['make']) };
const listWith = (field) =>
	JSON.stringify({ tools: [{ name: 'act', inputSchema: { ...object({ field }), $defs } }] });
const takes = (field) => {
	const { input } = loadRegistry(listWith(field)).tools.get('act')!;
	return (value) => input.check({ field: value }).ok;
};
const pattern = (source) => ({ ...string, pattern: source });
const format = (name) => ({ ...string, format: name });

// prettier-ignore
test.each([
	[pattern('\\A[a-z-]+\\z'), ['fix-login'], ['!! Abuzz ??', 'a\n']],
	[pattern('\\A\\d+\\Z'), ['12'], ['A12Z']],
	[pattern('^\\\\A$'), ['\\A'], ['A']],
	[pattern('^[[:xdigit:]-]+$'), ['0aF-'], ['g', 'x]']],
	[pattern('^\\pL[\\pL\\pN]*$'), ['Zoë2'], ['pL!', '2']],
	[pattern('^[\\x{4e00}-\\x{9fff}]+$'), ['返金'], ['x']],
	[pattern('^\\Q1.0-(a)\\E$'), ['1.0-(a)'], ['1x0-a']],
	[pattern('^(?P<c>[ab])(?P=c)$'), ['aa'], ['ab']],
	[pattern('^[^\\]]\\p{Lu}\\u{1F600}{1,2}\\S\\b.$'), ['aÉ😀a!'], [']É😀a!']],
	[format('idn-email'), ['सीमा@corp.example', 'a@bücher.example'], ['not an address', 'a@b c']],
	[format('iri'), ['https://例え.jp/道'], ['anything at all', '/relative']],
	[format('hostname'), ['a.example', 'xn--bcher-kva.example'], ['-a.example', 'a_b', 'xn--X']],
	[format('date-time'), ['2031-05-06T10:00:00+0530', '2031-05-06 10:00:00Z'], ['2031-02-30T10:00:00Z', '2031-05-06T10:00:00']],
	[{ ...number, minimum: 0, exclusiveMinimum: true }, [0.1], [0]],
	[{ ...number, maximum: 5, exclusiveMaximum: false }, [5], [6]],
	[{ nullable: true, allOf: [{ $ref: '#/$defs/Car' }] }, [null, { make: 'a' }], [{}, { make: 'a', b: 1 }]],
	[{ nullable: true, $ref: '#/$defs/Car' }, [null], ['a']],
	[{ nullable: true, oneOf: [string, number] }, [null, 1], [true]],
	[{ ...string, nullable: true, enum: ['a'] }, [null, 'a'], ['b']],
	[{ type: 'object', properties: {} }, [{}, { env: 'staging' }], ['a']],
	[{ type: 'array', items: { type: 'object', properties: {} } }, [[{ a: { b: 1 } }]], [[1]]],
	[{ type: 'object', properties: {}, additionalProperties: false }, [{}], [{ env: 'a' }]],
])('%j means what its author meant', (field, valid, invalid) => {
	const isTaken = takes(field);
	expect([...valid, ...invalid].filter(isTaken)).toEqual(valid);
});

test.each([
	[pattern('^\\h+$'), /line 1.*no \\h/],
	[pattern('^[[:alpha:]]+$'), /no \[:alpha:\]/],
	[pattern('^[a-z&&[^aeiou]]$'), /no &&\[/],
	[pattern('^[a-z-[aeiou]]$'), /no -\[/],
	[pattern('^a{,3}$'), /no \{,3\}/],
	[pattern('(?i)^abc$'), /pattern/],
	[pattern('^a++$'), /pattern/],
	[pattern('^\\p{Alnum}+$'), /pattern/],
	[format('emial'), /Did you mean "email"/],
	[format('datetime'), /Did you mean "date-time"/],
	[format('date_time'), /Did you mean "date-time"/],
	[format('UUID'), /Did you mean "uuid"/],
	[format('e-mail'), /Did you mean "email"/],
])('%j does not load, but a stored registry that has it opens', (field, message) => {
	expect(() => loadRegistry(listWith(field))).toThrow(message);
	if (String(message) === '/pattern/') return;
	const stored = compileRegistry({ tools: { act: { input: object({ field }) } } });
	expect(stored.warnings.join()).toMatch(/no /);
});

test.each(
	`uint32 int8 uuid4 cuid ulid phone decimal base64 color path file-path currency markdown html text
	enum google-datetime textarea json ip cidr ipvanyaddress name-email money year data-url`.split(
		/\s+/,
	),
)("another library's format %s loads", (name) => expect(takes(format(name))('x')).toBe(true));

test('a tool with no arguments takes none, and a nullable field is still explained', () => {
	expect(verdict(object({}), { a: 1 })).toMatch('a is not a known field');
	const car = { nullable: true, allOf: [{ $ref: '#/$defs/Car' }] };
	expect(verdict({ ...object({ car }), $defs }, { car: {} })).toBe('car.make is required');
});

test('a free-form object in a result is kept', () => {
	const contract = compile(object({ labels: object({}) }));
	expect(contract.dropUndeclared({ labels: { a: 1 }, b: 2 }).value).toEqual({ labels: { a: 1 } });
});

test('draft-04 loads', () => {
	const $schema = 'http://json-schema.org/draft-04/schema#';
	const schema = {
		$schema,
		id: 'http://example.com/a',
		...object({ id: { minimum: 0, exclusiveMinimum: true } }),
	};
	expect([1, 0].map((id) => verdict(schema, { id }))).toEqual(['ok', 'id must be greater than 0']);
});

describe('namespaces', () => {
	const tool = (name, field) => ({
		type: 'function',
		name,
		parameters: object({ [field]: string }),
	});
	const registry = loadRegistry(
		JSON.stringify([
			tool('delete_record', 'draft'),
			tool('get_order', 'id'),
			{
				type: 'namespace',
				name: 'billing',
				description: 'Bills',
				tools: [{ ...tool('delete_record', 'invoice'), defer_loading: true }],
			},
			{ type: 'tool_search' },
		]),
	);
	const check = (name, namespace?, on = registry) => {
		const call = { type: 'function_call', call_id: 'c', name, namespace, arguments: '{}' };
		const [proposal] = readProposals(JSON.parse(JSON.stringify(call)), { limits }).proposals;
		const checked = checkProposal(on, proposal, 'production');
		return 'denial' in checked ? checked.denial.refusal.message : checked.tool.name;
	};

	it("a call reaches its namespace's tool, or none", () => {
		expect(check('delete_record', 'billing')).toBe('billing.delete_record');
		expect(check('delete_record', null)).toBe('delete_record');
		expect(check('delete_record', 'crm')).toMatch(/^There is no tool/);
		expect(check('get_order', 'billing')).toMatch(/^There is no tool/);
	});

	it('a prefixed name is answered with a tool that the caller may see', () => {
		expect(check('functions.get_order')).toMatch(/no tool of that name.*Did you mean "get_order"/);
		const closed = compileRegistry({
			tools: { get_order: { input: object({}), scopes: 'orders' } },
		});
		expect(check('functions.get_order', undefined, closed)).toBe('There is no tool of that name.');
	});
});
