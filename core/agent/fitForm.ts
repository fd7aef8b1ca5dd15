import { ConfigurationError } from '../base/errors';
import { foldName } from '../base/foldName';
import { fingerprint, type JsonObject } from '../base/json';
import { didYouMean, nearest } from '../base/nearest';
import { RecentCache } from '../base/recentCache';
import {
	additionsOf,
	compileLimit,
	compileRule,
	type Compiled,
	type FormEntry,
	type LimitForm,
	type PolicyAdditions,
	type PolicyForm,
	type RuleForm,
} from '../forms/policyForm';
import { withOwnNames, type Aliases } from '../forms/withOwnNames';
import { checkAdditions, readsOf, tighten } from '../registry/tighten';
import type { Registry, Tool } from '../registry/types';
import type { FormTally } from './attachedHistory';
import type { SetUpProblem } from './attachedNames';
import { factsWanted } from './factsWanted';

/** An attached tool, by its name in the registry. */
export interface FormTool {
	name: string;
	id: string;
	aliases: Aliases;
	/** Every argument that it has ever had. */
	arguments: string[];
}

export interface FormLookup {
	/** Every name that a rule may read it by. */
	names: string[];
	/** The arguments that it cannot do without. */
	needs: string[];
	isGone: boolean;
}

/** A form, and what is attached to its node. It is plain data, by which the answer is cached. */
export interface AttachedForm {
	form: PolicyForm;
	tools: FormTool[];
	lookups: FormLookup[];
	/** The tools that the whole form, each rule and each limit names. Null where none is typed. */
	named: { form: string[] | null } & Record<Kind, Array<string[] | null>>;
	/** Those of tools that are no longer attached. */
	goneArguments: string[];
}

export interface FittedForm {
	additions?: PolicyAdditions;
	tallies: FormTally[];
	problems: SetUpProblem[];
}

type Kind = 'rules' | 'limits';
type Row = RuleForm | LimitForm;

const NO_CONTROLS = { tools: [], scopes: '', tenant: '' };

/** Gives each rule and limit to the tools that it fits. A mistake stops only those that it may be meant for. */
class Fitting {
	readonly problems: SetUpProblem[] = [];
	readonly tallies: FormTally[] = [];

	constructor(
		readonly registry: Registry,
		readonly given: AttachedForm,
	) {}

