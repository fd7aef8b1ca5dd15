import { ConfigurationError, type ValidateSettings } from '../../core';
import type { AttachedNames } from '../../core/agent';
import { findTool, type Registry, type Tool } from '../../core/registry';
import { droppedArgument, ownRegistry, refuseRetrying } from '../../n8n';
import type { Attached } from './attachments';

export type Offered = Map<string, { tool: Tool; attached: Attached }>;

/** The tools by their names in the registry. One whose node was renamed keeps its entry. */
export function listedTools(
	registry: Registry,
	names: AttachedNames<Attached>,
	tools: Attached[],
): Map<string, Attached> {
	const listed = new Map<string, Attached>();
	const isFree = (name: string): boolean =>
		registry.tools.has(name) && !listed.has(name) && !tools.some((tool) => tool.name === name);
	for (const tool of tools) {
		const name = registry.tools.has(tool.name)
			? tool.name
			: names.historyOf(tool).names.findLast(isFree);
		if (name === undefined) continue;
		listed.set(name, tool);
		if (name !== tool.name)
			names.notes.add(
				`"${tool.nodeName}" was renamed, and the model still knows it as ${name}. Rename it in the registry too.`,
			);
	}
	return listed;
}

/** What the model may call. A tool that would not run as the registry says is noted on `names`. */
export function offeredTools(
	{ registry, environment, watching }: ValidateSettings,
	names: AttachedNames<Attached>,
	{ tools, listed }: { tools: Attached[]; listed: Map<string, Attached> },
): Offered {
	if (listed.size === 0 && !watching) {
		throw new ConfigurationError(
			'None of the attached tools is in the registry',
			`A tool is named like its node. Attached: ${tools.map(({ name }) => name).join(', ')}. In the registry: ${[...registry.tools.keys()].join(', ')}.`,
		);
	}
	const offered: Offered = new Map();
	// Shown as unguarded: all while watching, and a stopped tool so that its call is refused and logged.
	const offerAsItIs = (name: string, attached: Attached): void =>
		void offered.set(name, {
			tool: ownRegistry([{ ...attached, name }]).tools.get(name)!,
			attached,
		});
	for (const attached of tools) {
		const [name = attached.name] = [...listed].find(([, one]) => one === attached) ?? [];
		const tool = findTool(registry, name, environment);
		if (!('refusal' in tool)) {
			if (!watching) refuseRetrying(tool, attached.node);
			const message = droppedArgument(tool, attached);
			if (message) names.problems.push({ message, stops: [name] });
			offered.set(name, { tool, attached });
		}
		if (watching || registry.stopped?.has(name)) offerAsItIs(name, attached);
	}
	return offered;
}
