import { lintSchema } from '../schema/lintSchema';
import type { Registry, Tool } from './types';

export interface Finding {
	/** Empty for the registry as a whole. */
	tool: string;
	rule: string;
	path: string;
	message: string;
}

export function lintTool({ name, input, class: toolClass }: Tool): Finding[] {
	// Running code is what class 6 is for, and it has controls of its own.
	const applies = (rule: string): boolean => toolClass !== 6 || rule !== 'catch-all-tool';
	return lintSchema(name, input.schema)
		.filter(({ rule }) => applies(rule))
		.map((finding) => ({ tool: name, ...finding }));
}

/** A warning about one tool starts with its name. */
function toFinding(warning: string, { tools }: Registry): Finding {
	const [name, ...rest] = warning.split(': ');
	const [tool, message] = tools.has(name) ? [name, rest.join(': ')] : ['', warning];
	return { tool, rule: 'warning', path: '', message };
}

export function lintRegistry(registry: Registry): Finding[] {
	return [
		...[...registry.tools.values()]
			.filter(({ name }) => !registry.stopped?.has(name))
			.flatMap(lintTool),
		...registry.warnings.map((warning) => toFinding(warning, registry)),
	];
}
