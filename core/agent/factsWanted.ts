import type { Path } from '../expression/cel/findReads';
import type { Expression } from '../expression/types';
import type { Tool } from '../registry/types';

/** How a tool's expressions read a fact. `state` is compared before and after the call. */
export type FactShape = 'record' | 'list' | 'state' | 'any';

const isFact = ([root]: Path): boolean => ['facts', 'before', 'after'].includes(String(root));

function namesIn(expressions: Expression[], available: string[]): string[] {
	const paths = expressions.flatMap(({ reads }) => reads.values).filter(isFact);
	// An expression that reads `facts` as a whole reads every lookup.
	return paths.flatMap(([, name = '*']) => (name === '*' ? available : String(name)));
}

function decisionExpressions({ tenant, rules, limits, once }: Tool): Expression[] {
	return [
		...tenant,
		...rules.map(({ when }) => when),
		...limits.flatMap(({ per, sum, max }) => [...per, ...(sum ? [sum] : []), max]),
		...once.key,
	];
}

function otherExpressions({ effect, attestation, result }: Tool): Expression[] {
	const all = [...(effect?.resource ?? []), attestation?.token, result.success, result.noEffect];
	return all.filter((expression) => expression !== undefined);
}

/** What must be looked up after a call. An effect that names nothing says that no fact may change. */
export function stateNames(tool: Tool, available: string[]): string[] {
	if (!tool.effect) return [];
	const { changes } = tool.effect;
	const expected = changes.map((change) => change.expected);
	const named = [...changes.map(({ path }) => path.split('.')[0]), ...namesIn(expected, available)];
	return [...new Set(named.length > 0 ? named : namesIn(decisionExpressions(tool), available))];
}

/** What must be looked up before a call, each in the shape that the tool's expressions expect. */
export function factsWanted(tool: Tool, available: string[]): Map<string, FactShape> {
	const expressions = [...decisionExpressions(tool), ...otherExpressions(tool)];
	const state = stateNames(tool, available);
	const shapeOf = (name: string): FactShape => {
		const own = (paths: Path[]): Path[] => paths.filter((path) => isFact(path) && path[1] === name);
		const steps = own(expressions.flatMap(({ reads }) => reads.named)).map((path) => path[2]);
		if (steps.some((step) => typeof step === 'string' && step !== '*')) return 'record';
		const looped = own(expressions.flatMap(({ reads }) => reads.lists)).some((p) => p.length === 2);
		if (looped || steps.some((step) => typeof step === 'number')) return 'list';
		return state.includes(name) ? 'state' : 'any';
	};
	const names = [...namesIn(expressions, available), ...state];
	return new Map(names.map((name) => [name, shapeOf(name)]));
}
