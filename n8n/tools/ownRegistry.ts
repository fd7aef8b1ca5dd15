import type { JsonObject } from '../../core';
import {
	compileRegistry,
	keyedOnce,
	keyParts,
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
	/** A server lists it, so it can change with no edit of the workflow. */
	fromServer?: boolean;
}

/** What the builder has said of one tool. */
export interface Said extends AnswersForm {
	mark?: 'askFirst' | 'runOnce' | 'writing' | 'readOnly';
	onceKey?: string;
	keep?: string;
}

const UNMARKED: Record<Effect['does'], JsonObject> = {
	reads: { class: 3, result: { trust: 'neutral' } },
	writes: { class: 4, once: 'auto' },
	// It may be a lookup, for which `status: "failed"` is an honest answer.
	mayWrite: { class: 4, once: 'auto', result: { success: 'true' } },
};

const MARKED: Record<NonNullable<Said['mark']>, JsonObject> = {
	askFirst: { class: 5 },
	runOnce: { class: 4 },
	writing: UNMARKED.writes,
	readOnly: { class: 3 },
};

function entryOf(tool: OwnTool, said: Said, runsOnceUnlessMarked: boolean): JsonObject {
	const effect = effectOf(tool).does;
	const once = keyedOnce(keyParts(said.onceKey), said.keep);
	const unmarked = runsOnceUnlessMarked && effect !== 'reads' ? MARKED.runOnce : UNMARKED[effect];
	const marked = said.mark ? MARKED[said.mark] : unmarked;
	const entry: JsonObject = once ? { class: Math.max(Number(marked.class), 4), once } : marked;
	const result: JsonObject = Object.assign({}, entry.result, resultSettings(said));
	return {
		...entry,
		...(tool.description.trim() && { description: tool.description }),
		input: tool.schema,
		// A server may take empty text to mean that a field is to be cleared.
		[tool.fromServer ? 'dropNulls' : 'dropEmpty']: true,
		...(Object.keys(result).length > 0 && { result }),
	};
}

/** The registry that attached tools imply: their own schemas, and what the builder has said of each. */
export function ownRegistry<Own extends OwnTool>(
	tools: Own[],
	saidOf: (tool: Own) => Said = () => ({}),
	runsOnceUnlessMarked = false,
): Registry {
	const entries = tools.map((tool) => [
		tool.name,
		entryOf(tool, saidOf(tool), runsOnceUnlessMarked),
	]);
	return compileRegistry({ version: 1, tools: Object.fromEntries(entries) });
}
