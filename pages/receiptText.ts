import type { ReceiptEntry } from '../core/agent';
import { inert } from './inertText';
import { say, type Wording } from './sentences';

const TITLE_LENGTH = 60;

function titles(entries: ReceiptEntry[]): string {
	const names = entries.map(({ title }) => inert(title.replaceAll('_', ' '), TITLE_LENGTH));
	return [...new Set(names)].join(', ');
}

/**
 * One line on the writes that are not done, or '' if all are. It names tools only: a refusal's reason
 * is written for the model, and arguments are the model's own text.
 */
export function receiptLine(standing: ReceiptEntry[], wording: Wording): string {
	const writes = standing.filter((entry) => entry.writes);
	const done = writes.filter(({ outcome }) => outcome === 'done');
	const [notDone, unknown, waiting] = (['notDone', 'unknown', 'waiting'] as const).map((fate) =>
		writes.filter(({ outcome }) => outcome === fate),
	);
	const worked = new Set(done.map(({ tool }) => tool));
	const never = notDone.filter(({ tool }) => !worked.has(tool));
	const partly = [...worked].filter((name) => notDone.some(({ tool }) => tool === name));
	const partlyDone = (name: string): string => {
		const [good, all] = [done, writes].map((list) => list.filter(({ tool }) => tool === name));
		// Models often send one call twice, and nothing is missing unless two were meant.
		const ran = new Set(good.map(({ argsHash }) => argsHash));
		if (all.every(({ argsHash }) => argsHash && ran.has(argsHash)))
			return say(wording, 'notRepeated', { tools: titles(all) });
		const counts = { done: String(good.length), all: String(all.length) };
		return say(wording, 'partlyDone', { ...counts, tools: titles(all) });
	};
	return [
		never.length > 0 && say(wording, 'notDone', { tools: titles(never) }),
		...partly.map(partlyDone),
		unknown.length > 0 && say(wording, 'unknown', { tools: titles(unknown) }),
		waiting.length > 0 && say(wording, 'waiting', { tools: titles(waiting) }),
	]
		.filter(Boolean)
		.join(' ');
}
