import { checkProposal } from '../../core';
import { readingFor, readProposals } from '../../core/registry';
import { EXIT, type Command } from '../command';
import { CALL_OPTIONS, environmentOf, givenLines, givenRegistry } from '../registryInput';
import { printJson } from '../terminal';

export const validate: Command = {
	name: 'validate',
	usage: '--registry FILE [CALLS]',
	summary: "Check tool calls against their tools' schemas",
	details: `Reads JSON Lines from CALLS or standard input: a proposal in any provider's shape on each.
Prints one line for each call: {"ok":true,"tool":…,"arguments":…} or {"ok":false,"refusal":…}.`,
	options: CALL_OPTIONS,
	maxFiles: 1,

	async run(invocation) {
		const { options, terminal } = invocation;
		const registry = await givenRegistry(invocation);
		const reading = readingFor(registry, options.tool);
		let code: number = EXIT.passed;
		for await (const line of givenLines(invocation, registry)) {
			const results =
				'refusal' in line
					? [{ denial: line }]
					: readProposals(line.text, reading).proposals.map((proposal) =>
							checkProposal(registry, proposal, environmentOf(invocation)),
						);
			for (const checked of results) {
				if ('denial' in checked) code = EXIT.failed;
				await printJson(
					terminal,
					'denial' in checked
						? { ok: false, refusal: checked.denial.refusal }
						: { ok: true, tool: checked.tool.name, arguments: checked.arguments },
				);
			}
		}
		return code;
	},
};