	#tool({ name }: FormTool): Tool {
		return this.registry.tools.get(name)!;
	}

	#takes(one: FormTool, name: string): boolean {
		return (
			Object.hasOwn(one.aliases, name) ||
			(this.#tool(one).input.fieldsAt([])?.includes(name) ?? true)
		);
	}

	#among(names: string[] | null): FormTool[] {
		return this.given.tools.filter(({ name }) => names?.includes(name) ?? true);
	}

	#lookup(fact: string): FormLookup | undefined {
		return this.given.lookups.find(({ names }) =>
			names.some((name) => foldName(name) === foldName(fact)),
		);
	}

	#noLookup(fact: string): ConfigurationError {
		const names = this.given.lookups.flatMap(({ names, isGone }) => (isGone ? [] : names));
		return new ConfigurationError(
			`facts.${fact} is read, and nothing looks it up`,
			`Attach a tool to Lookups, and name its node "${fact}".${didYouMean(fact, names)}`,
		);
	}

	#report(message: string, tools: FormTool[]): void {
		this.problems.push({ message, stops: tools.map(({ name }) => name) });
	}

	/** Gives undefined, and stops these tools, if `work` finds a mistake in the set-up. */
	#trying<Result>(tools: () => FormTool[], work: () => Result, label = ''): Result | undefined {
		try {
			return work();
		} catch (error) {
			if (!(error instanceof ConfigurationError)) throw error;
			// Each is checked alone, and so as the first.
			const message = error.inOneText.replace(
				/^In the form, (rule|limit) 1\b/,
				`In the form, ${label}`,
			);
			return void this.#report(message, tools());
		}
	}

	/** The tools that a row which names none is most likely for. */
	#meantBy({ field = '' }: Row, among: FormTool[]): FormTool[] {
		const name = /[\w-]+/.exec(field.replace(/^\s*(args\.|(facts|caller)\..*)/, ''))?.[0];
		const guesses = [
			(one: FormTool) => name !== undefined && nearest(name, one.arguments) !== undefined,
			(one: FormTool) => this.#tool(one).class > 3,
		];
		return guesses.map((test) => among.filter(test)).find((some) => some.length > 0) ?? among;
	}

	/** The arguments that an entry or its lookups need, and that a tool does not take. */
	#lacks(kind: Kind, entry: JsonObject, one: FormTool): string[] {
		const { lacks, facts } = readsOf(kind, entry, this.#tool(one));
		const needs = facts.flatMap((fact) => {
			const lookup = this.#lookup(fact);
			if (!lookup) throw this.#noLookup(fact);
			return lookup.needs;
		});
		return [...lacks, ...needs.filter((name) => !this.#takes(one, name))];
	}

	#compile(kind: Kind, row: Row, index: number): Compiled {
		const { form } = this.given;
		return kind === 'rules'
			? compileRule(row as RuleForm, index, form.timeZone)
			: compileLimit(row as LimitForm, index, form);
	}

	#noteTally([{ id }, { tally }]: Compiled, row: LimitForm, tools: FormTool[]): void {
		const { per, sum, ...rest } = tally!.identity;
		const fields = [...String([per, sum]).matchAll(/\b(?:args|facts)\.(\w+)/g)];
		this.tallies.push({
			id: String(id),
			shape: fingerprint([rest, row.per, row.measure]),
			identity: fingerprint(tally!.identity),
			toolIds: tools.map((one) => one.id),
			reads: fields.map(([, name]) => foldName(name)),
		});
	}

	#place(kind: Kind, row: Row, index: number, among: FormTool[], label: string): FormEntry[] {
		const base = this.#compile(kind, row, index);
		const isNamed = this.given.named[kind][index] !== null;
		const entries = new Map<string, FormEntry>();
		const lacked = new Set<string>();
		let isReported = false;
		for (const one of among) {
			const [entry, about] = this.#compile(kind, withOwnNames(row, one.aliases), index);
			const lacks = this.#lacks(kind, entry, one);
			const lost = lacks.find((name) => isNamed || one.arguments.includes(name));
			for (const name of lacks) lacked.add(name);
			if (lost !== undefined) {
				isReported = true;
				const hint = didYouMean(lost, this.#tool(one).input.fieldsAt([]) ?? []);
				const fix = `Type the name that it has now, or name the tools that ${label} is for under its For Tools.`;
				this.#report(
					`In the form, ${label} needs the argument "${lost}", which ${one.name} does not have. ${fix}${hint}`,
					[one],
				);
			} else if (lacks.length === 0) {
				// One id, so that a limit keeps one tally for all its tools.
				const own = { ...entry, id: base[0].id };
				const key = JSON.stringify(own);
				if (!entries.has(key))
					entries.set(key, [own, { ...about, tally: base[1].tally, tools: [] }]);
				entries.get(key)![1].tools.push(one.name);
			}
		}
		const placed = [...entries.values()];
		if (placed.length === 0 && lacked.size > 0 && !isReported) {
			const [name] = lacked;
			const hint = didYouMean(
				name,
				among.flatMap((one) => one.arguments),
			);
			const message = `In the form, ${label} needs the argument "${name}", which no tool has. Mend it, or remove it.${hint}`;
			this.#report(
				message,
				this.given.goneArguments.includes(name) ? [] : this.#meantBy(row, among),
			);
		}
		for (const entry of placed) {
			const [rules, limits] = kind === 'rules' ? [[entry], []] : [[], [entry]];
			checkAdditions(this.registry, additionsOf(NO_CONTROLS, rules, limits)!);
		}
		const names = placed.flatMap(([, { tools }]) => tools);
		if (kind === 'limits' && names.length > 0)
			this.#noteTally(base, row as LimitForm, this.#among(names));
		return placed;
	}

	#entries(kind: Kind): FormEntry[] {
		const { form, named } = this.given;
		return form[kind].flatMap((row, index) => {
			const own = named[kind][index];
			const among = this.#among(own ?? named.form);
			const label = `${kind.slice(0, -1)} ${index + 1}`;
			const meant = (): FormTool[] => (own ? among : this.#meantBy(row, among));
			return this.#trying(meant, () => this.#place(kind, row, index, among, label), label) ?? [];
		});
	}

	additions(): PolicyAdditions | undefined {
		const { form, named, tools, lookups } = this.given;
		const [rules, limits] = [this.#entries('rules'), this.#entries('limits')];
		const controls = named.form?.length === 0 ? NO_CONTROLS : { ...form, tools: named.form ?? [] };
		const additions =
			this.#trying(
				() => this.#among(named.form),
				() => additionsOf(controls, rules, limits),
			) ?? additionsOf(NO_CONTROLS, rules, limits);
		const available = lookups.flatMap(({ names, isGone }) => (isGone ? [] : names[0]));
		for (const one of tools) {
			this.#trying(
				() => [one],
				() => {
					const tool = additions ? tighten(this.#tool(one), additions) : this.#tool(one);
					for (const fact of factsWanted(tool, available).keys())
						if (this.#lookup(fact)?.isGone ?? true) throw this.#noLookup(fact);
				},
			);
		}
		return additions;
	}
}

const fitted = new RecentCache<string, FittedForm>(128);

export function fitForm(registry: Registry, given: AttachedForm): FittedForm {
	return fitted.getOrCreate(registry.hash + JSON.stringify(given), () => {
		const fitting = new Fitting(registry, given);
		return { additions: fitting.additions(), tallies: fitting.tallies, problems: fitting.problems };
	});
}
