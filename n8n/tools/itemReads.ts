import { RecentCache } from '../../core';
import type { GraphNode } from '../graph';

/** What a tool's node takes from the workflow's data, beside the model's arguments. */
export interface ItemReads {
	/** Into the item's JSON. An empty path is all of it. */
	paths: string[][];
	/** Into `$json.toolCall`, which the guard adds. */
	callPaths: string[][];
	/** Expressions that read an earlier node. */
	expressions: string[];
	/** Whether an expression reads the item's files. */
	files: boolean;
	/** Its plain settings, any of which may name a file of the item. */
	names: Set<string>;
}

const STEP = String.raw`\??\.([A-Za-z_$][\w$]*)(?![\w$(])|(?:\?\.)?\[\s*(?:(\d+)|'([^']*)'|"([^"]*)")\s*\]`;
const QUOTED = String.raw`\s*(?:'[^']*'|"[^"]*"|\x60[^\x60]*\x60)\s*`;
const OWN_ITEM = new RegExp(
	String.raw`\$(?:json|input\.(?:item|first\(\))\.json)\b((?:${STEP})*)`,
	'g',
);
const OTHER_ITEM = new RegExp(
	String.raw`\$(?:\(${QUOTED}\)\.(?:item|(?:first|last|all)\(\))|node\[${QUOTED}\])(?:${STEP})*`,
	'g',
);
const WHOLE_ITEM = /\$input\b(?!\.(?:item|first\(\))\.(?:json|binary))|^autoMap/;

function textsIn(value: unknown): string[] {
	if (typeof value === 'string') return [value];
	return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function pathOf(steps: string): string[] {
	const found = steps.matchAll(new RegExp(STEP, 'g'));
	const path = [...found].map(([, ...names]) => names.find((name) => name !== undefined)!);
	// A list's or a text's length is no field of the item.
	return path.at(-1) === 'length' ? path.slice(0, -1) : path;
}

const known = new RecentCache<string, ItemReads>(1024);

export function itemReads({ parameters = {} }: GraphNode): ItemReads {
	return known.getOrCreate(JSON.stringify(parameters), () => {
		const texts = textsIn(parameters);
		const all = (pattern: RegExp): RegExpExecArray[] =>
			texts.flatMap((text) => [...text.matchAll(pattern)]);
		const paths = all(OWN_ITEM).map(([, steps]) => pathOf(steps));
		const isOfCall = ([first]: string[]): boolean => first === 'toolCall';
		return {
			paths: texts.some((text) => WHOLE_ITEM.test(text))
				? [[]]
				: paths.filter((path) => !isOfCall(path)),
			callPaths: paths.filter(isOfCall).map((path) => path.slice(1)),
			expressions: [...new Set(all(OTHER_ITEM).map(([expression]) => expression))].filter(
				(expression) => !expression.includes('toolCall'),
			),
			files: texts.some((text) => /\$binary\b|\$input\b.*\bbinary\b/.test(text)),
			names: new Set(texts.flatMap((text) => text.split(',').map((name) => name.trim()))),
		};
	});
}
