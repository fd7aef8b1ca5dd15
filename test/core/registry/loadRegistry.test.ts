import { ConfigurationError } from '../../../core/base/errors';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { findTool } from '../../../core/registry/findTool';
import { lintRegistry } from '../../../core/registry/lintRegistry';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { toolWith } from '../checks/ruleInputs';

const BASE = `tools:
  refund:
    input: { type: object, properties: { amount: { type: number }, items: { type: array, items: { properties: { sku: {} } } } } }
`;
const withLine = (line) => `${BASE}    ${line}\n`;
const rule = (source) => `rules: [{ require: '${source}' }]`;

test('fills in the defaults', () => {
	expect(loadRegistry(BASE).tools.get('refund')).toMatchObject({
		class: 5,
		enabled: true,
		approval: { always: true, expiresMs: 86_400_000, quorum: 1 },
		once: { claims: true, key: [], keepMs: 30 * 86_400_000, leaseMs: 300_000 },
		result: {
			maxBytes: 16_777_216,
			undeclared: 'drop',
			idField: 'id',
			onFailure: { action: 'report' },
		},
	});
});

test('dropNulls is off until a tool turns it on', () => {
	const check = (text) => loadRegistry(text).tools.get('refund')!.input.check({ amount: null });
	expect(check(BASE).ok).toBe(false);
	expect(check(withLine('dropNulls: true'))).toEqual({ ok: true, value: {} });
});

test.each([
	[{ class: 1 }, false, 'neutral', 'off'],
	[{ class: 1, result: { trust: 'untrusted' } }, false, 'untrusted', 'flag'],
	[{ class: 3 }, false, 'untrusted', 'flag'],
	[{ class: 4, once: 'never' }, false, 'neutral', 'flag'],
	[{ class: 6 }, true, 'untrusted', 'flag'],
])('defaults of %j', (settings, claims, trust, sanitize) => {
	expect(toolWith(settings)).toMatchObject({ once: { claims }, result: { trust, sanitize } });
});

const asking = { rules: { askWhen: 'false' } };
test.each([
	[{ class: 5, ...asking }, {}, false],
	[{ class: 5 }, asking, false],
	[{ class: 5, approval: 'never' }, asking, false],
	[{ class: 5, approval: 'rules' }, {}, false],
	[{ class: 5, approval: { expires: '1h' } }, {}, true],
	[{ class: 5, approval: { when: 'rules' } }, {}, false],
	[{ class: 5, approval: { when: 'always' }, ...asking }, {}, true],
	[{ class: 1, approval: 'always' }, {}, true],
])('%j under %j always asks: %s', (settings, top, always) => {
	expect(toolWith(settings, top).approval.always).toBe(always);
});

