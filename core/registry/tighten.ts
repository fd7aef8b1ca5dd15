import { ConfigurationError } from '../base/errors';
import { fingerprint, type JsonObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { valueAt } from '../base/path';
import { RecentCache } from '../base/recentCache';
import { readLimit, type Limit } from '../checks/limits';
import { readRule, type Rule } from '../checks/rules';
import { scopes } from '../checks/scopes';
import { tenant } from '../checks/tenant';
import { idOf, type AboutEntry, type PolicyAdditions } from '../forms/policyForm';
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

function reading<T>(additions: PolicyAdditions, read: (given: Entry) => T): T {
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
			'Mend it in the form. If it is meant for some tools only, pick them under its Tools.',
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

/** Names match as they do on the canvas, where "Issue Refund" is the tool Issue_Refund. */
const fold = (name: string): string =>
	name
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]+/gu, ' ')
		.trim();

const isNamed = (names: string[], { name }: Tool): boolean =>
	names.some((typed) => typed === name || (fold(typed) !== '' && fold(typed) === fold(name)));

const covers = ({ tools }: PolicyAdditions, tool: Tool): boolean =>
	tools.length === 0 || isNamed(tools, tool);

/** Whether a rule or limit reads an argument that the tool does not have or, with `nearly`, spells otherwise. */
function isForOthers(kind: Kind, entry: Entry, tool: Tool, nearly = false): boolean {
	let lacks = false;
	const note: OnUndeclared = (_, { guarded, hint }) =>
		void (lacks ||= nearly ? hint !== '' : !guarded);
	READ[kind](entry, new ToolScope(tool, undefined, note), false);
	return lacks;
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
		const strict = readRule(entry, scope, false);
		const { path, entry: ifOptional } = additions.about?.rules[i].argument ?? {};
		// In a schema that takes any name, an argument that is missing may be a misspelt one.
		const isDeclared = path && tool.input.fieldsAt(path.slice(0, -1))?.includes(path.at(-1)!);
		addOnce(rules, isDeclared ? readRule(new Entry(ifOptional!), scope, false) : strict, entry);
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
function checkChoices(entry: Entry, { argument }: AboutEntry, tools: Tool[]): void {
	if (!argument) return;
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
			if (fitting.length > 0) checkChoices(entry, about, fitting);
			// No tool has what it reads. Reading it strictly says what, and for which tool.
			else if (meant.length > 0) {
				const strictly = (tool: Tool): unknown =>
					READ[kind](entry, new ToolScope(tool, undefined, allowGuarded), false);
				strictly(meant.find((tool) => isForOthers(kind, entry, tool, true)) ?? meant[0]);
			}
		}
	}
	for (const rule of given.at('rules').items())
		for (const entry of [...rule.at('require').items(), ...rule.at('askWhen').items()])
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
