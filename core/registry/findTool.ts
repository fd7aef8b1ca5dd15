import { didYouMean } from '../base/nearest';
import type { Caller } from '../model/caller';
import { deny, refuse, type RefusalWithReasons } from '../model/refusal';
import { effectiveScopes, isGranted } from '../model/scopes';
import { standInNames, TOOL_NAME } from '../schema/portableNames';
import type { Registry, Tool } from './types';

function runsIn({ environments }: Tool, environment: string): boolean {
	const wanted = environment.trim().toLowerCase();
	return !environments || environments.some((name) => name.toLowerCase() === wanted);
}

/** With no caller, only a tool that is open to all. */
function isOpenTo({ agents, scopes }: Tool, caller?: Caller): boolean {
	const granted = caller ? effectiveScopes(caller) : [];
	const isListed = !agents || agents.some((agent) => agent === caller?.agent);
	return isListed && scopes.every((scope) => isGranted(granted, scope));
}

/** Models put a namespace such as `functions.` before a name, or leave a real one out. */
function suggestion(name: string, usable: string[]): string {
	const last = (full: string): string => full.split(/[.:/]|__/).at(-1)!;
	const bare = name.replace(/^[^.:/]*[.:/]+/, '');
	const namesake = usable.find((other) => last(other) === last(name));
	return didYouMean(name, usable) || didYouMean(bare, usable) || didYouMean(namesake ?? '', usable);
}

/** The registry's name for the one that a model was shown in its place. */
export function ownToolName({ tools }: Registry, name: string): string {
	if (tools.has(name)) return name;
	const standIns = [...standInNames(tools.keys(), TOOL_NAME)];
	return standIns.find(([, standIn]) => standIn === name)?.[0] ?? name;
}

/** The allowlist. A name must match exactly, and an unknown one is never echoed. */
export function findTool(
	registry: Registry,
	name: string,
	environment: string,
	caller?: Caller,
): Tool | RefusalWithReasons {
	const tool = registry.tools.get(name);
	if (!tool) {
		const usable = [...registry.tools.values()]
			.filter((other) => other.enabled && runsIn(other, environment) && isOpenTo(other, caller))
			.map((other) => other.name);
		const message = `There is no tool of that name.${suggestion(name, usable)}`;
		return {
			refusal: refuse('unknown_tool', message, { mayRevise: true }),
			reasons: ['allowlist: not in the registry'],
		};
	}
	const mistake = registry.stopped?.get(name);
	if (mistake) {
		// The mistake may quote a rule, which is for the log and not for the model.
		const [place] = /^Registry line \d+/.exec(mistake)!;
		const message = `This tool is turned off until its builder mends a mistake. See ${place.toLowerCase()}.`;
		return deny('tool_disabled', message, [`allowlist: ${mistake}`]);
	}
	if (!tool.enabled)
		return deny('tool_disabled', 'This tool is turned off.', ['allowlist: disabled']);
	if (runsIn(tool, environment)) return tool;
	return deny('wrong_environment', 'This tool is not available here.', [
		`allowlist: runs in ${tool.environments!.join(', ')}, and this is "${environment}"`,
	]);
}
