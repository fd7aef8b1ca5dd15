import type { Expression } from '../policy/types';
import type { Tool } from '../registry/types';

function mentioned(expressions: Expression[]): string[] {
	return expressions.flatMap(({ source }) =>
		[...source.matchAll(/(?<![\w.])(?:facts|before|after)\.(\w+)/g)].map((match) => match[1]),
	);
}

function effectNames({ effect }: Tool): string[] {
	const changes = effect?.changes ?? [];
	return [
		...changes.map(({ path }) => path.split('.')[0]),
		...mentioned(changes.map(({ expected }) => expected)),
	];
}

/** A rule that reads `facts` as a whole reads every lookup. */
function policyNames({ factPaths }: Tool, available: string[]): string[] {
	return factPaths.flatMap(([name]) => (name === undefined || name === '*' ? available : name));
}

/** What must be looked up before a call of this tool. */
export function factNames(tool: Tool, available: string[]): string[] {
	const { effect, attestation } = tool;
	const others = [...(effect?.resource ?? []), ...(attestation ? [attestation.token] : [])];
	return [
		...new Set([...policyNames(tool, available), ...effectNames(tool), ...mentioned(others)]),
	];
}

/** What must be looked up after it. An effect that names nothing says that no fact may change. */
export function stateNames(tool: Tool, available: string[]): string[] {
	if (!tool.effect) return [];
	const named = effectNames(tool);
	return [...new Set(named.length > 0 ? named : policyNames(tool, available))];
}