test.each([
	['scope: a', 'refund.scope: unknown key. Did you mean "scopes"?'],
	[
		'rules: [{ askWhen: args.ammount > 100 }]',
		'args.ammount is not in the input of refund. Did you mean "amount"?',
	],
	[rule('args.items.all(i, i.skuu == "")'), 'Did you mean "sku"?'],
	[rule('args["ammount"] > 1'), 'Did you mean "amount"?'],
	[rule('caller.tenent == ""'), 'Did you mean "tenant"?'],
	[rule('fact.a'), 'Did you mean "facts"?'],
	[rule('before.a'), '"before" is not one of'],
	[rule('domian("a") == ""'), 'Did you mean "domain"?'],
	[rule('domain() == ""'), 'cannot take 0'],
	[rule('session.called("refnud")'), 'Did you mean "refund"?'],
	[rule('session.read("PHI")'), 'Did you mean "phi"?'],
	[rule('"a".matches("(?=a)")'), 'RE2'],
	[rule('duration("soon") > duration("1h")'), 'expected a duration'],
	[rule('args.amount = 1'), 'Rules are written with =='],
	[rule('args.?amount > 1'), 'orValue'],
	['rules: [{ require: "true", askWhen: "true" }]', 'needs one of'],
	['rules: [{ id: a, require: "true" }, { id: a, require: "false" }]', 'used twice'],
	['tenant: !has(facts.x) && facts.y', 'single quotes'],
	['tenant: ! facts.y', 'single quotes'],
	['tenant:', 'is empty'],
	['input: {}', 'given twice'],
	['class: 7', 'from 1 to 6'],
	['enabled: no', 'true or false'],
	['limits: { max: 1, window: 60 }', 'a duration'],
	['limits: { max: 1, window: 1M }', 'a duration'],
	['limits: { max: .inf }', 'finite'],
	['limits: { window: 1h }', 'max: is missing'],
	['once: { key: session.tainted }', 'not one of args, caller, tool'],
	['approval: { editable: amuont }', 'Did you mean "amount"?'],
	['approval: { quorum: 2, approvers: [a, A] }', 'from 1 to 1'],
	['approval: never\n    rules: { askWhen: "true" }', 'contradicts'],
	['attestation: { publicKey: x, token: facts.t }', 'Ed25519'],
	['data: { input: finacial }', 'Did you mean "financial"?'],
	['waive: { identity: because }', 'unknown key'],
	['waive: { tenant: true }', 'needs a reason'],
	['output: { type: number, maximun: 5 }', 'maximum'],
	['normalize: { amuont: trim }', 'refund.normalize.amuont'],
])('refuses %s', (line, message) => {
	const load = () => loadRegistry(withLine(line));
	expect(load).toThrow(ConfigurationError);
	expect(load).toThrow(/^Registry line 4\b/);
	expect(load).toThrow(message);
});

const bomb = Array.from({ length: 4 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`);
test.each([
	['nothing', '', 'tools'],
	['no tools', 'tools: {}', 'at least one'],
	['a later version', `version: 2\n${BASE}`, 'must be 1'],
	['two documents', `${BASE}---\n${BASE}`, 'a second document starts here'],
	['a repeated JSON key', '{"tools":{"a":{"input":{}},"a":{"input":{}}}}', 'twice'],
	['a huge text', '#'.repeat(9_000_000), '8 MiB'],
	['swelling aliases', `a0: &a0 ${'x'.repeat(10_000)}\n${bomb.join('\n')}`, '8 MiB'],
	['an endless alias', 'tools: &a { x: *a }', 'cannot be read'],
	['deep nesting', '['.repeat(20_000) + ']'.repeat(20_000), /registry/i],
])('refuses %s', (_, text, message) => {
	expect(() => loadRegistry(text)).toThrow(ConfigurationError);
	expect(() => loadRegistry(text)).toThrow(message);
});

test('lone CRs end lines, and what pasting adds is named', () => {
	expect(loadRegistry(BASE.replaceAll('\n', '\r')).hash).toBe(loadRegistry(BASE).hash);
	expect(() => loadRegistry(`\`\`\`yaml\n${BASE}\n\`\`\``)).toThrow('Remove the lines with');
	expect(() => loadRegistry(BASE.replace(': ', ':\u00a0'))).toThrow('no-break spaces');
	expect(() => loadRegistry('tools:\n\u00a0\u00a0a: {}')).toThrow('no-break spaces');
	expect(() => loadRegistry(`tools: ${'['.repeat(1e4)}${']'.repeat(1e4)}`)).toThrow('nests deeper');
});

test('BOM, CRLF and tab-indented JSON give the same registry', () => {
	const registry = loadRegistry(BASE);
	expect(loadRegistry(`\uFEFF${BASE.replaceAll('\n', '\r\n')}`)).toBe(registry);
	expect(loadRegistry(JSON.stringify(registry.document, null, '\t'))).toBe(registry);
	expect(compileRegistry(structuredClone(registry.document))).toBe(registry);
});

const schema = { type: 'object', properties: { id: { type: 'string' } } };
test.each([
	[{ tools: [{ name: 'find', inputSchema: schema }] }],
	[[{ type: 'function', function: { name: 'find', parameters: schema } }]],
	[[{ name: 'find', input_schema: schema }]],
])('reads the tool list %j', (list) => {
	const registry = loadRegistry(JSON.stringify(list));
	const { input, approval } = registry.tools.get('find')!;
	expect([input.check({ id: 'a' }).ok, input.check({ id: 1 }).ok, approval.always]).toEqual([
		true,
		false,
		true,
	]);
	expect(compileRegistry(structuredClone(registry.document))).toBe(registry);
});

