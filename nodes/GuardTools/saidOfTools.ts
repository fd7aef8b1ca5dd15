import { ConfigurationError, toList } from '../../core';
import { fieldsWithOwnNames, type AttachedNames } from '../../core/agent';
import { inFormWords, type Registry } from '../../core/registry';
import { effectOf, isGuardNode, ownRegistry, type Said } from '../../n8n';
import type { NodeContext } from '../shared/openGuard';
import type { Attached } from './attachments';

type Mark = NonNullable<Said['mark']>;

/** The strictest first, as a tool that is marked twice gets the first that fits. */
const MARKS: Record<Mark, { label: string; restrains: boolean }> = {
	askFirst: { label: 'Ask-First Tools', restrains: true },
	runOnce: { label: 'Run-Once Tools', restrains: true },
	writing: { label: 'Writing Tools', restrains: false },
	readOnly: { label: 'Read-Only Tools', restrains: false },
};

/** What the node's fields say of tools that go by their own schemas. */
export interface TypedOfTools {
	marks: Array<[Mark, names: string[]]>;
	rows: Array<Said & { tool: string }>;
}

export function typedOfTools(context: NodeContext): TypedOfTools {
	const read = (name: string): unknown => context.getNodeParameter(name, 0, []);
	if (read('registrySource') !== 'attached') return { marks: [], rows: [] };
	return {
		marks: (Object.keys(MARKS) as Mark[]).map((mark) => [mark, toList(read(`${mark}Tools`))]),
		rows: read('options.answers.tool') as TypedOfTools['rows'],
	};
}

export const mayWrite = (tool: Attached): boolean => effectOf(tool).does !== 'reads';

/** The registry of tools that go by their own schemas. What does not fit is noted on `names`. */
export function attachedRegistry(
	context: NodeContext,
	names: AttachedNames<Attached>,
	{ marks, rows }: TypedOfTools,
	{ tools, absent }: { tools: Attached[]; absent: string[] },
): Registry {
	// What is attached to Run Tool Call is an action, unless it plainly reads.
	const runsOnce = isGuardNode(context.getNode(), 'runToolCall');
	const said = new Map(tools.map((tool): [Attached, Said] => [tool, {}]));
	const follow = (typed: string[], setting: { label: string; restrains: boolean }): Attached[] =>
		names.follow(typed, tools, { ...setting, absent, isSuspect: mayWrite });
	for (const [mark, typed] of marks)
		for (const tool of follow(typed, MARKS[mark])) said.get(tool)!.mark ??= mark;

	for (const { tool: typed, ...row } of rows) {
		const setting = { label: 'Settings for One Tool', restrains: Boolean(row.onceKey) };
		for (const tool of follow([typed.trim()], setting)) {
			const own = { ...row, onceKey: fieldsWithOwnNames(row.onceKey ?? '', tool.aliases) };
			const given = Object.entries(own).filter(([, value]) => value);
			const all = { ...said.get(tool), ...Object.fromEntries(given) };
			try {
				ownRegistry([tool], () => all);
				said.set(tool, all);
			} catch (error) {
				if (!(error instanceof ConfigurationError)) throw error;
				names.problems.push({ message: inFormWords(error.inOneText), stops: [tool.name] });
			}
		}
	}
	return ownRegistry(tools, (tool) => said.get(tool)!, runsOnce);
}
