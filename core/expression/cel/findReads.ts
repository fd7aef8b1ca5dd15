import type { ASTNode } from '@marcbachmann/cel-js';
import { callOf, isName, LOOPS, variableOf } from './syntax';

/** A variable and the steps into it. A number is a list index, and `*` is any item or field. */
export type Path = Array<string | number>;

export interface Reads {
	/** Everything whose value can sway the result. */
	values: Path[];
	/** Every path that is written, whether or not its whole value counts. */
	named: Path[];
	/** The paths whose presence is tested, with `has` or `.?`. */
	tested: Path[];
	/** The paths that are counted or looped over. */
	lists: Path[];
	/** The literal arguments of `session.called` and `session.read`. */
	session: { called: string[]; read: string[] };
}

type Locals = ReadonlyMap<string, Path | undefined>;

/** Works out what an expression can read, without running it. `root` must have compiled. */
export function findReads(root: ASTNode): Reads {
	const reads: Reads = {
		values: [],
		named: [],
		tested: [],
		lists: [],
		session: { called: [], read: [] },
	};

	function use(node: ASTNode, locals: Locals): undefined {
		const path = trace(node, locals);
		if (path) reads.values.push(path);
	}

	/** Traces `bodies` with a variable bound. If they never look at it, its presence still counts. */
	function within(locals: Locals, name: string, path: Path | undefined, bodies: ASTNode[]): void {
		const start = reads.values.length;
		for (const body of bodies) use(body, new Map(locals).set(name, path));
		const isBelow = (read: Path): boolean => path!.every((step, i) => read[i] === step);
		if (path && !reads.values.slice(start).some(isBelow)) reads.values.push(path);
	}

	function traceCall(name: string, operands: ASTNode[], locals: Locals): Path | undefined {
		const [first, second, ...rest] = operands;
		if (name === 'bind') {
			within(locals, variableOf(second, name), trace(rest[0], locals), [rest[1]]);
		} else if (LOOPS.includes(name)) {
			const list = trace(first, locals);
			if (list) reads.lists.push(list);
			within(locals, variableOf(second, name), list && [...list, '*'], rest);
			// What is left after a filter are items of the same list, at other positions.
			if (name === 'filter' && list) return filtered(list);
		} else if (name === 'size') {
			const path = trace(first, locals);
			if (path) for (const list of [reads.values, reads.lists]) list.push(path);
		} else if (name === 'has') {
			const path = trace(first, locals);
			if (path) for (const list of [reads.values, reads.tested]) list.push(path);
		} else {
			const isMemory = (name === 'called' || name === 'read') && isName(first, 'session');
			if (isMemory && second.op === 'value') reads.session[name].push(String(second.args));
			for (const operand of operands) use(operand, locals);
		}
		return undefined;
	}

	const reordered = new WeakSet<Path>();
	function filtered(list: Path): Path {
		const copy = [...list];
		reordered.add(copy);
		return copy;
	}

	function stepOf(key: string | ASTNode, parent: Path | undefined, locals: Locals): Path[number] {
		if (typeof key === 'string') return key;
		if (key.op !== 'value' || (parent && reordered.has(parent))) return use(key, locals) ?? '*';
		return typeof key.args === 'string' ? key.args : Number(key.args);
	}

	/** Gives the path that a node stands for, if any, and records what else it reads. */
	function trace(node: ASTNode, locals: Locals): Path | undefined {
		switch (node.op) {
			case 'value':
				return undefined;
			case 'id':
				if (locals.has(node.args)) return locals.get(node.args);
				reads.named.push([node.args]);
				return [node.args];
			case '.':
			case '.?':
			case '[]':
			case '[?]': {
				const parent = trace(node.args[0], locals);
				const step = stepOf(node.args[1], parent, locals);
				if (!parent) return undefined;
				const path = [...parent, step];
				reads.named.push(path);
				if (node.op.includes('?')) reads.tested.push(path);
				return path;
			}
			case 'call':
			case 'rcall':
				return traceCall(...callOf(node), locals);
			default:
				for (const part of [node.args].flat(2)) use(part, locals);
				return undefined;
		}
	}

	use(root, new Map());
	return reads;
}