test('a tool list keeps its lines, and drops neither a repeat nor a policy', () => {
	const tool = '- name: a\n  inputSchema:\n    type: object\n';
	expect(() => loadRegistry(`- name: b\n${tool}    requird: []`)).toThrow(
		/line 2, tools\.a\.input.*required/,
	);
	expect(() => loadRegistry(tool + tool)).toThrow(ConfigurationError);
	expect(() => loadRegistry(`${tool}  scopes: [x]`)).toThrow('"scopes"');
	expect(() => loadRegistry(`rules: { require: 'false' }\ntools:\n${tool}`)).toThrow('"rules"');
});

describe('top-level rules', () => {
	const tools = {
		pay: { group: 'out', input: { properties: { amount: {} } } },
		read: { class: 1, input: { properties: { id: {} } } },
	};
	const build = (rules) => compileRegistry({ tools, rules });

	test.each([
		[{}, ['pay', 'read']],
		[{ tools: 'read' }, ['read']],
		[{ classes: [5, 6] }, ['pay']],
		[{ groups: 'out', classes: 1 }, ['pay', 'read']],
	])('%j selects %j', (selector, names) => {
		const selected = [...build({ require: 'true', ...selector }).tools.values()].filter(
			(tool) => tool.rules.length,
		);
		expect(selected.map((tool) => tool.name)).toEqual(names);
	});

	test.each([
		[{ require: 'true', tools: 'pey' }, '"pay"'],
		[{ require: 'true', groups: 'otu' }, '"out"'],
		[{ require: 'true', tools: [] }, 'is empty'],
		[{ require: '!has(args.ammount)' }, '"amount"'],
		[{ require: 'nope()', classes: 6 }, 'no function'],
	])('refuses %j', (rules, message) => {
		expect(() => build(rules)).toThrow(message);
	});

	test('warns when only some tools have an argument', () => {
		expect(lintRegistry(build({ require: 'args.amount < 5' }))).toContainEqual(
			expect.objectContaining({
				rule: 'warning',
				message: expect.stringContaining('every call of read'),
			}),
		);
		expect(build({ require: '!has(args.amount) || args.amount < 5' }).warnings).toEqual([]);
	});

	test('policyVersion changes with the rules in force for that tool alone', () => {
		const versions = (require) =>
			[...build({ require, tools: 'pay' }).tools.values()].map((tool) => tool.policyVersion);
		const [before, after] = [versions('true'), versions('false')];
		expect(after[0]).not.toBe(before[0]);
		expect(after[1]).toBe(before[1]);
	});
});

test('lint names the tool with a loose schema', () => {
	expect(lintRegistry(loadRegistry(BASE))).toContainEqual(
		expect.objectContaining({ tool: 'refund', path: 'amount' }),
	);
});

describe('findTool', () => {
	const registry = compileRegistry({
		tools: {
			find_order: { input: {}, environments: 'Production' },
			wipe: { input: {}, enabled: false },
		},
	});

	test('environments compare without case', () => {
		expect(findTool(registry, 'find_order', 'PRODUCTION')).toBe(registry.tools.get('find_order'));
	});

	test.each([
		['findOrder', 'production', 'unknown_tool', /Did you mean "find_order"/],
		['wipee', 'production', 'unknown_tool', /name\.$/],
		['constructor', 'production', 'unknown_tool', /name\.$/],
		['wipe', 'production', 'tool_disabled', /another way/],
		['find_order', '', 'wrong_environment', /another way/],
	])('%s in %j is %s', (name, environment, code, message) => {
		expect(findTool(registry, name, environment)).toMatchObject({
			refusal: {
				code,
				mayRevise: code === 'unknown_tool',
				message: expect.stringMatching(message),
			},
		});
	});
});
