import { ConfigurationError } from '../base/errors';
import { foldName } from '../base/foldName';
import { fingerprint, type JsonObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { valueAt } from '../base/path';
import { RecentCache } from '../base/recentCache';
import { readLimit, type Limit } from '../checks/limits';
import { readRule, type Rule } from '../checks/rules';
import { scopes } from '../checks/scopes';
import { tenant } from '../checks/tenant';
import {
	idOf,
	type AboutEntry,
	type ComparedArgument,
	type PolicyAdditions,
} from '../forms/policyForm';
import { unquoted } from '../forms/typed';
import { Entry, RegistryError } from '../settings/entry';
import { append } from '../settings/listed';
import {
	checkToolName,
	readProgram,
	refuseUndeclared,
	ToolScope,
	type OnUndeclared,
} from '../settings/toolScope';
import type { Registry, Tool } from './types';

const tightened = new WeakMap<Tool, RecentCache<string, Tool>>();

/** Additions may cover many tools, so a field that is tested for and looks like no typo may be absent. */
const allowGuarded: OnUndeclared = (entry, argument, tool) => {
	if (!argument.guarded || argument.hint) refuseUndeclared(entry, argument, tool);
};

function reading<T>(additions: Partial<PolicyAdditions>, read: (given: Entry) => T): T {
	try {
		return read(new Entry(additions as unknown as JsonObject));
	} catch (error) {
		if (!(error instanceof RegistryError)) throw error;
		// Whoever filled in the form has never seen "rules.0.require".
		const message = error.message.replace(
			/^(rule|limit)s\.(\d+)[\w.]*/,
			(_, kind: string, index: string) => `${kind} ${Number(index) + 1}`,
		);
		throw new ConfigurationError(
			`In the form, ${message.replace(/^tools\.\d+/, 'Only for Tools')}`,
			'Mend it in the form. If it is meant for some tools only, name them under its For Tools.',
		);
	}
}

/** Two Policy Checks in a row may add the very same rule or limit. */
function addOnce<Item extends Rule | Limit>(list: Item[], item: Item, entry: Entry): void {
	const text = JSON.stringify(item);
	if (!list.some((other) => JSON.stringify(other) === text)) append(list, item, entry);
}

const READ = { rules: readRule, limits: readLimit };
type Kind = keyof typeof READ;

const isNamed = (names: string[], { name }: Tool): boolean =>
	names.some((typed) => foldName(typed) === foldName(name));

export const covers = ({ tools }: PolicyAdditions, tool: Tool): boolean =>
	tools.length === 0 || isNamed(tools, tool);

/** Whether a rule or limit reads an argument that the tool does not have or, with `nearly`, spells otherwise. */
function isForOthers(kind: Kind, entry: Entry, tool: Tool, nearly = false): boolean {
	let lacks = false;
	const note: OnUndeclared = (_, { guarded, hint }) =>
		void (lacks ||= nearly ? hint !== '' : !guarded);
	READ[kind](entry, new ToolScope(tool, undefined, note), false);
	return lacks;
}

/** The arguments that a rule or limit reads and a tool does not have, and the facts that it reads. */
export function readsOf(
	kind: Kind,
	entry: JsonObject,
	tool: Tool,
): { lacks: string[]; facts: string[] } {
	const lacks: string[] = [];
	const scope = new ToolScope(tool, undefined, (_, { path, guarded }) => {
		if (!guarded) lacks.push(path.replace(/^args\./, ''));
	});
	reading({ [kind]: [entry] }, (given) => READ[kind](given.at(kind).items()[0], scope, false));
	return { lacks, facts: scope.factPaths.flatMap(([name = '*']) => (name === '*' ? [] : name)) };
}

/** The places of the rules or limits that apply to a tool. One that names its tools must fit them. */
function entriesFor(additions: PolicyAdditions, kind: Kind, given: Entry, tool: Tool): number[] {
	return given
		.at(kind)
		.items()
		.flatMap((entry, i) => {
			const own = additions.about?.[kind][i].tools ?? [];
			if (own.length > 0) return isNamed(own, tool) ? i : [];
			return covers(additions, tool) && !(additions.about && isForOthers(kind, entry, tool))
				? i
				: [];
		});
}

/** The ids that a limit had while it was for all tools, or for this one alone. */
function formerIds(additions: PolicyAdditions, index: number, tool: Tool): string[] {
	const { words, identity } = additions.about?.limits[index].tally ?? {};
	if (!words) return [];
	const inUse = [...additions.limits, ...tool.limits].map(({ id }) => id);
	const ids = [[], [tool.name]].map((tools) => idOf(words, { ...identity, tools }));
	return ids.filter((id) => !inUse.includes(id));
}

const comparedIn = ({ argument }: Pick<AboutEntry, 'argument'> = {}): ComparedArgument[] =>
	argument ? [argument, ...(argument.others ?? [])] : [];

/** A rule as it reads for one tool, whose call may leave an argument out. */
function ruleFor(additions: PolicyAdditions, index: number, { input }: Tool): JsonObject {
	const about = additions.about?.rules[index];
	const paths = comparedIn(about).map(({ path }) => path);
	// In a schema that takes any name, an argument that is missing may be a misspelt one.
	const isDeclared = (path: string[]): boolean =>
		input.fieldsAt(path.slice(0, -1))?.includes(path.at(-1)!) === true;
	const isAlwaysGiven = ([name, ...rest]: string[]): boolean =>
		rest.length === 0 &&
		[valueAt(input.schema, ['required'])].flat().includes(name) &&
		/^(string|number|integer|boolean)$/.test(
			String(valueAt(input.schema, ['properties', name, 'type'])),
		);
	return paths.every(isDeclared) && !paths.every(isAlwaysGiven)
		? about!.argument!.entry
		: additions.rules[index];
}

/** The rules and limits of a form that apply to a tool, in the registry's own syntax. */
export function addedTo(tool: Tool, additions: PolicyAdditions): Record<Kind, JsonObject[]> {
	return reading(additions, (given) => ({
		rules: entriesFor(additions, 'rules', given, tool).map((i) => ruleFor(additions, i, tool)),
		limits: entriesFor(additions, 'limits', given, tool).map((i) => additions.limits[i]),
	}));
}

function build(tool: Tool, additions: PolicyAdditions, given: Entry): Tool {
	const [ruleAt, limitAt] = (['rules', 'limits'] as const).map((kind) =>
		entriesFor(additions, kind, given, tool),
	);
	const isCovered = covers(additions, tool);
	if (!isCovered && ruleAt.length + limitAt.length === 0) return tool;
	const scope = new ToolScope(tool, undefined, allowGuarded, [...tool.factPaths]);
	const [rules, limits] = [[...tool.rules], [...tool.limits]];
	for (const i of ruleAt) {
		const entry = given.at('rules').items()[i];
		// As it was typed first, so that a mistake is reported at its place.
		readRule(entry, scope, false);
		addOnce(rules, readRule(new Entry(ruleFor(additions, i, tool)), scope, false), entry);
	}
	// Like a top-level limit, an added one keeps one tally for all the tools that it covers.
	for (const i of limitAt) {
		const entry = given.at('limits').items()[i];
		const limit = { ...readLimit(entry, scope, false), owner: undefined };
		if (!limits.some(({ id }) => id === limit.id)) limit.formerIds = formerIds(additions, i, tool);
		else limit.formerIds = limits.find(({ id }) => id === limit.id)!.formerIds;
		addOnce(limits, limit, entry);
	}
	const { tools, scopes: wanted, tenant: owners, rules: added, limits: capped } = additions;
	const inForce = { tools, scopes: wanted, tenant: owners, rules: added, limits: capped };
	return {
		...tool,
		...(isCovered && {
			scopes: [...new Set([...tool.scopes, ...scopes.read(given.at('scopes'), scope, [])])],
			tenant: [...tool.tenant, ...tenant.read(given.at('tenant'), scope, [])],
		}),
		rules,
		limits,
		factPaths: scope.narrowFactPaths(),
		policyVersion: fingerprint([tool.policyVersion, inForce]),
	};
}

/** The tool with more checks. Nothing that it had is removed, `approval.always` included. */
export function tighten(tool: Tool, additions: PolicyAdditions): Tool {
	const { scopes: wanted, tenant: owners, rules, limits } = additions;
	if ([wanted, owners, rules, limits].every((list) => list.length === 0)) return tool;
	if (!tightened.has(tool)) tightened.set(tool, new RecentCache(16));
	return tightened
		.get(tool)!
		.getOrCreate(JSON.stringify(additions), () =>
			reading(additions, (given) => build(tool, additions, given)),
		);
}

/** A rule about a choice that no tool offers would never fire, or always. */
function checkChoices(entry: Entry, argument: ComparedArgument, tools: Tool[]): void {
	const at = argument.path.flatMap((step) => ['properties', step]);
	const lists = tools.map(({ input }) => valueAt(input.schema, [...at, 'enum']));
	if (!lists.every((list) => Array.isArray(list) && list.every((one) => typeof one === 'string')))
		return;
	const offered = [...new Set((lists as string[][]).flat())];
	for (const typed of argument.choices) {
		const exact = unquoted(typed);
		const fits = (one: string): boolean =>
			exact === undefined ? one.toLowerCase() === typed.toLowerCase() : one === exact;
		if (offered.some(fits)) continue;
		const help = didYouMean(exact ?? typed, offered) || ` They are: ${offered.join(', ')}.`;
		entry.fail(
			`"${exact ?? typed}" is not one of the choices of ${argument.path.join('.')}.${help}`,
		);
	}
}

function checkAgainst({ tools }: Registry, additions: PolicyAdditions, given: Entry): void {
	const all = [...tools.values()];
	const check = (entry: Entry, name: string): void => {
		if (!tools.has(name)) checkToolName(entry, name, new Set(tools.keys()));
	};
	const checkPicked = (entry: Entry, name: string): void => {
		if (!all.some((tool) => isNamed([name], tool))) check(entry, name);
	};
	for (const entry of given.at('tools').items()) checkPicked(entry, entry.text());
	for (const kind of ['rules', 'limits'] as const) {
		for (const [i, entry] of given.at(kind).items().entries()) {
			const about = additions.about?.[kind][i] ?? { tools: [] };
			for (const name of about.tools) checkPicked(entry, name);
			const meant = all.filter((tool) =>
				about.tools.length > 0 ? isNamed(about.tools, tool) : covers(additions, tool),
			);
			const fitting = meant.filter((tool) => !isForOthers(kind, entry, tool));
			if (fitting.length > 0)
				for (const one of comparedIn(about)) checkChoices(entry, one, fitting);
			// No tool has what it reads. Reading it strictly says what, and for which tool.
			else if (meant.length > 0) {
				const strictly = (tool: Tool): unknown =>
					READ[kind](entry, new ToolScope(tool, undefined, allowGuarded), false);
				strictly(meant.find((tool) => isForOthers(kind, entry, tool, true)) ?? meant[0]);
			}
		}
	}
	for (const rule of given.at('rules').items())
		for (const entry of ['require', 'denyWhen', 'askWhen'].flatMap((key) => rule.at(key).items()))
			for (const name of readProgram(entry).reads.session.called) check(entry, name);
}

const checked = new RecentCache<string, true>(64);

/** Refuses a misspelt tool, argument or choice, which would make an addition apply to nothing. */
export function checkAdditions(registry: Registry, additions: PolicyAdditions): void {
	checked.getOrCreate(registry.hash + JSON.stringify(additions), () => {
		reading(additions, (given) => checkAgainst(registry, additions, given));
		return true;
	});
}
