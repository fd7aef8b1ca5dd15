import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TEMPLATE_FOLDER } from '../../../harness/stage';
import { gapsOf } from '../../../core/registry/coverage';
import { loadRegistry } from '../../../core/registry/loadRegistry';

const read = (file) => readFileSync(join(TEMPLATE_FOLDER, file), 'utf8');
const text = read('registries/customer-operations.yaml');

test('customer operations has ten tools, of every class, and no gap', () => {
	const tools = [...loadRegistry(text).tools.values()];
	expect(tools.map((tool) => tool.class)).toEqual([1, 1, 2, 3, 4, 4, 5, 5, 5, 6]);
	expect(tools.flatMap(gapsOf)).toEqual([]);
});

test.each(['customer-operations.json', 'audit-report.json'])(
	'%s holds that very registry',
	(file) => {
		const registries = JSON.parse(read(file)).nodes.flatMap(
			({ parameters }) => parameters.registry ?? [],
		);
		expect(registries).toEqual([text]);
	},
);
