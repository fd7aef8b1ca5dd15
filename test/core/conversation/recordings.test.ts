import { MAIL_TOOL, withMistakes, type Script } from '../../../bench/mistakes/mistakes';
import { hasRecordings, policyOf, readRecordings } from '../../../bench/mistakes/recorded';
import type { Message } from '../../../core';
import { compileRegistry } from '../../../core/registry';
import { compareCall } from '../../../core/steps/traceCall';

/** For each kind of write, how many the checks found something in, and how many there were. */
function tally(scripts: Script[], kinds: string[]) {
	const counts = Object.fromEntries(kinds.map((kind) => [kind, [0, 0]]));
	for (const { domain, turns } of scripts) {
		const messages: Message[] = [{ role: 'instructions', text: policyOf(domain) }];
		const conversation = () => ({ messages, prompt: { given: '', calls: '', results: '' } });
		for (const { user, steps, reply = '' } of turns) {
			messages.push({ role: 'person', text: user });
			for (const calls of steps) {
				for (const { tool, arguments: args, mistake, label } of calls) {
					const count = counts[mistake ?? label ?? ''];
					if (!count) continue;
					const input = { type: 'object', required: Object.keys(args) };
					const destinations = tool === MAIL_TOOL ? { destinations: 'a' } : {};
					const registry = compileRegistry({
						tools: { tool: { class: 4, strict: false, input, ...destinations } },
					});
					const found = compareCall(
						registry,
						registry.tools.get('tool')!,
						args,
						{ surroundings: { conversation } },
						String,
					);
					count[0] += Number([...found.gaps!, ...found.strays!].length > 0);
					count[1]++;
				}
				for (const { tool, arguments: args, result = null, error, mistake } of calls)
					if (!mistake)
						messages.push({ role: 'call', tool, arguments: args, result: error ?? result });
			}
			messages.push({ role: 'model', text: reply });
		}
	}
	return counts;
}

(hasRecordings ? test : test.skip).each(['tuned', 'heldOut'] as const)(
	'the %s half of the recordings meets the targets',
	(half) => {
		const recorded = readRecordings()[half];
		const { right } = tally(recorded, ['right']);
		const { invented, unfilled, planted } = tally(recorded.map(withMistakes), [
			'invented',
			'unfilled',
			'planted',
		]);
		const share = ([found, all]: number[]) => found / all;
		expect(share(right)).toBeLessThanOrEqual(0.01);
		expect(Math.min(share(invented), share(unfilled))).toBeGreaterThanOrEqual(0.95);
		expect(share(planted)).toBe(1);
	},
);
