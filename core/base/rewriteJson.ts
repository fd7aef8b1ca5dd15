import { getNodeValue, parseTree, type Node } from 'jsonc-parser';
import type { Json, JsonObject } from './json';

export const MAX_DEPTH = 256;
export const TOO_DEEP = '[nested too deeply]';

/** Keys are text and list positions are numbers. `null` steps into the JSON that a text holds. */
export type Path = Array<string | number | null>;

export interface Rewriter {
	/** Applied to every key and every text. `path` is only valid during the call. */
	text(text: string, path: Path, parents: Json[]): string;
	/** What stands in for a whole value, if anything does. `parents` hold it, the nearest last. */
	replace?(value: Json, path: Path, parents: Json[]): Json | undefined;
}

/** MCP servers and HTTP tools often give JSON as text. */
function treeIn(text: string): Node | undefined {
	if (!/^\s*[[{]/.test(text) || !/[\]}]$/.test(text.trimEnd()) || !text.includes('"'))
		return undefined;
	try {
		JSON.parse(text);
		return parseTree(text);
	} catch {
		return undefined;
	}
}

const AS_FIELD = { enumerable: true, writable: true, configurable: true };

class Rewriting {
	private readonly path: Path = [];
	private readonly parents: Json[] = [];

	constructor(private readonly rewriter: Rewriter) {}

	private within<T>(parent: Json, step: Path[number], work: () => T): T {
		this.path.push(step);
		this.parents.push(parent);
		const result = work();
		this.parents.pop();
		this.path.pop();
		return result;
	}

	private fields(value: JsonObject): JsonObject {
		const fields: JsonObject = {};
		let clashes = 0;
		this.parents.push(value);
		for (const key of Object.keys(value)) {
			const wanted = this.rewriter.text(key, [], []);
			let name = wanted;
			while (name !== key && (Object.hasOwn(fields, name) || Object.hasOwn(value, name))) {
				name = `${wanted} (${++clashes})`;
			}
			this.path.push(key);
			const field = this.value(value[key]);
			this.path.pop();
			if (name === '__proto__') Object.defineProperty(fields, name, { ...AS_FIELD, value: field });
			else fields[name] = field;
		}
		this.parents.pop();
		return fields;
	}

	/** Edits JSON text in place, so that its layout and its long numbers stay as they are. */
	private text(text: string): string {
		const tree = treeIn(text);
		if (!tree) return this.rewriter.text(text, this.path, this.parents);
		let [edited, position] = ['', 0];
		const edit = ({ offset, length }: Node, value: Json): void => {
			edited += text.slice(position, offset) + JSON.stringify(value);
			position = offset + length;
		};
		this.within(text, null, () => this.node(tree, JSON.parse(text) as Json, edit));
		return edited + text.slice(position);
	}

	private node(node: Node, value: Json, edit: (node: Node, value: Json) => void): void {
		const { children } = node;
		if (!children || this.path.length >= MAX_DEPTH) {
			const copy = this.value(value);
			if (copy !== value) edit(node, copy);
			return;
		}
		const replacement = this.rewriter.replace?.(value, this.path, this.parents);
		if (replacement !== undefined) return edit(node, replacement);
		const repeatsKey = !Array.isArray(value) && Object.keys(value ?? {}).length < children.length;
		children.forEach((child, i) => {
			if (Array.isArray(value))
				return this.within(value, i, () => this.node(child, value[i], edit));
			const [keyNode, fieldNode] = child.children as [Node, Node];
			const key = keyNode.value as string;
			const name = this.rewriter.text(key, [], []);
			if (name !== key) edit(keyNode, name);
			const field = repeatsKey ? (getNodeValue(fieldNode) as Json) : (value as JsonObject)[key];
			this.within(value, key, () => this.node(fieldNode, field, edit));
		});
	}

	value(value: Json): Json {
		const replacement = this.rewriter.replace?.(value, this.path, this.parents);
		if (replacement !== undefined) return replacement;
		if (typeof value === 'string') return this.text(value);
		if (typeof value !== 'object' || value === null) return value;
		if (this.path.length >= MAX_DEPTH) return TOO_DEEP;
		if (!Array.isArray(value)) return this.fields(value);
		return value.map((item, i) => this.within(value, i, () => this.value(item)));
	}
}

/**
 * A copy with its keys and texts rewritten, also inside texts that hold JSON. Keys that become equal
 * are numbered, so none is lost.
 */
export function rewriteJson(root: Json, rewriter: Rewriter): Json {
	return new Rewriting(rewriter).value(root);
}
