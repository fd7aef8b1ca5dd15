import type { ASTNode } from '@marcbachmann/cel-js';
import { messageOf } from '../../base/errors';
import { didYouMean } from '../../base/nearest';
import { senderOf } from '../../model/caller';
import { effectiveScopes } from '../../model/scopes';
import { FUNCTIONS } from './functions';
import { loop, settle } from './macros';
import { OPERATORS } from './operators';
import { DECIMAL_TEXT } from './orderTexts';
import type { Run, Step } from './run';
import {
	callOf,
	ExpressionError,
	isName,
	LOOPS,
	sourceOf,
	variableOf,
	type NodeOf,
} from './syntax';
import { asKind, asNumber, asText, EvaluationError, member, type Value } from './values';

type Lookup = (run: Run) => Value | undefined;
type Access = NodeOf<'.' | '.?' | '[]' | '[?]'>;

const VARIABLES: Record<string, Lookup> = {
	args: ({ ruleInput }) => ruleInput.args,
	facts: ({ ruleInput }) => ruleInput.facts,
	caller: ({ ruleInput: { caller } }) =>
		({
			...caller,
			sender: senderOf(caller),
			...(caller.chain.length > 0 && { scopes: effectiveScopes(caller) }),
		}) as unknown as Value,
	session: ({ ruleInput: { session } }) => ({
		called: session.called,
		read: session.read,
		tainted: session.tainted,
	}),
	tool: ({ tool }) => tool,
	now: ({ ruleInput }) => new Date(ruleInput.now),
	before: ({ ruleInput }) => ruleInput.before,
	after: ({ ruleInput }) => ruleInput.after,
	result: ({ ruleInput }) => ruleInput.result,
};

function isAccess(node: ASTNode): node is Access {
	return node.op === '.' || node.op === '.?' || node.op === '[]' || node.op === '[?]';
}

function isOptional(node: ASTNode): boolean {
	return isAccess(node) && (node.op.includes('?') || isOptional(node.args[0]));
}

function literal(node: NodeOf<'value'>): Value {
	const value = typeof node.args === 'bigint' ? Number(node.args) : node.args;
	const isInexact = typeof node.args === 'bigint' && !Number.isSafeInteger(value);
	if (isInexact || (typeof value === 'object' && value !== null))
		throw new ExpressionError(`${sourceOf(node)} is not a JSON value. Write it as text.`);
	return value;
}

/** Says where an error arose, if no inner part has. */
function located(node: ASTNode, error: unknown): unknown {
	if (!(error instanceof EvaluationError) || error.cause) return error;
	return new EvaluationError(`${sourceOf(node)}: ${error.message}`, { cause: error });
}

function required(node: ASTNode, find: Lookup): Step {
	return (run) => {
		const value = find(run);
		if (value !== undefined) return value;
		throw new EvaluationError(`${sourceOf(node)} is missing`, { cause: node.op });
	};
}

function lookup(node: Access, locals: string[]): Lookup {
	const [parent, field] = node.args;
	const container = isOptional(parent) ? lookup(parent as Access, locals) : compile(parent, locals);
	const key = typeof field === 'string' ? (): string => field : compile(field, locals);
	const optional = isOptional(node);
	return (run) => {
		const value = container(run);
		if (value === undefined || (optional && value === null)) return undefined;
		try {
			return member(value, key(run));
		} catch (error) {
			throw located(node, error);
		}
	};
}

function compileMacro(name: string, operands: ASTNode[], locals: string[]): Step | undefined {
	const [first, second, ...rest] = operands;
	if ((name === 'has' || name === 'hasValue') && operands.length === 1 && isAccess(first)) {
		const find = lookup(first, locals);
		return (run) => find(run) !== undefined;
	}
	if (name === 'orValue' && operands.length === 2 && isOptional(first)) {
		const [find, fallback] = [lookup(first as Access, locals), compile(second, locals)];
		return (run) => find(run) ?? fallback(run);
	}
	if (name === 'bind' && isName(first, 'cel') && rest.length === 2) {
		const value = compile(rest[0], locals);
		const body = compile(rest[1], [...locals, variableOf(second, name)]);
		return (run) => {
			run.locals[locals.length] = value(run);
			return body(run);
		};
	}
	if (LOOPS.includes(name) && (rest.length === 1 || (name === 'map' && rest.length === 2))) {
		const inner = [...locals, variableOf(second, name)];
		const bodies = rest.map((body) => compile(body, inner));
		return loop(name, compile(first, locals), locals.length, bodies);
	}
	if ((name === 'called' || name === 'read') && isName(first, 'session') && operands.length === 2) {
		const wanted = compile(second, locals);
		return (run) => (run.ruleInput.session[name] as string[]).includes(asText(wanted(run)));
	}
	return undefined;
}

