import { didYouMean } from '../nearest';
import { deny } from '../policy/deny';
import { type Denial, refuse } from '../refusal';
import type { Registry, Tool } from './types';

function runsIn({ environments }: Tool, environment: string): boolean {
	const wanted = environment.trim().toLowerCase();
	return environments.length === 0 || environments.some((name) => name.toLowerCase() === wanted);
}

/** The allowlist. A name must match exactly, and an unknown one is never echoed. */
export function findTool(registry: Registry, name: string, environment: string): Tool | Denial {
	const tool = registry.tools.get(name);
	if (!tool) {
		const usable = [...registry.tools.values()]
			.filter((other) => other.enabled && runsIn(other, environment))
			.map((other) => other.name);
		const message = `There is no tool of that name.${didYouMean(name, usable)}`;
		return {
			refusal: refuse('unknown_tool', message, { mayRevise: true }),
			reasons: ['allowlist: not in the registry'],
		};
	}
	if (!tool.enabled)
		return deny('tool_disabled', 'This tool is turned off.', ['allowlist: disabled']);
	if (runsIn(tool, environment)) return tool;
	return deny('wrong_environment', 'This tool is not available here.', [
		`allowlist: runs in ${tool.environments.join(', ')}, and this is "${environment}"`,
	]);
}
