import { toList, type JsonObject } from '../../core';
import {
	fitForm,
	foldName,
	lastingTallyIds,
	type AttachedNames,
	type FormLookup,
} from '../../core/agent';
import type { PolicyAdditions, PolicyForm, Registry } from '../../core/registry';
import { itemReads } from '../../n8n';
import type { NodeGuard } from '../shared/openGuard';
import type { Attached } from './attachments';

export interface FormSurroundings {
	guard: NodeGuard;
	/** Names the node, among those of all workflows. */
	guardId: string;
	registry: Registry;
	names: AttachedNames<Attached>;
	/** By their names in the registry. */
	listed: Map<string, Attached>;
	lookups: Attached[];
	/** The names and arguments of what is turned off, or was dropped by its server. */
	absent: { names: string[]; arguments: string[] };
}

export function toolNamesIn(form: PolicyForm): string[] {
	return [form, ...form.rules, ...form.limits].flatMap(({ tools }) => toList(tools));
}

function neededBy({ schema, node }: Attached): string[] {
	const ofCall = itemReads(node).callPaths.flatMap(
		([part, name]) => (part === 'args' && name) || [],
	);
	return [...toList(schema.required), ...ofCall];
}

function formLookups({ names, lookups }: FormSurroundings): FormLookup[] {
	const attached = lookups.map((lookup) => ({
		names: [lookup.name, ...names.namesOf(lookup)],
		needs: neededBy(lookup),
		isGone: false,
	}));
	const gone = names
		.gone()
		.map((seen) => ({ names: seen.names, needs: seen.arguments, isGone: true }));
	return [...attached, ...gone];
}

/** The form's rules and limits, for the tools as they are attached now. What does not fit is noted on `names`. */
export async function attachedAdditions(
	form: PolicyForm,
	around: FormSurroundings,
): Promise<PolicyAdditions | undefined> {
	const { guard, guardId, registry, names, listed, absent } = around;
	const named = (typed: unknown, label: string): string[] | null => {
		if (toList(typed).length === 0) return null;
		const writers = [...listed].filter(([name]) => registry.tools.get(name)!.class > 3);
		const found = names.follow(toList(typed), [...listed.values()], {
			label,
			restrains: true,
			absent: [...absent.names, ...registry.tools.keys()],
			isSuspect: (one) => writers.some(([, writer]) => writer === one),
		});
		return [...listed].flatMap(([name, one]) => (found.includes(one) ? name : []));
	};
	const tools = [...listed].map(([name, one]) => ({
		name,
		id: one.id,
		aliases: one.aliases,
		arguments: names.historyOf(one).arguments,
	}));
	const { additions, tallies, problems } = fitForm(registry, {
		form,
		tools,
		lookups: formLookups(around),
		named: {
			form: named(form.tools, 'Only for Tools'),
			rules: form.rules.map((row, i) => named(row.tools, `For Tools of rule ${i + 1}`)),
			limits: form.limits.map((row, i) => named(row.tools, `For Tools of limit ${i + 1}`)),
		},
		goneArguments: [...absent.arguments, ...names.gone().flatMap((seen) => seen.arguments)],
	});
	names.problems.push(...problems);

	const present = [
		...around.lookups.map(({ name }) => name),
		...[...listed.values()].flatMap((one) => one.arguments),
	];
	const ids = await lastingTallyIds(guard.store, guardId, tallies, present.map(foldName));
	const lasting = (limit: JsonObject): JsonObject => ({
		...limit,
		id: ids[tallies.findIndex(({ id }) => id === limit.id)],
	});
	return additions && { ...additions, limits: additions.limits.map(lasting) };
}
