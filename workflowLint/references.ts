/** A read of an item in an expression, such as `$('Agent').item.json.output.to`. */
export interface Reference {
	/** Absent for the node's own input. */
	node?: string;
	/** The fields below `json`, as far as they are written out. */
	path: string[];
}

const NAME = String.raw`(["'\x60])((?:\\.|(?!\1).)*)\1`;
const ROOT = new RegExp(
	String.raw`\$(?:\(|items\(|node\[)\s*${NAME}[^)\]]*[)\]]|\$node\.(\w+)|\$(?:json|input)\b`,
	'g',
);
const STEP = /\??\.(\w+)(?:\([^()]*\))?|(?:\?\.)?\[\s*["']?([^\]"']*)["']?\s*\]/y;

function stepsAt(text: string, start: number): string[] {
	const steps: string[] = [];
	STEP.lastIndex = start;
	for (let step; (step = STEP.exec(text));) steps.push(step[1] ?? step[2]);
	return steps;
}

function inText(text: string): Reference[] {
	return [...text.matchAll(ROOT)].flatMap((root): Reference[] => {
		const node = root[2]?.replace(/\\(.)/g, '$1') ?? root[3];
		const steps = stepsAt(text, root.index + root[0].length);
		if (root[0] === '$json') return [{ path: steps }];
		if (['isExecuted', 'params', 'parameter', 'context'].includes(steps[0])) return [];
		return [{ node, path: steps.includes('json') ? steps.slice(steps.indexOf('json') + 1) : [] }];
	});
}

/** What the expressions in a parameter, or the code of a Code node, read. */
export function referencesIn(parameter: unknown, name: string = ''): Reference[] {
	if (typeof parameter === 'string') {
		return parameter.startsWith('=') || /Code$/.test(name) ? inText(parameter) : [];
	}
	if (typeof parameter !== 'object' || parameter === null) return [];
	return Object.entries(parameter).flatMap(([key, value]) => referencesIn(value, key));
}
