import { ConfigurationError, didYouMean, type JsonObject } from '../../core';
import {
	compileRegistry,
	resultSettings,
	type AnswersForm,
	type Registry,
} from '../../core/registry';
import type { Effect } from '../effect/effect';
import { effectOf, type Described } from '../effect/effectOf';

/** A tool as its node supplies it. One node may supply several. */
export interface OwnTool extends Described {
	name: string;
	description: string;
	schema: JsonObject;
}

/** Names of tools, or of their nodes. */
export type Marks = Record<'readOnly' | 'runOnce' | 'askFirst', string[]> & { writing?: string[] };

const UNMARKED: Record<Effect['does'], JsonObject> = {
	reads: { class: 3, result: { trust: 'neutral' } },
	writes: { class: 4, once: 'auto' },
	// It may be a lookup, for which `status: "failed"` is an honest answer.
	mayWrite: { class: 4, once: 'auto', result: { success: 'true' } },
};

/** The strictest first, as a tool that is marked twice gets the first that fits. */
const MARKED: Array<[keyof Marks, JsonObject]> = [
	['askFirst', { class: 5 }],
	['runOnce', { class: 4 }],
	['writing', UNMARKED.writes],
	['readOnly', { class: 3 }],
];

export const foldName = (name: string): string => name.toLowerCase().replace(/\s+/g, '_');

/** A name means the tool if there is one, so that it never widens to a whole node by accident. */
function toolsNamed(typed: string, tools: OwnTool[]): OwnTool[] {
	for (const named of [(tool: OwnTool) => tool, (tool: OwnTool) => tool.node]) {
		const found = tools.filter((tool) => foldName(named(tool).name) === foldName(typed));
		if (found.length > 0) return found;
	}
	const names = tools.map(({ name }) => name);
	throw new ConfigurationError(
		`No tool named "${typed}" is attached to Tools`,
		`Use one of: ${names.join(', ')}.${didYouMean(typed, names)}`,
	);
}

/** The registry that attached tools imply: their own schemas, and what the user marked them as. */
export function ownRegistry(
	tools: OwnTool[],
	marks: Marks,
	answers: Array<AnswersForm & { tool: string }> = [],
	runsOnceUnlessMarked = false,
): Registry {
	const marked = MARKED.map(([mark, entry]) => ({
		entry,
		members: (marks[mark] ?? []).flatMap((typed) => toolsNamed(typed, tools)),
	}));
	const entries = tools.map((tool): [string, JsonObject] => {
		const effect = effectOf(tool).does;
		const entry =
			marked.find(({ members }) => members.includes(tool))?.entry ??
			(runsOnceUnlessMarked && effect !== 'reads' ? { class: 4 } : UNMARKED[effect]);
		const said = answers.filter((form) => toolsNamed(form.tool.trim(), tools).includes(tool));
		const result: JsonObject = Object.assign({}, entry.result, ...said.map(resultSettings));
		return [
			tool.name,
			{
				...entry,
				...(tool.description.trim() && { description: tool.description }),
				input: tool.schema,
				...(Object.keys(result).length > 0 && { result }),
			},
		];
	});
	return compileRegistry({ version: 1, tools: Object.fromEntries(entries) });
}
