import { fieldsOf, type Json, type Prompt } from '../../../core';

/** A prompt as LangChain logs it. Any text can hold these marks, so no part is believed for its role. */
const ROLE = /(?:^|\n)(System|Human|AI|Tool): /;
const PROBES = 8;

export interface PromptParts extends Prompt {
	/** A forged mark can only cut it short. */
	system: string;
	/** The last message in the user's name. */
	asked: string;
}

export function partsOf(prompt: string): PromptParts {
	const [opening, ...rest] = prompt.split(ROLE);
	const parts: Record<string, string[]> = { System: [], Human: [opening], AI: [], Tool: [] };
	for (let i = 0; i < rest.length; i += 2) parts[rest[i]].push(rest[i + 1]);
	const joined = (texts: string[]): string => texts.reduce((all, text) => `${all}\n${text}`, '');
	const system = prompt.startsWith('System: ') ? parts.System.shift()! : '';
	return {
		system,
		asked: parts.Human.findLast(Boolean) ?? '',
		given: joined([...parts.System, ...parts.Human]),
		calls: joined(parts.AI),
		results: parts.Tool.length > 0 ? joined(parts.Tool) : '',
	};
}

const probes = new WeakMap<object, string[]>();

/** Pieces of a value that no escaping changes, the longest first. */
function probesOf(value: Json): string[] {
	const find = (): string[] =>
		fieldsOf(value)
			.slice(0, 200)
			.flatMap(({ text }) => text.slice(0, 2000).match(/[^"\\\p{Cc}]{1,400}/gu) ?? [])
			.sort((a, b) => b.length - a.length)
			.slice(0, 64);
	if (typeof value !== 'object' || value === null) return find();
	if (!probes.has(value)) probes.set(value, find());
	return probes.get(value)!;
}

/** Whether a result or a message is one that this prompt shows, and not another item's. */
export function shows(prompt: string, value: Json): boolean {
	return probesOf(value)
		.slice(0, PROBES)
		.every((probe) => prompt.includes(probe));
}

/** Of several prompts, the latest that shows most of these items. */
export function promptFor(prompts: string[], items: Json[]): string {
	let fitting = prompts;
	for (const probe of items
		.flatMap(probesOf)
		.sort((a, b) => b.length - a.length)
		.slice(0, 64)) {
		if (fitting.every((one) => fitting.at(-1)!.startsWith(one))) break;
		const narrower = fitting.filter((prompt) => prompt.includes(probe));
		if (narrower.length > 0) fitting = narrower;
	}
	return fitting.at(-1)!;
}

/** Of several items, the one of which this text shows most. */
export function itemShownIn<Item extends { json: object }>(text: string, items: Item[]): Item {
	const share = ({ json }: Item): number =>
		probesOf(json as Json).reduce(
			(sum, probe) => sum + (text.includes(probe) ? probe.length : 0),
			0,
		);
	const shares = items.map(share);
	return items[shares.indexOf(shares.reduce((a, b) => Math.max(a, b)))];
}
