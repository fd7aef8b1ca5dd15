import type { Json, JsonObject } from '../json';

export const MAX_DEPTH = 64;
export const TOO_DEEP = '[nested too deeply]';

/** Keys are text and list positions are numbers. */
export type Path = Array<string | number>;

export interface Rewriter {
	/** Applied to every key and every text. */
	text(text: string): string;
	/** What stands in for a whole value, if anything does. `path` is only valid during the call. */
	replace?(value: Json, path: Path): Json | undefined;
}

/** A copy with its keys and texts rewritten. Keys that become equal are numbered, so none is lost. */
export function rewriteJson(root: Json, rewriter: Rewriter): Json {
	const path: Path = [];

	function visitAt(step: string | number, value: Json): Json {
		path.push(step);
		const copy = visit(value);
		path.pop();
		return copy;
	}

	function visitFields(value: JsonObject): JsonObject {
		const fields = new Map<string, Json>();
		let clashes = 0;
		for (const [key, field] of Object.entries(value)) {
			const wanted = rewriter.text(key);
			let name = wanted;
			while (fields.has(name) || (name !== key && Object.hasOwn(value, name))) {
				name = `${wanted} (${++clashes})`;
			}
			fields.set(name, visitAt(key, field));
		}
		return Object.fromEntries(fields);
	}

	function visit(value: Json): Json {
		const replacement = rewriter.replace?.(value, path);
		if (replacement !== undefined) return replacement;
		if (typeof value === 'string') return rewriter.text(value);
		if (typeof value !== 'object' || value === null) return value;
		if (path.length >= MAX_DEPTH) return TOO_DEEP;
		return Array.isArray(value) ? value.map((item, i) => visitAt(i, item)) : visitFields(value);
	}

	return visit(root);
}
