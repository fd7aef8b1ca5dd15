import { GUARD_FIELDS, isObject, valueAt } from '../core';
import { inputsOf, isBaseNode, isGuardNode, kindOf, type Graph, type GraphNode } from '../n8n';
import { referencesIn, type Reference } from './references';

/** Where model nodes and providers put an answer. They tell it from the rest of a merged item. */
const ANSWER_FIELDS = ['output', 'text', 'message', 'content', 'choices', 'tool_calls'];
const ARGUMENT_FIELDS = ['args', 'arguments'];

/** The parameter from which a Set node fills a field, if it names the field. */
function assignmentOf({ parameters }: GraphNode, field: string): unknown {
	const listed = valueAt(parameters as never, ['assignments', 'assignments']);
	const entries = Array.isArray(listed) ? listed.filter(isObject) : [];
	return entries.find(({ name }) => String(name).split('.')[0] === field)?.value;
}

/**
 * Whether a model wrote what `reader` reads there, traced back field by field. With `viaLookups`,
 * a record that was looked up by a model's value counts too, since the model chose it.
 */
export function isModelData(
	graph: Graph,
	reader: GraphNode,
	reference: Reference,
	viaLookups: boolean = false,
): boolean {
	const reads = (node: GraphNode, { node: name, path }: Reference): boolean => {
		if (path.some((field) => ARGUMENT_FIELDS.includes(field))) return true;
		return name === undefined
			? inputsOf(graph, node).some((input) => gives(input.node, path))
			: graph.nodes.some((source) => source.name === name && gives(source, path));
	};
	const anyIn = (node: GraphNode, parameter: unknown): boolean =>
		referencesIn(parameter).some((inner) => reads(node, inner));

	const transforms = (node: GraphNode, path: string[]): boolean => {
		const { parameters = {} } = node;
		if (isBaseNode(node, 'set') && parameters.mode !== 'raw' && path.length > 0) {
			const assigned = assignmentOf(node, path[0]);
			if (assigned !== undefined) return anyIn(node, assigned);
			return parameters.includeOtherFields === true && reads(node, { path });
		}
		// Which field came from where is not known, so an item of mixed origin is judged by the name.
		const named = referencesIn(parameters);
		const origins = [
			...named.map((inner) => reads(node, inner)),
			...(isBaseNode(node, 'set') ? [] : inputsOf(graph, node)).map((input) =>
				gives(input.node, []),
			),
		];
		const mayMix = path.length > 0 && !ANSWER_FIELDS.includes(path[0]);
		return origins.includes(true) && !(mayMix && origins.includes(false));
	};

	const work = (node: GraphNode, path: string[]): boolean => {
		switch (kindOf(node)) {
			case 'model':
				return true;
			case 'flow':
				return reads(node, { path });
			case 'transform':
				return transforms(node, path);
			case 'guard':
				if (isGuardNode(node, 'guardLedger')) return false;
				if (path.length === 0 || path[0] === 'toolCall') return path.length < 2;
				return !GUARD_FIELDS.includes(path[0]) && reads(node, { path });
			default:
				return viaLookups && anyIn(node, node.parameters);
		}
	};

	const answers = new Map<string, boolean>();
	const gives = (node: GraphNode, path: string[]): boolean => {
		const key = JSON.stringify([node.name, path]);
		if (!answers.has(key)) {
			// A loop in the workflow comes back to this first answer, and so ends.
			answers.set(key, false);
			answers.set(key, work(node, path));
		}
		return answers.get(key)!;
	};

	return reads(reader, reference);
}
