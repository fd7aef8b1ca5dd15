import { compileRegistry } from '../../../core/registry/compileRegistry';
import { CONTROLS, coverage, coverageMarkdown } from '../../../core/registry/coverage';

const rowsFor = (settings, top = {}) =>
	coverage(compileRegistry({ tools: { 'a|b_c': { input: {}, ...settings } }, ...top }));

test.each([
	[{ class: 1 }, 'tenant output'],
	[{ class: 2 }, 'output'],
	[{ class: 3, result: { sanitize: 'off' } }, 'tenant limits output sanitizer'],
	[
		{ class: 4, rules: { require: 'true', observe: true } },
		'scopes tenant rules limits output effect',
	],
	[
		{ class: 5, approval: 'never', result: { tenantFields: [] } },
		'scopes tenant data rules limits approval output effect tenantConsistency',
	],
	[{ class: 6 }, 'scopes tenant data attestation rules limits output effect resultAttestation'],
])('%j has the gaps %s', (settings, gaps) => {
	const [{ controls }] = rowsFor(settings);
	expect(CONTROLS.filter((control) => controls[control].status === 'gap').join(' ')).toBe(gaps);
});

test('a declared control is enforced whatever the class or a waiver says', () => {
	const [{ controls }] = rowsFor({ class: 2, scopes: 'a', waive: { scopes: 'None.' } });
	expect([controls.scopes, controls.tenant]).toEqual([
		{ status: 'enforced' },
		{ status: 'not_needed' },
	]);
});

test('enforceCoverage refuses a gap unless it is waived', () => {
	const top = { enforceCoverage: true };
	expect(() => rowsFor({ class: 2 }, top)).toThrow('needs output');
	const [{ controls }] = rowsFor({ class: 2, waive: { output: 'Free text.' } }, top);
	expect(controls.output).toEqual({ status: 'waived', reason: 'Free text.' });
});

test('names and reasons stay text in Markdown', () => {
	const lines = coverageMarkdown(rowsFor({ class: 1, waive: { output: '<b>\n[x](y)' } })).split(
		'\n',
	);
	expect(lines[2]).toContain('| a\\|b_c | 1 | enforced | not needed | **gap** |');
	expect(lines.at(-2)).toBe('- a\\|b_c, output: \\<b\\> \\[x\\](y)');
});