const MACRO_USAGE = new Map([
	['has', 'has(args.note)'],
	['hasValue', 'args.?note.hasValue()'],
	['orValue', 'args.?note.orValue("")'],
	['bind', 'cel.bind(name, value, expression)'],
	['called', 'session.called("tool")'],
	['read', 'session.read("phi")'],
	...LOOPS.map((name): [string, string] => [name, `list.${name}(item, expression)`]),
]);

function compileCall(name: string, operands: ASTNode[], locals: string[]): Step {
	const macro = compileMacro(name, operands, locals);
	if (macro) return macro;
	if (MACRO_USAGE.has(name)) throw new ExpressionError(`Write it as ${MACRO_USAGE.get(name)}.`);
	const known = FUNCTIONS.get(name);
	if (!known) {
		const hint = didYouMean(name, [...FUNCTIONS.keys(), ...MACRO_USAGE.keys()]);
		throw new ExpressionError(`There is no function "${name}".${hint}`);
	}
	if (operands.length < known.arity[0] || operands.length > known.arity[1])
		throw new ExpressionError(`${name} cannot take ${operands.length} values.`);
	operands.forEach((operand, position) => {
		try {
			if (operand.op === 'value') known.literals?.[position]?.(literal(operand));
		} catch (error) {
			throw new ExpressionError(`${sourceOf(operand)}: ${messageOf(error)}.`);
		}
	});
	const steps = operands.map((operand) => compile(operand, locals));
	return (run) => {
		const values = steps.map((step) => step(run));
		for (const value of values) {
			if (!Array.isArray(value)) run.scan(value);
			else if (name !== 'size') run.spend(value.length);
		}
		return known.call(values, run);
	};
}

/** `+` joins the amounts "100" and "20" as text, and "10020" must not then pass for their sum. */
function ordered(node: ASTNode, locals: string[]): Step {
	const step = compile(node, locals);
	if (node.op !== '+') return step;
	return (run) => {
		const value = step(run);
		if (typeof value !== 'string' || !DECIMAL_TEXT.test(value)) return value;
		throw new EvaluationError('+ joins texts: convert amounts with double()');
	};
}

function compileOperation(
	node: Exclude<ASTNode, Access | NodeOf<'id' | 'value'>>,
	locals: string[],
): Step {
	const each = (nodes: ASTNode[]): Step[] => nodes.map((part) => compile(part, locals));
	switch (node.op) {
		case 'call':
		case 'rcall':
			return compileCall(...callOf(node), locals);
		case 'list': {
			const items = each(node.args);
			return (run) => items.map((item) => item(run));
		}
		case 'map': {
			const entries = node.args.map(each);
			return (run) => {
				const map = Object.fromEntries(entries.map(([k, v]) => [asText(k(run)), v(run)]));
				if (Object.keys(map).length < entries.length)
					throw new EvaluationError('a key is repeated');
				return map;
			};
		}
		case '?:': {
			const [condition, then, otherwise] = each(node.args);
			return (run) => (asKind('boolean', condition(run)) ? then(run) : otherwise(run));
		}
		case '||':
		case '&&': {
			const [sides, decisive] = [each(node.args), node.op === '||'];
			return (run) => settle(run, decisive, sides, (side) => side(run));
		}
		case '!_':
		case '-_': {
			const operand = compile(node.args, locals);
			return node.op === '!_'
				? (run) => !asKind('boolean', operand(run))
				: (run) => 0 - asNumber(operand(run));
		}
		default: {
			const operand = /^[<>]/.test(node.op) ? ordered : compile;
			const [left, right] = node.args.map((side) => operand(side, locals));
			const operate = OPERATORS[node.op];
			return (run) => operate(left(run), right(run), run);
		}
	}
}

/** Turns parsed CEL into a function that reads plain JSON in place. */
export function compile(node: ASTNode, locals: string[] = []): Step {
	if (node.op === 'value') {
		const value = literal(node);
		return () => value;
	}
	if (node.op === 'id') {
		const slot = locals.lastIndexOf(node.args);
		return slot >= 0
			? (run) => run.locals[slot]
			: required(node, (run) => VARIABLES[node.args](run));
	}
	if (isOptional(node)) throw new ExpressionError(`End ${sourceOf(node)} with .orValue(…).`);
	if (isAccess(node)) return required(node, lookup(node, locals));
	const step = compileOperation(node, locals);
	return (run) => {
		try {
			return step(run);
		} catch (error) {
			throw located(node, error);
		}
	};
}
