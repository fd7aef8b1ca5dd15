import { fingerprint } from '../base/json';
import { didYouMean } from '../base/nearest';
import type { UndeclaredArgument } from '../expression/compileExpression';
import type { ToolIdentity } from '../model/toolKind';
import type { Entry } from './entry';
import { described, integer, kind, oneOrMany, type Keys } from './kinds';
import { checkToolName, readProgram, refuseUndeclared, type OnUndeclared } from './toolScope';

export const SELECTORS = {
	tools: kind.names('Applies to these tools.'),
	classes: described(oneOrMany(integer(1, 6)))('Applies to the tools of these classes.'),
	groups: kind.names('Applies to the tools of these groups.'),
};

interface Lack {
	entry: Entry;
	argument: UndeclaredArgument;
	tools: Set<string>;
}

/** A top-level rule or limit, with the tools that it selects. */
export class SharedPolicy {
	readonly hash: string;
	readonly #tools: ReadonlySet<string>;
	readonly #classes: number[];
	readonly #groups: string[];
	readonly #lacks = new Map<string, Lack>();
	#selected = 0;

	constructor(
		readonly entry: Entry,
		keys: Keys,
		known: { tools: ReadonlySet<string>; groups: ReadonlySet<string> },
	) {
		const { tools, classes, groups } = entry.fields({ ...keys, ...SELECTORS });
		for (const selector of [tools, classes, groups])
			if (selector.isSet && selector.names().length === 0)
				selector.fail('is empty. Leave it out to select every tool.');
		for (const name of tools.names()) checkToolName(name, name.text(), known.tools);
		for (const name of groups.texts())
			if (!known.groups.has(name))
				groups.fail(`no tool is in the group "${name}".${didYouMean(name, known.groups)}`);
		// Checked here too, as it may select no tool today.
		for (const key of ['require', 'denyWhen', 'askWhen', 'per', 'sum', 'max'])
			for (const expression of entry.at(key).items()) readProgram(expression);
		this.#tools = new Set(tools.texts());
		this.#classes = classes.names().map((name) => name.integer(1, 6));
		this.#groups = groups.texts();
		this.hash = fingerprint(entry.value);
	}

	/** A tool is selected when any selector names it, or when there is none. Ask once per tool. */
	select(tool: ToolIdentity): boolean {
		const isSelected =
			this.#tools.size + this.#classes.length + this.#groups.length === 0 ||
			this.#tools.has(tool.name) ||
			this.#classes.includes(tool.class) ||
			this.#groups.some((group) => group === tool.group);
		if (isSelected) this.#selected++;
		return isSelected;
	}

	readonly noteUndeclared: OnUndeclared = (entry, argument, tool) => {
		const lack = this.#lacks.get(argument.path) ?? { entry, argument, tools: new Set<string>() };
		if (argument.hint) lack.argument = argument;
		this.#lacks.set(argument.path, lack);
		lack.tools.add(tool);
	};

	/** Refuses an argument that no selected tool has, and gives warnings for those that some lack. */
	finish(): string[] {
		const where = this.entry.location.join('.');
		if (this.#selected === 0) return [`${where} selects no tool.`];
		return [...this.#lacks.values()].flatMap(({ entry, argument, tools }) => {
			if (tools.size === this.#selected) refuseUndeclared(entry, argument, 'any tool it selects');
			if (argument.guarded) return [];
			const names = [...tools].slice(0, 5).join(', ') + (tools.size > 5 ? ' and others' : '');
			return `${where} reads ${argument.path}, so it can deny every call of ${names}. Select tools, or test has(${argument.path}) first.`;
		});
	}
}
