import { foldName } from '../base/foldName';
import { didYouMean, nearest } from '../base/nearest';
import type { AttachedNow, Seen } from './attachedHistory';

/** Something in a node's settings that does not fit what is attached to it. */
export interface SetUpProblem {
	message: string;
	/** The tools that may not run until it is mended. */
	stops: string[];
}

/** Reads the names in a node's settings, which n8n leaves as they were when a node is renamed. */
export class AttachedNames<One extends AttachedNow> {
	/** For the builder, though nothing is lost. */
	readonly notes = new Set<string>();
	readonly problems: SetUpProblem[] = [];
	readonly #seen: Map<string, Seen>;

	constructor(
		readonly all: One[],
		seen: Seen[],
	) {
		this.#seen = new Map(seen.map((one) => [one.id, one]));
	}

	historyOf({ id }: One): Seen {
		return this.#seen.get(id)!;
	}

	/** Those that were attached once, and are not now. */
	gone(): Seen[] {
		const ids = new Set(this.all.map(({ id }) => id));
		return [...this.#seen.values()].filter(({ id }) => !ids.has(id));
	}

	/** A name means the tool if there is one, so that it never widens to a whole node by accident. */
	current(typed: string, among: One[]): One[] {
		const folded = foldName(typed);
		const tests = [
			(one: One) => one.name === typed,
			(one: One) => foldName(one.name) === folded,
			(one: One) => foldName(one.nodeName) === folded,
		];
		return tests.map((test) => among.filter(test)).find((found) => found.length > 0) ?? [];
	}

	former(typed: string, among: One[]): One[] {
		const current = this.current(typed, among);
		return among.filter((one) => !current.includes(one) && wasNamed(this.historyOf(one), typed));
	}

	/** Those that go by a name, or else those that did. */
	find(typed: string, among: One[]): One[] {
		const current = this.current(typed, among);
		return current.length > 0 ? current : this.former(typed, among);
	}

	/** All that stand for it now: its own, and former ones that no other has taken. */
	namesOf(one: One): string[] {
		const { names, nodeNames } = this.historyOf(one);
		return [...names, ...nodeNames].filter((name) => this.find(name, this.all).includes(one));
	}

	/**
	 * The tools that the names of one setting stand for. A setting that `restrains` also holds for
	 * a tool whose name another has taken, and one whose name is unknown stops the `suspects`.
	 */
	follow(
		names: string[],
		among: One[],
		setting: { label: string; restrains: boolean; absent: string[]; isSuspect(one: One): boolean },
	): One[] {
		const { label, restrains, absent, isSuspect } = setting;
		const found = names.map((typed) =>
			restrains
				? [...this.current(typed, among), ...this.former(typed, among)]
				: this.find(typed, among),
		);
		const named = [...new Set(found.flat())];
		for (const [i, typed] of names.entries()) {
			for (const { nodeName } of found[i].filter((one) =>
				this.former(typed, among).includes(one),
			)) {
				this.notes.add(
					`"${typed}" under ${label} holds for "${nodeName}", which had that name. Type the new name there, so that a copy of this workflow has it too.`,
				);
			}
			if (found[i].length > 0 || absent.some((name) => foldName(name) === foldName(typed)))
				continue;
			const others = among.filter((one) => !named.includes(one));
			const candidates = others.map(({ name }) => name);
			const isGone = this.gone().some((seen) => wasNamed(seen, typed));
			const meant = nearest(typed, candidates);
			const suspects = meant ? [meant] : others.filter(isSuspect).map(({ name }) => name);
			this.problems.push({
				message: isGone
					? `${label} names "${typed}", which is no longer attached. Remove the name, or type that of the tool which took its place.`
					: `${label} names "${typed}", and no such tool is attached. Type its name as it is on the canvas, or remove it.${didYouMean(typed, candidates)}`,
				stops: restrains && !isGone ? suspects : [],
			});
		}
		return named;
	}
}

export function wasNamed({ names, nodeNames }: Seen, typed: string): boolean {
	return [...names, ...nodeNames].some((name) => foldName(name) === foldName(typed));
}
