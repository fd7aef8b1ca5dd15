import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REGISTRY_KEYS } from '../core/registry/compileRegistry';
import { mapping } from '../core/settings/kinds';

const schema = {
	$schema: 'http://json-schema.org/draft-07/schema#',
	title: 'Tool Guard registry',
	...mapping(REGISTRY_KEYS, 'tools'),
};
writeFileSync(
	join(__dirname, '..', 'registry.schema.json'),
	`${JSON.stringify(schema, null, '\t')}\n`,
);
