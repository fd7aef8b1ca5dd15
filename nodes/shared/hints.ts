import type { IExecuteFunctions } from 'n8n-workflow';
import { messageOf, type Answer, type Refused } from '../../core';
import { lintWiring } from '../../workflowLint/lintWiring';
import { workflowGraph } from '../internals';
import type { NodeContext } from './openGuard';

const MAX_HINTS = 6;

/** The editor shows a hint as HTML, and a hint can quote a name from anywhere. */
function escaped(text: string): string {
	return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Advice for whoever is building the workflow, so it is only worked out in a run from the editor. */
export function showHints(
	context: NodeContext,
	type: 'info' | 'warning',
	find: () => string[],
): void {
	if (context.getMode() !== 'manual') return;
	const messages = [...new Set(find())];
	const shown = messages.slice(0, MAX_HINTS).map(escaped);
	if (messages.length > MAX_HINTS)
		shown.push(`${messages.length - MAX_HINTS} more: "tool-guard lint" lists them all.`);
	if (shown.length > 0)
		(context as IExecuteFunctions).addExecutionHints({
			message: shown.join('<br>'),
			type,
			location: 'outputPane',
		});
}

/** Like `showHints`, for a list that is whole however long it is. */
export function showList(context: NodeContext, title: string, find: () => string[]): void {
	if (context.getMode() !== 'manual') return;
	(context as IExecuteFunctions).addExecutionHints({
		message: [`<b>${escaped(title)}</b>`, ...find().map(escaped)].join('<br>'),
		type: 'info',
		location: 'outputPane',
	});
}

/** What `tool-guard lint` says of this workflow's wiring. For the nodes that take calls in. */
export function showWiringHints(context: NodeContext): void {
	showHints(context, 'warning', () => {
		try {
			const findings = lintWiring(workflowGraph(context));
			return findings.filter(({ waived }) => !waived).map(({ message }) => message);
		} catch (error) {
			// Advice must never fail a run.
			return [messageOf(error)];
		}
	});
}

/** For refusals that come from how the workflow was built, as often as from the model. */
const ADVICE: Record<string, string> = {
	no_tool_call:
		'An item held no call. If it holds only arguments, turn on More Settings and set Input Holds to "Arguments for One Tool". If the call is inside a field, name that under Options > Input Field.',
	unknown_tool:
		'A call named a tool that this node does not have. An attached tool is named like its node, so rename the node to match.',
};

function adviceOn({ refusal, reasons = [] }: Refused): string[] {
	if (refusal.code === 'tool_disabled')
		return reasons.map((reason) => reason.replace(/^allowlist: /, ''));
	const wantsNumber = refusal.issues?.some(({ message }) =>
		/must be an? (number|integer), not a string/.test(message),
	);
	if (wantsNumber)
		return [
			'If numbers come as text, such as "12", turn on Options > Take Numbers Written as Text.',
		];
	return refusal.mayRevise && ADVICE[refusal.code] ? [ADVICE[refusal.code]] : [];
}

/** Tells the builder which rule or limit refused, in any run. The items have only what a model may read. */
export function showReasons(context: NodeContext, answers: Answer[]): void {
	const reasons = answers.flatMap((answer) =>
		answer.status === 'refused'
			? (answer.reasons ?? []).flatMap((reason) => {
					const [, kind, rest] = /^(rule|limit)\.(.*)/s.exec(reason) ?? [];
					const [name, ...why] = rest?.split(': ') ?? [];
					const cause = why.length > 0 ? `: ${why.join(': ')}` : '';
					return kind
						? `${answer.call.tool} was refused by the ${kind} "${name.replace(/ #[\da-f]{8}$/, '')}"${cause}`
						: [];
				})
			: [],
	);
	const advice = answers.flatMap((answer) => (answer.status === 'refused' ? adviceOn(answer) : []));
	const shown = [...new Set([...reasons, ...advice])].slice(0, MAX_HINTS).map(escaped);
	if (shown.length === 0) return;
	const hint = { message: shown.join('<br>'), type: 'info', location: 'outputPane' } as const;
	(context as IExecuteFunctions).addExecutionHints(hint);
}
