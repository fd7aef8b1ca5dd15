import { ConfigurationError, type Refusal, type Store } from '../../core';
import { isTimeZone, malformed, type Registry } from '../../core/registry';
import { Changes } from '../check/changes';
import { decideCase, denied, withoutEffects, type Decision } from '../check/decideCase';
import { MemoryStore } from '../check/memoryStore';
import { readCase, type Case } from '../check/readCase';
import { EXIT, type Command } from '../command';
import type { Line } from '../readLines';
import { CALL_OPTIONS, environmentOf, givenLines, givenRegistry } from '../registryInput';
import { explain, printJson, warn } from '../terminal';

function caseIn(line: Line): Case | { refusal: Refusal } {
	try {
		return 'refusal' in line ? line : readCase(line.text, `line-${line.number}`);
	} catch (error) {
		return { refusal: malformed(explain(error)) };
	}
}

function mismatch(expected: string, given: Decision): string | undefined {
	const { decision, refusal, rules, reasons = [] } = given;
	if (expected === decision || expected === refusal?.code) return undefined;
	const why = refusal ? [refusal.code, ...(reasons.length ? reasons : [refusal.message])] : rules;
	return `expected ${expected}, got ${decision}${why.length > 0 ? ` (${why.join('; ')})` : ''}`;
}

export const check: Command = {
	name: 'check',
	usage: '--registry FILE [CASES]',
	summary: 'Decide tool calls by the policy: allow, deny or ask',
	details: `Reads JSON Lines from CASES or standard input: {"call":…,"caller":…,"facts":…} on each.
Prints one line for each call: {"decision":"allow"|"deny"|"ask","rules":[…],"refusal":…}.
An allowed call takes its key and spends its limits, in memory. Given its "result", the line shows
that as the model would get it. A line with "expect" fails only on a mismatch.
Of cases that Guard Ledger exported, it lists those whose decision changes, with counts by rule.`,
	options: {
		...CALL_OPTIONS,
		'time-zone': {
			value: 'ZONE',
			help: "Where a time with no offset is read. By default a recorded case's, or UTC",
		},
		explain: { help: 'Add "reasons" to each line, as the audit log would give them' },
	},
	maxFiles: 1,

	async run(invocation) {
		const { options, terminal } = invocation;
		const registry = withoutEffects(await givenRegistry(invocation));
		const timeZone = options['time-zone']?.trim();
		if (timeZone !== undefined && !isTimeZone(timeZone))
			throw new ConfigurationError(
				`"${timeZone}" is not a time zone`,
				'Name one such as Europe/Paris.',
			);
		const changes = new Changes();
		const store = new MemoryStore() as MemoryStore & Store;
		let code: number = EXIT.passed;
		let isEmpty = true;

		for await (const line of givenLines(invocation, registry)) {
			isEmpty = false;
			const given = caseIn(line);
			if ('refusal' in given) {
				code = EXIT.failed;
				warn(terminal, `Line ${line.number}: ${given.refusal.message}`);
				await printJson(terminal, denied(given.refusal));
				continue;
			}
			store.now = given.now ?? store.now;
			const { recorded } = given;
			const guard = {
				store,
				workflowId: recorded?.workflow ?? 'check',
				executionId: recorded?.execution ?? String(line.number),
				// Lines with one request are its calls, and no redeliveries of one another.
				parentExecutionId: recorded ? recorded.parentExecution : 'cases',
				timeZone: timeZone ?? recorded?.timeZone,
				manual: false,
				liveRegistry: async (): Promise<Registry> => registry,
			};
			const settings = {
				registry,
				environment: options.environment ?? recorded?.environment ?? environmentOf(invocation),
				testRun: recorded?.testRun ?? false,
				policyName: recorded?.policy,
				tool: options.tool,
			};
			for (const decided of await decideCase(guard, settings, given)) {
				const problem = given.expect && mismatch(given.expect, decided);
				if (problem) {
					const which = recorded ? changes.changed(given, decided) : '';
					warn(terminal, `Line ${line.number}: ${problem}${which}`);
				} else if (recorded) changes.same();
				if (given.expect ? problem : decided.refusal) code = EXIT.failed;
				const { reasons = [], ...shown } = decided;
				await printJson(terminal, options.explain ? { ...shown, reasons } : shown);
			}
		}
		if (isEmpty)
			throw new ConfigurationError(
				'There is no call to check',
				'Give one JSON object on each line.',
			);
		const summary = changes.summary();
		if (summary) warn(terminal, summary);
		return code;
	},
};
