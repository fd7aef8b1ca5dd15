import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REFUSAL_CATEGORIES } from '../../../core/checks/list';
import { refusalOf, said, useRig } from './rig';
import { order, refund, refunds, TIMEOUT } from './shop';

const openRig = useRig({ postgres: false });
const page = (name: string) => readFileSync(join(__dirname, `../../../docs/${name}.md`), 'utf8');
const example = (name: string, language: string) =>
	new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``).exec(page(name))![1];

test('docs/refusal-codes.md has each code once, with its category', () => {
	const rows = [...page('refusal-codes').matchAll(/^\| `([a-z_]+)` +\| ([a-z]+) +\|/gm)];
	const listed = rows.map(([, code, category]) => [code, category]);
	expect(listed.sort()).toEqual(Object.entries(REFUSAL_CATEGORIES).sort());
});

test('the refusal that it shows is a real one', async () => {
	const rig = await openRig('embedded', refunds());
	const answer = await rig.deliver({ args: { amount: 'five' } });
	expect(refusalOf(answer)).toEqual(JSON.parse(example('refusal-codes', 'json')));
});

test('the registry in docs/running-once.md does what the page says', async () => {
	const rig = await openRig('embedded', example('running-once', 'yaml'));
	const deliver = async (amount, request, outcome?) =>
		said(await rig.deliver(refund(amount, request, { facts: order(), outcome })));
	expect(await deliver(300, 'r1', TIMEOUT)).toBe('outcome_unknown');
	expect(await deliver(300, 'r1')).toBe('ran');
	expect(await deliver(300, 'r1')).toBe('duplicate');
	expect(await deliver(100, 'r1')).toBe('duplicate');
	expect(await deliver(201, 'r2')).toBe('limit_exceeded');
});

test('a time of honouring that allows no rerun is pointed out', async () => {
	const rig = await openRig('embedded', refunds({ once: { honoured: '5m' } }));
	expect(rig.registry.warnings).toEqual([expect.stringContaining('longer than "once.lease"')]);
});
